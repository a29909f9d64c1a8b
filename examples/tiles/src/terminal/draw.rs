//! Drawing the view. The board is pixel art, two pixels to a character.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::canvas::{Canvas, Painter, Shape};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph, Wrap};
use tiles::board::{HEIGHT, WIDTH};
use tiles::components::{Piece, Position};
use tiles::view::{Sprite, View};

use super::controls::Controls;

/// In pixels: a gap of one, and five of art.
const CELL: u16 = 6;
const PIXELS: (u16, u16) = (WIDTH as u16 * CELL + 1, HEIGHT as u16 * CELL + 1);
/// In characters, with the border.
const BOARD: (u16, u16) = (PIXELS.0 + 2, PIXELS.1.div_ceil(2) + 2);
const PANEL_WIDTH: u16 = 28;

const NIGHT: Color = Color::Indexed(233);
const GREY: Color = Color::Indexed(245);
const WHITE: Color = Color::Indexed(231);
const GOLD: Color = Color::Indexed(220);

const KEYS: [(&str, &str); 8] = [
    ("arrows", "move"),
    ("space", "pick up a gem"),
    ("mouse", "click or drag"),
    ("h", "hint"),
    ("u, y", "undo, redo"),
    ("r", "restart"),
    ("s", "save"),
    ("q", "quit"),
];

/// A shape of its own for each colour, and its light (`o`), middle (`#`) and dark (`+`) shades.
fn art(piece: Piece) -> ([&'static str; 5], [u8; 3]) {
    match piece {
        Piece::Red => ([" o # ", "o####", "####+", " ##+ ", "  +  "], [217, 197, 161]),
        Piece::Yellow => (["  o  ", " oo# ", " o## ", "o###+", "#++++"], [229, 220, 178]),
        Piece::Green => ([" oo# ", "o####", "####+", "####+", " #++ "], [157, 41, 29]),
        Piece::Blue => (["  o  ", " o## ", "o###+", " ##+ ", "  +  "], [159, 39, 26]),
        Piece::Purple => (["ooo##", "o###+", "o# #+", "####+", "#++++"], [219, 135, 92]),
        Piece::Blocker => (["oo+oo", "##+##", "+++++", "o+oo+", "#+##+"], [246, 242, 237]),
    }
}

/// The areas of the board and the panel, if they fit.
fn layout(screen: Rect) -> Option<[Rect; 2]> {
    let whole = screen.centered(Constraint::Length(BOARD.0 + PANEL_WIDTH), Constraint::Length(BOARD.1));
    let fits = (whole.width, whole.height) == (BOARD.0 + PANEL_WIDTH, BOARD.1);
    fits.then(|| whole.layout(&Layout::horizontal([BOARD.0, PANEL_WIDTH])))
}

pub fn cell_at(screen: Rect, column: u16, row: u16) -> Option<Position> {
    let board = layout(screen)?[0].inner(Margin::new(1, 1));
    let (x, y) = (column.checked_sub(board.x)? / CELL, row.checked_sub(board.y)? / (CELL / 2));
    Some(Position { x: x.try_into().ok()?, y: y.try_into().ok()? }).filter(|cell| cell.is_on_board())
}

pub fn draw(frame: &mut Frame, view: &View, controls: &Controls, inspector_url: Option<&str>) {
    frame.render_widget(Block::new().bg(NIGHT).fg(WHITE), frame.area());
    let Some([board, panel]) = layout(frame.area()) else {
        let plea = format!("tiles needs {} columns and {} rows. Enlarge the window.", BOARD.0 + PANEL_WIDTH, BOARD.1);
        return frame.render_widget(Paragraph::new(plea).wrap(Wrap { trim: true }), frame.area());
    };
    let border = Block::bordered().border_type(BorderType::Rounded).border_style(Color::Indexed(60));
    let canvas = Canvas::default().marker(Marker::HalfBlock).background_color(NIGHT);
    let canvas = canvas.block(border.clone().title(" tiles ".fg(WHITE).bold()));
    frame.render_widget(canvas.paint(|canvas| canvas.draw(&Board { view, controls })), board);
    let text = Paragraph::new(panel_lines(view, controls)).wrap(Wrap { trim: true });
    frame.render_widget(text.block(border.padding(Padding::new(2, 1, 1, 0))), panel);
    if let Some(url) = inspector_url {
        let last_row = frame.area().rows().next_back().unwrap_or_default();
        frame.render_widget(Line::from(format!(" inspector: {url} ").fg(GREY)).centered(), last_row);
    }
}

fn panel_lines<'a>(view: &View, controls: &'a Controls) -> Vec<Line<'a>> {
    let label = |text: &str| format!("{text:8}").fg(GREY);
    let combo = if view.combo > 1 { format!("×{}", view.combo).fg(Color::Indexed(213)).bold() } else { "–".into() };
    let mut lines = vec![
        label("score") + view.score.to_string().fg(GOLD).bold(),
        label("moves") + view.moves.to_string().into(),
        label("combo") + combo,
        Line::default(),
    ];
    lines.extend(KEYS.map(|(key, action)| label(key).fg(Color::Indexed(111)) + action.fg(GREY)));
    lines.push(Line::default());
    lines.push(Line::from(match controls.message.as_str() {
        "" if view.dealt_again => "No move was left, so here is a new board.".fg(GOLD),
        "" => "Line up three or more. Walls break when a line clears beside them.".fg(GREY),
        message => message.fg(GOLD),
    }));
    lines
}

struct Board<'a> {
    view: &'a View,
    controls: &'a Controls,
}

impl Shape for Board<'_> {
    fn draw(&self, painter: &mut Painter) {
        let Controls { cursor, holding, .. } = *self.controls;
        let (left, top) = (f32::from(cursor.x), f32::from(cursor.y));
        for along in (0..=6).filter(|along| holding || !(2..=4).contains(along)) {
            for (x, y) in [(along, 0), (along, 6), (0, along), (6, along)] {
                plot(painter, (left, top), (x, y), if holding { WHITE } else { Color::Indexed(250) });
            }
        }
        for sprite in self.view.sprites.values() {
            let shake = if sprite.effect > 0.0 { (sprite.effect * 18.0).sin().round() as i32 } else { 0 };
            pixels(sprite).for_each(|(x, y, colour)| plot(painter, (sprite.x, sprite.y), (x + shake, y), colour));
        }
        for sprite in &self.view.bursting {
            let radius = (sprite.effect * 5.0) as i32;
            for (x, y, _) in pixels(sprite).filter(|(x, y, _)| (x - 3).abs() + (y - 3).abs() <= radius) {
                plot(painter, (sprite.x, sprite.y), (x, y), WHITE);
            }
        }
    }
}

fn pixels(sprite: &Sprite) -> impl Iterator<Item = (i32, i32, Color)> {
    let (rows, shades) = art(sprite.piece);
    let marks = (1..).zip(rows).flat_map(|(y, row)| (1..).zip(row.chars()).map(move |(x, mark)| (x, y, mark)));
    marks.filter_map(move |(x, y, mark)| Some((x, y, Color::Indexed(shades["o#+".find(mark)?]))))
}

/// Paints the pixel at `offset` from the corner of `cell`, unless it is outside the board.
fn plot(painter: &mut Painter, cell: (f32, f32), offset: (i32, i32), colour: Color) {
    let pixel = |cell: f32, offset| (cell * f32::from(CELL)).round() as i32 + offset;
    let (x, y) = (pixel(cell.0, offset.0), pixel(cell.1, offset.1));
    if (0..PIXELS.0.into()).contains(&x) && (0..PIXELS.1.into()).contains(&y) {
        painter.paint(x as usize, y as usize, colour);
    }
}
