//! Lists of systems, and the frame.

use ferritas::prelude::*;

use crate::support::*;

fn step(log: &Log<&'static str>, name: &'static str) -> impl System<Context<Game>> + use<> {
    log.step::<Context<Game>>(name).named(name)
}

#[test]
fn tick_initializes_once_then_runs_the_inbox_execute_listeners_cleanup_systems_and_declared_cleanups() {
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    let mut systems = Systems::new("game")
        .with(on_tear_down(log.step::<Context<Game>>("tear down")))
        .with(on_cleanup(log.step::<Context<Game>>("cleanup")))
        .with(step(&log, "execute"))
        .with(on_initialize(log.step::<Context<Game>>("initialize")));
    let (mut listener, declared) = (log.step("listener"), log.clone());
    game.listen::<Health>().added(move |game: &mut Context<Game>, _, _| listener(game));
    game.on(On::Destroyed, move |_, _, _| declared.push("declared"));
    game.inbox().run(log.step("inbox"));
    game.spawn((Health(1), Dead));
    systems.tick(&mut game);
    assert_eq!(log.take(), ["initialize", "inbox", "execute", "listener", "cleanup", "declared"]);
    systems.tick(&mut game);
    systems.tear_down(&mut game);
    assert_eq!(log.take(), ["execute", "cleanup", "tear down"]);
}

#[test]
fn a_host_that_drives_the_phases_places_listeners_and_cleanups_as_systems() {
    let mut world = World::default();
    world.game.listen::<Damage>().added(|world: &mut World, _, damage| world.screen.push(debug(damage)));
    let entity = world.game.spawn(Damage(3));
    let mut frame = Feature::<World>::new("frame");
    frame.execute(&mut world);
    frame.cleanup(&mut world);
    assert!(world.screen.is_empty() && world.game.has::<Damage>(entity));
    frame.with(World::notify_listeners).with(World::run_cleanups).execute(&mut world);
    assert_eq!((world.screen, world.game.has::<Damage>(entity)), (vec!["Damage(3)".to_owned()], false));
}

#[test]
fn nested_features_run_in_the_order_added() {
    let log = Log::new();
    let inner = Systems::new("inner").with(step(&log, "b")).with_fn("c", log.step("c"));
    Systems::new("outer").with(step(&log, "a")).with(inner).with(step(&log, "d")).tick(&mut Context::new());
    assert_eq!(log.take(), ["a", "b", "c", "d"]);
}

#[test]
fn a_lower_priority_runs_first_and_ties_keep_the_order_added() {
    let (log, mut systems) = (Log::new(), Systems::new("game"));
    for (name, priority) in [("d", 1), ("b", 0), ("e", 1), ("a", -5), ("c", 0)] {
        systems.add(step(&log, name).with_priority(priority));
    }
    systems.tick(&mut Context::new());
    assert_eq!(log.take(), ["a", "b", "c", "d", "e"]);
}

#[test]
fn a_system_added_later_is_initialized_by_the_next_tick() {
    let (mut game, log) = (Context::new(), Log::new());
    let mut systems = Systems::new("game").with(on_initialize(log.step::<Context<Game>>("first")));
    systems.tick(&mut game);
    systems.add(on_initialize(log.step::<Context<Game>>("second")));
    systems.tick(&mut game);
    assert_eq!(log.take(), ["first", "second"]);
}

#[test]
fn a_paused_system_or_feature_keeps_collecting_and_gets_it_all_when_it_resumes() {
    for name in ["watch", "inner", "outer/inner/watch"] {
        let mut game = Context::new();
        let (system, log) = batches(&mut game, healthy().added());
        let mut systems = Systems::new("outer").with(Systems::new("inner").with(system.named("watch")));
        systems.set_paused(name, true);
        let spawned = [1, 2].map(|n| {
            let entity = game.spawn(Health(n));
            systems.tick(&mut game);
            entity
        });
        systems.set_paused(name, false);
        systems.tick(&mut game);
        assert_eq!(log.take(), [spawned]);
    }
}

#[test]
fn a_system_or_a_feature_is_removed_by_name_at_any_depth() {
    fn movement(_: &mut Context<Game>) {
        panic!("it was removed");
    }
    let log = Log::new();
    let inner = Systems::new("inner").with(movement).with(step(&log, "b"));
    let mut systems = Systems::new("outer").with(inner).with(step(&log, "a"));
    for name in ["movement", "inner"] {
        systems.remove(name);
        systems.tick(&mut Context::new());
    }
    assert_eq!(log.take(), ["b", "a", "a"]);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn an_unknown_or_ambiguous_name_is_refused() {
    let (game, log) = (Context::new(), Log::new());
    let mut systems = Systems::new("outer").with(step(&log, "a")).with(Systems::new("inner").with(step(&log, "a")));
    let text = "cannot find the system `b` in the feature `outer`: none has that name. Give it one with `named`.";
    assert_refused!(game, systems.remove("b"), systems.try_remove("b"), UnknownSystem, text);
    let text = "cannot find the system `a` in the feature `outer`: it could be outer/a or outer/inner/a. \
                Use a longer path, or tell them apart with `named`.";
    assert_refused!(game, systems.set_paused("a", true), systems.try_set_paused("a", true), UnknownSystem, text);
    systems.tick(&mut Context::new());
    assert_eq!(log.take(), ["a", "a"]);
}

#[test]
fn a_feature_deactivates_activates_and_clears_the_reactive_systems_beneath_it() {
    let mut world = World::default();
    let (system, log) = batches(&mut world.game, healthy().added());
    let mut systems = Feature::<World>::new("outer").with(Systems::new("inner").with(system.with_priority(1)));
    world.game.spawn(Health(1));
    systems.deactivate(&mut world);
    world.game.spawn(Health(2));
    systems.activate(&mut world);
    let after_activating = world.game.spawn(Health(3));
    systems.tick(&mut world);
    world.game.spawn(Health(4));
    systems.clear(&mut world);
    let after_clearing = world.game.spawn(Health(5));
    systems.tick(&mut world);
    assert_eq!(log.take(), [[after_activating], [after_clearing]]);
}

#[test]
fn a_system_is_torn_down_unless_it_was_paused_before_it_was_ever_initialized() {
    for (initialized, paused) in [(false, false), (false, true), (true, false), (true, true)] {
        let (mut game, log) = (Context::new(), Log::new());
        let inner = Systems::new("inner").with(on_tear_down(log.step::<Context<Game>>("tear down")));
        let mut systems = Systems::new("game").with(inner);
        if initialized {
            systems.initialize(&mut game);
        }
        systems.set_paused("inner", paused);
        systems.tear_down(&mut game);
        assert_eq!(log.take().len(), usize::from(initialized || !paused));
    }
}

#[test]
fn a_reactive_system_without_a_priority_runs_where_it_was_added() {
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    let mut react = log.step::<Context<Game>>("reactive");
    let reactive = Reactive::new(&mut game, healthy().added(), move |game: &mut Context<Game>, _| react(game));
    let mut systems = Systems::new("game").with(step(&log, "before")).with(reactive).with(step(&log, "after"));
    game.spawn(Health(1));
    systems.tick(&mut game);
    assert_eq!(log.take(), ["before", "reactive", "after"]);
}

#[test]
fn a_system_has_its_types_name_and_priority_zero_unless_it_says_otherwise() {
    struct Plain;
    impl System<Context<Game>> for Plain {}
    fn thaw(_: &mut Context<Game>, _: Entity<Game>) {}
    assert_eq!((Plain.name(), Plain.priority()), ("Plain".into(), 0));
    assert_eq!(debug(Systems::new("game").with(for_each_member(healthy(), thaw))), r#"Feature "game" ["thaw"]"#);
}

#[test]
fn a_boxed_system_keeps_its_name_its_priority_and_its_work() {
    let log = Log::new();
    let boxed: Box<dyn System<Context<Game>>> = Box::new(step(&log, "boxed").with_priority(-2));
    assert_eq!((boxed.name(), boxed.priority()), ("boxed".into(), -2));
    Systems::new("game").with(step(&log, "plain")).with(boxed).tick(&mut Context::new());
    assert_eq!(log.take(), ["boxed", "plain"]);
}

#[test]
fn a_reactive_system_has_the_priority_of_its_state_unless_it_is_given_one() {
    let reactive = Reactive::with_state(step(&Log::new(), "state").with_priority(3));
    assert_eq!(reactive.priority(), 3);
    assert_eq!(reactive.with_priority(5).priority(), 5);
}
