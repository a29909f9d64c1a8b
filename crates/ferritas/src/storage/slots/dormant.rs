//! What is left of empty blocks after a shrink: their generations, which keep old handles dead, and their numbers.

use super::block::Occupant;
use crate::schema::VACANT;
use crate::util::bits::BLOCK;
use crate::util::platform::OnceLock;
use crate::util::prelude::*;

/// A block that is not its own page.
#[derive(Clone, Copy)]
pub(super) enum Far {
    Page(u32),
    /// Dormant. Each slot has its own number, and this generation with `VACANT` set.
    Level(u32),
    /// Dormant, with a record that starts here.
    Uneven(u32),
}

/// The records of the dormant blocks whose slots are not all alike.
///
/// A record starts with the lowest generation and, in the upper half of that word, a width. Then comes the mask of the
/// slots whose number is not their index. Then, for each of `width` bits, the mask of the slots whose generation exceeds
/// the lowest by that bit. Last are those numbers.
#[derive(Default)]
pub(super) struct Dormant {
    records: Vec<u64>,
    /// What a block counts as its `releases` when it wakes: more than any had when it fell dormant.
    pub(super) releases: u64,
    /// The share of all dormant blocks in the checksum.
    pub(super) checksum: OnceLock<u64>,
}

impl Dormant {
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.records.clone_from(&other.records);
        (self.releases, self.checksum) = (other.releases, other.checksum.clone());
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.records.shrink_to_fit();
    }

    /// Records the vacant slots of `block`, and returns where.
    pub(super) fn push(&mut self, block: usize, occupants: &[Occupant; BLOCK]) -> u32 {
        let mask =
            |has: &dyn Fn(usize) -> bool| (0..BLOCK).fold(0, |mask, offset| mask | u64::from(has(offset)) << offset);
        let is_stray = |offset: usize| occupants[offset].number as usize != block * BLOCK + offset;
        let lowest = occupants.iter().fold(u32::MAX, |lowest, occupant| lowest.min(occupant.generation));
        let excess = occupants.map(|occupant| occupant.generation - lowest);
        let width = u32::BITS - excess.iter().fold(0, |bits, excess| bits | excess).leading_zeros();

        let start = u32::try_from(self.records.len()).expect("2^25 records of 97 words have room");
        self.records.extend([u64::from(width) << 32 | u64::from(lowest), mask(&is_stray)]);
        self.records.extend((0..width).map(|bit| mask(&|offset| excess[offset] >> bit & 1 != 0)));
        self.records.extend((0..BLOCK).filter(|&it| is_stray(it)).map(|it| u64::from(occupants[it].number)));
        start
    }

    /// The generation of one slot of the record at `start`, and its number if that is not its index.
    #[inline]
    pub(super) fn get(&self, start: u32, offset: usize) -> (u32, Option<u32>) {
        let record = &self.records[start as usize..];
        let (lowest, strays) = (record[0] as u32, record[1]);
        let (planes, numbers) = record[2..].split_at((record[0] >> 32) as usize);
        let excess = planes.iter().rfold(0, |excess, plane| excess << 1 | (plane >> offset & 1) as u32);
        let rank = (strays & ((1 << offset) - 1)).count_ones() as usize;
        ((lowest + excess) | VACANT, (strays >> offset & 1 != 0).then(|| numbers[rank] as u32))
    }
}
