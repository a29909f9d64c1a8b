//! The checksum of the simulated state: a wrapping sum of independent terms.
//!
//! There is a term for each component of each entity, each number that a handle has had, each name, each context's
//! counters and each state field. So a change can be accounted for by subtracting its old term and adding its new.
//! No term depends on a slot, or on the order of declaration.

use serde::Serialize;
use smallvec::SmallVec;

use super::error::Error;
use super::view::{ContextView, Part, StateView, View};
use crate::schema::digest::{Digest, mix};
use crate::schema::{ComponentRef, Hashed, RawEntity, VACANT};
use crate::storage::{Column, Slot, Slots};
use crate::util::bits::BLOCK;
use crate::util::const_text::stable_hash;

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
    let seed = stable_hash(field.name);
    let hash = field.checksum.map_or_else(|| field.value.hash(seed), |own| Ok(term(seed, 0, own)));
    hash.map_err(|failure| Error::unsavable(failure).within(format_args!("state field `{}`", field.name)))
}

#[inline(always)]
const fn term(seed: u64, key: u64, number: u64) -> u64 {
    mix(seed ^ key, number)
}

/// What each number of a block multiplies the term of its last generation by. So a block of numbers that are all
/// free and at one generation takes a single multiplication, by the sum.
const WEIGHTS: ([u64; BLOCK], u64) = {
    let (mut weights, mut sum, mut offset) = ([0; BLOCK], 0u64, 0);
    while offset < BLOCK {
        weights[offset] = term(0, 0, offset as u64) | 1;
        sum = sum.wrapping_add(weights[offset]);
        offset += 1;
    }
    (weights, sum)
};

#[inline(always)]
fn entities(slots: &Slots, block: usize, mask: u64) -> SmallVec<[RawEntity; BLOCK]> {
    if mask != u64::MAX {
        return Slot::each(block, mask).map(|slot| slots.entity(slot)).collect();
    }
    let mut entities = [RawEntity::new(0, 1); BLOCK];
    slots.entities_of_block(block, &mut entities);
    SmallVec::from_buf(entities)
}

/// The terms of one context.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    context: &'static str,
    seed: u64,
}

impl Terms {
    pub(crate) fn of(context: &'static str) -> Self {
        Self { context, seed: term(stable_hash(context), 0, 0) }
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
            let entities = entities(slots, block, live);
            let creation_indices = slots.creation_indices(block);
            for (slot, &entity) in Slot::each(block, live).zip(&entities) {
                sum = sum.wrapping_add(self.alive(entity, creation_indices[slot.offset()]));
            }
            for column in &columns {
                sum = sum.wrapping_add(match column.mask(block) {
                    0 => 0,
                    mask if mask == live => self.listed(column, block, mask, &entities)?,
                    mask => self.components(column, slots, block, mask)?,
                });
            }
        }
        Ok(sum)
    }

    /// Those of the slots in `mask` that have a value in `column`, which is simulated. `slots` has their entities.
    pub(crate) fn components(self, column: &Column, slots: &Slots, block: usize, mask: u64) -> Result<u64, Error> {
        match mask & column.mask(block) {
            0 => Ok(0),
            mask => self.listed(column, block, mask, &entities(slots, block, mask)),
        }
    }

    /// Those of `entities`, which are in the slots of `mask` and each have a value.
    fn listed(self, column: &Column, block: usize, mask: u64, entities: &[RawEntity]) -> Result<u64, Error> {
        let (info, seed) = (column.info(), self.seed_of(column.info().shape));
        if info.checksum.is_some() {
            let mut values = Slot::each(block, mask).filter_map(|slot| column.value(slot)).zip(entities);
            values.try_fold(0, |sum: u64, (value, &entity)| Ok(sum.wrapping_add(self.component(value, entity)?)))
        } else if info.is_flag() {
            Ok(entities.iter().fold(0, |sum: u64, entity| sum.wrapping_add(term(seed, entity.to_bits(), 0))))
        } else {
            self.or_error(column.hash_block(block, mask, entities, seed), info.name())
        }
    }

    /// That of one value, wherever it is kept.
    #[inline]
    pub(crate) fn component(self, value: ComponentRef<'_>, entity: RawEntity) -> Result<u64, Error> {
        let (info, seed) = (value.info(), self.seed_of(value.info().shape));
        match (info.checksum, value.as_value()) {
            (None, Some(value)) => self.or_error(value.hash_for(entity, seed), info.name()),
            (own, _) => Ok(term(seed, entity.to_bits(), own.map_or(0, |own| own(value.as_any())))),
        }
    }

    #[inline]
    fn or_error(self, hashed: Hashed, component: &str) -> Result<u64, Error> {
        hashed.map_err(|(entity, failure)| Error::unsavable(failure).about(component).of_entity(self.context, entity))
    }

    /// That of the handle number that goes with `slot`: its generation, whether it is alive, and if so its creation
    /// index. It is zero for a number that was never used.
    #[inline(always)]
    pub(crate) fn slot(self, slots: &Slots, slot: Slot) -> u64 {
        match slots.occupant(slot) {
            (number, generation @ ..VACANT, index) => self.alive(RawEntity::new(number, generation), index),
            (number, generation, _) => self.free(number / BLOCK, generation).wrapping_mul(WEIGHTS.0[number % BLOCK]),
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
    fn alive(self, entity: RawEntity, creation_index: u64) -> u64 {
        term(self.seed_of(const { stable_hash("\0alive") }), entity.to_bits(), creation_index)
    }

    #[inline(always)]
    fn free(self, block: usize, generation: u32) -> u64 {
        match generation & !VACANT {
            0 => 0,
            last => term(self.seed_of(const { stable_hash("\0free") }), block as u64, last.into()),
        }
    }

    pub(crate) fn name(self, entity: RawEntity, name: &str) -> u64 {
        term(self.seed_of(const { stable_hash("\0name") }), entity.to_bits(), hash(name))
    }

    /// That of `Slots::counters`.
    pub(crate) fn counters(self, (start, next): (u64, u64)) -> u64 {
        term(self.seed_of(const { stable_hash("\0counters") }), start, next)
    }
}
