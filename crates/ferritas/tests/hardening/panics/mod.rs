//! A panic at each call into user code in turn, during every kind of operation.

mod scene;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ferritas::ErrorKind;
use ferritas::prelude::*;

use crate::ledger::{Label, Token, assert_balanced, panic_after, trip};
use crate::parts::*;
use scene::{Game, Scene, add_index, state, without_views};

/// Makes each call into user code during `operation` panic in turn, on a new scene each time. `check` gets the scene
/// afterwards, with the kind of code that panicked. Returns all those kinds.
fn inject_and_check(operation: &dyn Fn(&mut Scene), check: &dyn Fn(&mut Scene, &str)) -> BTreeSet<&'static str> {
    let mut sites = BTreeSet::new();
    for watchers in 0..3 {
        for calls in 0.. {
            let mut scene = Scene::new(watchers);
            let before = state(&scene.game);
            let Some(site) = panic_after(calls, || operation(&mut scene)) else { break };
            sites.insert(site);
            let recovery = catch_unwind(AssertUnwindSafe(|| {
                scene.assert_consistent();
                check(&mut scene, site);
                scene.assert_no_change_escaped(&before);
                assert_usable(&mut scene);
                drop(scene);
                assert_balanced();
            }));
            assert!(recovery.is_ok(), "after a panic in call {calls} ({site}), with watchers of level {watchers}");
        }
    }
    sites
}

/// `expected` are kinds of user code that the operation must reach, lest it be tested for nothing.
#[track_caller]
fn inject(expected: &[&str], operation: impl Fn(&mut Scene)) {
    let sites = inject_and_check(&operation, &|_, _| ());
    assert!(expected.iter().all(|site| sites.contains(site)), "only {sites:?} ran");
}

fn assert_usable(scene: &mut Scene) {
    let game = &mut scene.game;
    game.apply_inbox();
    let before = state(game);
    // This call runs whatever edits are queued, and goes on with a panic that was held back.
    game.destroy_members(&Matcher::all_of::<Small>().none_of::<Small>());
    assert_eq!(state(game), before);
    let new = game.build().with(Heap::of(8)).with(Id::of(8)).with(Team::of(8)).spawn();
    assert_eq!(
        game.components_of(new).map(decode).collect::<Vec<_>>(),
        [Kind::Heap, Kind::Team, Kind::Id].map(|it| (it, 8))
    );
    assert!(scene.collectors.first_mut().is_none_or(|it| !it.is_active(game) || it.drain(game).contains(&new)));
    game.notify_listeners();
    scene.assert_consistent();
    scene.game.restore(&scene.earlier);
    assert_eq!(without_views(state(&scene.game)), scene.earlier_state);
}

const KEYED: &[&str] = &["hash", "eq", "clone", "handler", "queued edit", "key function"];
const OBSERVED: &[&str] = &["drop", "clone", "handler", "queued edit"];

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn spawning_survives_any_panic() {
    let bundle = |id| (Heap::of(7), Bulky::of(7), Ghost::of(0), Team::of(1), Id::of(id), View::of(7));
    inject(KEYED, |scene| _ = scene.game.spawn(bundle(7)));
    inject(&["drop"], |scene| assert!(scene.game.try_spawn(bundle(1)).is_err()));
    inject(&["handler"], |scene| _ = scene.game.spawn((Heap::of(7), Bulky::of(7))));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn building_survives_any_panic() {
    inject(KEYED, |scene| {
        scene.game.build().with(Heap::of(6)).with(Team::of(1)).with(Id::of(7)).with(Heap::of(7)).spawn();
    });
    inject(&["drop"], |scene| drop(scene.game.build().with(Heap::of(7)).with(Bulky::of(7)).with(Ghost::of(0))));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn spawning_a_batch_survives_any_panic() {
    let numbers = |numbers: [u32; 2]| numbers.into_iter().inspect(|_| trip("iterator"));
    let keyed = |number| (Heap::of(number), Id::of(number));
    inject(&["iterator", "handler"], |scene| drop(scene.game.spawn_batch(numbers([6, 7]).map(Bulky::of))));
    inject(&["iterator", "hash", "handler"], |scene| drop(scene.game.spawn_batch(numbers([6, 7]).map(keyed))));
    inject(&["eq", "drop"], |scene| assert!(scene.game.try_spawn_batch(numbers([7, 7]).map(keyed)).is_err()));
}

/// The parts with user code of their own.
const LIVELY: [Kind; 7] = [Kind::Heap, Kind::Bulky, Kind::Ghost, Kind::Team, Kind::Id, Kind::Boss, Kind::View];

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn adding_and_replacing_survive_any_panic() {
    for kind in LIVELY {
        inject(&[], |scene| _ = Edit::Add(kind, 7).apply(&mut scene.game, scene.empty));
        inject(&["drop"], |scene| assert!(Edit::Add(kind, 7).apply(&mut scene.game, scene.hero).is_err()));
        inject(&["drop"], |scene| Edit::Replace(kind, 7).apply(&mut scene.game, scene.hero).unwrap());
    }
    inject(&["eq", "drop"], |scene| assert!(scene.game.try_replace(scene.hero, Id::of(1)).is_err()));
    inject(OBSERVED, |scene| {
        scene.game.replace_by_index(scene.twins[1], <Narrow as Has<Heap>>::INDEX, Box::new(Heap::of(7)))
    });
    inject(&["drop"], |scene| assert!(scene.game.try_add_by_index(scene.hero, 0, Box::new(Token::new())).is_err()));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn modifying_and_swapping_survive_any_panic() {
    for kind in [Kind::Small, Kind::Heap, Kind::Team, Kind::Id, Kind::Cell, Kind::Boss] {
        inject(&["modify closure"], |scene| Edit::Modify(kind, 7).apply(&mut scene.game, scene.hero).unwrap());
    }
    for kind in [Kind::Heap, Kind::Team, Kind::Id] {
        inject(&["key function"], |scene| (kind.calls().swap)(&mut scene.game, scene.hero, scene.twins[0]).unwrap());
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn removing_and_taking_survive_any_panic() {
    for kind in LIVELY {
        inject(&["drop", "handler"], |scene| (kind.calls().remove)(&mut scene.game, scene.hero).unwrap());
        inject(&["drop", "handler"], |scene| _ = (kind.calls().take)(&mut scene.game, scene.hero).unwrap());
    }
    inject(OBSERVED, |scene| scene.game.remove_all(scene.hero));
    inject(&["drop"], |scene| scene.game.remove_unique::<Boss>());
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn copying_survives_any_panic() {
    inject(OBSERVED, |scene| _ = scene.game.copy_of(scene.hero).except::<(Id, Boss)>().spawn());
    inject(OBSERVED, |scene| scene.game.copy_of(scene.hero).except::<(Id, Boss)>().overwrite().to(scene.twins[0]));
    inject(&["clone", "drop"], |scene| assert!(scene.game.copy_of(scene.hero).try_to(scene.empty).is_err()));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_destroy_is_carried_through_whatever_panics() {
    let sites = inject_and_check(&|scene| scene.game.destroy(scene.hero), &|scene, _| {
        assert!(!scene.game.contains(scene.hero));
    });
    assert!(OBSERVED.iter().all(|site| sites.contains(site)), "only {sites:?} ran");
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_reset_is_carried_through_whatever_panics() {
    let sites = inject_and_check(&|scene| scene.game.reset(), &|scene, _| assert!(scene.game.is_empty()));
    assert!(sites.contains("drop") && sites.contains("handler"), "only {sites:?} ran");
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_walk_survives_any_panic() {
    inject(&["walk closure", "drop", "handler"], |scene| {
        scene.game.walk(&Matcher::all_of::<Heap>(), |game, entity| {
            game.remove::<Heap>(entity);
            trip("walk closure");
        });
    });
}

fn overwrite(part: &mut impl Part) {
    part.write(9);
    trip("query closure");
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_query_survives_any_panic() {
    const QUERIED: &[&str] = &["query closure", "clone", "handler", "queued edit"];
    inject(QUERIED, |scene| scene.game.query::<&mut Heap>().for_each(overwrite));
    inject(QUERIED, |scene| {
        for (mut heap, bulky) in &mut scene.game.query::<(Tracked<Heap>, &mut Bulky)>() {
            overwrite(&mut *heap);
            overwrite(bulky);
        }
    });
    inject(QUERIED, |scene| scene.game.modify_many::<&mut Heap, 2, _>(scene.twins, |items| _ = items.map(overwrite)));
    inject(QUERIED, |scene| scene.game.modify_each::<&mut Heap>(&scene.twins, overwrite));
}

#[test]
#[cfg(feature = "parallel")]
#[cfg_attr(panic = "abort", ignore)]
fn the_writes_before_a_panic_on_another_thread_are_noticed() {
    let mut scene = Scene::new(2);
    let before = state(&scene.game);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        scene.game.query::<&mut Heap>().par_for_each(|heap| {
            heap.write(9);
            resume_unwind(Box::new(()));
        });
    }));
    assert!(outcome.is_err() && state(&scene.game) != before);
    scene.assert_no_change_escaped(&before);
    assert_usable(&mut scene);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn draining_clearing_and_dropping_collectors_survive_any_panic() {
    inject(&["filter", "drop"], |scene| {
        for collector in &mut scene.collectors {
            // The second drain drops the values that the first has handed out.
            (0..2).for_each(|_| _ = collector.drain(&mut scene.game));
        }
    });
    inject(&["drop"], |scene| scene.collectors.iter().for_each(|it| it.deactivate(&mut scene.game)));
    inject(&["drop"], |scene| {
        scene.collectors.clear();
        scene.game.replace(scene.hero, Small::of(7));
    });
    inject(&["handler"], |scene| drop(Collector::new(&mut scene.game, Matcher::all_of::<(Hit, Cell)>().added())));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn unsubscribing_and_releasing_survive_any_panic() {
    inject(&["drop"], |scene| {
        scene.subscriptions.iter().for_each(|subscription| subscription.unsubscribe());
        scene.game.replace(scene.hero, Small::of(7));
    });
    inject(&["handler"], |scene| {
        scene.game.retain(scene.empty, "test");
        scene.game.destroy(scene.empty);
        scene.game.release(scene.empty, "test");
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn adding_an_index_and_looking_up_survive_any_panic() {
    inject(&["key function", "hash", "eq"], |scene| scene.index = Some(add_index(&mut scene.game)));
    inject(&["hash", "eq"], |scene| assert_eq!(scene.game.entity_with::<Id>(&Label::new(5)), Some(scene.hero)));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_frame_survives_any_panic() {
    inject(&["system", "inbox edit", "listener", "drop"], |scene| {
        let Scene { game, twins: [first, second], .. } = scene;
        let react = |game: &mut Game, batch: Batch<'_, Narrow>| {
            batch.iter().for_each(|entity| game.remove::<Ghost>(entity));
            trip("system");
        };
        let mut systems =
            Feature::<Game>::new("frame").with(Reactive::new(game, Matcher::all_of::<Heap>().added(), react));
        game.inbox().replace(*first, Heap::of(7));
        game.inbox().run(|_| trip("inbox edit"));
        game.inbox().replace(*second, Small::of(7));
        systems.tick(game);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_snapshot_that_a_panic_interrupts_is_refused_until_it_is_taken_again() {
    inject(&["clone"], |scene| drop(scene.game.snapshot()));
    let sites = inject_and_check(&|scene| scene.game.snapshot_into(&mut scene.earlier), &|scene, _| {
        assert_eq!(scene.game.try_restore(&scene.earlier).unwrap_err().kind(), ErrorKind::IncompleteSnapshot);
        scene.game.snapshot_into(&mut scene.earlier);
        scene.earlier_state = without_views(state(&scene.game));
    });
    assert_eq!(sites, ["clone", "drop"].into());
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_restore_that_panics_is_made_wholly_or_not_at_all() {
    let untouched = state(&Scene::new(0).game);
    let sites = inject_and_check(&|scene| scene.game.restore(&scene.earlier), &|scene, site| {
        let after = state(&scene.game);
        // Only a destructor runs once the restore has begun to show.
        assert!(after == untouched || site == "drop" && without_views(after) == scene.earlier_state);
    });
    assert_eq!(sites, ["clone", "cmp", "drop", "eq", "hash", "key function"].into());
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_restore_that_reuses_the_memory_of_another_survives_any_panic() {
    inject(&["clone", "drop"], |scene| {
        (0..2).for_each(|_| scene.game.restore(&scene.earlier));
        scene.game.shrink_to_fit();
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn dropping_a_context_drops_every_value_although_one_panics() {
    let drops = (0..).take_while(|&calls| {
        let scene = Scene::new(2);
        let site = panic_after(calls, || drop(scene));
        assert_balanced();
        site.is_some()
    });
    assert!(drops.count() > 50);
}
