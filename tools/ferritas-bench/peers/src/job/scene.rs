//! Runs a script on one library's world.

use std::hint::black_box;
use std::rc::Rc;

use super::{Script, Step, World};
use crate::{FLAGS, Run, Vec3};

/// The checksum has every Position, but Health and flags for only this many entities: asking ten
/// questions of a million would take longer than the timings.
const FULLY_CHECKED: usize = 100_000;

pub(super) struct Scene<W: World, S> {
    script: Rc<Script>,
    /// Dropped before the world, which flecs demands of the queries that a step owns.
    step: S,
    world: W,
    entities: Vec<W::Entity>,
    picks: Vec<Vec<W::Entity>>,
    index: usize,
    results: u64,
}

impl<W: World, S> Scene<W, S> {
    pub(super) fn new(script: Rc<Script>, mut world: W, setup: impl FnOnce(&mut W, &[W::Entity]) -> S) -> Self {
        let entities = script.history.replay(&mut world);
        let handles = |slots: &Vec<u32>| slots.iter().map(|&slot| entities[slot as usize]).collect();
        let picks = script.picks.iter().map(handles).collect();
        let step = setup(&mut world, &entities);
        Self { script, step, world, entities, picks, index: 0, results: 0 }
    }
}

impl<W: World, S: FnMut(&mut W, Step<'_, W::Entity>) -> u64> Run for Scene<W, S> {
    fn step(&mut self) {
        let step =
            Step { index: self.index, picks: &self.picks[self.index % self.picks.len()], entities: &mut self.entities };
        self.results = mix(self.results ^ (self.step)(black_box(&mut self.world), step));
        self.index += 1;
    }

    /// Goes by slot, so it does not depend on a library's order or handles.
    fn checksum(&mut self) -> u64 {
        let mut sum = mix(self.results ^ self.world.count() as u64);
        let mut add = |value: u64| sum = mix(sum ^ value);
        for (rank, slot) in self.script.history.living_in_order().into_iter().enumerate() {
            let entity = self.entities[slot as usize];
            match self.world.position(entity) {
                Some(Vec3 { x, y, z }) => [x, y, z].into_iter().for_each(|axis| add(axis.to_bits().into())),
                None => add(u64::MAX),
            }
            if rank < FULLY_CHECKED {
                add(self.world.health(entity).map_or(u64::MAX, |health| u64::from(health as u32)));
                (0..FLAGS as u8).for_each(|flag| add(self.world.has_flag(entity, flag).into()));
            }
        }
        sum
    }
}

/// Scrambles a number, one to one.
#[inline]
pub(super) fn mix(value: u64) -> u64 {
    let product = value.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}
