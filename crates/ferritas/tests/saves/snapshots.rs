//! What a restore brings back, and what it leaves alone.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use ferritas::ErrorKind;
use ferritas::prelude::*;

use crate::script::{Op, Simulation};
use crate::support::*;

#[test]
fn a_restore_brings_back_components_names_indices_uniques_and_state_fields() {
    let (mut world, _wounds) = sample();
    let (hero, boss) = (world.game.find_by_name("Zoë").unwrap(), world.game.unique_entity::<Boss>());
    let by_parity = world.game.add_index(Matcher::all_of::<Team>(), |keys| keys.get::<Team>().unwrap().0 % 2);
    let (snapshot, before) = (world.snapshot(), json(&world));

    world.reset();
    world.game.spawn((Badge(7), Boss(9), Team(3)));
    (world.seed, world.volume) = (0, 11);
    world.restore(&snapshot);

    assert_eq!(json(&world), before);
    assert_eq!(world.game.get::<Health>(hero), Some(&Health(9)));
    assert_eq!(world.game.entity_with::<Badge>(&7), Some(hero));
    assert_eq!(world.game.entities_with::<Team>(&3).count(), 0);
    assert_eq!(world.game.lookup(by_parity, &1).collect::<Vec<_>>(), [hero]);
    assert_eq!((world.game.unique_entity::<Boss>(), world.game.unique::<Boss>()), (boss, Some(&Boss(3))));
    assert_eq!(world.volume, 11);
}

#[test]
fn neither_a_restore_nor_a_load_fires_a_handler() {
    let (mut world, _wounds) = sample();
    let (snapshot, save) = (world.snapshot(), json(&world));
    world.game.destroy(entity("64v1"));
    world.game.spawn(Health(5));
    let later = world.snapshot();

    let fired = Arc::new(AtomicUsize::new(0));
    let (group, hero) = (world.game.group(Matcher::all_of::<Health>()), entity("0v1"));
    let events = [On::Created, On::Destroying, On::Destroyed, On::Added(group), On::Removed(group), On::Updated(group)];
    for event in events.into_iter().chain([On::ComponentReplaced(hero)]) {
        let fired = Arc::clone(&fired);
        world.game.on(event, move |_, _, _| _ = fired.fetch_add(1, Ordering::Relaxed));
    }
    world.restore(&snapshot);
    world.restore(&later);
    load(&mut world, save).unwrap();
    assert_eq!(fired.load(Ordering::Relaxed), 0);

    world.game.replace(hero, Health(1));
    assert_eq!(fired.load(Ordering::Relaxed), 4, "added, removed, updated and replaced still hear changes");
}

#[test]
fn collectors_hold_what_they_held_at_the_snapshot() {
    let (mut world, mut wounds) = sample();
    let snapshot = world.snapshot();
    wounds.deactivate(&mut world.game);
    world.restore(&snapshot);

    let newcomer = world.game.spawn(Health(1));
    world.game.replace(entity("0v1"), Health(8));
    let batch = wounds.drain(&mut world.game);
    assert_eq!(*batch, [entity("0v1"), entity("65v1"), newcomer]);
    assert_eq!(batch.previous::<Health>(entity("0v1")), Some(&Health(10)));
    assert_eq!(batch.removed::<Health>(entity("65v1")), Some(&Health(2)));
}

#[test]
fn a_collector_that_is_newer_than_the_snapshot_is_emptied_and_goes_on_collecting() {
    let (mut world, wounds) = sample();
    let snapshot = world.snapshot();
    drop(wounds);
    let mut newer = Collector::new(&mut world.game, Matcher::all_of::<Health>().added().named("wounds"));
    world.game.spawn(Health(1));
    world.restore(&snapshot);
    assert_eq!(newer.pending(&world.game), 0);
    let next = world.game.spawn(Health(2));
    assert_eq!(*newer.drain(&mut world.game), [next]);
}

#[test]
fn frames_played_again_have_every_query_and_batch_in_the_same_order() {
    let frames = [
        Op::Destroy { first: 5, step: 2, count: 60 },
        Op::Spawn { kind: 1, count: 90 },
        Op::Move { forget: false },
        Op::Spawn { kind: 0, count: 50 },
        Op::Drain(0),
        Op::Drain(1),
    ];
    let mut simulation = Simulation::new(true);
    simulation.play(&[Op::Spawn { kind: 0, count: 200 }]);
    let snapshot = simulation.world.snapshot();
    let [first, second, third] = [(); 3].map(|()| {
        simulation.log.clear();
        simulation.play(&frames);
        simulation.conclude();
        simulation.world.restore(&snapshot);
        simulation.log.clone()
    });
    assert!(first.len() > 280 && first == second && first == third);
}

#[test]
fn a_snapshot_of_another_instance_is_refused_if_its_pending_reactions_would_be_lost() {
    let (world, _wounds) = sample();
    let mut other = World::default();
    let error = other.try_restore(&world.snapshot()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownCollector);
    assert!(error.to_string().contains("`wounds` has 2 entities pending"), "{error}");
    assert_eq!(other.checksum(), World::default().checksum());
}

#[test]
fn one_snapshot_can_be_taken_of_one_instance_after_another() {
    let ((world, _wounds), (mut other, mut wounds)) = (sample(), blank_sample());
    let mut snapshot = world.snapshot();
    let only = other.game.spawn(Health(1));
    other.snapshot_into(&mut snapshot);
    other.reset();
    other.restore(&snapshot);
    assert_eq!((other.game.len(), &*wounds.drain(&mut other.game)), (1, [only].as_slice()));
}

#[test]
fn rolling_back_into_reused_buffers_allocates_nothing() {
    let (mut world, mut wounds) = blank_sample();
    world.game.listen::<Health>().added(|_: &mut World, _, _| ());
    let mut returns = Collector::new(&mut world.game, Matcher::all_of::<Sprite>().left().take_over::<Sprite>());
    let bundle =
        |number: u32| (Position { x: 0.0, y: 0.0 }, Health(1), Team(number as u8 % 4), Badge(number), Sprite(0));
    let entities = world.game.spawn_batch((0..300).map(bundle));
    world.game.rename(entities[0], "hero");
    let mut snapshot = world.snapshot();
    let mut frame = || {
        world.game.replace(entities[1], Health(2));
        world.snapshot_into(&mut snapshot);
        entities[100..200].iter().for_each(|&entity| world.game.destroy(entity));
        (1000..1200).for_each(|number| _ = world.game.spawn(bundle(number)));
        world.restore(&snapshot);
        wounds.drain(&mut world.game);
        returns.drain(&mut world.game);
        world.notify_listeners();
    };
    (0..4).for_each(|_| frame());
    assert_eq!(allocation_counter::measure(|| (0..4).for_each(|_| frame())).count_total, 0);
}

#[derive(Component)]
struct Brittle(Arc<AtomicBool>);

impl Clone for Brittle {
    fn clone(&self) -> Self {
        assert!(!self.0.load(Ordering::Relaxed), "the clone fails");
        Self(Arc::clone(&self.0))
    }
}

context!(Shelf: Brittle);

#[derive(Contexts, Default)]
struct Shop {
    game: Context<Game>,
    #[contexts(state)]
    day: u32,
    shelf: Context<Shelf>,
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_clone_that_panics_in_a_restore_changes_nothing_and_leaks_nothing() {
    let (mut shop, breaks) = (Shop::default(), Arc::new(AtomicBool::new(false)));
    shop.shelf.spawn(Brittle(Arc::default()));
    shop.shelf.spawn(Brittle(Arc::clone(&breaks)));
    let snapshot = shop.snapshot();
    let hero = shop.game.spawn(Health(1));
    shop.day = 2;

    breaks.store(true, Ordering::Relaxed);
    assert!(catch_unwind(AssertUnwindSafe(|| shop.restore(&snapshot))).is_err());
    assert_eq!((shop.game.contains(hero), shop.day, Arc::strong_count(&breaks)), (true, 2, 3));

    breaks.store(false, Ordering::Relaxed);
    shop.restore(&snapshot);
    assert_eq!((shop.game.contains(hero), shop.day, Arc::strong_count(&breaks)), (false, 0, 3));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_kept_value_whose_clone_panics_in_a_restore_changes_nothing() {
    let (mut shelf, breaks) = (Context::<Shelf>::new(), Arc::new(AtomicBool::new(false)));
    let mut sold = Collector::new(&mut shelf, Matcher::all_of::<Brittle>().left().keep::<Brittle>());
    let vase = shelf.spawn(Brittle(Arc::clone(&breaks)));
    shelf.destroy(vase);
    let snapshot = shelf.snapshot();
    let later = shelf.create();
    breaks.store(true, Ordering::Relaxed);
    assert!(catch_unwind(AssertUnwindSafe(|| shelf.restore(&snapshot))).is_err());
    assert!(shelf.contains(later) && sold.drain(&mut shelf).removed::<Brittle>(vase).is_some());
}

#[test]
fn a_default_snapshot_is_refused_until_it_is_taken() {
    let (mut game, mut snapshot) = (Context::<Game>::new(), ferritas::Snapshot::default());
    let hero = game.create();
    assert_eq!(game.try_restore(&snapshot).unwrap_err().kind(), ErrorKind::IncompleteSnapshot);
    game.snapshot_into(&mut snapshot);
    game.destroy(hero);
    game.restore(&snapshot);
    assert!(game.contains(hero));
}

#[derive(Contexts)]
struct Stall {
    game: Context<Game>,
    #[contexts(state)]
    vase: Brittle,
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_state_field_whose_clone_panics_leaves_the_contexts_as_they_were() {
    let mut stall = Stall { game: Context::new(), vase: Brittle(Arc::default()) };
    let snapshot = stall.snapshot();
    let hero = stall.game.spawn(Health(1));
    stall.vase.0.store(true, Ordering::Relaxed);
    assert!(catch_unwind(AssertUnwindSafe(|| stall.restore(&snapshot))).is_err());
    assert!(stall.game.contains(hero));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_snapshot_that_a_panic_left_half_taken_is_refused() {
    let mut shop = Shop::default();
    let mut snapshot = shop.snapshot();
    shop.shelf.spawn(Brittle(Arc::new(AtomicBool::new(true))));
    assert!(catch_unwind(AssertUnwindSafe(|| shop.snapshot_into(&mut snapshot))).is_err());
    assert_eq!(shop.try_restore(&snapshot).unwrap_err().kind(), ErrorKind::IncompleteSnapshot);
}

#[test]
fn a_snapshot_holds_nothing_of_collectors_that_are_transient_or_were_dropped() {
    let stunned = || Matcher::<Game>::all_of::<Stunned>().added();
    let mut game = Context::<Game>::new();
    let _view = Collector::new(&mut game, stunned().transient());
    let dropped = Collector::new(&mut game, stunned().named("dropped"));
    let _kept = Collector::new(&mut game, stunned().named("kept"));
    let entity = game.spawn(Stunned);
    let mut snapshot = game.snapshot();
    drop(dropped);
    game.snapshot_into(&mut snapshot);

    // Another instance refuses pending reactions for which it has no collector.
    let mut other = Context::<Game>::new();
    let mut kept = Collector::new(&mut other, stunned().named("kept"));
    other.restore(&snapshot);
    assert_eq!(*kept.drain(&mut other), [entity]);
}
