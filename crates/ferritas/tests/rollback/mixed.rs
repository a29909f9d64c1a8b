//! Views, the timeline, saves, relations, packing and the sync test, all on one world.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use ferritas::Messages;
use ferritas::prelude::*;
use ferritas::save::Options;
use ferritas::sync_test::SyncTest;
use ferritas::timeline::Timeline;
use ferritas::view::{Change, EntityViews, Presenter, Status, ViewComponents, ViewEvents};
use serde::{Deserialize, Serialize};

use crate::support::{Position, Shield};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation(acyclic, on_target_destroyed = destroy))]
struct ChildOf(Entity<Army>);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = unlink))]
struct Targets(Vec<Entity<Army>>);

#[derive(Component)]
#[component(transient)]
struct Sprite;

context!(Army: Position, Shield, ChildOf, Targets, Sprite);

#[derive(Contexts, Default)]
struct World {
    army: Context<Army>,
    #[contexts(state)]
    steps: Messages<u32>,
}

/// Its views are copies of `T`. It counts those that are visible, those that exist, and the calls that make or change one.
struct Mirror<T> {
    visible: usize,
    existing: usize,
    calls: usize,
    shows: PhantomData<T>,
}

impl<T: ViewComponents<Army>> Presenter<Army> for Mirror<T> {
    type Components = T;
    type View = T;

    fn make(&mut self, _: Entity<Army>, components: &T) -> T {
        (self.visible, self.existing) = (self.visible + 1, self.existing + 1);
        self.calls += 1;
        components.clone()
    }

    fn update(&mut self, view: &mut T, change: Change<'_, Army, T>) {
        assert!(view == change.previous() && view != change.current());
        self.calls += 1;
        view.clone_from(change.current());
    }

    fn set_visible(&mut self, _: &mut T, visible: bool) {
        self.calls += 1;
        self.visible = if visible { self.visible + 1 } else { self.visible - 1 };
    }

    fn free(&mut self, _: T) {
        self.existing -= 1;
    }
}

struct Screen<T: ViewComponents<Army>>(EntityViews<Army, Mirror<T>>, Mirror<T>);

impl<T: ViewComponents<Army>> Screen<T> {
    fn new(world: &mut World, timeline: &mut Timeline<World>) -> Self {
        Self(EntityViews::new(world, timeline), Mirror { visible: 0, existing: 0, calls: 0, shows: PhantomData })
    }

    fn draw(&mut self, world: &mut World, timeline: &Timeline<World>) -> BTreeMap<Entity<Army>, T> {
        self.0.update(&mut world.army, timeline, &mut self.1);
        assert_eq!(self.0.iter().len(), self.1.visible);
        self.0.iter().map(|(entity, view)| (entity, view.clone())).collect()
    }
}

fn systems() -> Feature<World> {
    Feature::<World>::new("war").with_fn("march", |World { army, steps }| {
        army.query::<(&mut Position, &Shield)>().for_each(|(position, _)| position.0 += 1);
        steps.send(army.len() as u32);
    })
}

fn edit(army: &mut Context<Army>, dice: &mut fastrand::Rng) {
    let all: Vec<_> = army.read::<Entity<Army>>().collect();
    let [Some(one), Some(other)] = [(); 2].map(|()| dice.choice(&all).copied()) else {
        return drop(army.spawn_batch((0..150).map(Position)));
    };
    match dice.u32(..10) {
        0 => _ = army.spawn((Position(0), Shield)),
        1 => _ = army.spawn((Position(0), ChildOf(one))),
        2 => _ = army.try_replace(one, ChildOf(other)),
        3 => army.replace(one, Targets(vec![other])),
        4 => army.set::<Shield>(one, dice.bool()),
        5 => _ = army.try_remove::<Position>(one),
        6 => all.iter().filter(|_| dice.bool()).for_each(|&unit| _ = army.try_destroy(unit)),
        7 => _ = ferritas::pack_some(army, dice.usize(..40)),
        _ => army.destroy(one),
    }
}

#[test]
fn after_any_edits_seeks_restores_and_loads_the_views_show_the_world_and_each_message_ends_once() {
    for seed in 0..20 {
        let (mut dice, mut world, mut systems) = (fastrand::Rng::with_seed(seed), World::default(), systems());
        let mut timeline = Timeline::new(&mut world).with_checksums().with_frame_limit(12);
        let mut placed = Screen::<(Position, Option<ChildOf>)>::new(&mut world, &mut timeline);
        let mut everyone = Screen::<Option<Targets>>::new(&mut world, &mut timeline);
        let mut events = ViewEvents::new(&world, &mut timeline, |world| &world.steps).with_tolerance(0);
        let (mut test, mut open) = (SyncTest::new(&mut world), BTreeMap::new());
        let (mut snapshot, mut save) = (world.snapshot(), Options::new().to_bytes(&world).unwrap());
        for round in 0..=200 {
            match dice.u32(..20) {
                _ if round == 200 => {
                    let last = timeline.commit(&mut world);
                    timeline.confirm(last);
                }
                0 => (snapshot, save) = (world.snapshot(), Options::new().to_bytes(&world).unwrap()),
                1 => world.restore(&snapshot),
                2 => Options::new().load_bytes(&mut world, &save).unwrap(),
                3 => timeline.confirm(dice.u64(..=timeline.frame())),
                4 if dice.u32(..4) == 0 => world.army.reset(),
                4..=6 => {
                    let frame = dice.u64(timeline.confirmed_frame()..=*timeline.frames().end());
                    timeline.seek(&mut world, frame);
                    assert_eq!(timeline.checksum(frame), Some(world.checksum()), "seed {seed}");
                }
                7..=11 => {
                    if dice.u32(..4) == 0 {
                        test.tick(&mut systems, &mut world).unwrap()
                    } else {
                        systems.tick(&mut world)
                    }
                    timeline.commit(&mut world);
                }
                _ => (0..3).for_each(|_| edit(&mut world.army, &mut dice)),
            }
            if round < 200 && dice.bool() {
                continue;
            }
            let shown = (placed.draw(&mut world, &timeline), everyone.draw(&mut world, &timeline));
            let positions = world.army.read::<(Entity<Army>, &Position, Option<&ChildOf>)>();
            let targets = world.army.read::<(Entity<Army>, Option<&Targets>)>();
            assert_eq!(
                shown.0,
                positions.map(|(entity, &at, parent)| (entity, (at, parent.cloned()))).collect(),
                "seed {seed}"
            );
            assert_eq!(shown.1, targets.map(|(entity, targets)| (entity, targets.cloned())).collect(), "seed {seed}");
            for event in events.update(&timeline) {
                match event.status() {
                    Status::Predicted => assert_eq!(open.insert(event.id(), *event.message()), None, "seed {seed}"),
                    _ => assert_eq!(open.remove(&event.id()), Some(*event.message()), "seed {seed}"),
                }
            }
        }
        assert_eq!(
            (open.len(), everyone.1.existing, placed.1.existing),
            (0, world.army.len(), placed.1.visible),
            "seed {seed}"
        );
    }
}

#[test]
fn a_sync_test_leaves_transient_components_in_place_and_an_undone_death_has_its_own() {
    let (mut world, mut systems) = (World::default(), systems());
    let units = world.army.spawn_batch((0..2).map(|x| (Position(x), Shield, Sprite)));
    let (mut timeline, mut test) = (Timeline::new(&mut world), SyncTest::new(&mut world));
    let victim = units[0];
    systems.add(move |world: &mut World| world.army.destroy(victim));
    test.tick(&mut systems, &mut world).unwrap();
    timeline.commit(&mut world);
    assert!(world.army.has::<Sprite>(units[1]));
    timeline.seek(&mut world, 0);
    assert!(units.iter().all(|&unit| world.army.has::<Sprite>(unit)));
}

#[test]
fn a_steady_frame_with_a_rollback_and_views_allocates_nothing() {
    let (mut world, mut systems) = (World::default(), systems());
    world.army.spawn_batch((0..100).map(|x| (Position(x), Shield)));
    let mut timeline = Timeline::new(&mut world).with_checksums().with_frame_limit(4);
    let Screen(mut views, mut mirror) = Screen::<Position>::new(&mut world, &mut timeline);
    let mut events = ViewEvents::new(&world, &mut timeline, |world| &world.steps);
    let mut frame = |_| {
        timeline.seek(&mut world, timeline.frame().saturating_sub(2));
        for _ in 0..3 {
            systems.tick(&mut world);
            timeline.commit(&mut world);
        }
        views.update(&mut world.army, &timeline, &mut mirror);
        assert!(!events.update(&timeline).is_empty());
    };
    (0..50).for_each(&mut frame);
    assert_eq!(allocation_counter::measure(|| (0..20).for_each(frame)).count_total, 0);
}

#[test]
fn a_pack_is_nothing_to_views_and_sprites_also_when_it_is_undone_redone_or_sync_tested() {
    let mut world = World::default();
    let units = world.army.spawn_batch((0..640).map(|x| (Position(x), Sprite)));
    units.iter().enumerate().filter(|(n, _)| n % 10 != 0).for_each(|(_, &unit)| world.army.destroy(unit));
    let (mut timeline, mut test) = (Timeline::new(&mut world), SyncTest::new(&mut world));
    let mut screen = Screen::<Position>::new(&mut world, &mut timeline);
    let first = screen.draw(&mut world, &timeline);
    let mut systems =
        Feature::<World>::new("war").with_fn("pack", |world| assert!(ferritas::pack(&mut world.army) > 0));
    for step in 0..6 {
        match step {
            0 => systems.tick(&mut world),
            4 => test.tick(&mut systems, &mut world).unwrap(),
            _ => timeline.seek(&mut world, u64::from(step == 2)),
        }
        if step % 4 == 0 {
            timeline.commit(&mut world);
        }
        assert_eq!(screen.draw(&mut world, &timeline), first);
        assert_eq!((screen.1.calls, world.army.read::<&Sprite>().count()), (64, 64), "step {step}");
    }
}
