//! A simulation that plays arbitrary operations and writes down all that it can observe.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use ferritas::prelude::*;
use proptest::prelude::*;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Spawn {
        kind: u8,
        count: u8,
    },
    /// Of the entities from the `first` on, it takes `count`, `step` apart.
    Destroy {
        first: u8,
        step: u8,
        count: u8,
    },
    Edit {
        kind: u8,
        nth: u8,
    },
    Move {
        forget: bool,
    },
    Drain(u8),
    Switch(u8),
    Reset,
    /// With a budget of moves, or wholly.
    Pack(Option<u8>),
}

pub fn ops() -> impl Strategy<Value = Vec<Op>> {
    let op = prop_oneof![
        6 => (0..5u8, 1..150u8).prop_map(|(kind, count)| Op::Spawn { kind, count }),
        3 => (0..5u8, 1..4u8).prop_map(|(kind, count)| Op::Spawn { kind, count }),
        8 => (any::<u8>(), 1..5u8, 1..90u8).prop_map(|(first, step, count)| Op::Destroy { first, step, count }),
        10 => (0..8u8, any::<u8>()).prop_map(|(kind, nth)| Op::Edit { kind, nth }),
        2 => any::<bool>().prop_map(|forget| Op::Move { forget }),
        3 => (0..3u8).prop_map(Op::Drain),
        1 => (0..3u8).prop_map(Op::Switch),
        1 => Just(Op::Reset),
        3 => proptest::option::of(1..90u8).prop_map(Op::Pack),
    ];
    proptest::collection::vec(op, 0..14)
}

pub struct Simulation {
    pub world: World,
    collectors: [Collector<Game>; 3],
    views: Option<Views>,
    pub log: Vec<String>,
}

impl Simulation {
    pub fn new(watched: bool) -> Self {
        let (mut world, wounds) = blank_sample();
        let views = watched.then(|| Views::new(&mut world.game));
        // Two of one name.
        let moved = Collector::new(&mut world.game, Matcher::all_of::<Position>().updated().named("twin"));
        let unloaded = Collector::new(&mut world.game, Matcher::all_of::<Cargo>().left().keep::<Cargo>().named("twin"));
        Self { world, collectors: [wounds, moved, unloaded], views, log: Vec::new() }
    }

    pub fn play(&mut self, ops: &[Op]) {
        for &op in ops {
            self.world.seed = self.world.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            self.apply(op);
            self.watch();
        }
    }

    /// Does what must have no influence.
    fn watch(&mut self) {
        if let Some(views) = &mut self.views {
            views.step(&mut self.world);
        }
    }

    fn apply(&mut self, op: Op) {
        let (game, number) = (&mut self.world.game, (self.world.seed >> 40) as u32);
        let entities: Vec<_> = game.entities().collect();
        let position = Position { x: number as f32 / 7.0, y: 0.1 };
        let cargo = || Cargo([number.into(); 9], number.to_string());
        match op {
            Op::Spawn { kind, count } => {
                let spawn = |nth: u8| match kind {
                    0 => game.spawn((position, Health(nth.into()))),
                    1 => game.spawn((Health(-1), Team(nth % 3))),
                    2 => game.spawn((cargo(), Stunned)),
                    3 => game.spawn(position),
                    _ => game.create(),
                };
                self.log.push(format!("spawned {:?}", (0..count).map(spawn).collect::<Vec<_>>()));
            }
            Op::Destroy { first, step, count } => {
                let doomed = entities.iter().skip(usize::from(first) % entities.len().max(1)).step_by(step.into());
                doomed.take(count.into()).for_each(|&entity| game.destroy(entity));
            }
            Op::Edit { kind, nth } => {
                let Some(&entity) = entities.get(usize::from(nth) % entities.len().max(1)) else { return };
                let outcome = match kind {
                    0 => game.try_replace(entity, Health(number as i32)),
                    1 => game.try_remove::<Health>(entity),
                    2 => game.try_replace(entity, Badge(number % 4)),
                    3 => game.try_replace(entity, Boss(nth)),
                    4 => game.try_replace(entity, cargo()),
                    5 => game.try_replace(entity, Team(nth % 3)),
                    6 => game.try_rename(entity, ["", "a", "b"][usize::from(nth) % 3]),
                    _ => self.world.input.try_spawn(Order::Follow(entity)).map(drop),
                };
                self.log.push(format!("edited: {:?}", outcome.map_err(|error| error.kind())));
            }
            Op::Move { forget } => {
                let mut query = game.query::<&mut Position>();
                query.iter().take(70).for_each(|position| position.y += 0.1);
                if forget {
                    std::mem::forget(query);
                }
            }
            Op::Drain(nth) => self.drain(nth.into()),
            Op::Switch(nth) => match &self.collectors[usize::from(nth)] {
                collector if collector.is_active(game) => collector.deactivate(game),
                collector => collector.activate(game),
            },
            Op::Pack(budget) => {
                let moves = match budget {
                    Some(budget) => ferritas::pack_some(game, budget.into()),
                    None => ferritas::pack(game),
                };
                self.log.push(format!("packed: {moves}"));
            }
            Op::Reset => self.world.reset(),
        }
    }

    fn drain(&mut self, nth: usize) {
        let batch = self.collectors[nth].drain(&mut self.world.game);
        let kept = |entity| match nth {
            0 => format!("{entity} {:?} {:?}", batch.previous::<Health>(entity), batch.removed::<Health>(entity)),
            1 => entity.to_string(),
            _ => format!("{entity} {:?} {:?}", batch.previous::<Cargo>(entity), batch.removed::<Cargo>(entity)),
        };
        self.log.push(format!("batch {nth}: {:?}", batch.iter().map(kept).collect::<Vec<_>>()));
    }

    /// Writes down the state, and then the handles that come next.
    pub fn conclude(&mut self) {
        (0..3).for_each(|nth| self.drain(nth));
        let (game, log) = (&self.world.game, &mut self.log);
        assert_eq!(game.entities().count(), game.len());
        for entity in game.entities() {
            let index = game.creation_index(entity).unwrap();
            assert_eq!(game.find_by_creation_index(index), Some(entity));
            let values = (game.get::<Position>(entity), game.get::<Health>(entity), game.get::<Cargo>(entity));
            log.push(format!("{entity} {index} {:?} {values:?} {}", game.name_of(entity), game.has::<Stunned>(entity)));
        }
        log.push(format!("{:?}", game.read::<(Entity<Game>, &Health, &Team)>().collect::<Vec<_>>()));
        log.extend((0..3).map(|team| format!("{:?}", game.entities_with::<Team>(&team).collect::<Vec<_>>())));
        log.extend((0..4).map(|badge| format!("{:?}", game.entity_with::<Badge>(&badge))));
        log.push(format!("{:?} {:?}", game.unique_entity::<Boss>(), game.find_by_name("a")));
        log.push(format!("{:?}", self.world.input.read::<(Entity<Input>, &Order)>().collect::<Vec<_>>()));
        log.push(format!("{} {:x}", self.world.seed, self.world.checksum()));
        if let Some(views) = &mut self.views {
            views.check(&mut self.world);
        }
        (0..5).for_each(|kind| self.apply(Op::Spawn { kind, count: 70 }));
    }
}

/// Every kind of watcher. They keep a picture of who has which `Health`, and give out sprites.
struct Views {
    shown: Arc<Mutex<BTreeMap<Entity<Game>, i32>>>,
    returns: Collector<Game>,
    sprites: BTreeSet<u32>,
    steps: u32,
    made: u32,
}

impl Views {
    fn new(game: &mut Context<Game>) -> Self {
        let shown = Arc::<Mutex<BTreeMap<_, _>>>::default();
        let (show, hide) = (Arc::clone(&shown), Arc::clone(&shown));
        game.listen::<Health>().added(move |_: &mut World, entity, health| {
            show.lock().unwrap().insert(entity, health.0);
        });
        game.listen::<Health>().removed(move |_: &mut World, entity| _ = hide.lock().unwrap().remove(&entity));
        let placed = game.group(Matcher::all_of::<Position>());
        game.on(On::Added(placed), |_, _, _| ());
        game.on(On::Destroyed, |_, _, _| ());
        let returns = Collector::new(game, Matcher::all_of::<Sprite>().left().take_over::<Sprite>());
        Self { shown, returns, sprites: BTreeSet::new(), steps: 0, made: 0 }
    }

    fn step(&mut self, world: &mut World) {
        self.steps += 1;
        let game = &mut world.game;
        let bare: Vec<_> = game.members(&Matcher::all_of::<Health>().none_of::<Sprite>()).iter().take(20).collect();
        for entity in bare {
            self.made += 1;
            self.sprites.insert(self.made);
            game.add(entity, Sprite(self.made));
        }
        let first = game.entities().next();
        match self.steps % 5 {
            0 => game.shrink_to_fit(),
            1 => game.reserve::<(Position, Cargo)>(300),
            2 => _ = game.try_retain(first.unwrap_or(Entity::DANGLING), "views"),
            3 => world.withhold_listeners(true),
            _ => self.check(world),
        }
    }

    fn check(&mut self, world: &mut World) {
        world.withhold_listeners(false);
        world.notify_listeners();
        let actual = world.game.read::<(Entity<Game>, &Health)>().map(|(entity, health)| (entity, health.0));
        assert_eq!(*self.shown.lock().unwrap(), actual.collect(), "listeners missed a change");
        for (_, sprite) in self.returns.drain(&mut world.game).take::<Sprite>() {
            assert!(self.sprites.remove(&sprite.0), "a sprite came back twice");
        }
        assert_eq!(self.sprites, world.game.read::<&Sprite>().map(|sprite| sprite.0).collect(), "a sprite was lost");
    }
}
