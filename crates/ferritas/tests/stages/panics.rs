//! A stage after a panic or a refused edit.

use ferritas::prelude::*;
use ferritas::stage::{Commands, Query, Sender, named};

use crate::support::*;

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn after_panics_the_other_members_have_run_the_writes_are_announced_and_the_first_panic_goes_on() {
    let stumble = |mut bodies: Query<Game, (Entity<Game>, &mut Position)>,
                   mut hits: Sender<Entity<Game>>,
                   mut commands: Commands<Sky>| {
        for (entity, position) in &mut bodies {
            position.0 += 10;
            hits.send(entity);
            commands.spawn(Position(0));
            assert!(position.0 != 11, "first");
        }
    };
    let fall = |_: Query<Game, &mut Heat>| panic!("second");
    let copy =
        |mut bodies: Query<Game, (&mut Health, &Position)>| bodies.for_each(|(health, position)| health.0 = position.0);
    for &threads in THREAD_COUNTS {
        let mut world = World::default();
        let entities = [0, 1, 2].map(|number| world.game.spawn((Position(number), Health(0))));
        let mut moved = Collector::new(&mut world.game, Matcher::all_of::<Position>().updated());
        let mut stage = eager().with(stumble).with(fall).with(copy);
        assert_eq!(on_threads(threads, || panic_of(|| stage.execute(&mut world))), "first");

        assert_eq!(world.game.read::<&Health>().map(|health| health.0).collect::<Vec<_>>(), [10, 11, 2]);
        assert_eq!(*moved.drain(&mut world.game), entities[..2]);
        assert_eq!((world.hits.read("test"), world.sky.len()), (&entities[..2], 2));
        assert_eq!(on_threads(threads, || panic_of(|| stage.execute(&mut world))), "second");
        assert_eq!((world.hits.read("test"), world.sky.len()), (&entities[..], 5));
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_panic_in_a_handler_keeps_no_other_write_from_being_announced() {
    let mut world = populated(2);
    let group = world.game.group(Matcher::all_of::<Position>());
    world.game.on(On::Updated(group), |_, _, _| panic!("boom"));
    let mut hurt = Collector::new(&mut world.game, Matcher::all_of::<Health>().updated());
    let both = |mut bodies: Query<Game, &mut Position>, mut living: Query<Game, &mut Health>| {
        bodies.for_each(|position| position.0 += 1);
        living.for_each(|health| health.0 += 1);
    };
    assert_eq!(panic_of(|| eager().with(both).execute(&mut world)), "boom");
    assert_eq!(hurt.drain(&mut world.game).len(), 2);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_refused_edit_names_its_member_and_ends_only_that_members_queue() {
    let mut world = World::default();
    let hero = world.game.spawn(Position(0));
    let clumsy = move |mut commands: Commands<Game>| {
        commands.spawn(Position(1));
        commands.add(hero, Position(2));
        commands.spawn(Position(3));
    };
    let mut stage =
        eager().with(named("clumsy", clumsy)).with(|mut commands: Commands<Game>| commands.spawn(Position(4)));
    let message = panic_of(|| stage.execute(&mut world));
    assert!(message.starts_with("an edit queued by the system `clumsy` was refused: cannot add Position"), "{message}");
    world.game.remove::<Position>(hero);
    stage.execute(&mut world);
    assert_eq!(positions(&world.game), [2, 1, 4, 1, 3, 4]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_parallel_loop_that_panics_queues_nothing() {
    let mut world = populated(1000);
    let cull = |mut bodies: Query<Game, (Entity<Game>, &Position)>, mut commands: Commands<Game>, wind: &Wind| {
        bodies.par_for_each_queued(&mut commands, |(entity, position), edits| {
            assert!(position.0 != 900 || wind.0 != 0, "boom");
            if wind.0 == 0 {
                edits.destroy(entity);
            }
        });
    };
    let mut stage = eager().with(cull);
    on_threads(3, || {
        assert_eq!(panic_of(|| stage.execute(&mut world)), "boom");
        world.wind.0 = 1;
        stage.execute(&mut world);
    });
    assert_eq!(world.game.len(), 1000);
}
