use ferritas::Relation;
use ferritas::prelude::*;
use ferritas::save::Persist;
use serde_json::{Value, json};

use crate::game::{self, *};
use crate::rig::{Rig, column, items};

fn tree(rig: &mut Rig, top: Option<Entity<Game>>, closed: &[Entity<Game>], page: usize) -> Value {
    rig.in_game(json!({ "ask": "tree", "component": "ChildOf", "top": top, "closed": closed, "page": page }))
}

#[test]
fn a_tree_has_each_entity_before_its_descendants_and_none_below_a_closed_one() {
    let mut rig = Rig::new();
    let queen = rig.named("Queen");
    let family: Vec<_> = [queen].into_iter().chain(ChildOf::descendants(&rig.world.game, queen)).collect();
    let rows = tree(&mut rig, None, &[], 0)["rows"].take();
    assert_eq!(column(&rows, "handle"), json!(family));
    assert_eq!((column(&rows, "depth"), column(&rows, "children")), (json!([0, 1, 2, 1]), json!([2, 1, 0, 0])));
    assert_eq!(column(&tree(&mut rig, None, &[family[1]], 0)["rows"], "handle"), json!([queen, family[1], family[3]]));
}

#[test]
fn a_deep_tree_is_paged_and_a_branch_has_its_nearest_ancestors() {
    let mut rig = Rig::new();
    let mut chain = vec![rig.named("Hero")];
    (0..50_000).for_each(|at| chain.push(rig.world.game.spawn(ChildOf(chain[at]))));
    let last = tree(&mut rig, Some(chain[0]), &[], 1000);
    assert_eq!((column(&last["rows"], "depth"), &last["hasMore"]), (json!([50_000]), &json!(false)));
    assert_eq!(tree(&mut rig, Some(chain[0]), &[], usize::MAX)["rows"], json!([]));
    let branch = tree(&mut rig, Some(chain[900]), &[], 0);
    assert_eq!(column(&branch["ancestors"], "handle"), json!(chain[892..900].iter().rev().collect::<Vec<_>>()));
    assert_eq!((items(&branch["rows"]).len(), &branch["hasMore"]), (50, &json!(true)));
}

#[test]
fn an_entity_has_its_links_both_ways_and_all_its_sources_can_be_listed() {
    let mut rig = Rig::new();
    let (queen, hero) = (rig.named("Queen"), rig.named("Hero"));
    rig.world.game.add(hero, Follows(vec![queen]));
    let crowd = rig.world.game.spawn_batch((0..60).map(|_| Follows(vec![hero])));
    let links = rig.in_game(json!({ "ask": "entity", "entity": hero }))["relations"].take();
    assert_eq!(column(&links, "targets"), json!([[{ "handle": queen, "name": "Queen" }]]));
    assert_eq!((column(&links[0]["sources"], "handle"), &links[0]["sourceCount"]), (json!(crowd[..12]), &json!(60)));
    let page = rig.in_game(json!({ "ask": "sources", "component": "Follows", "entity": hero, "page": 1 }));
    assert_eq!(column(&page["rows"], "handle"), json!(crowd[50..]));
}

#[test]
fn what_is_no_relation_or_no_hierarchy_is_refused() {
    let mut rig = Rig::new();
    let sources = rig.try_in_game(json!({ "ask": "sources", "component": "Target", "entity": "0v1", "page": 0 }));
    assert_eq!(sources.unwrap_err(), "Target is not a relation.");
    let tree = rig.try_in_game(json!({ "ask": "tree", "component": "Follows", "closed": [], "page": 0 }));
    assert!(tree.unwrap_err().starts_with("Follows is not a hierarchy"));
}

#[test]
fn a_prefab_is_spawned_whole_or_refused_and_undo_takes_all_of_it_away() {
    let mut rig = Rig::new();
    let spawn = |rig: &mut Rig, name: &str| rig.try_in_game(json!({ "ask": "spawn", "prefab": name }));
    assert!(spawn(&mut rig, "nest").unwrap_err().contains("set_prefabs"));
    rig.inspector.set_prefabs(&ferritas::prefab::Prefabs::<Game>::new());
    rig.inspector.set_prefabs(&game::prefabs());
    assert_eq!(rig.in_game(json!({ "ask": "prefabs" })), json!(["<b>twin</b>", "nest"]));
    let before = rig.world.checksum();
    assert!(spawn(&mut rig, "nets").unwrap_err().contains("nets"));
    assert!(spawn(&mut rig, "<b>twin</b>").unwrap_err().contains("already has the key"));
    assert_eq!(rig.world.checksum(), before);

    let nest = spawn(&mut rig, "nest").unwrap().as_str().unwrap().parse().unwrap();
    let pup = ChildOf::sources(&rig.world.game, nest).next().unwrap();
    rig.world.game.remove::<ChildOf>(pup);
    rig.undo().unwrap();
    assert_eq!(rig.world.game.len(), 123);
}

#[test]
fn the_overview_counts_the_blocks_that_a_pack_closes_up() {
    let mut rig = Rig::new();
    let crowd = rig.world.game.spawn_batch((0..640).map(|_| Position { x: 0.0, y: 0.0 }));
    crowd.into_iter().step_by(64).for_each(|entity| rig.world.game.add(entity, Poisoned));
    let blocks = |rig: &mut Rig| {
        let overview = rig.in_game(json!({ "ask": "overview" }));
        items(&overview["components"]).iter().find(|it| it["name"] == "Poisoned").unwrap()["blocks"].as_u64().unwrap()
    };
    assert_eq!(blocks(&mut rig), 10);
    ferritas::pack(&mut rig.world.game);
    assert!(blocks(&mut rig) <= 2);
}
