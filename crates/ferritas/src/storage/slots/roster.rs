//! Who is in each slot.
//!
//! Each slot goes with one handle number, whether or not it has an entity. That is its own index until a pack makes two
//! slots trade. A block keeps what it knows in a *page*. Only a shrink sets pages apart from blocks: see `paging`.

use alloc::collections::VecDeque;

use super::LAST_GENERATION;
use super::block::{Block, Occupant};
use super::dormant::{Dormant, Far};
use crate::schema::{RawEntity, VACANT};
use crate::storage::slot::Slot;
use crate::util::bits::BLOCK;
use crate::util::hints::{prefetch, rarely};
use crate::util::prelude::*;

/// The handles of one block.
#[derive(Clone, Copy)]
pub struct Handles<'a> {
    /// To be added to each of `numbers`, so that blocks whose entities never moved can share those.
    pub(crate) first: u32,
    pub(crate) numbers: &'a [u32; BLOCK],
    pub(crate) generations: &'a [u32; BLOCK],
}

static OFFSETS: [u32; BLOCK] = {
    let (mut offsets, mut offset) = ([0; BLOCK], 0);
    while offset < BLOCK {
        offsets[offset] = offset as u32;
        offset += 1;
    }
    offsets
};

impl Handles<'_> {
    #[inline(always)]
    pub(crate) fn at(self, offset: usize) -> RawEntity {
        RawEntity::new(self.first.wrapping_add(self.numbers[offset]) as usize, self.generations[offset])
    }
}

/// Where a number is. The generation of that slot is repeated here, which spares a lookup a second cache miss.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Home {
    pub(super) slot: u32,
    pub(super) generation: u32,
}

/// A *position* is 64 times a page, plus the offset of a slot. Unsafe code relies on the lengths that are stated here.
#[derive(Default)]
pub(super) struct Roster {
    /// By page.
    pub(super) books: Vec<Block>,
    /// By position, 64 for each of `books`.
    pub(super) generations: Vec<u32>,
    /// Likewise.
    pub(super) creation_indices: Vec<u64>,
    /// By position; zero beyond the end.
    pub(super) births: Vec<u32>,
    /// By position, if any number has `moved`, and else empty.
    pub(super) numbers: Vec<u32>,
    /// Whether any slot may go with a number that is not its index.
    pub(super) moved: bool,
    /// By number. Beyond the end its slot is in `far_homes`, unless they are equal.
    pub(super) homes: Vec<Home>,
    pub(super) far_homes: HashMap<u32, u32>,
    /// The blocks below it are their own pages. It is at most the length of `books`.
    pub(super) near: usize,
    /// The numbers below it are their own slots and positions. It is at most 64 times `near`.
    pub(super) direct: usize,
    /// By block, from `near` on.
    pub(super) far: VecDeque<Far>,
    /// By page from `near` on, its block.
    pub(super) owners: VecDeque<u32>,
    pub(super) dormant: Dormant,
}

impl Roster {
    #[inline(always)]
    pub(super) fn block_count(&self) -> usize {
        self.near + self.far.len()
    }

    #[inline(always)]
    pub(super) fn is_near(&self, block: usize) -> bool {
        block < self.near
    }

    /// The page of a block that exists and is not dormant. It is within `books`.
    #[inline(always)]
    pub(super) fn page(&self, block: usize) -> Option<usize> {
        if block < self.near {
            return Some(block);
        }
        rarely();
        self.far_page(block)
    }

    #[inline]
    fn far_page(&self, block: usize) -> Option<usize> {
        match self.far.get(block - self.near) {
            Some(&Far::Page(page)) if (page as usize) < self.books.len() => Some(page as usize),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn expect_page(&self, block: usize) -> usize {
        self.page(block).expect("a block that is in use has a page")
    }

    #[inline(always)]
    pub(super) fn block(&self, block: usize) -> Option<&Block> {
        // SAFETY: a page is within `books`.
        self.page(block).map(|page| unsafe { self.books.get_unchecked(page) })
    }

    #[inline]
    pub(super) fn block_mut(&mut self, block: usize) -> &mut Block {
        let page = self.expect_page(block);
        &mut self.books[page]
    }

    /// # Safety
    ///
    /// The block of `slot` is below `near`, as it is for a slot below `direct`.
    #[inline(always)]
    unsafe fn near_generation(&self, slot: usize) -> u32 {
        // SAFETY: `generations` has 64 for each of `books`, of which there are at least `near`.
        unsafe { *self.generations.as_ptr().add(slot) }
    }

    #[inline(always)]
    pub(super) fn find(&self, entity: RawEntity) -> Option<Slot> {
        let (number, generation) = (entity.number(), entity.generation.get());
        if number < self.direct {
            // SAFETY: just checked.
            return if unsafe { self.near_generation(number) } == generation { Some(Slot::at(number)) } else { None };
        }
        rarely();
        // The first test is implied. It lets the optimiser make one loop for a packed world and one for any other.
        if self.direct == 0
            && let Some(home) = self.homes.get(number)
            && home.generation == generation
        {
            debug_assert_eq!(self.occupant(Slot::at(home.slot as usize)).generation, generation);
            return Some(Slot::at(home.slot as usize));
        }
        self.find_far(entity)
    }

    /// It cannot panic, and the optimiser sees that it only reads. So a loop of lookups keeps its tables in registers.
    #[cold]
    #[inline]
    fn find_far(&self, entity: RawEntity) -> Option<Slot> {
        let slot = self.home(entity.number());
        let generation = *self.generations.get(self.page(slot.block())? * BLOCK + slot.offset())?;
        (generation == entity.generation.get()).then_some(slot)
    }

    #[inline(always)]
    pub(super) fn generation_of(&self, number: usize) -> u32 {
        if number < self.direct {
            // SAFETY: just checked.
            return unsafe { self.near_generation(number) };
        }
        rarely();
        self.homes.get(number).map_or_else(|| self.far_generation(number), |home| home.generation)
    }

    #[cold]
    fn far_generation(&self, number: usize) -> u32 {
        self.occupant(self.home(number)).generation
    }

    #[inline(always)]
    pub(super) fn slot_of(&self, number: usize) -> Slot {
        if self.moved { self.home(number) } else { Slot::at(number) }
    }

    #[inline]
    fn home(&self, number: usize) -> Slot {
        let home = self.homes.get(number).map(|home| &home.slot).or_else(|| self.far_homes.get(&(number as u32)));
        Slot::at(home.map_or(number, |&slot| slot as usize))
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: Slot) {
        prefetch(self.generations.as_ptr().wrapping_add(slot.index()));
    }

    #[inline(always)]
    pub(super) fn entity(&self, slot: Slot) -> RawEntity {
        if slot.index() < self.direct {
            // SAFETY: just checked.
            return RawEntity::new(slot.index(), unsafe { self.near_generation(slot.index()) });
        }
        rarely();
        self.indirect_entity(slot)
    }

    #[inline]
    fn indirect_entity(&self, slot: Slot) -> RawEntity {
        self.handles(slot.block()).at(slot.offset())
    }

    #[inline]
    pub(super) fn handles(&self, block: usize) -> Handles<'_> {
        let page = self.expect_page(block);
        let generations = &self.generations.as_chunks().0[page];
        match self.numbers.as_chunks().0.get(page) {
            Some(numbers) => Handles { first: 0, numbers, generations },
            None => Handles { first: (block * BLOCK) as u32, numbers: &OFFSETS, generations },
        }
    }

    /// Of any slot, also one that does not exist yet.
    #[inline]
    pub(super) fn occupant(&self, slot: Slot) -> Occupant {
        let Some(page) = self.page(slot.block()) else { return self.dormant_occupant(slot) };
        let position = page * BLOCK + slot.offset();
        Occupant {
            number: self.numbers.get(position).copied().unwrap_or(slot.index() as u32),
            generation: self.generations[position],
            birth: self.births.get(position).copied().unwrap_or(0),
            creation_index: self.creation_indices[position],
        }
    }

    /// Puts `occupant` in a slot whose block has a page. Whichever slot had its number must get another.
    #[inline]
    pub(super) fn set_occupant(&mut self, slot: Slot, occupant: Occupant) {
        let position = self.expect_page(slot.block()) * BLOCK + slot.offset();
        self.generations[position] = occupant.generation;
        self.creation_indices[position] = occupant.creation_index;
        self.set_birth(position, occupant.birth);
        if !self.moved && occupant.number as usize != slot.index() {
            self.start_moving();
        }
        if self.moved {
            self.numbers[position] = occupant.number;
            self.set_home(occupant.number, slot, occupant.generation);
        }
    }

    /// Trades the occupants of two slots, each given with its page. Returns the generations that they now have.
    #[inline]
    pub(super) fn trade(&mut self, [first, second]: [(Slot, usize); 2]) -> [u32; 2] {
        if !self.moved && first.0 != second.0 {
            self.start_moving();
        }
        let (left, right) = (first.1 * BLOCK + first.0.offset(), second.1 * BLOCK + second.0.offset());
        self.generations.swap(left, right);
        self.creation_indices.swap(left, right);
        if !self.births.is_empty() {
            self.births.resize(self.generations.len(), 0);
            self.births.swap(left, right);
        }
        if self.moved {
            self.numbers.swap(left, right);
            self.set_home(self.numbers[left], first.0, self.generations[left]);
            self.set_home(self.numbers[right], second.0, self.generations[right]);
        }
        [self.generations[left], self.generations[right]]
    }

    #[inline(always)]
    pub(super) fn set_home(&mut self, number: u32, slot: Slot, generation: u32) {
        let slot = slot.index() as u32;
        match self.homes.get_mut(number as usize) {
            Some(home) => *home = Home { slot, generation },
            None => self.set_far_home(number, slot),
        }
    }

    #[cold]
    fn set_far_home(&mut self, number: u32, slot: u32) {
        match number == slot {
            true => self.far_homes.remove(&number),
            false => self.far_homes.insert(number, slot),
        };
    }

    #[inline]
    pub(super) fn set_birth(&mut self, position: usize, birth: u32) {
        if position >= self.births.len() && birth != 0 {
            self.births.resize(self.generations.len(), 0);
        }
        self.births.get_mut(position).into_iter().for_each(|place| *place = birth);
    }

    /// Starts an entity in the first free slot of `block`, which has one, and has the page `page`.
    #[inline(always)]
    pub(super) fn enter(&mut self, block: usize, page: usize, creation_index: u64) -> (RawEntity, Slot) {
        let books = &mut self.books[page];
        let offset = books.taken.trailing_ones() as usize % BLOCK;
        books.taken |= 1 << offset;
        books.live |= 1 << offset;
        books.count += 1;
        let (slot, position) = (Slot::at(block * BLOCK + offset), page * BLOCK + offset);
        // SAFETY: both lists have 64 for each of `books`.
        let (generation, index) = unsafe {
            (self.generations.get_unchecked_mut(position), self.creation_indices.get_unchecked_mut(position))
        };
        // Adding `VACANT` clears it.
        (*generation, *index) = (generation.wrapping_add(VACANT + 1), creation_index);
        let generation = *generation;
        (RawEntity::new(self.tell_home(position, generation).unwrap_or(slot.index()), generation), slot)
    }

    /// Follows a change of the generation at `position`. Returns the number there, if any number has moved.
    #[inline(always)]
    pub(super) fn tell_home(&mut self, position: usize, generation: u32) -> Option<usize> {
        let number = *self.numbers.get(position)? as usize;
        rarely();
        if let Some(home) = self.homes.get_mut(number) {
            home.generation = generation;
        }
        Some(number)
    }

    /// Ends the entity in `slot`, and returns the books of its block.
    #[inline(always)]
    pub(super) fn leave(&mut self, slot: Slot) -> &mut Block {
        let page = self.expect_page(slot.block());
        let position = page * BLOCK + slot.offset();
        // SAFETY: a page is within `books`, and `generations` has 64 for each of those.
        let generation = unsafe { self.generations.get_unchecked_mut(position) };
        let (retires, last) = (*generation == LAST_GENERATION, *generation | VACANT);
        *generation = last;
        self.tell_home(position, last);
        // SAFETY: as above.
        let block = unsafe { self.books.get_unchecked_mut(page) };
        block.live &= !slot.bit();
        block.taken &= !slot.bit();
        if retires {
            rarely();
            block.taken |= slot.bit();
        }
        block.releases += 1;
        block.count -= 1;
        block
    }

    pub(super) fn reserve(&mut self, pages: usize) {
        self.books.reserve(pages);
        self.generations.reserve(pages * BLOCK);
        self.creation_indices.reserve(pages * BLOCK);
        if self.moved {
            self.numbers.reserve(pages * BLOCK);
            self.homes.reserve(pages * BLOCK);
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.books.clone_from(&other.books);
        self.generations.clone_from(&other.generations);
        self.creation_indices.clone_from(&other.creation_indices);
        self.births.clone_from(&other.births);
        self.numbers.clone_from(&other.numbers);
        self.homes.clone_from(&other.homes);
        self.far_homes.clone_from(&other.far_homes);
        self.far.clone_from(&other.far);
        self.owners.clone_from(&other.owners);
        self.dormant.copy_from(&other.dormant);
        (self.moved, self.near, self.direct) = (other.moved, other.near, other.direct);
    }
}
