//! Random links, moves, deaths and rewinds, on a context and on plain lists.

mod kinds;
mod naive;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use ferritas::prelude::*;
use ferritas::timeline::Timeline;
use ferritas::{ErrorKind, Snapshot};

use super::dice::Dice;
use super::naive::Outcome;
use super::run::same;
use super::{DEFAULT_OPERATIONS, EPISODE, Progress, setting};
use kinds::{Depth, Game, Handle, KINDS, Linked, count_depths};
use naive::{Heard, Model};

/// What only a watched context has. Without it, changes take the shortest paths.
struct Watchers {
    heard: Arc<Mutex<Vec<Heard>>>,
    /// One for each relation.
    collectors: Vec<Collector<Linked>>,
    timeline: Timeline<Game>,
    /// The model at each frame of the timeline.
    frames: Vec<Model>,
}

impl Watchers {
    fn new(game: &mut Game) -> Self {
        let heard = Arc::<Mutex<Vec<Heard>>>::default();
        for (on, word) in [(On::Destroying, Heard::Destroying as fn(_) -> _), (On::Destroyed, Heard::Destroyed)] {
            let heard = Arc::clone(&heard);
            game.on(on, move |_, event, _| heard.lock().unwrap().push(word(event.entity())));
        }
        let collectors = KINDS.iter().map(|kind| Collector::new(game, (kind.sources_changed)())).collect();
        let timeline = Timeline::new(game);
        #[cfg(feature = "serde")]
        let timeline = timeline.with_checksums();
        Self { heard, collectors, timeline, frames: vec![Model::default()] }
    }
}

struct Run {
    game: Game,
    model: Model,
    dice: Dice,
    population: usize,
    /// Every handle that was ever issued, in any past or future.
    issued: Vec<Handle>,
    moment: Option<(Snapshot<Game>, Model)>,
    watchers: Option<Watchers>,
}

impl Run {
    /// Mostly a live one, and then often one of a few, so that lists grow long.
    fn entity(&mut self) -> Handle {
        let alive: Vec<_> = self.model.alive.iter().copied().collect();
        match self.dice.below(20) {
            1..8 if !alive.is_empty() => self.dice.pick(&alive[..alive.len().min(3)]),
            8.. if !alive.is_empty() => self.dice.pick(&alive),
            _ => self.dice.pick(&self.issued),
        }
    }

    fn targets(&mut self, kind: usize) -> Vec<Handle> {
        let sizes: Vec<_> = KINDS[kind].sizes.clone().collect();
        (0..self.dice.pick(&sizes)).map(|_| self.entity()).collect()
    }

    fn alive(&self, entity: Handle) -> Outcome {
        self.model.alive.contains(&entity).then_some(()).ok_or(ErrorKind::DeadEntity)
    }

    fn value(&self, kind: usize, entity: Handle) -> Outcome<Vec<Handle>> {
        self.alive(entity).and(self.model.values.get(&(kind, entity)).cloned().ok_or(ErrorKind::Absent))
    }

    fn spawn(&mut self, kind: usize) {
        let value = (self.model.alive.len() > 1).then(|| self.targets(kind));
        let spawned = match &value {
            Some(targets) => (KINDS[kind].spawn)(&mut self.game, targets),
            None => self.game.try_spawn(Depth(0)),
        };
        let expected = self.model.check(kind, None, value.as_deref().unwrap_or_default());
        let entity = spawned.as_ref().ok().copied();
        same(spawned.map(drop), expected);
        if let Some(entity) = entity {
            self.issued.push(entity);
            self.model.alive.insert(entity);
            self.model.set(kind, entity, value);
        }
    }

    fn replace(&mut self, kind: usize, source: Handle) {
        let targets = self.targets(kind);
        let expected = self.alive(source).and_then(|()| self.model.check(kind, Some(source), &targets));
        same((KINDS[kind].replace)(&mut self.game, source, &targets), expected);
        expected.into_iter().for_each(|()| self.model.set(kind, source, Some(targets.clone())));
    }

    fn remove(&mut self, kind: usize, source: Handle) {
        let expected = self.value(kind, source).map(|_| self.model.set(kind, source, None));
        same(self.game.try_remove_by_index(source, kind), expected);
    }

    fn swap(&mut self, kind: usize, first: Handle) {
        let second = self.entity();
        let expected = self.value(kind, first).and_then(|of_first| {
            let of_second = self.value(kind, second)?;
            (first != second).then_some(()).ok_or(ErrorKind::RepeatedEntity)?;
            self.model.check(kind, Some(first), &of_second)?;
            self.model.check(kind, Some(second), &of_first)?;
            self.model.set(kind, first, Some(of_second));
            self.model.set(kind, second, Some(of_first));
            Ok(())
        });
        same((KINDS[kind].swap)(&mut self.game, first, second), expected);
    }

    fn reorder(&mut self, kind: usize, target: Handle) {
        let mut sources = self.model.sources(kind, target);
        if sources.is_empty() {
            return;
        }
        if self.dice.one_in(4) {
            (KINDS[kind].sort_by_handle)(&mut self.game, target);
            sources.sort();
        } else {
            let source = sources.remove(self.dice.below(sources.len()));
            let place = self.dice.below(sources.len() + 1);
            same((KINDS[kind].move_before)(&mut self.game, target, source, sources.get(place).copied()), Ok(()));
            sources.insert(place, source);
        }
        self.model.reorder(kind, target, sources);
    }

    fn destroy(&mut self, entity: Handle) {
        let mut heard = Vec::new();
        let expected = self.alive(entity).map(|()| self.model.destroy(entity, &mut heard));
        same(self.game.try_destroy(entity), expected);
        if let Some(watchers) = &self.watchers {
            assert_eq!(std::mem::take(&mut *watchers.heard.lock().unwrap()), heard);
        }
    }

    fn drain(&mut self, kind: usize) {
        let Some(watchers) = &mut self.watchers else { return };
        let drained: BTreeSet<_> =
            watchers.collectors[kind].drain(&mut self.game).iter().map(|it| (kind, it)).collect();
        let (expected, others) = self.model.changed.iter().partition(|changed| changed.0 == kind);
        assert_eq!(drained, expected);
        self.model.changed = others;
    }

    fn commit_or_seek(&mut self) {
        let Some(Watchers { timeline, frames, .. }) = &mut self.watchers else { return };
        if self.dice.one_in(4) {
            let frame = frames.len() - 1 - self.dice.below(frames.len().min(5));
            timeline.seek(&mut self.game, frame as u64);
            self.model = frames[frame].clone();
        } else {
            frames.truncate(timeline.commit(&mut self.game) as usize);
            frames.push(self.model.clone());
        }
        #[cfg(feature = "serde")]
        assert_eq!(timeline.checksum(timeline.frame()), Some(self.game.checksum()));
    }

    fn snapshot_or_restore(&mut self) {
        match self.moment.take() {
            Some((snapshot, model)) => {
                self.game.restore(&snapshot);
                self.model = model;
            }
            None => self.moment = Some((self.game.snapshot(), self.model.clone())),
        }
    }

    #[cfg(feature = "serde")]
    fn save_and_load(&mut self) {
        use ferritas::save::{Format, Options};
        let options = Options::new().format(self.dice.pick(&[Format::Json, Format::Binary]));
        let (save, checksum) = (options.to_bytes(&self.game).unwrap(), self.game.checksum());
        options.load_bytes(&mut self.game, &save).unwrap();
        assert_eq!(self.game.checksum(), checksum);
    }

    fn step(&mut self) {
        let (kind, entity) = (self.dice.below(KINDS.len() + 2) % KINDS.len(), self.entity());
        match self.dice.below(100) {
            _ if self.model.alive.len() < self.population / 2 => self.spawn(kind),
            0..10 => self.spawn(kind),
            10..52 => self.replace(kind, entity),
            52..58 => self.remove(kind, entity),
            58..68 => self.swap(kind, entity),
            68..80 => self.reorder(kind, entity),
            80..84 => self.destroy(entity),
            84..90 => self.drain(kind),
            90..96 => self.commit_or_seek(),
            96 => self.snapshot_or_restore(),
            #[cfg(feature = "serde")]
            97 => self.save_and_load(),
            98 if self.dice.one_in(4) => _ = ferritas::pack(&mut self.game),
            98 => _ = ferritas::pack_some(&mut self.game, 5),
            _ => self.game.shrink_to_fit(),
        }
        self.compare(kind, entity);
        assert_eq!(self.game.len(), self.model.alive.len());
    }

    fn compare(&self, kind: usize, entity: Handle) {
        let (model, sources) = (&self.model, self.model.sources(kind, entity));
        let backwards = sources.iter().rev().copied().collect();
        let [targets, ancestors] = [model.targets(kind, entity), model.ancestors(kind, entity)];
        let expected = [sources, backwards, targets, ancestors, model.descendants(kind, entity)];
        assert_eq!((KINDS[kind].lookups)(&self.game, entity), expected, "relation {kind} of {entity}");
        assert_eq!((KINDS[kind].value)(&self.game, entity), self.value(kind, entity).ok());
    }

    fn compare_everything(&mut self) {
        count_depths(&mut self.game);
        for &entity in &self.model.alive {
            (0..KINDS.len()).for_each(|kind| self.compare(kind, entity));
            assert_eq!(self.game.get::<Depth>(entity).map(|it| it.0), Some(self.model.ancestors(0, entity).len()));
        }
    }
}

fn agree(watched: bool, population: usize) {
    let operations = setting("FERRITAS_OPERATIONS").unwrap_or(DEFAULT_OPERATIONS);
    let first_seed = setting("FERRITAS_SEED").unwrap_or(0);
    for episode in 0..operations.div_ceil(EPISODE) {
        play(watched, population, first_seed.wrapping_add(episode), EPISODE.min(operations - episode * EPISODE));
    }
}

fn play(watched: bool, population: usize, seed: u64, operations: u64) {
    let mut progress = Progress { seed, operations: 1 };
    let (mut game, dice, issued) = (Game::new(), Dice::new(progress.seed), vec![Handle::DANGLING]);
    let watchers = watched.then(|| Watchers::new(&mut game));
    let mut run = Run { game, model: Model::default(), dice, population, issued, moment: None, watchers };
    for number in 1..=operations {
        progress.operations = number;
        run.step();
        if number % 100 == 0 {
            run.compare_everything();
        }
    }
}

/// These seeds restore a snapshot from before a pack, while a collector has an entity that the pack has moved.
#[test]
fn a_restore_from_before_a_pack_loses_no_pending_reaction() {
    play(true, 8, 93, 252);
    play(true, 60, 124, 394);
}

#[test]
fn unwatched_relations_agree_with_the_model() {
    agree(false, 40);
}

#[test]
fn watched_relations_agree_with_the_model() {
    agree(true, 60);
}

#[test]
fn relations_among_few_entities_agree_with_the_model() {
    agree(true, 8);
}
