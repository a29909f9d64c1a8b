//! What the parameters of members give them.

use ferritas::prelude::*;
use ferritas::spatial::SpatialIndex;
use ferritas::stage::{Commands, Query, Sender, Stage, named};
use ferritas::{Messages, With};

use crate::support::*;

fn fly(mut bodies: Query<Game, &mut Position>) {
    for position in &mut bodies {
        position.0 += 1;
    }
}

#[test]
fn a_query_finds_by_handle_only_the_entities_that_match() {
    let mut world = World::default();
    let [frozen, free, dead] = [1, 2, 3].map(|number| world.game.spawn((Position(number), Health(number))));
    world.game.add(frozen, Frozen);
    world.game.destroy(dead);
    let look = move |mut own: Query<Game, With<&mut Position, Frozen>>,
                     all: Query<Game, &Health>,
                     screen: &mut Vec<String>| {
        for entity in [frozen, free, dead] {
            let read = (own.contains(entity), own.component::<Position>(entity).copied(), own.has::<Health>(entity));
            screen.push(format!("{read:?} {:?} {:?}", own.get_mut(entity), all.get(entity)));
        }
    };
    eager().with(look).execute(&mut world);
    let expected = [
        "(true, Some(Position(1)), true) Some(Position(1)) Some(Health(1))",
        "(false, None, true) None Some(Health(2))",
        "(false, None, false) None None",
    ];
    assert_eq!(world.screen, expected);
}

#[test]
fn writes_by_handle_are_announced_in_their_order_and_reads_are_not() {
    let mut world = World::default();
    let [first, second, third] = [1, 2, 3].map(|number| world.game.spawn((Position(number), Health(number))));
    let mut moved = Collector::new(&mut world.game, Matcher::all_of::<Position>().updated());
    let mut hurt = Collector::new(&mut world.game, Matcher::all_of::<Health>().updated());
    let write = move |mut bodies: Query<Game, (&mut Position, Tracked<Health>)>| {
        bodies.get_mut(third).unwrap().0.0 = bodies.component::<Position>(second).unwrap().0;
        bodies.get_mut(first).unwrap().1.0 = 0;
    };
    eager().with(write).execute(&mut world);
    assert_eq!((&*moved.drain(&mut world.game), &*hurt.drain(&mut world.game)), (&[third, first][..], &[first][..]));
}

#[test]
fn a_query_asks_declared_and_computed_indices() {
    let mut world = World::default();
    let [red, blue] = [1, 2].map(|team| world.game.spawn(Team(team)));
    let odd = world.game.add_index(Matcher::all_of::<Team>(), |keys| keys.team().0 % 2);
    let ask = move |any: Query<Game, Entity<Game>>, mut hits: Sender<Entity<Game>>| {
        hits.extend(any.entities_with_team(&2).chain(any.lookup(odd, &1)));
    };
    eager().with(ask).execute(&mut world);
    assert_eq!(world.hits.read("test"), [blue, red]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_spatial_search_sees_the_writes_of_a_member_that_has_run_but_is_not_announced_yet() {
    let mut world = World::default();
    let ship = world.game.spawn(Position(0));
    let places = SpatialIndex::new(&mut world.game, |position: &Position| [position.0, 0]);
    let search = move |bodies: Query<Game, &Position>, mut hits: Sender<Entity<Game>>| {
        hits.extend(places.within(&bodies, [2, 0], 0).nearest());
    };
    // The second of these keeps `fly` from being announced before `search` runs.
    let gust = |wind: &mut Wind| wind.0 += 1;
    let mut stage = eager().with(gust).with(gust).with(fly).with(search);
    on_threads(2, || (0..2).for_each(|_| stage.execute(&mut world)));
    assert_eq!(world.hits.read("test"), [ship]);
}

#[test]
fn queued_edits_wait_for_the_end_of_the_stage() {
    let mut world = World::default();
    let spawn = |mut commands: Commands<Game>| commands.spawn(Position(0));
    let mut stage = eager().with(spawn).with(fly);
    (0..2).for_each(|_| stage.execute(&mut world));
    assert_eq!(positions(&world.game), [1, 0]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_reader_of_messages_gets_those_of_earlier_members_at_once_and_those_of_later_ones_in_the_next_frame() {
    let mut world = World::default();
    let [early, late] = [(); 2].map(|()| world.game.create());
    let send = |entity| move |mut hits: Sender<Entity<Game>>| hits.send(entity);
    let read =
        |hits: &mut Messages<Entity<Game>>, screen: &mut Vec<String>| screen.push(format!("{:?}", hits.read("test")));
    let mut stage = eager().with(send(early)).with(read).with(send(late));
    on_threads(2, || (0..2).for_each(|_| stage.execute(&mut world)));
    assert_eq!(world.screen, [format!("{:?}", [early]), format!("{:?}", [late, early])]);
}

#[test]
fn a_reactive_member_runs_only_with_a_batch_and_follows_its_feature_in_collecting() {
    let mut world = World::default();
    let count = |batch: Batch<Game>, screen: &mut Vec<String>| screen.push(batch.len().to_string());
    let stage = eager().on(&mut world.game, Matcher::all_of::<Health>().added(), named("count", count));
    assert_eq!(world.game.inspect().collectors().map(|it| it.name()).collect::<Vec<_>>(), ["count"]);
    let mut systems = Feature::<World>::new("game").with(stage);
    let controls = [Feature::initialize, Feature::deactivate, Feature::activate, Feature::clear];
    for control in controls {
        world.game.spawn(Health(0));
        control(&mut systems, &mut world);
        world.game.spawn(Health(0));
        systems.tick(&mut world);
        systems.tick(&mut world);
    }
    assert_eq!(world.screen, ["2", "1", "1"]);
}

#[test]
fn a_feature_pauses_and_removes_members_by_name() {
    let mut world = populated(1);
    let mut systems = Feature::<World>::new("game").with(eager().with(fly).with(named("again", fly)));
    systems.set_paused("stage/again", true);
    systems.tick(&mut world);
    assert_eq!(positions(&world.game), [1]);
    systems.set_paused("again", false);
    systems.tick(&mut world);
    systems.remove("fly");
    systems.tick(&mut world);
    assert_eq!(positions(&world.game), [4]);
}

#[test]
fn a_stage_on_one_context_runs_in_a_feature_on_the_world() {
    let mut world = populated(2);
    Feature::<World>::new("game").with(Stage::<Context<Game>>::new("stage").with(fly)).tick(&mut world);
    assert_eq!(positions(&world.game), [1, 2]);
}

#[test]
fn a_query_that_was_forgotten_before_a_stage_is_announced_before_its_members_run() {
    let mut world = populated(1);
    let (group, log) = (world.game.group(Matcher::all_of::<Health>()), Log::default());
    let seen = log.clone();
    world.game.on(On::Updated(group), move |game, _, _| seen.lock().unwrap().extend(positions(game)));
    let mut query = world.game.query::<&mut Health>();
    query.for_each(|health| health.0 += 1);
    std::mem::forget(query);
    eager().with(fly).execute(&mut world);
    assert_eq!(taken(&log), [0]);
}
