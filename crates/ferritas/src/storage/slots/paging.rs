//! Lets empty blocks do without a page, so that a world that was once large costs what it holds.
//!
//! A shrink keeps a *near* stretch of blocks at the start, at least half of them in use, which are their own pages.
//! Beyond it, a block that is in use is found through a table, and an empty one falls *dormant*. None of this can be
//! seen from outside: a block wakes with the generations and numbers that it had.

use super::block::{Block, Occupant};
use super::dormant::Far;
use super::roster::{Home, Roster};
use crate::schema::VACANT;
use crate::storage::slot::Slot;
use crate::util::bits::BLOCK;

/// The flat table of homes may have this many entries for each slot that has a page. Other numbers are hashed.
const HOMES_PER_SLOT: usize = 8;

impl Roster {
    fn far_entry(&self, block: usize) -> Far {
        self.far.get(block - self.near).copied().unwrap_or(Far::Level(VACANT))
    }

    /// The generation that all slots of `block` have, if it is quickly told that they are vacant and have their own
    /// numbers.
    #[inline]
    pub(super) fn level(&self, block: usize) -> Option<u32> {
        let Some(page) = self.page(block) else {
            return if let Far::Level(generation) = self.far_entry(block) { Some(generation) } else { None };
        };
        let generations: &[u32; BLOCK] = &self.generations.as_chunks().0[page];
        let is_level = !self.moved && generations[0] & VACANT != 0 && *generations == [generations[0]; BLOCK];
        is_level.then_some(generations[0])
    }

    /// Of a slot whose block has no page.
    #[inline]
    pub(super) fn dormant_occupant(&self, slot: Slot) -> Occupant {
        let (generation, number) = match self.far.get(slot.block() - self.near) {
            Some(&Far::Level(generation)) => (generation, None),
            Some(&Far::Uneven(start)) => self.dormant.get(start, slot.offset()),
            _ => (VACANT, None),
        };
        Occupant { number: number.unwrap_or(slot.index() as u32), generation, birth: 0, creation_index: u64::MAX }
    }

    fn occupants(&self, block: usize) -> [Occupant; BLOCK] {
        core::array::from_fn(|offset| self.occupant(Slot::at(block * BLOCK + offset)))
    }

    /// The page of `block`, which it gets if it is dormant or does not exist yet.
    #[inline]
    pub(super) fn wake(&mut self, block: usize) -> usize {
        self.page(block).unwrap_or_else(|| self.add_page(block))
    }

    fn add_page(&mut self, block: usize) -> usize {
        let (page, first) = (self.books.len(), block * BLOCK);
        match self.far_entry(block) {
            Far::Level(generation) => {
                self.generations.extend([generation; BLOCK]);
                self.numbers.extend(first as u32..(first + if self.moved { BLOCK } else { 0 }) as u32);
            }
            _ => {
                let occupants = self.occupants(block);
                self.generations.extend(occupants.map(|occupant| occupant.generation));
                self.numbers.extend(occupants.iter().filter(|_| self.moved).map(|occupant| occupant.number));
            }
        }
        self.creation_indices.extend([u64::MAX; BLOCK]);
        self.books.push(Block { releases: self.dormant.releases, ..Block::EMPTY });
        if block == self.near && self.far.is_empty() {
            self.near += 1;
        } else {
            self.set_block_count(self.block_count().max(block + 1));
            self.far[block - self.near] = Far::Page(page as u32);
            self.owners.push_back(block as u32);
            self.dormant.checksum.take();
            self.extend_near();
        }
        self.cover_homes();
        self.page(block).expect("it has just got one")
    }

    fn extend_near(&mut self) {
        while let Some(&Far::Page(page)) = self.far.front() {
            self.swap_pages(page as usize, self.near);
            self.far.pop_front();
            self.owners.pop_front();
            self.near += 1;
        }
    }

    /// Both are pages of far blocks.
    fn swap_pages(&mut self, first: usize, second: usize) {
        fn swap<T>(list: &mut [T], first: usize, second: usize) {
            if let Ok([first, second]) = list.as_chunks_mut::<BLOCK>().0.get_disjoint_mut([first, second]) {
                core::mem::swap(first, second);
            }
        }
        if !self.births.is_empty() {
            self.births.resize(self.generations.len(), 0);
        }
        self.books.swap(first, second);
        swap(&mut self.generations, first, second);
        swap(&mut self.creation_indices, first, second);
        swap(&mut self.births, first, second);
        swap(&mut self.numbers, first, second);
        self.owners.swap(first - self.near, second - self.near);
        for page in [first, second] {
            self.far[self.owners[page - self.near] as usize - self.near] = Far::Page(page as u32);
        }
    }

    /// Adds or takes away blocks at the end, none of whose slots has been used.
    pub(super) fn set_block_count(&mut self, count: usize) {
        while self.block_count() > count {
            match self.far.back() {
                Some(&Far::Page(page)) => {
                    self.swap_pages(page as usize, self.books.len() - 1);
                    self.owners.pop_back();
                }
                Some(_) => {}
                None => self.near -= 1,
            }
            self.far.pop_back();
            self.truncate_pages(self.near + self.owners.len());
        }
        self.far.resize(count - self.near, Far::Level(VACANT));
    }

    fn truncate_pages(&mut self, pages: usize) {
        self.direct = self.direct.min(self.near * BLOCK);
        self.books.truncate(pages);
        self.generations.truncate(pages * BLOCK);
        self.creation_indices.truncate(pages * BLOCK);
        self.births.truncate(pages * BLOCK);
        self.numbers.truncate(pages * BLOCK);
    }

    /// Adds a dormant block at the end, whose slots have all had `generation` entities.
    #[cfg(feature = "persist")]
    pub(super) fn push_level(&mut self, generation: u32) {
        self.far.push_back(Far::Level(generation | VACANT));
        self.dormant.checksum.take();
    }

    /// The block of each page, in the order of the pages.
    pub(super) fn paged_blocks(&self) -> impl Iterator<Item = usize> {
        (0..self.near).chain(self.owners.iter().map(|&block| block as usize))
    }

    /// Starts to keep the tables between numbers and slots.
    #[cold]
    pub(super) fn start_moving(&mut self) {
        let slots = self.paged_blocks().flat_map(|block| (block * BLOCK) as u32..((block + 1) * BLOCK) as u32);
        (self.numbers, self.moved) = (slots.collect(), true);
        self.cover_homes();
    }

    /// Follows a rise in the number of pages.
    fn cover_homes(&mut self) {
        self.direct = if self.moved { 0 } else { self.near * BLOCK };
        let len = (self.block_count() * BLOCK).min(self.numbers.len().saturating_mul(HOMES_PER_SLOT));
        self.homes.reserve(len.saturating_sub(self.homes.len()));
        for number in self.homes.len() as u32..len as u32 {
            let slot = self.far_homes.remove(&number).unwrap_or(number);
            self.homes.push(Home { slot, generation: self.occupant(Slot::at(slot as usize)).generation });
        }
    }

    /// The numbers that are not the indices of their slots, with those slots, in no particular order.
    pub(super) fn strays(&self) -> impl Iterator<Item = (u32, u32)> {
        let homes = (0..).zip(self.homes.iter().map(|home| home.slot));
        homes
            .chain(self.far_homes.iter().map(|(&number, &slot)| (number, slot)))
            .filter(|(number, slot)| number != slot)
    }

    /// Moves to just enough memory.
    pub(super) fn shrink_to_fit(&mut self) {
        let is_used = |&block: &usize| self.block(block).is_some_and(|block| block.taken != 0);
        let used = || (0..self.block_count()).filter(is_used);
        let near = used().zip(1..).filter(|&(block, count)| block < 2 * count).last().map_or(0, |(block, _)| block + 1);
        let mut new = Self { near, moved: self.strays().next().is_some(), ..Self::default() };
        new.dormant.releases = self.books.iter().fold(self.dormant.releases, |most, block| most.max(block.releases));
        new.reserve(near + used().filter(|&block| block >= near).count());
        new.far.reserve_exact(self.block_count() - near);
        for block in 0..self.block_count() {
            if block < near || is_used(&block) {
                new.copy_page(self, block);
            } else {
                let entry = self.level(block).map_or_else(|| new.put_to_sleep(self, block), Far::Level);
                new.far.push_back(entry);
            }
        }
        new.cover_homes();
        for (number, slot) in self.strays() {
            new.set_home(number, Slot::at(slot as usize), self.generation_of(number as usize));
        }
        new.births.shrink_to_fit();
        new.homes.shrink_to_fit();
        new.dormant.shrink_to_fit();
        *self = new;
    }

    /// Adds the next block, as `old` has it.
    fn copy_page(&mut self, old: &Self, block: usize) {
        let (page, occupants) = (self.books.len(), old.occupants(block));
        self.generations.extend(occupants.map(|occupant| occupant.generation));
        self.creation_indices.extend(occupants.map(|occupant| occupant.creation_index));
        self.births.extend(occupants.iter().filter(|_| !old.births.is_empty()).map(|occupant| occupant.birth));
        self.numbers.extend(occupants.iter().filter(|_| self.moved).map(|occupant| occupant.number));
        self.books.push(old.block(block).copied().unwrap_or(Block { releases: self.dormant.releases, ..Block::EMPTY }));
        if !self.is_near(block) {
            self.far.push_back(Far::Page(page as u32));
            self.owners.push_back(block as u32);
        }
    }

    fn put_to_sleep(&mut self, old: &Self, block: usize) -> Far {
        let occupants = old.occupants(block);
        let generation = occupants[0].generation;
        let is_level = |(occupant, slot): (&Occupant, usize)| {
            occupant.generation == generation && occupant.number as usize == slot
        };
        match occupants.iter().zip(block * BLOCK..).all(is_level) {
            true => Far::Level(generation),
            false => Far::Uneven(self.dormant.push(block, &occupants)),
        }
    }
}
