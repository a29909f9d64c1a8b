//! Listeners, which are told once a frame.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

type Heard = Log<(Entity<Game>, i32)>;

fn hear(listen: ferritas::Listen<Game, Health>) -> Heard {
    let log = Log::new();
    let writer = log.clone();
    listen.added(move |_: &mut Context<Game>, entity, health| writer.push((entity, health.0)));
    log
}

fn hear_removed(listen: ferritas::Listen<Game, Health>) -> Log<Entity<Game>> {
    let log = Log::new();
    let writer = log.clone();
    listen.removed(move |_: &mut Context<Game>, entity| writer.push(entity));
    log
}

#[test]
fn a_listener_is_told_once_a_frame_with_the_latest_value() {
    on_every_path(|game| {
        let heard = hear(game.listen());
        let entity = game.spawn(Health(1));
        game.replace(entity, Health(2));
        assert_eq!(heard.take(), []);
        game.notify_listeners();
        game.notify_listeners();
        game.query::<&mut Health>().for_each(|health| health.0 = 3);
        game.notify_listeners();
        assert_eq!(heard.take(), [(entity, 2), (entity, 3)]);
    });
}

#[test]
fn listeners_hear_how_the_frame_ended() {
    on_every_path(|game| {
        let [removed, restored, destroyed] = [1, 2, 3].map(|n| game.spawn(Health(n)));
        let (added, lost) = (hear(game.listen()), hear_removed(game.listen()));
        game.entity_mut(removed).replace_health(0).remove_health();
        game.entity_mut(restored).remove_health().add_health(9);
        game.destroy(destroyed);
        game.notify_listeners();
        assert_eq!((added.take(), lost.take()), (vec![(restored, 9)], vec![removed, destroyed]));
    });
}

#[test]
fn a_listener_of_one_entity_hears_no_other_and_ends_with_it() {
    on_every_path(|game| {
        let [entity, _] = [1, 2].map(|n| game.spawn(Health(n)));
        let heard = hear(game.listen().of(entity));
        let token = game.listen::<Health>().of(entity).removed(|_: &mut Context<Game>, _| panic!("it has ended"));
        game.query::<&mut Health>().for_each(|health| health.0 *= 10);
        game.notify_listeners();
        game.destroy(entity);
        game.spawn(Health(3));
        game.notify_listeners();
        assert_eq!((heard.take(), token.is_active()), (vec![(entity, 10)], false));
        assert!(!game.listen::<Health>().of(entity).removed(|_: &mut Context<Game>, _| ()).is_active());
    });
}

#[test]
fn a_new_listener_can_ask_for_the_current_values_and_hears_each_once() {
    on_every_path(|game| {
        let [first, second] = [1, 2].map(|n| game.spawn(Health(n)));
        let (all, one) = (hear(game.listen().with_current()), hear(game.listen().of(first).with_current()));
        let changes_only = hear(game.listen());
        game.replace(second, Health(5));
        game.notify_listeners();
        game.notify_listeners();
        assert_eq!((all.take(), one.take()), (vec![(first, 1), (second, 5)], vec![(first, 1)]));
        assert_eq!(changes_only.take(), [(second, 5)]);
    });
}

#[test]
fn a_listener_that_another_subscribes_hears_the_current_value_in_the_same_frame() {
    let mut world = World::default();
    world.game.listen::<Speed>().added(|game: &mut Context<Game>, entity, _| {
        game.listen::<Health>()
            .of(entity)
            .with_current()
            .added(|world: &mut World, _, it| world.screen.push(debug(it)));
    });
    world.game.spawn((Speed(1), Health(2)));
    world.notify_listeners();
    assert_eq!(world.screen, ["Health(2)"]);
}

#[test]
fn listeners_of_all_contexts_run_in_one_order_of_priority() {
    let mut world = World::default();
    world.game.listen::<Health>().with_priority(5).added(|world: &mut World, _, _| world.screen.push("e".into()));
    world.input.listen::<Health>().with_priority(1).added(|world: &mut World, _, _| world.screen.push("d".into()));
    world.game.listen::<Health>().added(|world: &mut World, _, _| world.screen.push("b".into()));
    world.game.listen::<Speed>().with_priority(0).added(|world: &mut World, _, _| world.screen.push("c".into()));
    // Its attribute gives `Speed` the priority -1.
    world.input.listen::<Speed>().added(|world: &mut World, _, _| world.screen.push("a".into()));
    world.game.spawn((Speed(0), Health(0)));
    world.input.spawn((Speed(0), Health(0)));
    world.notify_listeners();
    assert_eq!(world.screen.concat(), "abcde");
}

#[test]
fn when_the_first_of_three_listeners_unsubscribes_itself_the_others_are_each_called_once() {
    for of_one_entity in [false, true] {
        on_every_path(|game| {
            let (entity, log) = (game.create(), Log::new());
            for number in 1..=3 {
                let listen = if of_one_entity { game.listen::<Health>().of(entity) } else { game.listen() };
                let (token, log) = (listen.subscription(), log.clone());
                listen.added(move |_: &mut Context<Game>, _, _| {
                    log.push(number);
                    if number == 1 {
                        token.unsubscribe();
                    }
                });
            }
            for expected in [&[1, 2, 3][..], &[2, 3]] {
                game.replace(entity, Health(0));
                game.notify_listeners();
                assert_eq!(log.take(), expected);
            }
        });
    }
}

#[test]
fn what_a_listener_changes_in_any_context_is_heard_in_the_next_frame() {
    let mut world = World::default();
    world.game.listen::<Speed>().added(|world: &mut World, _, speed| _ = world.input.spawn(Health(speed.0)));
    world.input.listen::<Health>().added(|world: &mut World, _, health| world.screen.push(debug(health)));
    world.game.spawn(Speed(4));
    world.notify_listeners();
    assert!(world.screen.is_empty());
    world.notify_listeners();
    assert_eq!(world.screen, ["Health(4)"]);
}

#[test]
fn a_listener_is_not_told_of_an_entity_that_an_earlier_one_destroyed() {
    on_every_path(|game| {
        game.listen::<Health>().added(|game: &mut Context<Game>, entity, _| game.destroy(entity));
        let heard = hear(game.listen());
        game.spawn(Health(1));
        game.notify_listeners();
        assert_eq!((heard.take(), game.len()), (vec![], 0));
    });
}

#[test]
fn withheld_listeners_hear_only_the_net_change_afterwards() {
    let mut game = Context::<Game>::new();
    let old = game.spawn(Health(1));
    let (added, lost) = (hear(game.listen()), hear_removed(game.listen()));
    game.withhold_listeners(true);
    let [passing, new] = [2, 3].map(|n| game.spawn(Health(n)));
    game.notify_listeners();
    game.destroy(passing);
    game.destroy(old);
    game.withhold_listeners(false);
    game.notify_listeners();
    assert_eq!((added.take(), lost.take()), (vec![(new, 3)], vec![old]));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_listener_that_panics_keeps_nothing_from_the_others() {
    let mut game = Context::<Game>::new();
    game.listen::<Health>().added(|_: &mut Context<Game>, _, health| assert!(health.0 != 1, "boom"));
    let (heard, entity) = (hear(game.listen()), game.spawn(Health(1)));
    assert_eq!(panic_text(|| game.notify_listeners()), "boom");
    game.replace(entity, Health(2));
    game.notify_listeners();
    assert_eq!(heard.take(), [(entity, 1), (entity, 2)]);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn running_a_listener_of_the_world_on_one_context_names_the_cure() {
    fn show(_: &mut World, _: Entity<Game>) {}
    let mut game = Context::<Game>::new();
    game.listen::<Health>().removed(show);
    let place = format!("{}:{}:29", file!(), line!() - 1);
    game.spawn((Health(1), Dead));
    game.run_cleanups();
    assert_eq!(
        panic_text(|| game.notify_listeners()),
        format!(
            "the listener `show` (subscribed at {place}) takes a World, but listeners were run on a Context<Game>. \
             Run them on the World."
        )
    );
}

#[test]
fn nothing_is_collected_for_listeners_that_have_all_ended() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn(Health(1));
    let any = game.listen::<Health>().removed(|_: &mut Context<Game>, _| {});
    game.listen::<Health>().of(entity).removed(|_: &mut Context<Game>, _| {});
    any.unsubscribe();
    game.replace(entity, Health(2));
    assert_eq!(game.inspect().collectors().count(), 1);

    game.destroy(entity);
    game.spawn(Health(3));
    assert_eq!(game.inspect().collectors().count(), 0);
}

#[test]
fn listeners_of_one_priority_are_told_one_after_the_other_in_the_order_subscribed() {
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    for name in ["first", "second"] {
        let log = log.clone();
        game.listen::<Health>().added(move |_: &mut Context<Game>, _, health| log.push((name, health.0)));
    }
    game.spawn_batch([Health(1), Health(2)]);
    game.notify_listeners();
    assert_eq!(log.take(), [("first", 1), ("first", 2), ("second", 1), ("second", 2)]);
}

#[test]
fn a_listener_of_an_entity_hears_nothing_of_the_one_that_had_its_slot() {
    let mut game = Context::<Game>::new();
    let (old, all) = (game.spawn(Health(1)), hear_removed(game.listen()));
    game.destroy(old);
    let new = game.spawn(Health(2));
    let own = hear_removed(game.listen().of(new));
    game.notify_listeners();
    assert_eq!((all.take(), own.take()), (vec![old], vec![]));
}

#[test]
fn the_current_value_waits_while_listeners_are_withheld() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn(Health(1));
    game.withhold_listeners(true);
    let heard = hear(game.listen().with_current());
    game.notify_listeners();
    assert_eq!(heard.take(), []);
    game.withhold_listeners(false);
    game.notify_listeners();
    assert_eq!(heard.take(), [(entity, 1)]);
}

#[test]
fn a_listener_is_dropped_whether_it_was_unsubscribed_before_or_after_it_began() {
    for before in [false, true] {
        let (mut game, drops) = (Context::<Game>::new(), Log::new());
        let (listen, token) = (game.listen::<Health>(), drops.token("listener"));
        if before {
            listen.subscription().unsubscribe();
        }
        listen.removed(move |_: &mut Context<Game>, _| _ = token.name()).unsubscribe();
        game.notify_listeners();
        assert_eq!(drops.take(), ["listener"]);
    }
}

#[test]
fn notifying_listeners_from_within_a_listener_leaves_the_rest_to_the_outer_call() {
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    let writer = log.clone();
    game.listen::<Health>().added(move |game: &mut Context<Game>, _, health| {
        game.notify_listeners();
        writer.push(health.0);
    });
    game.spawn_batch([Health(1), Health(2)]);
    game.notify_listeners();
    assert_eq!(log.take(), [1, 2]);
}
