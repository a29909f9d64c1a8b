//! Retaining and releasing entities.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn a_destroyed_entity_is_released_when_its_last_owner_lets_go() {
    on_every_path(|game| {
        let (released, entity) = (record(game, On::Released), game.spawn(Health(1)));
        game.retain(entity, "view");
        game.retain(entity, String::from("audio"));
        assert_eq!(game.retained_entities(), []);
        game.destroy(entity);
        let successor = game.spawn(Health(2));
        assert_eq!((game.retained_entities(), game.owners(entity).collect()), (vec![entity], vec!["view", "audio"]));
        assert_eq!((game.contains(entity), game.owners(successor).len()), (false, 0));
        game.release(entity, "view");
        assert_eq!(released.take(), []);
        game.release(entity, "audio");
        assert_eq!((released.take(), game.retained_entities()), (vec![entity], vec![]));
    });
}

#[test]
fn an_entity_that_nobody_retains_any_more_is_released_when_it_is_destroyed() {
    on_every_path(|game| {
        let (released, entity) = (record(game, On::Released), game.create());
        game.retain(entity, "view");
        game.release(entity, "view");
        assert_eq!(released.take(), []);
        game.destroy(entity);
        assert_eq!(released.take(), [entity]);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn retaining_twice_releasing_without_retaining_and_retaining_the_released_are_refused() {
    let mut game = Context::<Game>::new();
    let it = game.create();
    let text = "cannot release Game entity 0: `view` does not retain it. Check with `owners`.";
    assert_refused!(game, game.release(it, "view"), game.try_release(it, "view"), NotRetained, text);
    game.retain(it, "view");
    let text = "cannot retain Game entity 0: `view` already does. Release it first.";
    assert_refused!(game, game.retain(it, "view"), game.try_retain(it, "view"), AlreadyRetained, text);
    game.release(it, "view");
    game.destroy(it);
    let text = "cannot retain Game entity 0: it has been destroyed. Check with `contains` first.";
    assert_refused!(game, game.retain(it, "view"), game.try_retain(it, "view"), DeadEntity, text);
}
