use ferritas::prelude::*;
use tiles::Session;
use tiles::board::{self, HEIGHT, WIDTH};
use tiles::components::*;

use crate::{assert_view_is_current, grid, score, watched};

/// Works on the letters alone, so that it shares no fault with the game.
fn has_line(grid: &[Vec<char>]) -> bool {
    let is_line = |three: [char; 3]| three[0] != '#' && three == [three[0]; 3];
    let across = grid.iter().any(|row| row.windows(3).any(|three| is_line([three[0], three[1], three[2]])));
    across || grid.windows(3).any(|rows| (0..rows[0].len()).any(|x| is_line([rows[0][x], rows[1][x], rows[2][x]])))
}

fn makes_a_line(grid: &[Vec<char>], Swap { from, to }: Swap) -> bool {
    let [(x1, y1), (x2, y2)] = [from, to].map(|cell| (cell.x as usize, cell.y as usize));
    let mut swapped = grid.to_vec();
    (swapped[y1][x1], swapped[y2][x2]) = (grid[y2][x2], grid[y1][x1]);
    grid[y1][x1] != '#' && grid[y2][x2] != '#' && has_line(&swapped)
}

fn all_swaps() -> impl Iterator<Item = Swap> {
    let swaps = board::cells().flat_map(|from| from.neighbours().map(|to| Swap { from, to }));
    swaps.filter(|swap| swap.to.is_on_board())
}

#[track_caller]
fn assert_sound(session: &Session) {
    let grid = grid(session);
    assert_eq!(session.world.game.len(), (WIDTH * HEIGHT) as usize);
    assert!(grid.iter().flatten().all(|&letter| letter != '.'), "a hole in {grid:?}");
    assert!(!has_line(&grid), "a line in {grid:?}");
    assert!(all_swaps().any(|swap| makes_a_line(&grid, swap)), "no move in {grid:?}");
    assert!(session.world.input.is_empty());
    assert!(session.world.game.members(&Matcher::any_of::<(Cleared, Refused)>()).is_empty());
    assert_view_is_current(session);
}

/// A board whose lower left corner is `rows`, and whose rest is blockers.
fn arranged(rows: &[&str]) -> Session {
    let mut session = watched(Session::new(1));
    for cell in board::cells() {
        let letter =
            rows.iter().rev().nth((HEIGHT - 1 - cell.y) as usize).and_then(|row| row.chars().nth(cell.x as usize));
        let piece = match letter {
            Some('R') => Piece::Red,
            Some('G') => Piece::Green,
            Some('B') => Piece::Blue,
            _ => Piece::Blocker,
        };
        let entity = session.world.game.entity_with_position(&cell).unwrap();
        session.world.game.replace(entity, piece);
    }
    session.tick();
    session
}

/// Counted from the lower left corner.
fn swap(from: (i8, i8), to: (i8, i8)) -> Swap {
    let [from, to] = [from, to].map(|(x, up)| Position { x, y: HEIGHT - 1 - up });
    Swap { from, to }
}

fn ticks(session: &mut Session, count: usize) {
    (0..count).for_each(|_| session.tick());
}

#[test]
fn after_every_move_of_many_games_the_board_is_full_has_no_line_and_has_a_move() {
    let mut best_combo = 0;
    for seed in 0..40 {
        let mut session = watched(Session::new(seed));
        assert_sound(&session);
        for moves in 1..=50 {
            let (before, letters) = (score(&session), grid(&session));
            let legal: Vec<_> = all_swaps().filter(|&swap| makes_a_line(&letters, swap)).collect();
            session.swap(legal[(seed + moves) as usize % legal.len()]);
            session.settle();
            assert_sound(&session);
            assert_eq!(session.world.state.moves().0, moves);
            assert!(score(&session) >= before + 30);
            best_combo = best_combo.max(session.world.state.combo().0);
        }
    }
    assert!(best_combo >= 3, "the games should meet combos");
}

#[test]
fn a_swap_is_legal_exactly_if_it_makes_a_line() {
    for session in (0..30).map(Session::new) {
        let grid = grid(&session);
        for swap in all_swaps() {
            assert_eq!(board::is_legal(&session.world.game, swap), makes_a_line(&grid, swap), "{swap:?} in {grid:?}");
        }
    }
}

#[test]
fn a_line_takes_the_blockers_beside_it_and_the_rest_falls() {
    let mut session = arranged(&["B###", "G###", "RRGR"]);
    session.swap(swap((2, 0), (3, 0)));
    ticks(&mut session, 2);
    assert_eq!(score(&session), 50);
    assert!(board::to_text(&session.world.game).ends_with("B # # # # # # #\nG . . # # # # #\n. . . G # # # #\n"));
    session.tick();
    assert!(board::to_text(&session.world.game).ends_with("B # # # # # # #\nG # # G # # # #\n"));
}

#[test]
fn a_line_that_falling_makes_scores_double() {
    let mut session = arranged(&["##G#", "RRBR", "GG#B"]);
    session.swap(swap((2, 1), (3, 1)));
    ticks(&mut session, 2);
    assert_eq!(session.world.state.combo().0, 1);
    let first = score(&session);
    ticks(&mut session, 2);
    let cleared = (WIDTH * HEIGHT) as u64 - session.world.game.len() as u64;
    assert_eq!((session.world.state.combo().0, score(&session) - first), (2, 2 * 10 * cleared));
}

#[test]
fn an_illegal_swap_changes_nothing_and_shakes_its_pieces() {
    let (no_line, apart, blocker) = (((0, 0), (0, 1)), ((2, 0), (5, 0)), ((2, 1), (3, 1)));
    for (from, to) in [no_line, apart, blocker] {
        let mut session = arranged(&["BB#B##", "RRGRGR"]);
        let before = grid(&session);
        session.swap(swap(from, to));
        session.settle();
        assert_eq!((grid(&session), session.world.state.moves().0), (before, 0));
        assert_eq!(session.world.view.sprites.values().filter(|sprite| sprite.effect > 0.0).count(), 2);
        assert!(!session.undo());
    }
}

#[test]
fn a_swap_off_the_board_is_ignored() {
    let mut session = Session::new(1);
    let before = grid(&session);
    session.swap(Swap { from: Position { x: 0, y: 0 }, to: Position { x: i8::MIN, y: i8::MAX } });
    session.settle();
    assert_eq!(grid(&session), before);
}

#[test]
fn a_board_without_a_move_is_dealt_again_and_the_score_stays() {
    let mut session = arranged(&["RRGG"]);
    session.world.state.replace_score(70);
    session.settle();
    assert_sound(&session);
    assert!(session.world.view.dealt_again);
    assert_eq!(score(&session), 70);
}

#[test]
fn the_rules_answer_edits_from_outside_as_they_do_moves() {
    let mut session = arranged(&["RRGB", "BGBG"]);
    let [green, corner] = [(2, HEIGHT - 2), (WIDTH - 1, HEIGHT - 1)]
        .map(|(x, y)| session.world.game.entity_with_position(&Position { x, y }).unwrap());
    session.world.game.replace(green, Piece::Red);
    session.world.game.destroy(corner);
    session.settle();
    assert!(score(&session) >= 30);
    assert_sound(&session);
}

#[test]
fn a_restart_at_any_moment_of_a_move_gives_a_fresh_game() {
    for frames in 0..6 {
        let mut session = watched(Session::new(3));
        session.play_a_move();
        session.swap(board::find_move(&session.world.game).unwrap());
        ticks(&mut session, frames);
        session.restart();
        session.settle();
        assert_sound(&session);
        assert_eq!((score(&session), session.world.state.moves().0), (0, 0), "after {frames} frames");
    }
}

#[test]
fn animation_ends_with_every_sprite_in_its_cell() {
    let mut session = watched(Session::new(2));
    session.play_a_move();
    let view = &mut session.world.view;
    assert!((0..1000).position(|_| !view.animate(0.025)).is_some_and(|frames| frames > 0));
    assert!(view.bursting.is_empty());
    assert!(view.sprites.values().all(|sprite| (sprite.x, sprite.y) == (sprite.cell.x.into(), sprite.cell.y.into())));
}
