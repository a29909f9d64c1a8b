//! Which members run side by side, and what tools learn of that.

use ferritas::Messages;
use ferritas::inspect::{Activity, Debugger, Phase, WaitCause};
use ferritas::prelude::*;
use ferritas::stage::{Commands, Query, Sender, Stage, named};

use crate::support::*;

fn steer(_: Query<Game, &mut Velocity>, _: &Wind) {}
fn fly(_: Query<Game, (&mut Position, &Velocity)>) {}
fn brake(_: Query<Game, &mut Velocity>) {}
fn heal(_: Query<Game, Tracked<Health>>, _: Commands<Game>, _: Sender<Entity<Game>>) {}
fn cool(_: Query<Game, &mut Heat>, _: Commands<Game>, _: Sender<Entity<Game>>, _: &Wind) {}
fn drift(_: Query<Sky, &mut Position>) {}
fn score(_: &mut Messages<Entity<Game>>) {}
fn die(_: Batch<Game>) {}

/// Runs a frame, and describes each member.
fn plan(systems: &mut Feature<World>, world: &mut World) -> Vec<String> {
    let (debugger, mut lines) = (Debugger::new(), Vec::new());
    debugger.attach(systems);
    systems.tick(world);
    debugger.for_each_system(systems, |system| {
        let wait = system.wait().map_or(String::new(), |wait| format!(" {wait}"));
        lines.extend(system.wave().map(|wave| format!("{wave} {}{wait}", system.name())));
    });
    lines
}

fn feature(stage: Stage<World>) -> Feature<World> {
    Feature::new("game").with(stage)
}

#[test]
fn a_member_waits_only_for_earlier_ones_that_it_conflicts_with() {
    let mut world = World::default();
    let stage = eager().with(heal).on(&mut world.game, Matcher::all_of::<Health>().added(), die).with(cool).with(score);
    let mut systems = feature(stage.with(steer).with(fly).with(brake).with(drift));
    let expected = [
        "0 heal",
        "1 die waits for heal, which triggers it by writing Health",
        "0 cool",
        "2 score waits for cool, which sends to hits",
        "0 steer",
        "1 fly waits for steer, which writes Velocity",
        "2 brake waits for fly, which reads Velocity",
        "0 drift",
    ];
    assert_eq!(plan(&mut systems, &mut world), expected);
}

#[test]
fn a_trigger_that_writes_cannot_fire_makes_no_member_wait() {
    let mut world = World::default();
    let stage = eager().with(heal).on(&mut world.game, Matcher::all_of::<Health>().entered(), die);
    assert_eq!(plan(&mut feature(stage), &mut world), ["0 heal", "0 die"]);
}

#[test]
fn a_handler_is_a_barrier_for_as_long_as_it_is_subscribed() {
    let (mut world, mut systems) = (World::default(), feature(eager().with(steer).with(heal).with(cool)));
    let group = world.game.group(Matcher::all_of::<Health>());
    let subscription = world.game.on(On::Updated(group), |_, _, _| ());
    let waiting = "1 cool waits for heal, which writes Health while a handler watches";
    assert_eq!(plan(&mut systems, &mut world), ["0 steer", "0 heal", waiting]);
    Debugger::new().for_each_system(&mut systems, |system| {
        if system.name() == "cool" {
            let wait = system.wait().unwrap();
            assert_eq!((wait.member(), wait.subject(), wait.cause()), ("heal", "Health", WaitCause::Handler));
        }
    });
    subscription.unsubscribe();
    assert_eq!(plan(&mut systems, &mut world), ["0 steer", "0 heal", "0 cool"]);
}

#[test]
fn a_handler_of_one_entity_is_a_barrier_only_for_the_components_that_it_has() {
    let (mut world, mut systems) = (World::default(), feature(eager().with(steer).with(heal).with(cool)));
    let hero = world.game.spawn(Health(1));
    world.game.spawn((Velocity(1), Health(1)));
    world.game.on(On::ComponentReplaced(hero), |_, _, _| ());
    let waiting = "1 cool waits for heal, which writes Health while a handler watches";
    assert_eq!(plan(&mut systems, &mut world), ["0 steer", "0 heal", waiting]);
}

#[test]
fn nobody_waits_for_a_member_that_is_paused_or_removed() {
    let (mut world, mut systems) = (World::default(), feature(eager().with(steer).with(fly).with(brake)));
    systems.set_paused("fly", true);
    assert_eq!(plan(&mut systems, &mut world), ["0 steer", "1 brake waits for steer, which writes Velocity"]);
    systems.remove("steer");
    assert_eq!(plan(&mut systems, &mut world), ["0 brake"]);
}

#[test]
fn a_debugger_times_members_and_tells_handlers_whose_edits_they_hear() {
    let (mut world, debugger, log) = (World::default(), std::sync::Arc::new(Debugger::new()), Log::default());
    let spawn = |mut commands: Commands<Game>| commands.spawn(Frozen);
    let mut systems = feature(eager().with(fly).with(named("spawn", spawn)));
    let (asked, heard) = (debugger.clone(), log.clone());
    world.game.on(On::Created, move |_, _, _| heard.lock().unwrap().push(asked.activity()));
    debugger.attach(&mut systems);
    systems.tick(&mut world);
    let mut runs = Vec::new();
    debugger.for_each_system(&mut systems, |system| {
        runs.push((system.depth(), system.timing(Phase::Execute).runs()));
        if system.name() == "spawn" {
            assert_eq!(taken(&log), [Activity::System(system.id())]);
        }
    });
    assert_eq!(runs, [(0, 1), (1, 1), (1, 1)]);
}

#[cfg(feature = "parallel")]
mod threads {
    use std::sync::{Arc, Barrier};
    use std::time::Duration;

    use super::*;

    #[test]
    #[cfg_attr(target_family = "wasm", ignore)]
    fn members_of_one_wave_are_running_at_the_same_time() {
        let (meeting, met) = (Arc::new(Barrier::new(2)), Log::default());
        let meet = || {
            let (meeting, met) = (meeting.clone(), met.clone());
            move |_: Query<Game, &Position>| {
                let is_leader = meeting.wait().is_leader();
                met.lock().unwrap().push(is_leader);
            }
        };
        on_threads(2, || eager().with(meet()).with(meet()).execute(&mut World::default()));
        assert_eq!(taken(&met).len(), 2);
    }

    /// Whether each call of two members that each take `work` was on a thread of the pool.
    fn pool_use(threshold: Duration, work: Duration) -> Vec<bool> {
        let log = Log::default();
        let member = || {
            let log = log.clone();
            move || {
                std::thread::sleep(work);
                log.lock().unwrap().push(rayon::current_thread_index().is_some());
            }
        };
        let mut stage = Stage::new("stage").with_threshold(threshold).with(member()).with(member());
        (0..2).for_each(|_| stage.execute(&mut World::default()));
        taken(&log)
    }

    #[test]
    #[cfg_attr(target_family = "wasm", ignore)]
    fn a_stage_turns_to_threads_once_its_members_have_taken_long_enough() {
        let (work, has_threads) = (Duration::from_millis(1), rayon::current_num_threads() > 1);
        assert_eq!(pool_use(work, work), [false, false, has_threads, has_threads]);
        assert_eq!(pool_use(Duration::MAX, work), [false; 4]);
    }
}

#[cfg(feature = "parallel")]
#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_member_says_whether_its_wave_was_given_to_the_threads() {
    let on_threads = |stage: Stage<World>| {
        let (mut systems, mut names) = (feature(stage.with(steer).with(fly).with(drift)), Vec::new());
        plan(&mut systems, &mut World::default());
        Debugger::new().for_each_system(&mut systems, |system| {
            names.extend(system.ran_on_threads().then(|| system.name().to_owned()));
        });
        names
    };
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
        assert_eq!(on_threads(eager()), ["steer", "drift"]);
        assert!(on_threads(eager().with_threshold(std::time::Duration::MAX)).is_empty());
    });
}
