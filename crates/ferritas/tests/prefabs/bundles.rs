//! `Option` in a bundle.

use ferritas::ErrorKind;
use ferritas::prelude::*;

use crate::support::*;

#[test]
fn an_option_spawns_and_places_as_the_bundle_with_or_without_it_does() {
    for is_watched in [false, true] {
        let (mut optional, mut plain) = (Context::<Game>::new(), Context::<Game>::new());
        let _handler = is_watched.then(|| optional.on(On::Created, |_, _, _| {}));
        let pair = || (Frozen, Label("a".into()));
        for _ in 0..70 {
            assert_eq!(optional.spawn((Speed(1.0), None::<Frozen>)), plain.spawn(Speed(1.0)));
            assert_eq!(optional.spawn(Speed(1.0)), plain.spawn(Speed(1.0)));
            assert_eq!(optional.spawn((Some(pair()), Some(None::<Speed>))), plain.spawn(pair()));
            assert_eq!(optional.spawn(pair()), plain.spawn(pair()));
            assert_eq!(optional.spawn(None::<(Frozen, Speed)>), plain.create());
        }
        assert_eq!(optional.checksum(), plain.checksum());
    }
}

#[test]
fn a_collector_hears_only_of_the_options_that_are_there() {
    let mut game = Context::<Game>::new();
    let frozen = Collector::new(&mut game, Matcher::all_of::<Frozen>().added());
    let moving = Collector::new(&mut game, Matcher::all_of::<Speed>().none_of::<Frozen>().added());
    game.spawn_batch([Some(Frozen), None, None].map(|frozen| (Speed(1.0), frozen)));
    assert_eq!((frozen.pending(&game), moving.pending(&game)), (1, 2));
}

#[test]
fn a_batch_may_have_a_unique_component_in_any_one_item() {
    let mut game = Context::<Game>::new();
    let twice = game.try_spawn_batch([None, Some(Leader), Some(Leader)]);
    assert_eq!((twice.unwrap_err().kind(), game.len()), (ErrorKind::DuplicateUnique, 0));
    let squad = game.spawn_batch([(None, Some(Badge(1))), (Some(Leader), None), (None, Some(Badge(2)))]);
    assert_eq!((game.unique_entity::<Leader>(), game.entity_with::<Badge>(&2)), (Some(squad[1]), Some(squad[2])));
}

#[test]
fn an_override_that_is_none_leaves_the_prefab_as_it_is() {
    let mut game = Context::new();
    let tank = loaded(UNITS).build(&mut game, "tank").with((None::<Speed>, Some(Frozen))).spawn();
    assert_eq!((game.get(tank), game.has::<Frozen>(tank)), (Some(&Speed(1.5)), true));
}
