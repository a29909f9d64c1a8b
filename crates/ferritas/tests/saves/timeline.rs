//! What a timeline holds, what it refuses, and what it costs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use ferritas::ErrorKind;
use ferritas::prelude::*;
use ferritas::timeline::Timeline;

use crate::support::*;

/// A world with one entity, whose health is the number of the frame.
fn counting(timeline: impl FnOnce(Timeline<World>) -> Timeline<World>, frames: i32) -> (World, Timeline<World>) {
    let mut world = World::default();
    let hero = world.game.spawn(Health(0));
    let mut timeline = timeline(Timeline::new(&mut world));
    for frame in 1..=frames {
        world.game.replace(hero, Health(frame));
        world.seed += 1;
        assert_eq!(timeline.commit(&mut world), frame as u64);
    }
    (world, timeline)
}

fn count(world: &World) -> (i32, u64) {
    (world.game.read::<&Health>().map(|health| health.0).sum(), world.seed)
}

#[test]
fn it_undoes_and_redoes_and_a_commit_drops_the_old_future() {
    let (mut world, mut timeline) = counting(|timeline| timeline, 5);
    for frame in [2, 0, 4, 5, 1] {
        timeline.seek(&mut world, frame);
        assert_eq!((count(&world), timeline.frame()), ((frame as i32, frame), frame));
    }
    assert_eq!(timeline.frames(), 0..=5);
    assert_eq!((timeline.commit(&mut world), timeline.frames()), (2, 0..=2));
}

#[test]
fn a_seek_to_the_current_frame_discards_what_was_not_committed() {
    let (mut world, mut timeline) = counting(|timeline| timeline, 2);
    world.game.spawn(Health(50));
    world.seed = 99;
    timeline.seek(&mut world, 2);
    assert_eq!(count(&world), (2, 2));
}

#[test]
fn it_can_start_at_any_frame() {
    let mut world = World::default();
    let mut timeline = Timeline::starting_at(&mut world, 900);
    assert_eq!((timeline.commit(&mut world), timeline.frames()), (901, 900..=901));
}

#[test]
fn a_frame_that_is_not_held_is_refused_with_those_that_are() {
    let (mut world, mut timeline) = counting(|timeline| timeline.with_checksums(), 5);
    timeline.confirm(3);
    for (frame, why) in [(2, "It was confirmed"), (6, "It has not been committed")] {
        let error = timeline.try_seek(&mut world, frame).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownFrame);
        assert!(
            error.to_string().contains(&format!("frame {frame}: the timeline holds frames 3 to 5. {why}")),
            "{error}"
        );
        assert_eq!(timeline.snapshot(frame).unwrap_err().kind(), ErrorKind::UnknownFrame);
        assert_eq!(timeline.checksum(frame), None);
    }
    assert_eq!((count(&world), timeline.frame()), ((5, 5), 5));
}

#[test]
fn no_frame_after_the_current_one_is_confirmed() {
    let (mut world, mut timeline) = counting(|timeline| timeline, 5);
    timeline.seek(&mut world, 2);
    timeline.confirm(4);
    assert_eq!((timeline.confirmed_frame(), timeline.frames()), (2, 2..=5));
}

#[test]
fn confirmed_frames_that_are_kept_can_be_read_but_not_sought() {
    let (mut world, mut timeline) = counting(|timeline| timeline.with_confirmed_frames_kept(2), 6);
    timeline.confirm(5);
    assert_eq!((timeline.frames(), timeline.confirmed_frame()), (3..=6, 5));
    assert!(timeline.try_seek(&mut world, 4).unwrap_err().to_string().contains("up to frame 5 is confirmed"));
    let mut other = World::default();
    other.restore(&timeline.snapshot(3).unwrap());
    assert_eq!((count(&other), count(&world)), ((3, 3), (6, 6)));
}

#[test]
fn a_limit_on_frames_confirms_the_oldest() {
    let (mut world, mut timeline) = counting(|timeline| timeline.with_frame_limit(3), 10);
    assert_eq!((timeline.frames(), timeline.confirmed_frame()), (7..=10, 7));
    timeline.seek(&mut world, 7);
    assert_eq!(count(&world), (7, 7));
}

#[test]
fn a_limit_on_bytes_drops_more_frames_the_more_they_changed() {
    let held = |entities: usize| {
        let mut world = World::default();
        world.game.spawn_batch(vec![Health(0); entities]);
        let mut timeline = Timeline::new(&mut world).with_byte_limit(100_000);
        for _ in 0..200 {
            world.game.query::<&mut Health>().for_each(|health| health.0 += 1);
            timeline.commit(&mut world);
            assert!(timeline.bytes() <= 100_000 || timeline.frames().count() == 1);
        }
        timeline.frames().count()
    };
    let held = [500, 5_000, 50_000].map(held);
    assert!(held[0] > 20 && (3..6).contains(&held[1]) && held[2] == 1, "{held:?}");
}

#[test]
fn the_memory_of_a_frame_follows_its_changes_and_not_the_world() {
    let bytes = |entities: usize| {
        let mut world = World::default();
        let all = world.game.spawn_batch(vec![Health(0); entities]);
        let mut timeline = Timeline::new(&mut world);
        (0..10).for_each(|nth| world.game.replace(all[nth * 64], Health(1)));
        timeline.commit(&mut world);
        timeline.bytes()
    };
    assert_eq!(bytes(1_000), bytes(100_000));
}

#[test]
fn two_frames_are_compared_without_touching_the_world() {
    let (world, mut timeline) = counting(|timeline| timeline, 3);
    let diff = timeline.diff(1, 2).unwrap().to_string();
    assert_eq!(diff, "Game entity 0v1, Health: Health(1) != Health(2)\nseed: 1 != 2");
    assert_eq!(count(&world), (3, 3));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn any_held_frame_can_be_saved() {
    let (folder, options) = (tempfile::tempdir().unwrap(), ferritas::save::Options::new());
    let ((_world, mut timeline), path) = (counting(|timeline| timeline, 3), folder.path().join("frame.json"));
    timeline.save(2, &path, &options).unwrap();
    assert_eq!(count(&loaded(std::fs::read(&path).unwrap())), (2, 2));
    assert_eq!(timeline.save(4, &path, &options).unwrap_err().kind(), ferritas::save::ErrorKind::UnknownFrame);
}

#[test]
fn another_instance_is_refused() {
    let (_world, mut timeline) = counting(|timeline| timeline, 1);
    let error = timeline.try_commit(&mut World::default()).unwrap_err();
    assert_eq!((error.kind(), timeline.frames()), (ErrorKind::WrongWorld, 0..=1));
    assert_eq!(timeline.try_seek(&mut World::default(), 0).unwrap_err().kind(), ErrorKind::WrongWorld);
}

#[test]
fn a_steady_frame_with_a_rollback_allocates_nothing() {
    let mut world = World::default();
    let all = world.game.spawn_batch((0..500).map(|nth| (Health(0), Badge(nth), Sprite(nth))));
    let mut hurt = Collector::new(&mut world.game, Matcher::all_of::<Health>().added());
    let mut timeline = Timeline::new(&mut world).with_checksums().with_frame_limit(4);
    let mut frame = |world: &mut World, timeline: &mut Timeline<World>| {
        hurt.drain(&mut world.game);
        world.game.replace(all[7], Health(1));
        let orc = world.game.spawn((Health(1), Team(1), Sprite(0)));
        world.game.destroy(orc);
        timeline.commit(world)
    };
    let mut rollback = || {
        let latest = [(); 4].map(|()| frame(&mut world, &mut timeline))[3];
        timeline.seek(&mut world, latest - 2);
    };
    (0..40).for_each(|_| rollback());
    assert_eq!(allocation_counter::measure(|| (0..40).for_each(|_| rollback())).count_total, 0);
}

/// Counts its clones, and panics in one while it is armed.
#[derive(Component, Default)]
struct Fragile(i32, Arc<(AtomicBool, AtomicUsize)>);

impl Clone for Fragile {
    fn clone(&self) -> Self {
        assert!(!self.1.0.load(Relaxed), "armed");
        self.1.1.fetch_add(1, Relaxed);
        Self(self.0, Arc::clone(&self.1))
    }
}

context!(Shelf: Fragile);

#[derive(Contexts, Default)]
struct Shop {
    #[contexts(state)]
    before: u32,
    shelf: Context<Shelf>,
    #[contexts(state)]
    after: Fragile,
}

impl Shop {
    fn set(&mut self, value: i32) {
        (self.before, self.after.0) = (value as u32, value);
        self.shelf.query::<&mut Fragile>().for_each(|fragile| fragile.0 = value);
    }

    fn values(&self) -> [i32; 3] {
        [self.before as i32, self.shelf.read::<&Fragile>().map(|fragile| fragile.0).sum(), self.after.0]
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_clone_that_panics_leaves_a_restore_a_seek_and_a_commit_undone() {
    for in_field in [false, true] {
        let (mut shop, vase) = (Shop::default(), Fragile::default());
        let switch = Arc::clone(if in_field { &shop.after.1 } else { &vase.1 });
        shop.shelf.spawn(vase);
        let (snapshot, mut timeline) = (shop.snapshot(), Timeline::new(&mut shop));
        shop.set(1);
        timeline.commit(&mut shop);
        shop.set(2);

        switch.0.store(true, Relaxed);
        assert!(catch_unwind(AssertUnwindSafe(|| shop.restore(&snapshot))).is_err());
        assert!(catch_unwind(AssertUnwindSafe(|| timeline.seek(&mut shop, 0))).is_err());
        assert!(catch_unwind(AssertUnwindSafe(|| timeline.commit(&mut shop))).is_err());
        assert_eq!((shop.values(), timeline.frame(), timeline.frames()), ([2; 3], 1, 0..=1));

        switch.0.store(false, Relaxed);
        timeline.commit(&mut shop);
        for frame in [0, 2, 1] {
            timeline.seek(&mut shop, frame);
            assert_eq!(shop.values(), [frame as i32; 3]);
        }
    }
}

#[test]
fn only_what_changed_is_cloned_and_every_clone_is_dropped() {
    let (mut shelf, shared) = (Context::<Shelf>::new(), Arc::<(AtomicBool, AtomicUsize)>::default());
    let all = shelf.spawn_batch((0..1000).map(|nth| Fragile(nth, Arc::clone(&shared))));
    let mut timeline = Timeline::new(&mut shelf);
    shared.1.store(0, Relaxed);
    shelf.modify(all[5], |fragile: &mut Fragile| fragile.0 = -1);
    shelf.destroy(all[900]);
    timeline.commit(&mut shelf);
    assert_eq!(shared.1.load(Relaxed), 1);
    timeline.seek(&mut shelf, 0);
    assert_eq!(shared.1.load(Relaxed), 3);
    drop((timeline, shelf));
    assert_eq!(Arc::strong_count(&shared), 1);
}
