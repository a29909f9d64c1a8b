//! Unit types and maps that people have edited.

use std::fs;

use skirmish::{Battle, Data};
use tempfile::TempDir;

use crate::play;

/// A copy of the game's data, with each `old` made `new`.
pub fn edited(changes: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let files =
        [("units.json5", include_str!("../../data/units.json5")), ("map.json5", include_str!("../../data/map.json5"))];
    for (old, _) in changes {
        assert!(files.iter().any(|(_, text)| text.contains(old)), "the data has no {old}");
    }
    for (name, text) in files {
        let text = changes.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn data_that_makes_no_game_is_refused_with_the_reason() {
    for (old, new, reason) in [
        ("Speed: 15", "Sped: 15", "Did you mean `Speed`?"),
        ("Speed: 15", "Speed: -1", "units.json5: line"),
        ("  map: {", "  mop: {", "`map`"),
        ("Map: { width: 12800, height: 7200 },", "", "`map` needs a Map"),
        ("Side: \"Red\"", "Side: \"Blue\"", "needs a base for Red"),
        ("[11900, 3600]", "[11900, 9999]", "[11900, 9999] is outside the map"),
        ("radius: 170", "radius: 900", "the radius 900"),
        ("[\"tank\", \"tank\", \"tank\"]", "[]", "needs members"),
        ("\"artillery\"]", "\"artilery\"]", "in `base`, a Factory raises `artilery`"),
        ("\"artillery\"]", "\"rock\"]", "raises `rock`"),
    ] {
        let error = Data::load(edited(&[(old, new)]).path()).err().expect(new).to_string();
        assert!(error.contains(reason), "{new}: {error}");
    }
}

#[test]
fn the_least_and_the_greatest_numbers_still_make_a_game() {
    let fields = ["Speed: 15", "range: 1800", "reload: 20", "damage: 40", "speed: 130", "blast: 220", "every: 150"];
    for (number, radius) in [(0, "radius: 0"), (u16::MAX, "radius: 200")] {
        let new = fields.map(|field| format!("{} {number}", field.split(' ').next().unwrap()));
        let changes: Vec<_> =
            fields.into_iter().zip(new.iter().map(String::as_str)).chain([("radius: 70", radius)]).collect();
        let mut battle = Battle::new(&Data::load(edited(&changes).path()).unwrap(), 1, 30);
        play(&mut battle, 70);
        assert_eq!(battle.world.frame.0, 70);
    }
}
