//! What `ferritas::inspect` gives any tool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use ferritas::inspect::{Activity, Debugger, Phase, replace_state_field, state_fields};
use ferritas::prelude::*;

use crate::game::{self, *};

fn executions(debugger: &Debugger, systems: &mut Feature<World>) -> Vec<u64> {
    let mut runs = Vec::new();
    debugger.for_each_system(systems, |system| runs.push(system.timing(Phase::Execute).runs()));
    runs
}

#[test]
fn a_feature_times_its_systems_only_while_a_debugger_is_attached() {
    let (mut world, mut systems) = game::new();
    systems.tick(&mut world);
    let debugger = Debugger::new();
    assert_eq!(executions(&debugger, &mut systems), [0; 5]);
    systems.tick(&mut world);
    drop(debugger);
    systems.tick(&mut world);
    assert_eq!(executions(&Debugger::new(), &mut systems), [1; 5]);
}

#[test]
fn a_feature_added_while_debugging_is_debugged_too() {
    let ((mut world, mut systems), debugger) = (game::new(), Debugger::new());
    debugger.attach(&mut systems);
    systems.tick(&mut world);
    systems.add(Feature::<World>::new("late").with_fn("inner", |_| ()));
    systems.tick(&mut world);
    assert_eq!(executions(&debugger, &mut systems), [2, 2, 2, 2, 2, 1, 1]);
}

#[test]
fn after_a_panic_no_system_counts_as_running() {
    let ((mut world, systems), debugger) = (game::new(), Debugger::new());
    let mut systems = systems.with_fn("faulty", |_| panic!("in a system"));
    debugger.attach(&mut systems);
    catch_unwind(AssertUnwindSafe(|| systems.tick(&mut world))).unwrap_err();
    assert_eq!(debugger.activity(), Activity::Idle);
}

#[test]
fn the_events_of_a_collector_fire_once_for_a_change_that_two_of_its_triggers_take() {
    let mut game = Context::<Game>::new();
    let health = Matcher::all_of::<Health>;
    let _collector = Collector::new(&mut game, health().added().or(health().removed()));
    let heard = Arc::new(Mutex::new(Vec::new()));
    let events = game.inspect().collectors().next().unwrap().events();
    for on in events {
        let heard = Arc::clone(&heard);
        game.on(on, move |_, _, _| heard.lock().unwrap().push(on));
    }
    let entity = game.spawn(Health(1));
    game.replace(entity, Health(2));
    game.destroy(entity);
    assert!(matches!(heard.lock().unwrap()[..], [On::Entered(_), On::Updated(_), On::Left(_)]));
}

#[test]
fn a_boxed_feature_keeps_its_name_and_its_systems() {
    let ((mut world, inner), debugger) = (game::new(), Debugger::new());
    let mut systems = Feature::<World>::new("outer").with(Box::new(inner) as Box<dyn System<World>>);
    systems.set_paused("dungeon/wander", true);
    debugger.attach(&mut systems);
    systems.tick(&mut world);
    assert_eq!(executions(&debugger, &mut systems), [1, 0, 1, 1, 1, 1]);
}

#[test]
fn a_system_is_torn_down_once_in_each_life() {
    let ((mut world, mut systems), debugger) = (game::new(), Debugger::new());
    debugger.attach(&mut systems);
    for life in 1..=2 {
        systems.tear_down(&mut world);
        systems.tear_down(&mut world);
        debugger.for_each_system(&mut systems, |system| assert_eq!(system.timing(Phase::TearDown).runs(), life));
        systems.initialize(&mut world);
    }
}

#[test]
fn a_reactive_system_is_refused_a_component_that_another_takes_over() {
    let mut ui = Context::<Ui>::new();
    let trigger = || Matcher::all_of::<Widget>().left().take_over::<Widget>();
    let mut build = || Reactive::try_new(&mut ui, trigger(), |_: &mut Context<Ui>, _| ());
    let _first = build().unwrap();
    assert_eq!(build().unwrap_err().kind(), ferritas::ErrorKind::AlreadyTakenOver);
}

#[test]
fn a_reactive_system_can_be_given_a_priority_and_then_a_name_for_its_collector() {
    let (mut world, mut systems) = game::new();
    let early = Reactive::new(&mut world.game, Matcher::all_of::<Dead>().left(), |_: &mut World, _| ());
    systems.add(early.with_priority(-1).named("early"));
    assert_eq!(format!("{systems:?}"), r#"Feature "dungeon" ["early", "wander", "life"]"#);
    assert_eq!(world.game.inspect().collectors().last().unwrap().name(), "early");
}

#[test]
fn a_value_of_another_type_is_neither_viewed_as_a_component_nor_put_into_a_state_field() {
    let (mut world, _) = game::new();
    let calm = Weather { wind: 0.0, raining: false };
    assert!(<Game as ferritas::Schema>::components()[0].view(&calm).is_none());
    assert!(state_fields(&world)[0].view(&0_u8).is_none());
    assert!(replace_state_field(&mut world, "weather", Box::new(0_u8)).unwrap_err().is::<u8>());
    assert!(replace_state_field(&mut world, "game", Box::new(calm.clone())).is_err());
    replace_state_field(&mut world, "weather", Box::new(calm.clone())).unwrap();
    assert_eq!(world.weather, calm);
}

#[test]
fn a_destroyed_entity_keeps_its_name_for_tools_until_it_is_released() {
    let (World { mut game, .. }, _) = game::new();
    let hero = game.find_by_name("Hero").unwrap();
    game.destroy(hero);
    assert_eq!((game.name_of(hero), game.inspect().retained_name(hero)), (None, Some("Hero")));
    game.release(hero, "camera");
    assert_eq!(game.inspect().retained_name(hero), None);
}
