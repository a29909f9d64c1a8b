//! The spatial index.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use ferritas::prelude::*;
use ferritas::spatial::SpatialIndex;

#[derive(Component, Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct At(i32, i32);

#[derive(Component, Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Float([f32; 3]);

#[derive(Component, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Neighbours(usize);

#[derive(Component, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Foe;

context!(Map: At, Float, Neighbours, Foe);

type Places = SpatialIndex<Map, At, i32>;

fn empty() -> (Context<Map>, Places) {
    let mut map = Context::new();
    let places = SpatialIndex::new(&mut map, |at: &At| [at.0, at.1]);
    (map, places)
}

/// One entity at each whole `x` from 0 on.
fn line(len: i32) -> (Context<Map>, Places, Vec<Entity<Map>>) {
    let (mut map, places) = empty();
    let entities = (0..len).map(|x| map.spawn((At(x, 0), Neighbours(0)))).collect();
    (map, places, entities)
}

#[test]
fn circles_and_boxes_include_their_edges_and_answer_in_the_order_of_handles() {
    let (mut map, places) = empty();
    let [edge, _, centre, corner] = [At(3, 4), At(6, 0), At(0, 0), At(-5, 5)].map(|at| map.spawn(at));
    assert_eq!(*places.within(&map, [0, 0], 5).entities(), [edge, centre]);
    assert_eq!(*places.in_box(&map, [5, -5], [-5, 5]).entities(), [edge, centre, corner]);
    assert_eq!(places.within(&map, [0, 0], 0).count(), 1);
    assert!(places.within(&map, [0, 0], -1).is_empty());
}

#[test]
fn the_nearest_come_by_distance_and_then_by_handle() {
    let (map, places, all) = line(200);
    assert_eq!(*places.around(&map, [100, 7]).nearest_k(4), [all[100], all[99], all[101], all[98]]);
    assert_eq!(places.around(&map, [100, 0]).filter(|it| it != all[100]).nearest(), Some(all[99]));
    assert_eq!(*places.within(&map, [-1, 0], 2).nearest_k(9), all[..2]);
    assert_eq!(*places.around(&map, [-9, 0]).nearest_k(usize::MAX), all);
    assert!(places.around(&map, [0, 0]).nearest_k(0).is_empty());
}

#[test]
fn every_matcher_and_filter_narrows_a_search() {
    let (mut map, places, all) = line(9);
    all[2..].iter().for_each(|&entity| map.set::<Foe>(entity, true));
    map.remove::<Neighbours>(all[3]);
    let (foes, counting) = (map.group(Matcher::all_of::<Foe>()), Matcher::all_of::<Neighbours>());
    let search = places.within(&map, [0, 0], 6).filter(|it| it != all[4]).matching(foes).matching(&counting);
    assert_eq!(*search.filter(|it| it != all[5]).entities(), [all[2], all[6]]);
}

#[test]
fn the_extremes_of_integers_do_not_overflow() {
    let (mut map, places) = empty();
    let [far, near] = [At(i32::MIN, i32::MIN), At(i32::MIN + 1, i32::MIN)].map(|at| map.spawn(at));
    assert_eq!(*places.around(&map, [i32::MAX; 2]).nearest_k(2), [near, far]);
    assert!(places.within(&map, [i32::MAX; 2], i32::MAX).is_empty());
}

#[test]
fn a_point_that_is_not_finite_is_left_out_until_it_is() {
    let mut map = Context::<Map>::new();
    let places = SpatialIndex::new(&mut map, |point: &Float| point.0);
    let [lost, _, far, home] = [f32::NAN, f32::INFINITY, f32::MAX, 1.0].map(|z| map.spawn(Float([0.0, 0.0, z])));
    assert_eq!(*places.around(&map, [0.0; 3]).nearest_k(9), [home, far]);
    assert_eq!(*places.in_box(&map, [f32::NEG_INFINITY; 3], [f32::INFINITY; 3]).entities(), [far, home]);
    assert!(places.around(&map, [f32::NAN; 3]).is_empty() && places.within(&map, [0.0; 3], f32::NAN).is_empty());
    assert!(places.in_box(&map, [0.0; 3], [1.0, 1.0, f32::NAN]).is_empty());

    map.swap::<Float>(lost, home);
    assert_eq!(*places.within(&map, [0.0; 3], 2.0).entities(), [lost]);
}

#[test]
fn catching_up_reads_only_the_positions_that_were_written() {
    let (mut map, _, all) = line(500);
    let reads = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&reads);
    let places = SpatialIndex::of_members(&mut map, Matcher::all_of::<Neighbours>(), move |at: &At| {
        counter.fetch_add(1, Ordering::Relaxed);
        [at.0, at.1]
    });
    let ask = |map: &Context<Map>| (places.within(map, [0, 50], 10).count(), reads.swap(0, Ordering::Relaxed));
    assert_eq!([ask(&map), ask(&map)], [(0, 500), (0, 0)]);

    map.query::<Tracked<At>>().iter().filter(|at| at.0 < 3).for_each(|mut at| at.1 = 50);
    map.replace(all[0], At(1, 50));
    map.query::<&mut Neighbours>().for_each(|count| count.0 += 1);
    assert_eq!(ask(&map), (3, 3));
}

#[test]
fn a_query_that_never_finished_leaves_no_stale_answer() {
    let (mut map, places, all) = line(1);
    assert_eq!(places.within(&map, [0, 0], 0).count(), 1);
    let mut query = map.query::<&mut At>();
    query.iter().for_each(|at| at.1 = 9);
    std::mem::forget(query);
    assert_eq!(*places.within(&map, [0, 9], 0).entities(), all);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn an_index_recovers_from_a_panic_in_its_function() {
    let (mut map, _, all) = line(100);
    let places = SpatialIndex::new(&mut map, |at: &At| [at.0, at.1.checked_abs().expect("it is in range")]);
    assert_eq!(places.around(&map, [0, 0]).count(), 100);
    map.query::<&mut At>().for_each(|at| at.1 = if at.0 == 70 { i32::MIN } else { 500 });
    assert!(catch_unwind(AssertUnwindSafe(|| places.around(&map, [0, 0]).count())).is_err());
    map.destroy(all[70]);
    assert_eq!(places.in_box(&map, [0, 500], [99, 500]).count(), 99);
}

#[test]
fn an_entity_that_a_handler_finds_as_it_dies_is_gone_afterwards() {
    let (mut map, places, all) = line(2);
    let (placed, seen) = (map.group(Matcher::all_of::<At>()), Arc::new(Mutex::new(Vec::new())));
    for event in [On::Destroying, On::Removed(placed), On::Destroyed] {
        let seen = Arc::clone(&seen);
        map.on(event, move |map, _, _| {
            let found = places.around(map, [0, 0]).entities();
            seen.lock().unwrap().push((found.to_vec(), map.members(placed).iter().collect::<Vec<_>>()));
        });
    }
    map.destroy(all[0]);
    assert_eq!(*places.around(&map, [0, 0]).entities(), [all[1]]);
    let seen = seen.lock().unwrap();
    assert!(seen.len() == 3 && seen.iter().all(|(found, members)| found == members), "{seen:?}");
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn threads_search_an_outdated_index_while_a_query_writes_another_component() {
    let (mut map, places, _) = line(300);
    assert_eq!(places.within(&map, [9, 0], 2).count(), 5);
    map.query::<&mut At>().for_each(|at| at.0 *= 2);
    {
        let mut query = map.query::<(&At, &mut Neighbours)>();
        let (items, others) = query.split();
        let mut items: Vec<_> = items.collect();
        std::thread::scope(|scope| {
            for share in items.chunks_mut(100) {
                scope.spawn(move || {
                    share.iter_mut().for_each(|(at, count)| count.0 = places.within(&others, [at.0, 0], 2).count());
                });
            }
        });
    }
    assert_eq!(map.read::<&Neighbours>().map(|count| count.0).sum::<usize>(), 3 * 300 - 2);
}

#[test]
#[cfg(feature = "serde")]
fn a_loaded_world_answers_as_the_saved_one_did() {
    let (mut saved, places, all) = line(100);
    saved.query::<&mut At>().for_each(|at| at.0 = at.0 * 37 % 10);
    saved.destroy(all[3]);
    let (mut loaded, own, _) = line(70);
    assert_eq!(own.around(&loaded, [0, 0]).count(), 70);
    let (options, mut file) = (ferritas::save::Options::default(), Vec::new());
    options.write(&saved, &mut file).unwrap();
    options.read(&mut loaded, &file[..]).unwrap();
    assert_eq!(*own.around(&loaded, [1, 0]).nearest_k(50), *places.around(&saved, [1, 0]).nearest_k(50));
}

#[test]
#[should_panic(expected = "the spatial index belongs to another instance of Map")]
fn an_index_of_another_instance_is_refused() {
    _ = empty().1.around(&Context::new(), [0, 0]);
}

#[test]
fn after_a_seek_an_index_answers_as_it_did_in_that_frame() {
    let (mut map, places, _) = line(200);
    let foes = SpatialIndex::of_members(&mut map, Matcher::all_of::<Foe>(), |at: &At| [at.0, at.1]);
    let answers = |map: &Context<Map>| [places, foes].map(|index| index.around(map, [90, 0]).nearest_k(60).to_vec());
    let (mut timeline, mut frames) = (ferritas::timeline::Timeline::new(&mut map), Vec::new());
    for step in 1..6 {
        map.query::<&mut At>().without::<Foe>().for_each(|at| at.0 = at.0 * 7 % 200);
        let nearest = places.around(&map, [90, 0]).nearest_k(3);
        map.destroy(nearest[0]);
        nearest[1..].iter().for_each(|&entity| map.set::<Foe>(entity, !map.has::<Foe>(entity)));
        map.spawn((At(90, step), Neighbours(0)));
        frames.push((timeline.commit(&mut map), answers(&map)));
    }
    for (frame, expected) in [2, 0, 4, 1].map(|at| &frames[at]) {
        timeline.seek(&mut map, *frame);
        assert_eq!(answers(&map), *expected, "{frame}");
    }
}
