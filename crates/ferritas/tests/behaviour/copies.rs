//! Copying components and cloning entities.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn a_clone_has_every_simulated_component_and_is_announced_and_indexed() {
    on_every_path(|game| {
        let source = game.spawn((Health(1), Frozen, Cell(2), Sprite(3)));
        let mut entered = Collector::new(game, healthy().entered());
        let clone = game.copy_of(source).spawn();
        assert_eq!(debug(game.entity(clone)), "Game entity 1 [Health(1), Frozen, Cell(2)]");
        assert_eq!((drain(&mut entered, game), game.entities_with_cell(&2).len()), (vec![clone], 2));
    });
}

#[test]
fn a_copy_can_be_narrowed_to_a_subset() {
    let mut game = Context::<Game>::new();
    let source = game.spawn((Health(1), Frozen, Id(2), Sprite(3)));
    let only = game.copy_of(source).only::<(Health, Speed, Sprite)>().spawn();
    let except = game.copy_of(source).except::<(Id, Health)>().spawn();
    assert_eq!(debug(game.entity(only)), "Game entity 1 [Health(1), Sprite(3)]");
    assert_eq!(debug(game.entity(except)), "Game entity 2 [Frozen]");
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_copy_overwrites_the_targets_components_only_when_asked() {
    on_every_path(|game| {
        let (source, target) = (game.spawn((Health(1), Speed(2))), game.spawn((Speed(0), Frozen)));
        let text = "cannot add Speed to Game entity 1: it already has one. Ask the copy to `overwrite`.";
        assert_refused!(
            game,
            game.copy_of(source).to(target),
            game.copy_of(source).try_to(target),
            AlreadyPresent,
            text
        );
        game.copy_of(source).overwrite().to(target);
        assert_eq!(debug(game.entity(target)), "Game entity 1 [Health(1), Speed(2), Frozen]");
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_copy_of_what_is_not_clone_or_of_a_dead_entity_is_refused() {
    let mut game = Context::<Game>::new();
    let it = game.spawn((Health(1), Log::new().token("a")));
    let text = "cannot copy Token of Game entity 0: it is not `Clone`. Derive `Clone`, or leave it out with `except`.";
    assert_refused!(game, game.copy_of(it).spawn(), game.copy_of(it).try_spawn(), NotCloneable, text);
    game.destroy(it);
    let text = "cannot copy Game entity 0: it has been destroyed. Check with `contains` first.";
    assert_refused!(game, game.copy_of(it).spawn(), game.copy_of(it).try_spawn(), DeadEntity, text);
}

#[test]
fn a_copy_of_a_unique_component_or_a_primary_key_is_refused_as_a_whole() {
    use ferritas::ErrorKind::{DuplicateKey, DuplicateUnique};
    on_every_path(|game| {
        let (leader, keyed, target) =
            (game.spawn((Health(1), Leader(1))), game.spawn((Health(1), Id(1))), game.create());
        let before = contents(game);
        for (source, kind) in [(leader, DuplicateUnique), (keyed, DuplicateKey)] {
            assert_eq!(game.copy_of(source).try_to(target).unwrap_err().kind(), kind);
            assert_eq!(game.copy_of(source).try_spawn().unwrap_err().kind(), kind);
        }
        assert_eq!(contents(game), before);
    });
}
