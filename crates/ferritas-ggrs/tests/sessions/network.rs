use std::collections::BTreeSet;

use ferritas::prelude::*;
use ferritas::replay::{Recorder, Replay};
use ferritas::view::Status;
use ferritas_ggrs::ggrs::PlayerType;

use crate::game::*;

const FRAMES: u32 = 120;

fn played(configure: impl Fn(usize, Builder) -> Builder) -> [Machine; 2] {
    let mut duel = Duel::new([(); 2].map(|()| Machine::new(systems(), FRAMES)), configure);
    duel.play_until(|duel| duel.has_verified(u64::from(FRAMES) + 2));
    duel.machines
}

#[track_caller]
fn assert_played_the_true_game(machine: &Machine) {
    assert_eq!(machine.desyncs, []);
    assert_eq!(machine.confirmed.iter().map(|frame| frame.1).collect::<Vec<_>>(), straight_run(FRAMES));
    assert_eq!(machine.heard(Status::Confirmed).map(|event| *event.message()).collect::<Vec<_>>(), shots(FRAMES));

    let ids = |status| machine.heard(status).map(|event| event.id()).collect::<Vec<_>>();
    let (mut shown, mut ended) = (ids(Status::Predicted), [ids(Status::Confirmed), ids(Status::Cancelled)].concat());
    shown.sort();
    ended.sort();
    assert_eq!(shown, ended);
    let distinct: BTreeSet<_> = machine.heard(Status::Predicted).map(|event| event.message()).collect();
    assert_eq!(distinct.len(), shown.len(), "a shot was shown twice");
}

#[test]
fn over_udp_with_delay_and_loss_each_confirmed_event_is_shown_exactly_once() {
    let machines = played(|_, builder| builder);
    machines.iter().for_each(assert_played_the_true_game);
    assert!(machines.iter().any(|machine| machine.heard(Status::Cancelled).count() > 0));
}

#[test]
fn sparse_saving_plays_the_same_game() {
    let machines = played(|_, builder| builder.with_sparse_saving_mode(true));
    machines.iter().for_each(assert_played_the_true_game);
    assert!(machines.iter().all(|machine| machine.host.rollbacks() > 0));
}

#[test]
fn lockstep_plays_the_same_game_without_a_rollback() {
    for machine in played(|_, builder| builder.with_max_prediction_window(0)) {
        assert_played_the_true_game(&machine);
        assert_eq!(machine.host.rollbacks(), 0);
    }
}

#[test]
fn a_spectator_sees_the_same_game_and_nothing_that_is_cancelled() {
    let mut spectator = Machine::new(systems(), FRAMES);
    let socket = spectator.bind();
    let address = socket.local_addr().unwrap();
    let mut duel = Duel::new([(); 2].map(|()| Machine::new(systems(), FRAMES)), |player, builder| match player {
        0 => builder.add_player(PlayerType::Spectator(address), 2).unwrap(),
        _ => builder,
    });
    let mut session = Builder::new().start_spectator_session(duel.addresses[0], socket);
    duel.play_until(|duel| {
        (0..3).for_each(|_| spectator.advance(&mut session));
        spectator.host.verified_frame(duel.addresses[0]) >= Some(FRAMES.into())
    });
    assert_played_the_true_game(&spectator);
    assert_eq!(spectator.heard(Status::Cancelled).count(), 0);
}

#[test]
fn the_confirmed_frames_of_a_networked_game_make_a_replay() {
    let [machine, _] = played(|_, builder| builder);
    let (mut world, mut systems) = (World::default(), systems());
    let mut recorder = Recorder::new(Vec::new(), "shots", &world).unwrap();
    machine.confirmed.iter().for_each(|(inputs, checksum)| recorder.record(inputs, *checksum).unwrap());

    let mut replay = Replay::from_bytes(recorder.finish().unwrap(), "shots", &mut world).unwrap();
    let advance = |world: &mut World, inputs: &Vec<Option<bool>>| {
        enter(world, inputs);
        systems.tick(world);
    };
    replay.verify(&mut world, advance).unwrap();
    assert_eq!(world.checksum(), machine.world.checksum());
}

#[test]
fn a_player_who_has_disconnected_has_no_input() {
    let mut duel = Duel::new([(); 2].map(|()| Machine::new(systems(), 1000)), |_, builder| builder);
    duel.play_until(|duel| duel.has_verified(10));
    // Lets the first player run ahead of all that the second has sent.
    (0..20).for_each(|_| duel.step(0));
    duel.sessions[0].disconnect_player(1).unwrap();
    (0..20).for_each(|_| duel.step(0));

    let machine = &duel.machines[0];
    assert!(machine.world.disconnected >= 20);
    assert_eq!(machine.confirmed.last().unwrap().0[1], None);
}

#[test]
fn with_an_input_delay_both_confirm_the_same_game() {
    for sparse in [false, true] {
        let [first, second] = played(|_, builder| builder.with_input_delay(3).with_sparse_saving_mode(sparse));
        assert_eq!((first.confirmed.len(), &first.confirmed), (FRAMES as usize, &second.confirmed));
        assert_eq!(first.heard(Status::Confirmed).count(), shots(FRAMES - 3).len());
    }
}
