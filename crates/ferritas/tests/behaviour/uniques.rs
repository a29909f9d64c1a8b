//! Components that at most one entity has.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn a_unique_component_is_set_replaced_and_removed_through_the_context_and_triggers_like_any() {
    on_every_path(|game| {
        let mut changes = Collector::new(game, Matcher::all_of::<Leader>().added_or_removed());
        let owner = game.set_unique(Leader(1));
        assert_eq!((game.unique_entity::<Leader>(), drain(&mut changes, game)), (Some(owner), vec![owner]));
        assert_eq!(game.replace_unique(Leader(2)), owner);
        assert_eq!((drain(&mut changes, game), game.unique()), (vec![owner], Some(&Leader(2))));
        game.remove_unique::<Leader>();
        assert_eq!((game.is_empty(), drain(&mut changes, game)), (true, vec![owner]));
    });
}

#[test]
fn removing_a_unique_component_spares_an_entity_that_has_other_simulated_ones() {
    let mut game = Context::<Game>::new();
    let hero = game.spawn((Leader(1), Health(1)));
    game.remove_unique::<Leader>();
    let viewed = game.spawn((Leader(1), Sprite(1)));
    game.remove_unique::<Leader>();
    assert_eq!((game.contains(hero), game.contains(viewed)), (true, false));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_second_holder_is_refused_by_every_way_of_writing_it() {
    on_every_path(|game| {
        let (_, it) = (game.spawn(Leader(1)), game.create());
        let text = |attempt| {
            format!(
                "cannot {attempt}: it is unique, and Game entity 0 has it. Remove that one first, or use `replace_unique`."
            )
        };
        let why = text("spawn a Game entity with Leader");
        assert_refused!(game, game.set_unique(Leader(2)), game.try_set_unique(Leader(2)), DuplicateUnique, why);
        assert_refused!(
            game,
            game.spawn((Frozen, Leader(2))),
            game.try_spawn((Frozen, Leader(2))),
            DuplicateUnique,
            why
        );
        let why = text("add Leader to Game entity 1");
        assert_refused!(game, game.add(it, Leader(2)), game.try_add(it, Leader(2)), DuplicateUnique, why);
        let why = text("replace Leader of Game entity 1");
        assert_refused!(game, game.replace(it, Leader(2)), game.try_replace(it, Leader(2)), DuplicateUnique, why);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_batch_with_two_holders_spawns_nothing() {
    let (mut game, two) = (Context::<Game>::new(), || [1, 2].map(Leader));
    let text = "cannot spawn a Game entity with Leader: it is unique, and the batch has several. Spawn only one.";
    assert_refused!(game, game.spawn_batch(two()), game.try_spawn_batch(two()), DuplicateUnique, text);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_unique_component_is_free_again_once_its_entity_is_destroyed() {
    on_every_path(|game| {
        let owner = game.replace_unique(Leader(1));
        game.destroy(owner);
        let text = "cannot remove Leader: no Game entity has it. Set it first, or check with `unique`.";
        assert_refused!(game, game.remove_unique::<Leader>(), game.try_remove_unique::<Leader>(), Absent, text);
        game.set_unique(Leader(2));
        assert_eq!(game.unique(), Some(&Leader(2)));
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn modifying_a_unique_component_returns_the_closures_value_and_is_refused_without_one() {
    let (mut game, edit) = (Context::<Game>::new(), |leader: &mut Leader| std::mem::replace(&mut leader.0, 2));
    let text = "cannot modify Leader: no Game entity has it. Set it first, or check with `unique`.";
    assert_refused!(game, game.modify_unique(edit), game.try_modify_unique(edit), Absent, text);
    game.set_unique(Leader(1));
    assert_eq!((game.modify_unique(edit), game.unique()), (1, Some(&Leader(2))));
}

#[test]
fn a_batch_of_one_may_have_a_unique_component() {
    on_every_path(|game| {
        let spawned = game.spawn_batch([Leader(1)]);
        assert_eq!(game.unique_entity::<Leader>(), Some(spawned[0]));
    });
}
