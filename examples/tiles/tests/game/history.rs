//! Undo, saving and loading.

use ferritas::prelude::*;
use tiles::{Session, board};

use crate::{assert_view_is_current, score, watched};

#[test]
fn undo_goes_back_move_by_move_and_the_view_follows() {
    for seed in 0..10 {
        let mut session = watched(Session::new(seed));
        let mut checksums = Vec::new();
        for _ in 0..10 {
            checksums.push(session.world.checksum());
            session.play_a_move();
        }
        while let Some(checksum) = checksums.pop() {
            assert!(session.undo());
            session.settle();
            assert_eq!(session.world.checksum(), checksum);
            assert_view_is_current(&session);
        }
        assert!(!session.undo());
    }
}

#[test]
fn a_move_undone_halfway_plays_out_the_same_the_second_time() {
    let mut straight = Session::new(4);
    straight.play_a_move();
    for frames in 0..6 {
        let mut session = watched(Session::new(4));
        session.swap(board::find_move(&session.world.game).unwrap());
        (0..frames).for_each(|_| session.tick());
        assert!(session.undo());
        session.play_a_move();
        assert_eq!(session.world.checksum(), straight.world.checksum());
        assert_view_is_current(&session);
    }
}

#[test]
fn redo_makes_an_undone_move_again_until_another_is_made() {
    let mut session = watched(Session::new(3));
    session.play_a_move();
    session.play_a_move();
    let after = session.world.checksum();
    assert!(session.undo() && session.undo() && session.redo() && session.redo() && !session.redo());
    session.settle();
    assert_eq!(session.world.checksum(), after);
    assert_view_is_current(&session);

    assert!(session.undo() && session.undo());
    session.play_a_move();
    assert!(!session.redo());
}

#[test]
fn a_restart_can_be_undone() {
    let mut session = watched(Session::new(5));
    session.play_a_move();
    let before = session.world.checksum();
    session.restart();
    session.settle();
    assert_eq!(score(&session), 0);
    assert!(session.undo());
    session.settle();
    assert_eq!(session.world.checksum(), before);
    assert_view_is_current(&session);
}

#[test]
fn a_game_saved_at_any_moment_of_a_move_continues_exactly() {
    let folder = tempfile::tempdir().unwrap();
    for (frames, name) in (0..7).flat_map(|frames| [(frames, "game.json"), (frames, "game.sav")]) {
        let (mut saved, path) = (Session::new(frames), folder.path().join(name));
        saved.play_a_move();
        saved.swap(board::find_move(&saved.world.game).unwrap());
        (0..frames).for_each(|_| saved.tick());
        saved.world.save(&path).unwrap();
        let mut loaded = watched(Session::load(&path).unwrap());
        for _ in 0..5 {
            saved.play_a_move();
            loaded.play_a_move();
            assert_eq!(loaded.world.checksum(), saved.world.checksum(), "{name} after {frames} frames");
            assert_view_is_current(&loaded);
        }
    }
}

#[test]
fn a_well_formed_save_that_is_no_game_of_tiles_is_refused() {
    use tiles::components::*;
    let folder = tempfile::tempdir().unwrap();
    let refusal = |damage: fn(&mut Session)| {
        let (mut session, path) = (Session::new(1), folder.path().join("game.json"));
        damage(&mut session);
        session.world.save(&path).unwrap();
        Session::load(&path).err().unwrap().to_string()
    };
    assert!(refusal(|session| _ = session.world.state.remove_score()).contains("Score"));
    assert!(refusal(|session| _ = session.world.game.spawn((Position { x: 99, y: 0 }, Piece::Red))).contains("board"));
    assert!(refusal(|session| _ = session.world.game.spawn(Piece::Red)).contains("Position"));
}
