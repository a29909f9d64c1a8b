//! Handles, groups, indices and collectors of one instance, used with another.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ferritas::ErrorKind;
use ferritas::prelude::*;

use crate::ledger::assert_balanced;
use crate::parts::*;
use crate::selector::{Values, values_of};

type Game = Context<Narrow>;

#[track_caller]
fn assert_refused_as_foreign(call: impl FnOnce()) {
    let payload = catch_unwind(AssertUnwindSafe(call)).expect_err("the call should be refused");
    let message = payload.downcast_ref::<String>().expect("the panic has a text");
    assert!(message.contains("another instance of Narrow"), "{message}");
}

fn assert_dead(game: &mut Game, stranger: Entity<Narrow>, local: Entity<Narrow>) {
    assert_eq!(values_of(game, stranger), Values::default());
    assert!(!game.has_any::<(Small, Heap)>(stranger) && !game.has_all::<()>(stranger));
    assert!(!game.members(&Matcher::all_of::<()>()).contains(stranger));
    assert_eq!(
        (game.components_of(stranger).count(), game.read_each::<Option<&Small>>(&[stranger; 64]).count()),
        (0, 0)
    );
    assert_eq!((game.creation_index(stranger), game.name_of(stranger)), (None, None));
    assert!(format!("{:?}", game.entity(stranger)).ends_with("(destroyed)"));
    let edits = KINDS.map(|it| [Edit::Add(it, 1), Edit::Replace(it, 1), Edit::Modify(it, 1), Edit::Remove(it)]);
    let mut outcomes: Vec<_> = edits.as_flattened().iter().map(|edit| edit.apply(game, stranger)).collect();
    outcomes.extend([
        game.try_destroy(stranger),
        game.try_set::<Marked>(stranger, false),
        game.try_take::<Heap>(stranger).map(drop),
        game.try_swap::<Heap>(local, stranger),
        game.try_remove_all(stranger),
        game.try_modify_many::<Option<&mut Heap>, 2, _>([local, stranger], |_| ()),
        game.copy_of(stranger).try_to(local),
        game.copy_of(local).try_to(stranger),
        game.try_rename(stranger, "stranger"),
        game.try_retain(stranger, "test"),
        game.try_on(On::EntityDestroyed(stranger), |_, _, _| ()).map(drop),
    ]);
    for (number, outcome) in outcomes.into_iter().enumerate() {
        assert_eq!(outcome.map_err(|error| error.kind()), Err(ErrorKind::DeadEntity), "call {number} with {stranger}");
    }
    assert!(!game.listen::<Heap>().of(stranger).removed(|_: &mut Game, _| ()).is_active());
}

#[test]
fn a_handle_that_names_no_entity_here_is_dead_to_every_call() {
    let (mut game, mut other) = (Game::new(), Game::new());
    let local = game.spawn((Small::of(1), Heap::of(1)));
    let far = other.spawn_batch([Marked; 200]);
    other.destroy(far[0]);
    let same_slot = other.spawn_batch([Marked; 100]).into_iter().min().unwrap();
    let extremes = ["4294967295v2147483647", "0v2147483647", "64v1"].map(|text| text.parse().unwrap());
    let before = values_of(&game, local);
    for stranger in [far[1], far[199], same_slot, Entity::DANGLING].into_iter().chain(extremes) {
        assert_dead(&mut game, stranger, local);
    }
    assert_eq!((game.len(), values_of(&game, local)), (1, before));
    drop(game);
    assert_balanced();
}

#[test]
fn no_handle_can_be_made_for_a_free_slot() {
    let mut game = Game::new();
    let entity = game.create();
    game.destroy(entity);
    for generation in [0, 1, 2, 1 << 31, (1 << 31) + 1, u32::MAX] {
        for slot in [0, 1] {
            let forged = Entity::from_bits(u64::from(generation) << 32 | slot);
            assert!(forged.is_none_or(|forged| !game.contains(forged)), "{slot}v{generation}");
        }
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_group_of_another_instance_is_refused() {
    let (mut game, mut other) = (Game::new(), Game::new());
    game.spawn(Small::of(1));
    game.group(Matcher::all_of::<Small>());
    // The first has the number of a group of `game`, and the second has not.
    for group in [other.group(Matcher::all_of::<Heap>()), other.group(Matcher::all_of::<Small>())] {
        assert_refused_as_foreign(|| _ = game.members(group));
        assert_refused_as_foreign(|| _ = game.read_in::<&Small>(group));
        assert_refused_as_foreign(|| _ = game.query_in::<&mut Small>(group));
        assert_refused_as_foreign(|| game.walk(group, |_, _| ()));
        assert_refused_as_foreign(|| game.destroy_members(group));
        assert_refused_as_foreign(|| _ = game.on(On::Added(group), |_, _, _| ()));
        assert_refused_as_foreign(|| _ = Collector::new(&mut game, group.added()));
    }
    assert_eq!((game.len(), game.groups().len()), (1, 1));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn an_index_of_another_instance_is_refused() {
    let (mut game, mut other) = (Game::new(), Game::new());
    let matcher = Matcher::all_of::<Cell>;
    game.add_index(matcher(), |_| 1u32);
    game.add_index(matcher(), |_| 1u32);
    let same_key_type = other.add_index(matcher(), |_| 2u32);
    let other_key_type = other.add_index(matcher(), |_| "text");
    let beyond = other.add_index(matcher(), |_| 1u32);
    assert_refused_as_foreign(|| _ = game.lookup(same_key_type, &1));
    assert_refused_as_foreign(|| _ = game.lookup(other_key_type, &"text"));
    assert_refused_as_foreign(|| _ = game.lookup(beyond, &1));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_collector_of_another_instance_is_refused_and_leaves_this_ones_alone() {
    let (mut game, mut other) = (Game::new(), Game::new());
    let [mut own, mut foreign] =
        [&mut game, &mut other].map(|it| Collector::new(it, Matcher::all_of::<Small>().added()));
    let entity = game.spawn(Small::of(1));
    assert_refused_as_foreign(|| _ = foreign.drain(&mut game));
    assert_refused_as_foreign(|| _ = foreign.pending(&game));
    assert_refused_as_foreign(|| _ = foreign.is_active(&game));
    assert_refused_as_foreign(|| foreign.activate(&mut game));
    assert_refused_as_foreign(|| foreign.deactivate(&mut game));
    assert_refused_as_foreign(|| foreign.clear(&mut game));
    drop(foreign);
    assert_eq!(*own.drain(&mut game), [entity]);
}
