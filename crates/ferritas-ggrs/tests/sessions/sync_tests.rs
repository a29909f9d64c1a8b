use ferritas::Snapshot;
use ferritas::prelude::*;
use ferritas::view::Status;
use ferritas_ggrs::ggrs::{self, GgrsError, SessionBuilder, SyncTestSession};
use ferritas_ggrs::{Config, Error};

use crate::game::*;

fn session<T: ggrs::Config>(distance: usize) -> SyncTestSession<T> {
    SessionBuilder::new().with_check_distance(distance).start_synctest_session().unwrap()
}

fn advance<T: ggrs::Config<Input = bool>>(
    machine: &mut Machine,
    session: &mut SyncTestSession<T>,
) -> Result<(), Error> {
    for player in 0..2 {
        session.add_local_input(player, fires(player, session.current_frame() as u32)).unwrap();
    }
    machine.host.advance(session, &mut machine.world)
}

#[test]
fn a_rollback_in_every_frame_changes_neither_the_game_nor_its_events() {
    for distance in [0, 1, 7] {
        let (mut machine, mut session) = (Machine::new(systems(), 60), session(distance));
        for frame in 0..70 {
            (0..2).for_each(|player| session.add_local_input(player, fires(player, frame)).unwrap());
            machine.advance(&mut session);
        }
        assert_eq!(machine.confirmed.iter().map(|frame| frame.1).collect::<Vec<_>>(), straight_run(60));
        for status in [Status::Predicted, Status::Confirmed] {
            assert_eq!(machine.heard(status).map(|event| *event.message()).collect::<Vec<_>>(), shots(60));
        }
        assert_eq!(machine.heard(Status::Cancelled).count(), 0);
    }
}

#[test]
fn listeners_are_not_told_of_each_replayed_frame() {
    let [straight, rewound] = [0, 7].map(|distance| {
        let (mut machine, mut session) = (Machine::new(systems(), 60), session::<Config<bool>>(distance));
        machine.world.game.listen::<Fuel>().added(|world: &mut World, _, _| world.listener_calls += 1);
        (0..60).for_each(|_| advance(&mut machine, &mut session).unwrap());
        machine.world.listener_calls
    });
    // Once for the net change of the replay, and once for the new frame.
    assert!(straight > 0 && (straight..=2 * straight).contains(&rewound), "{straight}, {rewound}");
}

#[test]
fn state_that_a_system_keeps_to_itself_fails_the_session() {
    let mut calls = 0;
    let count = move |world: &mut World| {
        calls += 1;
        world.game.spawn(Fuel(calls));
    };
    let (mut machine, mut session) = (Machine::new(systems().with(count), 60), session::<Config<bool>>(2));
    let error = (0..10).try_for_each(|_| advance(&mut machine, &mut session)).unwrap_err();
    assert!(matches!(error, Error::Session(GgrsError::MismatchedChecksum { .. })), "{error}");
}

#[test]
fn a_host_refuses_a_second_session() {
    let mut machine = Machine::new(systems(), 60);
    advance(&mut machine, &mut session::<Config<bool>>(2)).unwrap();
    let error = advance(&mut machine, &mut session::<Config<bool>>(2)).unwrap_err();
    assert!(error.to_string().starts_with("the session is in frame 0, and the timeline in frame 1."), "{error}");
    assert_eq!(machine.world.frame, 1);
}

/// These tests build GGRS with `sync-send`, which asks for a state that is `Clone`, `Send` and `Sync`.
#[test]
fn a_session_whose_state_is_a_snapshot_can_come_from_another_thread() {
    struct Own;

    impl ggrs::Config for Own {
        type Input = bool;
        type InputPredictor = ggrs::PredictDefault;
        type State = Snapshot<World>;
        type Address = u8;
    }

    let mut session = std::thread::spawn(|| session::<Own>(3)).join().unwrap();
    let mut machine = Machine::new(systems(), 60);
    (0..20).for_each(|_| advance(&mut machine, &mut session).unwrap());
    assert_eq!(machine.world.checksum(), straight_run(20)[19]);
}
