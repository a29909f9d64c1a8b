//! Random stages against the same logic as ordinary systems, which share no code with them.

use std::cell::RefCell;
use std::rc::Rc;

use ferritas::prelude::*;
use ferritas::stage::{Commands, Query, Sender, Stage, named};
use ferritas::{Messages, Trigger, Without};

use crate::support::*;

const KINDS: usize = 14;

/// The kinds from this one on react.
const FIRST_REACTIVE: usize = 11;

fn trigger(kind: usize) -> Trigger<Game> {
    match kind - FIRST_REACTIVE {
        0 => Matcher::any_of::<(Health, Velocity)>().added(),
        1 => Matcher::all_of::<Health>().added().keep::<Position>(),
        _ => Matcher::all_of::<Velocity>()
            .updated()
            .filter(|entity| entity.get::<Health>().is_some_and(|it| it.0 % 2 == 0)),
    }
}

/// Depends on the order of `entities`.
fn digest(entities: impl IntoIterator<Item = Entity<Game>>) -> i32 {
    entities.into_iter().fold(0, |digest, entity| (digest * 31 + entity.to_bits() as i32 % 1000) % 1009)
}

fn previous_positions(batch: &Batch<Game>) -> i32 {
    batch.iter().filter_map(|entity| batch.previous::<Position>(entity)).map(|position| position.0 % 7).sum()
}

fn heal(mut health: Tracked<Health>) {
    if health.0 % 5 == 0 {
        health.0 += 3;
    }
}

fn add_member(stage: Stage<World>, world: &mut World, name: String, kind: usize) -> Stage<World> {
    type Fighters<'a> = Query<'a, Game, (Entity<Game>, &'static Health)>;
    match kind {
        0 => stage.with(|mut bodies: Query<Game, Without<(&mut Position, &Velocity), Frozen>>| {
            bodies.for_each(|(position, velocity)| position.0 += velocity.0);
        }),
        1 => stage.with(|mut bodies: Query<Game, &mut Velocity>, wind: &Wind| {
            bodies.iter_mut().take(100).for_each(|velocity| velocity.0 = (velocity.0 + wind.0) % 9);
        }),
        2 => stage.with(|mut living: Query<Game, Tracked<Health>>| living.par_for_each(heal)),
        3 => stage.with(|mut living: Query<Game, &mut Health>, hits: &mut Messages<Entity<Game>>| {
            for &hit in hits.read("wound") {
                living.get_mut(hit).into_iter().for_each(|health| health.0 -= 1);
            }
        }),
        4 => stage.with(|teams: Query<Game, Entity<Game>>, mut hits: Sender<Entity<Game>>| {
            hits.extend(teams.entities_with::<Team>(&3).step_by(4));
        }),
        5 => stage.with(|bodies: Query<Game, (Entity<Game>, &Position)>, mut hits: Sender<Entity<Game>>| {
            bodies.iter().filter(|(_, position)| position.0 % 41 == 0).for_each(|(entity, _)| hits.send(entity));
        }),
        6 => stage.with(|mut fighters: Fighters, mut commands: Commands<Game>| {
            commands.spawn((Position(-1), Health(8)));
            fighters.par_for_each_queued(&mut commands, |(entity, health), edits| {
                if health.0 == 1 {
                    edits.destroy(entity);
                    edits.spawn((Position(0), Velocity(1), Health(20), Team(3)));
                }
            });
            commands.spawn((Position(-2), Health(9)));
        }),
        7 => stage.with(|mut clouds: Query<Sky, &mut Position>| clouds.for_each(|position| position.0 += 1)),
        8 => stage.with(|game: &Context<Game>, mut commands: Commands<Sky>| {
            let pending = game.inspect().collectors().map(|collector| collector.pending().count() as i32).sum::<i32>();
            commands.spawn(Position(positions(game).iter().sum::<i32>() + pending));
        }),
        9 => stage.with(|mut hot: Query<Game, &mut Heat>| hot.for_each(|heat| heat.0 *= 1.1)),
        10 => stage.with(|clouds: Query<Sky, &Position>, wind: &mut Wind| {
            wind.0 = clouds.iter().map(|position| position.0 % 5).sum::<i32>() % 4;
        }),
        11 | 13 => {
            let member = |batch: Batch<Game>, mut commands: Commands<Sky>| commands.spawn(Position(digest(batch)));
            stage.on(&mut world.game, trigger(kind), named(name, member))
        }
        _ => {
            let member = |batch: Batch<Game>, mut hot: Query<Game, &mut Heat>| {
                hot.for_each(|heat| heat.0 += previous_positions(&batch) as f32);
            };
            stage.on(&mut world.game, trigger(kind), named(name, member))
        }
    }
}

/// What the ordinary systems leave for the end.
type Later = Rc<RefCell<Vec<Box<dyn FnOnce(&mut World)>>>>;

fn run_plainly(world: &mut World, kind: usize, later: &Later) {
    let mut later = later.borrow_mut();
    match kind {
        0 => {
            let mut bodies = world.game.query::<(&mut Position, &Velocity)>().without::<Frozen>();
            bodies.for_each(|(position, velocity)| position.0 += velocity.0);
        }
        1 => {
            let mut bodies = world.game.query::<&mut Velocity>();
            bodies.iter().take(100).for_each(|velocity| velocity.0 = (velocity.0 + world.wind.0) % 9);
        }
        2 => world.game.query::<Tracked<Health>>().for_each(heal),
        3 => world.game.modify_each::<&mut Health>(world.hits.read("wound"), |health| health.0 -= 1),
        4 => world.hits.extend(world.game.entities_with::<Team>(&3).step_by(4)),
        5 => {
            let hit = world.game.read::<(Entity<Game>, &Position)>().filter(|(_, position)| position.0 % 41 == 0);
            world.hits.extend(hit.map(|(entity, _)| entity));
        }
        6 => {
            let dying = world.game.read::<(Entity<Game>, &Health)>().filter(|(_, health)| health.0 == 1);
            let dying: Vec<_> = dying.map(|(entity, _)| entity).collect();
            later.push(Box::new(move |World { game, .. }| {
                game.spawn((Position(-1), Health(8)));
                for entity in dying {
                    if game.contains(entity) {
                        game.destroy(entity);
                    }
                    game.spawn((Position(0), Velocity(1), Health(20), Team(3)));
                }
                game.spawn((Position(-2), Health(9)));
            }));
        }
        7 => world.sky.query::<&mut Position>().for_each(|position| position.0 += 1),
        8 => {
            let collectors = world.game.inspect().collectors();
            let pending = collectors.map(|collector| collector.pending().count() as i32).sum::<i32>();
            let sum = positions(&world.game).iter().sum::<i32>() + pending;
            later.push(Box::new(move |world| _ = world.sky.spawn(Position(sum))));
        }
        9 => world.game.query::<&mut Heat>().for_each(|heat| heat.0 *= 1.1),
        _ => world.wind.0 = world.sky.read::<&Position>().map(|position| position.0 % 5).sum::<i32>() % 4,
    }
}

fn add_plain(feature: Feature<World>, world: &mut World, name: String, kind: usize, later: Later) -> Feature<World> {
    if kind < FIRST_REACTIVE {
        return feature.with_fn(name, move |world| run_plainly(world, kind, &later));
    }
    let react = move |world: &mut World, batch: Batch<Game>| {
        if kind == 12 {
            world.game.query::<&mut Heat>().for_each(|heat| heat.0 += previous_positions(&batch) as f32);
        } else {
            let digest = digest(batch);
            later.borrow_mut().push(Box::new(move |world| _ = world.sky.spawn(Position(digest))));
        }
    };
    feature.with(Reactive::new(&mut world.game, trigger(kind), react).named(name))
}

/// A handler that looks at what other members write, changes which entities match, and subscribes another handler.
fn watch_velocities(game: &mut Context<Game>, log: &Log<String>) {
    let (group, log, mut subscribed) = (game.group(Matcher::all_of::<Velocity>()), log.clone(), false);
    game.on(On::Updated(group), move |game, event, edits| {
        let entity = game.entity(event.entity());
        log.lock().unwrap().push(format!("{:?} {:?} {:?}", entity.position(), entity.health(), entity.get::<Heat>()));
        edits.set::<Frozen>(event.entity(), entity.velocity().0 == 2);
        if !std::mem::replace(&mut subscribed, true) {
            let log = log.clone();
            edits.run(move |game| {
                let group = game.group(Matcher::all_of::<Heat>());
                game.on(On::Updated(group), move |game, event, _| {
                    log.lock().unwrap().push(format!("{:?}", game.entity(event.entity()).position()));
                });
            });
        }
    });
}

/// Everything that can be seen of three frames.
fn play(seed: u64, staged: bool) -> Vec<String> {
    let (mut random, mut world, log) = (fastrand::Rng::with_seed(seed), populated(200), Log::default());
    let mut written = Collector::new(&mut world.game, Matcher::any_of::<(Position, Velocity, Health, Heat)>().added());
    if seed.is_multiple_of(3) {
        watch_velocities(&mut world.game, &log);
    }
    let kinds: Vec<_> = (0..random.usize(2..12)).map(|number| (format!("{number}"), random.usize(..KINDS))).collect();
    let (mut systems, later) = (Feature::<World>::new("game"), Later::default());
    if staged {
        systems.add(kinds.into_iter().fold(eager(), |stage, (name, kind)| add_member(stage, &mut world, name, kind)));
    } else {
        for (name, kind) in kinds {
            systems = add_plain(systems, &mut world, name, kind, later.clone());
        }
        systems = systems.with_fn("edits", move |world| later.take().into_iter().for_each(|edit| edit(world)));
    }
    let mut seen = Vec::new();
    for _ in 0..3 {
        systems.tick(&mut world);
        #[cfg(feature = "serde")]
        seen.push(format!("checksum {:?}", world.checksum()));
        seen.push(format!("{:?}", written.drain(&mut world.game)));
        let all = world.game.read::<(Entity<Game>, &Position, Option<&Velocity>, &Health, Option<&Heat>)>();
        seen.push(format!("{:?}", all.collect::<Vec<_>>()));
        seen.push(format!("{:?}", world.sky.read::<(Entity<Sky>, &Position)>().collect::<Vec<_>>()));
        seen.push(format!("{:?} {:?} {:?}", world.wind, world.hits, taken(&log)));
    }
    seen
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_stage_on_any_number_of_threads_does_what_ordinary_systems_do_one_by_one() {
    let seeds = std::env::var("FERRITAS_STAGES").map_or(60, |count| count.parse().unwrap());
    let expected: Vec<_> = (0..seeds).map(|seed| play(seed, false)).collect();
    for &threads in THREAD_COUNTS {
        on_threads(threads, || {
            for (seed, expected) in (0..).zip(&expected) {
                let difference = play(seed, true).iter().zip(expected).position(|(staged, plain)| staged != plain);
                assert_eq!(difference, None, "seed {seed} on {threads} threads");
            }
        });
    }
}
