//! Trading a component between two entities.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn a_swap_trades_small_and_large_values_and_drops_none() {
    on_every_path(|game| {
        let drops = Log::new();
        let first = game.spawn((Health(1), Chest::of(drops.token("a"))));
        let second = game.spawn((Health(2), Chest::of(drops.token("b")), Frozen));
        game.swap::<Health>(first, second);
        game.swap::<Chest>(first, second);
        let values = [first, second].map(|it| (game.entity(it).health().0, game.entity(it).chest().0.name()));
        assert_eq!((values, drops.take()), ([(2, "b"), (1, "a")], vec![]));
    });
}

#[test]
fn a_swap_keeps_primary_computed_and_multi_key_indices_current() {
    on_every_path(|game| {
        let thawed = game.add_index(Matcher::all_of::<Id>().none_of::<Frozen>(), |it| (it.id().0, it.cell().0));
        let near = game.add_multi_index(Matcher::all_of::<Id>(), |it| [it.id().0, it.id().0 + 1]);
        let (first, second) = (game.spawn((Id(1), Cell(5))), game.spawn((Id(2), Cell(6), Frozen)));
        game.swap::<Id>(first, second);
        assert_eq!([1, 2].map(|id| game.entity_with_id(&id)), [Some(second), Some(first)]);
        assert_eq!([(1, 5), (2, 5), (1, 6)].map(|key| game.lookup(thawed, &key).single()), [None, Some(first), None]);
        let found = [1, 2, 3].map(|key| game.lookup(near, &key).collect::<Vec<_>>());
        assert_eq!(found, [vec![second], vec![first, second], vec![first]]);
        game.destroy(first);
        assert_eq!([1, 2].map(|id| game.entity_with_id(&id)), [Some(second), None]);
    });
}

#[test]
fn a_swap_counts_as_a_replace_of_each_with_the_old_and_the_new_value() {
    on_every_path(|game| {
        let ([first, second], group, log) = ([1, 2].map(|n| game.spawn(Health(n))), game.group(healthy()), Log::new());
        let (mut changes, writer) = (Collector::new(game, group.updated().keep::<Health>()), log.clone());
        game.on(On::Updated(group), move |_, event, _| {
            writer.push(debug([event.previous().unwrap(), event.current().unwrap()]));
        });
        game.swap::<Health>(second, first);
        assert_eq!(log.take(), ["[Health(2), Health(1)]", "[Health(1), Health(2)]"]);
        let batch = changes.drain(game);
        let previous: Vec<_> = batch.iter().map(|entity| (entity, batch.previous(entity))).collect();
        assert_eq!(previous, [(second, Some(&Health(2))), (first, Some(&Health(1)))]);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_swap_with_itself_or_with_an_entity_that_lacks_the_component_is_refused() {
    let mut game = Context::<Game>::new();
    let (it, bare) = (game.spawn(Id(1)), game.create());
    let text = "cannot borrow Game entity 0 twice at once. Pass each entity only once.";
    assert_refused!(game, game.swap::<Id>(it, it), game.try_swap::<Id>(it, it), RepeatedEntity, text);
    let text = "cannot modify Id of Game entity 1: it has none. Check with `has` first.";
    assert_refused!(game, game.swap::<Id>(it, bare), game.try_swap::<Id>(it, bare), Absent, text);
}
