//! Finding entities by key.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

fn in_cell(game: &Context<Game>, cell: i32) -> Vec<Entity<Game>> {
    game.entities_with::<Cell>(&cell).collect()
}

#[test]
fn an_index_is_current_after_every_call() {
    on_every_path(|game| {
        let [first, second] = [1, 1].map(|n| game.spawn(Cell(n)));
        assert_eq!(in_cell(game, 1), [first, second]);
        game.replace(first, Cell(2));
        assert_eq!((in_cell(game, 1), in_cell(game, 2)), (vec![second], vec![first]));
        game.remove::<Cell>(first);
        game.destroy(second);
        assert_eq!((in_cell(game, 1), in_cell(game, 2)), (vec![], vec![]));
        game.add(first, Cell(1));
        assert_eq!(in_cell(game, 1), [first]);
        game.reset();
        assert_eq!(in_cell(game, 1), []);
    });
}

#[test]
fn modify_moves_an_entity_to_its_new_key() {
    on_every_path(|game| {
        let doubled = game.add_index(Matcher::all_of::<Cell>(), |entity| entity.cell().0 * 2);
        let entity = game.spawn((Cell(1), Id(1)));
        game.entity_mut(entity).modify_cell(|cell| cell.0 = 5).modify_id(|id| id.0 = 6);
        assert_eq!((in_cell(game, 1), in_cell(game, 5)), (vec![], vec![entity]));
        assert_eq!((game.entity_with::<Id>(&1), game.entity_with::<Id>(&6)), (None, Some(entity)));
        assert_eq!((game.lookup(doubled, &2).single(), game.lookup(doubled, &10).single()), (None, Some(entity)));
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_duplicate_primary_key_is_refused_by_every_way_of_writing_it() {
    on_every_path(|game| {
        let (_, other, bare) = (game.spawn(Id(1)), game.spawn(Id(2)), game.create());
        let text = |attempt| {
            format!(
                "cannot {attempt}: Game entity 0 already has the key of Id(1) in the primary index Id.0. \
                 Use another key, or `index` for keys that repeat."
            )
        };
        let why = text("spawn a Game entity with Id");
        assert_refused!(game, game.spawn((Frozen, Id(1))), game.try_spawn((Frozen, Id(1))), DuplicateKey, why);
        assert_refused!(
            game,
            game.build().with(Id(1)).spawn(),
            game.build().with(Id(1)).try_spawn(),
            DuplicateKey,
            why
        );
        assert_refused!(
            game,
            game.spawn_batch([Id(3), Id(1)]),
            game.try_spawn_batch([Id(3), Id(1)]),
            DuplicateKey,
            why
        );
        let why = text("add Id to Game entity 2");
        assert_refused!(game, game.add(bare, Id(1)), game.try_add(bare, Id(1)), DuplicateKey, why);
        let why = text("replace Id of Game entity 1");
        assert_refused!(game, game.replace(other, Id(1)), game.try_replace(other, Id(1)), DuplicateKey, why);
        let (why, edit) = (text("modify Id of Game entity 1"), |id: &mut Id| id.0 = 1);
        assert_refused!(game, game.modify(other, edit), game.try_modify(other, edit), DuplicateKey, why);
        let next = game.create();
        assert_eq!((game.entity_with_id(&2), game.entity_with_id(&3)), (Some(other), None));
        assert_eq!(game.creation_index(next), Some(3));
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_batch_that_repeats_a_primary_key_spawns_nothing() {
    let (mut game, ids) = (Context::<Game>::new(), || [1, 2, 1].map(Id));
    let text = "cannot spawn a Game entity with Id: item 0 of the batch already has the key of Id(1) in the primary \
                index Id.0. Use another key, or `index` for keys that repeat.";
    assert_refused!(game, game.spawn_batch(ids()), game.try_spawn_batch(ids()), DuplicateKey, text);
}

#[test]
fn an_entity_may_keep_its_primary_key_and_another_may_have_it_once_it_is_free() {
    on_every_path(|game| {
        let first = game.spawn(Id(1));
        game.replace(first, Id(1));
        game.destroy(first);
        let second = game.spawn(Id(1));
        assert_eq!(game.entity_with_id(&1), Some(second));
    });
}

#[test]
fn an_index_over_a_matcher_starts_full_and_follows_membership() {
    on_every_path(|game| {
        let early = game.spawn(Cell(1));
        let thawed = game.add_index(Matcher::all_of::<Cell>().none_of::<Frozen>(), |entity| entity.cell().0);
        let late = game.spawn((Cell(1), Frozen));
        assert_eq!(game.lookup(thawed, &1).single(), Some(early));
        game.set::<Frozen>(early, true);
        game.set::<Frozen>(late, false);
        assert_eq!(game.lookup(thawed, &1).single(), Some(late));
        game.destroy_all();
        assert!(game.lookup(thawed, &1).is_empty());
    });
}

#[test]
fn a_computed_key_follows_a_key_component_that_the_matcher_does_not_name() {
    on_every_path(|game| {
        let by_id = game.add_index(healthy(), |entity| entity.get::<Id>().map(|id| id.0));
        let entity = game.spawn(Health(1));
        assert_eq!(game.lookup(by_id, &None).single(), Some(entity));
        game.add(entity, Id(4));
        assert_eq!((game.lookup(by_id, &None).single(), game.lookup(by_id, &Some(4)).single()), (None, Some(entity)));
    });
}

#[test]
fn an_entity_with_several_keys_is_found_once_under_each() {
    on_every_path(|game| {
        let covering = game.add_multi_index(Matcher::all_of::<Cell>(), |it| [0, 1, 1].map(|step| it.cell().0 + step));
        let entity = game.spawn(Cell(1));
        let counts = |game: &Context<Game>| [0, 1, 2, 3].map(|key| game.lookup(covering, &key).len());
        assert_eq!(counts(game), [0, 1, 1, 0]);
        game.replace(entity, Cell(2));
        assert_eq!(counts(game), [0, 0, 1, 1]);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_lookup_that_expects_one_entity_refuses_several() {
    let mut game = Context::<Game>::new();
    game.spawn_batch([Cell(1), Cell(1)]);
    let text =
        "cannot get a single Game entity: 2 entities have that key in the index Cell.0. Iterate over them instead.";
    assert_refused!(
        game,
        game.entity_with::<Cell>(&1),
        game.entities_with_cell(&1).try_single(),
        SeveralEntities,
        text
    );
}

#[test]
fn keys_with_one_hash_are_kept_apart() {
    #[derive(Clone, Debug, PartialEq, Eq)]
    struct Colliding(Option<i32>);
    impl std::hash::Hash for Colliding {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }
    let mut game = Context::<Game>::new();
    let index = game.add_index(Matcher::all_of::<Cell>(), |keys| Colliding(keys.get::<Cell>().map(|cell| cell.0)));
    let [first, second] = [1, 2].map(|cell| game.spawn(Cell(cell)));
    let found = [1, 2, 3].map(|cell| game.lookup(index, &Colliding(Some(cell))).single());
    assert_eq!(found, [Some(first), Some(second), None]);
}

#[test]
fn a_lookup_knows_how_many_entities_are_left() {
    let mut game = Context::<Game>::new();
    game.spawn_batch([Cell(1), Cell(1)]);
    let mut found = game.entities_with::<Cell>(&1);
    for left in [2, 1, 0] {
        assert_eq!((found.len(), found.is_empty(), found.next().is_none()), (left, left == 0, left == 0));
    }
}

#[test]
fn a_key_function_can_ask_whether_an_entity_has_a_key() {
    let mut game = Context::<Game>::new();
    let placed = game.add_index(healthy(), |keys| keys.has_cell());
    let entities = [game.spawn((Health(1), Cell(1))), game.spawn(Health(1))];
    assert_eq!([true, false].map(|key| game.lookup(placed, &key).single()), entities.map(Some));
}

#[test]
fn a_key_is_forgotten_once_its_last_entity_has_another() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn(Cell(1));
    game.replace(entity, Cell(2));
    assert_eq!(game.inspect().indices().next().unwrap().1, 1);
}
