//! Turning keys and clicks into moves.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;
use tiles::components::{Position, Swap};
use tiles::{Session, board};

use super::draw;
use crate::Options;

pub struct Controls {
    pub cursor: Position,
    /// Whether the piece under the cursor is picked up, so that the next step swaps it.
    pub holding: bool,
    pub message: String,
    pub quit: bool,
    warned_of_loss: bool,
}

impl Default for Controls {
    fn default() -> Self {
        let cursor = Position { x: board::WIDTH / 2, y: board::HEIGHT / 2 };
        Self { cursor, holding: false, message: String::new(), quit: false, warned_of_loss: false }
    }
}

impl Controls {
    pub fn handle(&mut self, event: Event, screen: Rect, session: &mut Session, options: &Options) {
        match event {
            Event::Key(key) if !key.is_release() => self.press(key, session, options),
            Event::Mouse(mouse) => self.point(mouse, screen, session),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent, session: &mut Session, options: &Options) {
        self.message.clear();
        let warned = std::mem::take(&mut self.warned_of_loss);
        match key.code {
            KeyCode::Left => self.go(self.cursor.step(-1, 0), session),
            KeyCode::Right => self.go(self.cursor.step(1, 0), session),
            KeyCode::Up => self.go(self.cursor.step(0, -1), session),
            KeyCode::Down => self.go(self.cursor.step(0, 1), session),
            KeyCode::Char(' ') | KeyCode::Enter => self.holding = !self.holding,
            KeyCode::Esc if self.holding => self.holding = false,
            KeyCode::Char('h') => self.hint(session),
            KeyCode::Char('u') => self.message = if session.undo() { "" } else { "Nothing to undo." }.into(),
            KeyCode::Char('y') => self.message = if session.redo() { "" } else { "Nothing to redo." }.into(),
            KeyCode::Char('r') => session.restart(),
            KeyCode::Char('s') => self.save(session, options),
            KeyCode::Char('q') | KeyCode::Esc => self.leave(warned, session, options),
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => self.leave(warned, session, options),
            _ => {}
        }
    }

    /// Click two neighbours, or drag one onto the other.
    fn point(&mut self, mouse: MouseEvent, screen: Rect, session: &mut Session) {
        let Some(cell) = draw::cell_at(screen, mouse.column, mouse.row) else { return };
        let swaps = self.holding && self.cursor.neighbours().contains(&cell);
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left) if swaps => {
                self.message.clear();
                self.go(cell, session);
            }
            MouseEventKind::Down(MouseButton::Left) => {
                self.holding = !(self.holding && self.cursor == cell);
                self.cursor = cell;
            }
            _ => {}
        }
    }

    fn go(&mut self, to: Position, session: &mut Session) {
        if to.is_on_board() {
            if std::mem::take(&mut self.holding) {
                session.swap(Swap { from: self.cursor, to });
            }
            self.cursor = to;
        }
    }

    fn hint(&mut self, session: &Session) {
        if let Some(Swap { from, to }) = board::find_move(&session.world.game).filter(|_| session.is_at_rest()) {
            (self.cursor, self.holding) = (from, true);
            self.message = format!("Move this one {}.", if to.x > from.x { "right" } else { "up" });
        }
    }

    fn save(&mut self, session: &Session, options: &Options) {
        self.message = match options.save(session) {
            Ok(()) if options.save.is_none() => "To save, start with --save FILE.".into(),
            Ok(()) => "Saved.".into(),
            Err(error) => error.to_string(),
        };
    }

    /// A game that cannot be saved goes on, so that the player can make room for the file.
    fn leave(&mut self, warned: bool, session: &Session, options: &Options) {
        match options.save(session) {
            Err(error) if !warned => {
                self.message = format!("Not saved! Press q again to quit anyway. {error}");
                self.warned_of_loss = true;
            }
            _ => self.quit = true,
        }
    }
}
