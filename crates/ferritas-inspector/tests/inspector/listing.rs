use ferritas::prelude::*;
use serde_json::{Value, json};

use crate::game::*;
use crate::rig::{Rig, column, items};

#[test]
fn the_pages_list_every_member_once_and_one_beyond_the_end_gives_the_last() {
    let mut rig = Rig::new();
    let game = &mut rig.world.game;
    game.spawn_batch((0..300).map(Health)).into_iter().step_by(3).for_each(|entity| game.destroy(entity));
    let members: Vec<_> = game.members(&Matcher::all_of::<Health>()).iter().collect();
    let mut page = |page| rig.in_game(json!({ "ask": "entities", "matcher": "Health", "page": page }));
    for (number, expected) in members.chunks(50).enumerate() {
        assert_eq!(column(&page(number)["rows"], "handle"), json!(expected));
    }
    let last = page(usize::MAX);
    assert_eq!((&last["page"], &last["pages"], &last["total"]), (&json!(6), &json!(7), &json!(322)));
}

#[test]
fn a_matcher_can_be_written_as_it_prints_or_in_short() {
    let mut rig = Rig::new();
    let mut total =
        |matcher| rig.try_in_game(json!({ "ask": "entities", "matcher": matcher })).map(|page| page["total"].clone());
    for (matcher, expected) in [
        ("", 123),
        ("all()", 123),
        ("health !Badge", 120),
        ("Sign|Target", 2),
        ("Position | Sign", 2),
        (" Position |Sign| Target ", 3),
        ("Health ! Badge", 120),
        ("Health!Badge", 120),
        ("! Badge | Sign", 120),
        ("none ( Badge , Sign )", 120),
        ("all(Badge, Health) any(Sign, Target) none(Dead)", 1),
    ] {
        assert_eq!(total(matcher), Ok(json!(expected)), "{matcher}");
    }
    for (matcher, expected) in [
        ("Mana", "`Mana`"),
        ("all(Health", "lacks its `)`"),
        ("some(Dead)", "means nothing"),
        ("Health !", "`!` needs a name after"),
        ("| Sign", "`|` needs a name before"),
        ("Sign | !Dead", "`|` needs a name after"),
        ("all(Sign|Dead)", "no `|`"),
    ] {
        assert!(total(matcher).unwrap_err().contains(expected), "{matcher}");
    }
}

#[test]
fn a_part_of_a_name_finds_its_entities_among_those_of_the_matcher() {
    let mut rig = Rig::new();
    let page = rig.in_game(json!({ "ask": "entities", "name": "G", "matcher": "Health" }));
    assert_eq!(column(&page["rows"], "name"), json!(["Goblin"]));
}

#[test]
fn a_search_for_a_creation_index_goes_on_where_the_last_request_stopped() {
    let mut rig = Rig::new();
    let wanted = rig.world.game.spawn_batch((0..60_000).map(Health))[59_000];
    let first = rig.in_game(json!({ "ask": "find", "index": "59123" }));
    assert_eq!(first["found"], Value::Null);
    rig.in_game(json!({ "ask": "destroy", "entity": first["after"] }));
    let mut go_on = |index| rig.in_game(json!({ "ask": "find", "index": index, "after": first["after"] }));
    assert_eq!(go_on("59123"), json!({ "found": wanted, "after": null }));
    assert_eq!(go_on("70000"), json!({ "found": null, "after": null }));
}

#[test]
fn the_overview_has_groups_indices_retained_entities_and_what_collectors_have_pending() {
    let mut rig = Rig::new();
    let (hero, goblin) = (rig.named("Hero"), rig.named("Goblin"));
    rig.world.game.replace(goblin, Health(2));
    rig.world.game.destroy(hero);
    drop(Collector::new(&mut rig.world.game, Matcher::all_of::<Dead>().left()));
    let overview = rig.in_game(json!({ "ask": "overview" }));
    assert_eq!((&overview["entities"], &overview["retainedSample"]), (&json!(122), &json!([hero])));
    let group = &overview["groups"][0];
    assert_eq!((&group["matcher"], &group["entities"]), (&json!("all(Health)"), &json!(121)));
    assert_eq!(column(&overview["indices"], "keys"), json!([1]));
    assert_eq!(column(&overview["collectors"], "name"), json!(["die", "bury"]));
    assert_eq!(column(&overview["collectors"], "sample"), json!([[goblin], []]));
    assert!(items(&overview["components"])[1]["bytes"].as_u64().unwrap() >= 121 * 4);
    assert_eq!(rig.in_game(json!({ "ask": "entity", "entity": hero }))["owners"], json!(["camera"]));
}
