//! A pack is saved like any change.

use ferritas::prelude::*;
use ferritas::save::ErrorKind;
use ferritas::{pack, pack_some};

use crate::support::*;

/// Has mixed blocks, holes, and a pack with a budget under way.
fn half_packed() -> Context<Game> {
    let mut game = Context::<Game>::new();
    let all = game.spawn_batch((0..1_000).map(Health));
    all.iter().step_by(7).for_each(|&entity| game.add(entity, Team(1)));
    all.iter().step_by(5).for_each(|&entity| game.destroy(entity));
    assert_eq!(pack_some(&mut game, 40), 40);
    game
}

/// The order of the entities at each stage of further packs and spawns.
fn future(game: &mut Context<Game>) -> [Vec<Entity<Game>>; 4] {
    let stages: [fn(&mut Context<Game>); 4] = [
        |_| (),
        |game| _ = pack_some(game, 40),
        |game| _ = game.spawn_batch((0..300).map(|nth| (Health(nth), (nth % 2 == 0).then_some(Team(1))))),
        |game| _ = pack(game),
    ];
    stages.map(|stage| {
        stage(game);
        game.entities().collect()
    })
}

#[test]
fn a_load_has_the_order_the_next_handles_and_the_next_moves_of_the_packed_world() {
    for format in FORMATS {
        let mut game = half_packed();
        let mut copy: Context<Game> = loaded(saved(&game, format));
        assert!(!copy.entities().is_sorted());
        assert_eq!((copy.checksum(), future(&mut copy)), (game.checksum(), future(&mut game)));
        assert_eq!(json(&loaded::<Context<Game>>(saved(&game, format))), json(&copy));
    }
}

#[test]
fn a_world_that_was_never_packed_saves_nothing_about_packs() {
    let [plain, packed] = [json(&sample().0), json(&half_packed())];
    for key in [r#""moved""#, r#""pack_start""#] {
        assert!(!plain.contains(key) && packed.contains(key), "{key}");
    }
}

fn two_entities(layout: &str) -> String {
    let entities = r#""entities": [{"id": "0v1"}, {"id": "1v1"}], "generations": [[2,1], [126,0]]"#;
    game_with(&format!(r#"{entities}, "layout": {{"shapes": [], {layout}}}"#))
}

#[test]
fn any_moves_within_the_listed_numbers_load_with_every_entity_once() {
    let (first, second) = (entity("0v1"), entity("1v1"));
    let layouts = [
        (r#""allocator": 1, "moved": [[0,1], [1,0]]"#, [second, first]),
        (r#""allocator": 1, "moved": [[0,127]], "pack_start": 4000000000"#, [second, first]),
        (r#""allocator": 1, "moved": [[0,70], [1,70], [1,70]]"#, [first, second]),
        (r#""allocator": 2, "moved": [[0,1]]"#, [first, second]),
    ];
    for (layout, order) in layouts {
        let mut game: Context<Game> = loaded(two_entities(layout));
        let mut found: Vec<_> = game.entities().collect();
        assert_eq!(found, order, "{layout}");
        pack_some(&mut game, 10);
        found.extend([(); 200].map(|()| game.create()));
        assert!(found.iter().all(|&entity| game.contains(entity)));
        assert_eq!(std::collections::BTreeSet::from_iter(found).len(), game.len());
    }
}

#[test]
fn a_move_beyond_the_listed_numbers_is_refused() {
    for moved in ["[[0,128]]", "[[128,0]]"] {
        let save = two_entities(&format!(r#""allocator": 1, "moved": {moved}"#));
        assert_refused(&mut half_packed(), save, ErrorKind::Malformed, &["layout of Game", "Remove this from `moved`"]);
    }
}
