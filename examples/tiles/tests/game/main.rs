//! The game's tests, in one binary.

mod command_line;
mod history;
mod rules;

use tiles::components::*;
use tiles::{Session, board, view};

/// The board as rows of letters.
fn grid(session: &Session) -> Vec<Vec<char>> {
    let text = board::to_text(&session.world.game);
    text.lines().map(|row| row.chars().filter(|&letter| letter != ' ').collect()).collect()
}

fn score(session: &Session) -> u64 {
    session.world.state.score().0
}

fn watched(mut session: Session) -> Session {
    view::listen(&mut session.world);
    session.settle();
    session
}

#[track_caller]
fn assert_view_is_current(session: &Session) {
    let (view, state) = (&session.world.view, &session.world.state);
    assert_eq!(view.sprites.len(), session.world.game.len());
    for (&entity, sprite) in &view.sprites {
        let piece = session.world.game.entity(entity);
        assert_eq!((&sprite.piece, &sprite.cell), (piece.piece(), piece.position()));
    }
    assert_eq!((view.score, view.moves, view.combo), (state.score().0, state.moves().0, state.combo().0));
}
