//! Edits that wait for the next frame.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn edits_wait_for_the_next_tick_and_run_in_the_order_queued() {
    on_every_path(|game| {
        let (entity, inbox) = (game.spawn(Speed(0)), game.inbox());
        inbox.add(entity, Health(1));
        inbox.modify(entity, |health: &mut Health| health.0 *= 5);
        inbox.clone().replace(entity, Health(2));
        inbox.modify(entity, |health: &mut Health| health.0 += 1);
        inbox.set::<Frozen>(entity, true);
        inbox.remove::<Speed>(entity);
        assert_eq!(debug(game.entity(entity)), "Game entity 0 [Speed(0)]");
        Feature::new("empty").tick(game);
        assert_eq!(debug(game.entity(entity)), "Game entity 0 [Health(3), Frozen]");
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn no_edit_is_lost_when_threads_queue_while_frames_run() {
    let mut game = Context::<Game>::new();
    std::thread::scope(|scope| {
        let threads = [0, 1, 2].map(|thread| {
            let inbox = game.inbox();
            scope.spawn(move || (0..500).for_each(|n| inbox.spawn(Health(thread * 500 + n))))
        });
        while !threads.iter().all(|thread| thread.is_finished()) {
            game.apply_inbox();
            std::thread::yield_now();
        }
    });
    game.apply_inbox();
    assert_eq!(healths(&game), (0..1500).collect::<Vec<_>>());
}

#[test]
fn an_edit_of_an_entity_that_has_died_since_is_skipped() {
    let mut game = Context::<Game>::new();
    let (entity, inbox) = (game.spawn(Health(1)), game.inbox());
    inbox.destroy(entity);
    inbox.spawn(Health(2));
    inbox.replace(entity, Health(3));
    game.apply_inbox();
    assert_eq!(healths(&game), [2]);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn after_a_refused_edit_the_rest_wait_for_the_next_frame() {
    let mut game = Context::<Game>::new();
    let (entity, inbox, mut systems) = (game.spawn(Health(1)), game.inbox(), Feature::new("empty"));
    inbox.add(entity, Health(2));
    inbox.add(entity, Health(2));
    inbox.spawn(Health(3));
    let text = "cannot add Health to Game entity 0: it already has one. Use `replace` to overwrite it.";
    assert_refused!(game, systems.tick(&mut game), systems.try_tick(&mut game), AlreadyPresent, text);
    systems.tick(&mut game);
    assert_eq!(healths(&game), [1, 3]);
}

#[test]
fn an_edit_that_an_edit_queues_waits_for_the_frame_after() {
    let mut game = Context::<Game>::new();
    game.inbox().run(|game| game.inbox().spawn(Health(1)));
    let lengths = [(); 2].map(|()| {
        game.apply_inbox();
        game.len()
    });
    assert_eq!(lengths, [0, 1]);
}
