//! What a timeline says that its frames did, against what the world looked like after each.

use std::collections::{BTreeMap, BTreeSet};

use ferritas::inspect::Change;
use ferritas::prelude::*;
use ferritas::timeline::Timeline;
use ferritas::{ComponentInfo, Schema};
use proptest::prelude::*;

use crate::script::{Simulation, ops};
use crate::support::*;

/// Whether an entity is alive, its name and its components, each as text under a key.
type Picture = BTreeMap<(Entity<Game>, &'static str), String>;
type Difference = (Entity<Game>, &'static str, [Option<String>; 2]);

fn picture(game: &Context<Game>) -> Picture {
    let mut picture = Picture::new();
    for entity in game.entities() {
        picture.insert((entity, "alive"), String::new());
        picture.extend(game.name_of(entity).map(|name| ((entity, "name"), name.to_owned())));
        let simulated = game.components_of(entity).filter(|value| !value.info().is_transient());
        picture.extend(simulated.map(|value| ((entity, value.info().name()), format!("{value:?}"))));
    }
    picture
}

fn between(before: &Picture, after: &Picture) -> Vec<Difference> {
    let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let sides = keys.into_iter().map(|key| (key.0, key.1, [before, after].map(|side| side.get(key).cloned())));
    sides.filter(|(_, _, [old, new])| old != new).collect()
}

fn told<'a>(changes: impl IntoIterator<Item = Change<'a, Game>>) -> Vec<Difference> {
    let mut told = Vec::new();
    for change in changes {
        let mut parts = vec![
            ("alive", change.alive().map(|alive| alive.then(String::new))),
            ("name", change.names().map(|name| name.map(str::to_owned))),
        ];
        parts.retain(|(_, [old, new])| old != new);
        parts
            .extend(change.components().map(|(info, sides)| (info.name(), sides.map(|it| Some(format!("{:?}", it?))))));
        assert_eq!(change.is_empty(), parts.is_empty());
        told.extend(parts.into_iter().map(|(key, sides)| (change.entity(), key, sides)));
    }
    told.sort();
    told
}

fn info(name: &str) -> Option<&'static ComponentInfo> {
    Game::components().iter().find(|info| info.name() == name)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn changes_and_histories_are_the_differences_between_frames_wherever_it_stands(
        frames in proptest::collection::vec(ops(), 1..5),
    ) {
        let mut simulation = Simulation::new(false);
        let mut timeline = Timeline::new(&mut simulation.world);
        let mut pictures = vec![picture(&simulation.world.game)];
        for ops in &frames {
            simulation.play(ops);
            timeline.commit(&mut simulation.world);
            pictures.push(picture(&simulation.world.game));
        }
        let differences: Vec<_> = pictures.windows(2).map(|pair| between(&pair[0], &pair[1])).collect();
        let entities: BTreeSet<_> = differences.iter().flatten().map(|difference| difference.0).collect();
        for frame in (0..pictures.len()).rev() {
            timeline.seek(&mut simulation.world, frame as u64);
            // This leaves its copy of the world at another frame.
            timeline.snapshot(1).unwrap();
            let mut expected = frame.checked_sub(1).map_or(Vec::new(), |at| differences[at].clone());
            prop_assert_eq!(&told(timeline.changes(None)), &expected);
            expected.retain(|difference| difference.1 == "Health");
            let mut of_health = told(timeline.changes(info("Health")));
            of_health.retain(|difference| info(difference.1).is_some());
            prop_assert_eq!(of_health, expected);

            for &entity in entities.iter().step_by(7) {
                let history: Vec<_> = timeline.history(entity, None).map(|it| (it.frame(), told([it]))).collect();
                let own = |all: &Vec<Difference>| all.iter().filter(|it| it.0 == entity).cloned().collect();
                let expected = differences.iter().enumerate().rev().map(|(at, all)| (at as u64 + 1, own(all)));
                prop_assert_eq!(history, expected.collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn a_frame_lists_only_the_entities_that_it_touched_and_a_write_of_the_same_value_is_empty() {
    let mut world = World::default();
    let army = world.game.spawn_batch((0..1000).map(Health));
    let mut timeline = Timeline::new(&mut world);
    world.game.replace(army[700], Health(700));
    world.game.replace(army[5], Health(0));
    timeline.commit(&mut world);
    let listed: Vec<_> = timeline.changes::<Game>(None).map(|change| (change.entity(), change.is_empty())).collect();
    assert_eq!(listed, [(army[5], false), (army[700], true)]);
    assert_eq!(timeline.changes::<Game>(info("Position")).count(), 0);
}

#[test]
fn a_history_ends_after_the_first_frame_that_is_held() {
    let mut world = World::default();
    let hero = world.game.spawn(Health(0));
    let mut timeline = Timeline::new(&mut world).with_frame_limit(3);
    for health in 1..=9 {
        world.game.replace(hero, Health(health));
        timeline.commit(&mut world);
    }
    assert!(timeline.history(hero, info("Health")).map(|change| change.frame()).eq([9, 8, 7]));
    assert!(timeline.history(Entity::<Game>::DANGLING, None).all(|change| change.is_empty()));
}
