//! What tools can learn about a context and about running systems.

use std::sync::Arc;
use std::time::Duration;

use ferritas::inspect::{Activity, Debugger, Phase, Timing};
use ferritas::prelude::*;

use crate::support::*;

#[test]
fn a_context_counts_its_free_slots_its_keys_and_its_handlers() {
    let mut game = Context::<Game>::new();
    let entities = game.spawn_batch([1, 1, 2, 3].map(Cell));
    game.destroy(entities[3]);
    let group = game.group(healthy());
    let events = [On::Created, On::Added(group), On::EntityDestroyed(entities[0]), On::Destroyed];
    let [.., ended] = events.map(|event| game.on(event, |_, _, _| ()));
    ended.unsubscribe();

    let inspect = game.inspect();
    assert_eq!((inspect.reusable_slots(), inspect.handler_count()), (64 - 3, 3));
    assert_eq!(inspect.indices().map(|(_, keys)| keys).collect::<Vec<_>>(), [2, 0]);
}

#[test]
fn a_collector_is_described_until_it_is_dropped() {
    let mut game = Context::<Game>::new();
    let [alive, cold] = [healthy(), Matcher::all_of::<Frozen>()].map(|matcher| game.group(matcher));
    let trigger = alive.entered().or(cold.left()).or(alive.added()).named("watch");
    let collector = Collector::new(&mut game, trigger);
    let entities = game.spawn_batch([Health(1), Health(2)]);

    let info = game.inspect().collectors().next().unwrap();
    assert_eq!(info.name(), "watch");
    assert_eq!(info.describe_trigger(), "all(Health) entered or all(Frozen) left or all(Health) added");
    assert_eq!(
        debug(info.events().collect::<Vec<_>>()),
        debug([On::Entered(alive), On::Updated(alive), On::Left(cold)])
    );
    assert_eq!((info.is_active(), info.pending_len(), info.pending().collect()), (true, 2, entities));

    collector.deactivate(&mut game);
    assert!(!game.inspect().collectors().next().unwrap().is_active());
    drop(collector);
    assert_eq!(game.inspect().collectors().count(), 0);
}

#[test]
fn a_list_of_members_can_go_on_from_any_position_or_entity() {
    let (mut game, matcher) = (Context::<Game>::new(), healthy());
    let entities = game.spawn_batch((0..200).map(Health));
    entities.iter().step_by(3).for_each(|&entity| game.destroy(entity));
    let members: Vec<_> = game.members(&matcher).iter().collect();
    for skip in 0..=members.len() {
        assert_eq!(game.inspect().members_skipping(&matcher, skip).collect::<Vec<_>>(), members[skip..]);
    }
    for (position, &entity) in entities.iter().enumerate() {
        let later = entities[position + 1..].iter().copied().filter(|&entity| game.contains(entity));
        assert!(game.inspect().members_after(&matcher, entity).eq(later));
    }
}

#[test]
fn a_debugger_lists_the_tree_of_systems_and_can_pause_one() {
    let (mut game, log, debugger) = (Context::<Game>::new(), Log::new(), Debugger::new());
    let inner = Systems::new("inner").with_fn("deep", log.step("deep"));
    let mut systems = Systems::new("game").with(inner).with_fn("last", log.step("last"));
    debugger.for_each_system(&mut systems, |mut system| system.set_paused(system.name() == "deep"));
    systems.tick(&mut game);
    assert_eq!(log.take(), ["last"]);

    let mut lines = Vec::new();
    debugger.for_each_system(&mut systems, |system| {
        lines.push(format!("{} {} {} {}", system.depth(), system.name(), system.is_feature(), system.is_paused()));
    });
    assert_eq!(lines, ["0 inner true false", "1 deep false true", "0 last false false"]);
}

#[test]
fn a_debugger_says_which_system_is_running() {
    let (mut game, log, debugger) = (Context::<Game>::new(), Log::new(), Arc::new(Debugger::new()));
    let report = || {
        let (log, debugger) = (log.clone(), Arc::clone(&debugger));
        move |_: &mut Context<Game>| log.push(debugger.activity())
    };
    let mut systems = Systems::new("game").with(Systems::new("inner").with_fn("early", report()));
    debugger.attach(&mut systems);
    systems.add(report());
    systems.tick(&mut game);

    let mut expected = Vec::new();
    debugger.for_each_system(&mut systems, |system| expected.push(Activity::System(system.id())));
    assert_ne!(expected[1], expected[2]);
    assert_eq!((&log.take()[..], debugger.activity()), (&expected[1..], Activity::Idle));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn systems_are_timed_only_while_a_debugger_lives() {
    let mut game = Context::<Game>::new();
    let nap = Duration::from_millis(2);
    let mut systems = Systems::new("game").with_fn("nap", move |_| std::thread::sleep(nap));
    let timing = |systems: &mut Systems| {
        let mut timing = Timing::default();
        Debugger::new().for_each_system(systems, |system| timing = system.timing(Phase::Execute));
        timing
    };
    systems.tick(&mut game);
    let debugger = Debugger::new();
    debugger.attach(&mut systems);
    (0..2).for_each(|_| systems.tick(&mut game));
    let busy = debugger.busy_time();
    drop(debugger);
    systems.tick(&mut game);

    // A sleep is never short, and the rest are relations that hold at any speed.
    let times = timing(&mut systems);
    assert_eq!(times.runs(), 2);
    assert!((nap..=times.worst()).contains(&times.last()) && (nap..=times.worst()).contains(&times.mean()));
    assert!(busy >= times.mean() * 2);
    Debugger::new().for_each_system(&mut systems, |mut system| system.reset_timings());
    assert_eq!(timing(&mut systems).runs(), 0);
}

#[test]
fn a_debugger_sees_each_batch_and_an_empty_one_when_it_is_cleared() {
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    let writer = log.clone();
    let debugger = Debugger::observing_batches(move |batch| {
        writer.push((batch.collector(), batch.entity_bits().collect::<Vec<_>>()));
    });
    let mut systems = Systems::new("game").with(batches(&mut game, healthy().added()).0);
    debugger.attach(&mut systems);
    let id = game.inspect().collectors().next().unwrap().id();
    let entity = game.spawn(Health(1));
    systems.activate(&mut game);
    systems.execute(&mut game);
    game.spawn(Health(2));
    systems.clear(&mut game);
    assert_eq!(log.take(), [(id, vec![entity.to_bits()]), (id, vec![])]);
    debugger.for_each_system(&mut systems, |system| assert_eq!(system.collectors().collect::<Vec<_>>(), [id]));
}

#[test]
fn debug_output_says_what_a_value_is() {
    let mut game = Context::<Game>::new();
    let (entity, group) = (game.spawn(Health(1)), game.group(healthy()));
    assert_eq!(debug(entity), "Game#0v1");
    assert_eq!(debug(game.members(group)), "[Game#0v1]");
    assert_eq!(debug(&game), r#"Context { name: "Game", entities: 1, .. }"#);
    assert_eq!(debug(game.entity_mut(entity)), debug(game.entity(entity)));
    assert_eq!(debug(game.build().with(Speed(2))), "EntityBuilder [Speed(2)]");
    game.query::<Tracked<Health>>().for_each(|health| assert_eq!(debug(health), "Health(1)"));
    assert!(debug(healthy()).contains("all(Health)"));
    assert!(debug(game.try_add(entity, Health(2))).starts_with("Err(AlreadyPresent: cannot add Health"));

    let mut collector = Collector::new(&mut game, group.added().named("hurt"));
    game.replace(entity, Health(0));
    assert_eq!([debug(&collector), debug(collector.drain(&mut game))], [r#"Collector("hurt")"#, "[Game#0v1]"]);
    assert_eq!(debug(Systems::new("game").with_fn("idle", |_| ())), r#"Feature "game" ["idle"]"#);
}

#[test]
fn the_collectors_of_a_reactive_system_take_its_name_unless_their_trigger_has_one() {
    let mut game = Context::<Game>::new();
    let (system, _) = batches(&mut game, healthy().added());
    let _system = system.and(&mut game, healthy().left().named("own"), |_, _| ()).named("medic");
    assert_eq!(game.inspect().collectors().map(|info| info.name()).collect::<Vec<_>>(), ["medic", "own"]);
}
