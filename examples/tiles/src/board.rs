//! Questions about the board, answered through the index of positions.

use ferritas::prelude::*;

use crate::components::*;

pub const WIDTH: i8 = 8;
pub const HEIGHT: i8 = 7;

impl Position {
    pub fn step(self, x: i8, y: i8) -> Self {
        Self { x: self.x.saturating_add(x), y: self.y.saturating_add(y) }
    }

    pub fn neighbours(self) -> [Self; 4] {
        [self.step(1, 0), self.step(-1, 0), self.step(0, 1), self.step(0, -1)]
    }

    pub fn is_on_board(self) -> bool {
        (0..WIDTH).contains(&self.x) && (0..HEIGHT).contains(&self.y)
    }
}

/// Every cell, from the bottom row up.
pub fn cells() -> impl Iterator<Item = Position> {
    (0..HEIGHT).rev().flat_map(|y| (0..WIDTH).map(move |x| Position { x, y }))
}

pub fn piece_at(game: &Context<Game>, cell: Position) -> Option<Piece> {
    game.get(game.entity_with_position(&cell)?).copied()
}

fn gem_at(game: &Context<Game>, cell: Position) -> Option<Piece> {
    piece_at(game, cell).filter(|&piece| piece != Piece::Blocker)
}

/// Whether `gem`, moved from one cell to another, is in a line of three or more there.
pub fn lines_up(game: &Context<Game>, gem: Piece, from: Position, to: Position) -> bool {
    let run = |x: i8, y: i8| {
        let cells = (1..3).map(|distance| to.step(x * distance, y * distance));
        cells.take_while(|&cell| cell != from && gem_at(game, cell) == Some(gem)).count()
    };
    run(-1, 0) + run(1, 0) >= 2 || run(0, -1) + run(0, 1) >= 2
}

/// The pieces that are in a line.
pub fn matches(game: &Context<Game>) -> Vec<Entity<Game>> {
    let in_line = |&cell: &Position| gem_at(game, cell).is_some_and(|gem| lines_up(game, gem, cell, cell));
    cells().filter(in_line).filter_map(|cell| game.entity_with_position(&cell)).collect()
}

/// A swap is legal if it exchanges two neighbouring gems and makes a line.
pub fn is_legal(game: &Context<Game>, Swap { from, to }: Swap) -> bool {
    let (Some(first), Some(second)) = (gem_at(game, from), gem_at(game, to)) else { return false };
    from.neighbours().contains(&to) && (lines_up(game, first, from, to) || lines_up(game, second, to, from))
}

/// The lowest legal swap, which stirs the board most.
pub fn find_move(game: &Context<Game>) -> Option<Swap> {
    let mut swaps = cells().flat_map(|from| [from.step(1, 0), from.step(0, -1)].map(|to| Swap { from, to }));
    swaps.find(|&swap| is_legal(game, swap))
}

/// One line of text for each row.
pub fn to_text(game: &Context<Game>) -> String {
    let letter =
        |x, y| piece_at(game, Position { x, y }).map_or(".", |piece| ["R", "Y", "G", "B", "P", "#"][piece as usize]);
    (0..HEIGHT).map(|y| (0..WIDTH).map(|x| letter(x, y)).collect::<Vec<_>>().join(" ") + "\n").collect()
}
