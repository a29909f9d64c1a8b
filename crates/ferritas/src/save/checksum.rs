//! The checksum of the simulated state: a wrapping sum of independent terms.
//!
//! There is a term for each component of each entity, each number that a handle has had, each name, each context's
//! counters and each state field. So a change can be accounted for by subtracting its old term and adding its new.
//! No term depends on a slot, or on the order of declaration.

use serde::Serialize;
use smallvec::SmallVec;

use super::error::Error;
use super::view::{ContextView, Part, StateView, View};
use crate::encoding::Failure;
use crate::schema::digest::{Digest, Salt, mix};
use crate::schema::{ComponentRef, RawEntity, VACANT};
use crate::storage::{Column, Slot, Slots};
use crate::util::Marks;
use crate::util::bits::{BLOCK, ones};
use crate::util::const_text::stable_hash;
use crate::util::platform::Vectors;

/// Hashes a value as checksums do, the same on every machine. It is for a component's own `checksum`.
///
/// ```
/// # use ferritas::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// /// The order of the items means nothing.
/// #[derive(Component, Serialize, Deserialize)]
/// #[component(checksum = Bag::checksum)]
/// struct Bag(Vec<String>);
///
/// impl Bag {
///     fn checksum(&self) -> u64 {
///         self.0.iter().map(ferritas::save::hash).fold(0, u64::wrapping_add)
///     }
/// }
/// ```
///
/// # Panics
///
/// If the value fails to serialize.
#[track_caller]
pub fn hash<T: Serialize + ?Sized>(value: &T) -> u64 {
    match value.serialize(Digest::NEW) {
        Ok(word) => mix(0, word),
        Err(failure) => panic!("cannot hash a value: {failure}"),
    }
}

pub(crate) fn checksum(view: &View<'_>) -> Result<u64, Error> {
    view.0.iter().try_fold(0, |sum: u64, part| {
        Ok(sum.wrapping_add(match *part {
            Part::Context(context) => Terms::of(context.schema.name).all(context)?,
            Part::State(field) => state_term(field)?,
        }))
    })
}

pub(crate) fn state_term(field: StateView<'_>) -> Result<u64, Error> {
    let salt = Salt::of(stable_hash(field.name));
    let hash = field.checksum.map_or_else(|| field.value.hash_with(salt, 0), |own| Ok(salt.hash(own)));
    hash.map_err(|failure| Error::unsavable(failure).within(format_args!("state field `{}`", field.name)))
}

/// The terms of an entity share its salt, and each has a seed of its own.
#[inline(always)]
fn salt(entity: RawEntity) -> Salt {
    Salt::of(entity.to_bits())
}

/// What each number of a block multiplies the term of its last generation by. So a block of numbers that are all
/// free and at one generation takes a single multiplication, by the sum.
const WEIGHTS: ([u64; BLOCK], u64) = {
    let (mut weights, mut sum, mut offset) = ([0; BLOCK], 0u64, 0);
    while offset < BLOCK {
        weights[offset] = mix(0, offset as u64) | 1;
        sum = sum.wrapping_add(weights[offset]);
        offset += 1;
    }
    (weights, sum)
};

/// Lends `work` the salts of the entities in the slots of `mask`.
#[inline(always)]
fn with_salts<R>(slots: &Slots, block: usize, mask: u64, work: impl FnOnce(&[Salt]) -> R) -> R {
    let handles = slots.handles(block);
    if mask != u64::MAX {
        return work(&ones(0, mask).map(|offset| salt(handles.at(offset))).collect::<SmallVec<[Salt; BLOCK]>>());
    }
    work(&Vectors::widest().run(
        #[inline(always)]
        || {
            let mut salts = [Salt::of(0); BLOCK];
            for (offset, place) in salts.iter_mut().enumerate() {
                *place = salt(handles.at(offset));
            }
            salts
        },
    ))
}

/// The sum of the hashes of `words`, each with the next of `salts`.
#[inline(always)]
fn sum_of(words: impl Iterator<Item = u64>, salts: &[Salt]) -> u64 {
    let mut sum = 0u64;
    for (word, salt) in words.zip(salts) {
        sum = sum.wrapping_add(salt.hash(word));
    }
    sum
}

/// The terms of one context.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    context: &'static str,
    seed: u64,
}

impl Terms {
    pub(crate) fn of(context: &'static str) -> Self {
        Self { context, seed: mix(0, stable_hash(context)) }
    }

    /// A component goes by the hash of its name, which is also its share of a shape.
    #[inline(always)]
    fn seed_of(self, name: u64) -> u64 {
        self.seed.wrapping_add(name)
    }

    fn all(self, context: ContextView<'_>) -> Result<u64, Error> {
        let slots = context.slots();
        let free = slots.sum_of_blocks(&|block| self.free_numbers(slots, block));
        let mut sum = self.counters(slots.counters()).wrapping_add(free);
        for (&entity, name) in context.names() {
            sum = sum.wrapping_add(self.name(entity, name));
        }
        let columns: SmallVec<[&Column; 32]> = context.columns().collect();
        for (block, live) in slots.live_blocks() {
            sum = sum.wrapping_add(with_salts(slots, block, live, |salts| {
                columns.iter().try_fold(self.living(slots, block, salts), |sum, column| {
                    Ok::<_, Error>(sum.wrapping_add(match column.mask(block) {
                        0 => 0,
                        mask if mask == live => self.salted(column, slots, block, mask, salts)?,
                        mask => self.components(column, slots, block, mask)?,
                    }))
                })
            })?);
        }
        Ok(sum)
    }

    /// Those of the marked slots that have a value in `column`, which is simulated. `slots` has their entities.
    pub(crate) fn marked(self, column: &Column, slots: &Slots, marks: &Marks) -> Result<u64, Error> {
        /// So few values of a block are hashed sooner one by one.
        const FEW: u32 = 4;
        let (info, seed) = (column.info(), self.seed_of(column.info().shape));
        let is_serialized = info.checksum.is_none() && !info.is_flag();
        let mut sum = 0u64;
        for (block, mask) in marks.iter() {
            if !is_serialized || !mask.is_power_of_two() && mask.count_ones() > FEW {
                sum = sum.wrapping_add(self.components(column, slots, block, mask)?);
                continue;
            }
            for slot in Slot::each(block, mask & column.mask(block)) {
                let entity = slots.entity(slot);
                let hash = column.hash_value(slot, salt(entity), seed);
                sum = sum.wrapping_add(hash.map_err(|(_, failure)| self.blame(failure, info.name(), entity))?);
            }
        }
        Ok(sum)
    }

    /// The same, for the slots in `mask`.
    fn components(self, column: &Column, slots: &Slots, block: usize, mask: u64) -> Result<u64, Error> {
        match mask & column.mask(block) {
            0 => Ok(0),
            mask => with_salts(slots, block, mask, |salts| self.salted(column, slots, block, mask, salts)),
        }
    }

    /// The same, where each slot of `mask` has a value, and one of `salts`.
    fn salted(self, column: &Column, slots: &Slots, block: usize, mask: u64, salts: &[Salt]) -> Result<u64, Error> {
        let (info, seed) = (column.info(), self.seed_of(column.info().shape));
        let entities = || Slot::each(block, mask).map(|slot| slots.entity(slot));
        if info.checksum.is_some() {
            let mut values = Slot::each(block, mask).filter_map(|slot| column.value(slot)).zip(entities());
            values.try_fold(0, |sum: u64, (value, entity)| Ok(sum.wrapping_add(self.component(value, entity)?)))
        } else if info.is_flag() {
            Ok(sum_of(core::iter::repeat(seed), salts))
        } else {
            column.hash_block(block, mask, salts, seed).map_err(|(rank, failure)| {
                self.blame(failure, info.name(), entities().nth(rank).expect("each salt is that of an entity"))
            })
        }
    }

    /// That of one value, wherever it is kept.
    #[inline]
    pub(crate) fn component(self, value: ComponentRef<'_>, entity: RawEntity) -> Result<u64, Error> {
        let (info, seed) = (value.info(), self.seed_of(value.info().shape));
        match (info.checksum, value.as_value()) {
            (None, Some(value)) => {
                value.hash_with(salt(entity), seed).map_err(|why| self.blame(why, info.name(), entity))
            }
            (own, _) => Ok(salt(entity).hash(seed ^ own.map_or(0, |own| own(value.as_any())))),
        }
    }

    #[cold]
    fn blame(self, failure: Failure, component: &str, entity: RawEntity) -> Error {
        Error::unsavable(failure).about(component).of_entity(self.context, entity)
    }

    /// That of the handle number that goes with `slot`: its generation, whether it is alive, and if so its creation
    /// index. It is zero for a number that was never used.
    #[inline(always)]
    pub(crate) fn slot(self, slots: &Slots, slot: Slot) -> u64 {
        match slots.occupant(slot) {
            (number, generation @ ..VACANT, index) => salt(RawEntity::new(number, generation)).hash(self.alive(index)),
            (number, generation, _) => self.free(number / BLOCK, generation).wrapping_mul(WEIGHTS.0[number % BLOCK]),
        }
    }

    /// Those of the numbers that go with the live slots of `block`, which have `salts`.
    fn living(self, slots: &Slots, block: usize, salts: &[Salt]) -> u64 {
        let indices = slots.creation_indices(block);
        match slots.live(block) {
            u64::MAX => Vectors::widest().run(
                #[inline(always)]
                || sum_of(indices.iter().map(|&index| self.alive(index)), salts),
            ),
            live => sum_of(ones(0, live).map(|offset| self.alive(indices[offset])), salts),
        }
    }

    /// Those of the numbers that go with the vacant slots of `block`.
    fn free_numbers(self, slots: &Slots, block: usize) -> u64 {
        if let Some(generation) = slots.level(block) {
            return self.free(block, generation).wrapping_mul(WEIGHTS.1);
        }
        Slot::each(block, slots.vacant(block)).fold(0, |sum: u64, slot| sum.wrapping_add(self.slot(slots, slot)))
    }

    #[inline(always)]
    fn alive(self, creation_index: u64) -> u64 {
        self.seed_of(const { stable_hash("\0alive") }) ^ creation_index
    }

    #[inline(always)]
    fn free(self, block: usize, generation: u32) -> u64 {
        match generation & !VACANT {
            0 => 0,
            last => mix(self.seed_of(const { stable_hash("\0free") }) ^ block as u64, last.into()),
        }
    }

    pub(crate) fn name(self, entity: RawEntity, name: &str) -> u64 {
        salt(entity).hash(self.seed_of(const { stable_hash("\0name") }) ^ hash(name))
    }

    /// That of `Slots::counters`.
    pub(crate) fn counters(self, (start, next): (u64, u64)) -> u64 {
        mix(self.seed_of(const { stable_hash("\0counters") }) ^ start, next)
    }
}
