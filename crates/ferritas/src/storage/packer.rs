//! Decides which entities a pack moves, and where to.
//!
//! A round looks at the blocks that are mixed or have holes. One in which most entities belong to another shape goes
//! over to that. Each entity that is then in the wrong block trades with one that wants to go the other way, or else
//! moves to where it would be spawned. Last, each shape fills its fullest blocks from its emptiest.
//!
//! All of it follows from the simulated state: neither transient components nor earlier rounds have a say.

use super::Storage;
use super::slot::Slot;
use crate::schema::{ComponentInfo, ShapeKey};
use crate::util::bits::{self, BLOCK, below, ones};
use crate::util::prelude::*;

/// A round with a budget sorts at most this many groups of like entities, and `GROUPS_PER_MOVE` for each move.
const BASE_GROUPS: usize = 512;
const GROUPS_PER_MOVE: usize = 4;
/// A whole pack stops after a round that moves nothing. That takes more than three only if shapes keep crossing the
/// limit on rare ones.
const MAX_ROUNDS: usize = 16;

/// Is shown two slots just before they trade.
pub(crate) type BeforeSwap<'a> = &'a mut dyn FnMut(&Storage, [Slot; 2]);

/// Like entities of one block, which belongs to another shape than they do.
#[derive(Clone, Copy)]
struct Misfits {
    block: usize,
    mask: u64,
    key: ShapeKey,
    /// The shape of their block, and their own.
    route: (u64, u64),
    /// An earlier one with the same route, which still has entities.
    next: Option<u32>,
}

/// The buffers of a pack, kept so that a frame allocates nothing.
#[derive(Default)]
pub(crate) struct Packer {
    /// The simulated columns that have values.
    columns: Vec<usize>,
    groups: Vec<(u64, ShapeKey)>,
    misfits: Vec<Misfits>,
    /// By route, the last of `misfits` that waits for a partner.
    waiting: HashMap<(u64, u64), Option<u32>>,
    /// The blocks that have been looked at.
    blocks: Vec<usize>,
    /// Those that have holes: each with its shape, its free slots and its index.
    open: Vec<(u64, u32, u32)>,
}

/// Makes moves for as long as a budget lasts.
struct Mover<'a> {
    storage: &'a mut Storage,
    before_swap: BeforeSwap<'a>,
    left: usize,
}

fn first(block: usize, mask: u64) -> Slot {
    Slot::at(block * BLOCK + mask.trailing_zeros() as usize)
}

impl Mover<'_> {
    fn swap(&mut self, slots: [Slot; 2], moves: usize) {
        (self.before_swap)(self.storage, slots);
        self.storage.swap_slots(slots);
        self.left -= moves;
    }

    /// Moves entities from one block to another, until either is done.
    fn pour(&mut self, from: usize, to: usize) {
        let (live, free) = (self.storage.slots.live(from), self.storage.slots.free_slots(to));
        // The last go first, which leaves the rest in one run.
        let sources = ones(0, live.reverse_bits()).map(|offset| Slot::at(from * BLOCK + BLOCK - 1 - offset));
        sources.zip(Slot::each(to, free)).take(self.left).for_each(|slots| self.swap(slots.into(), 1));
    }

    /// Moves the last blocks to the empty ones before them.
    fn close_gaps(&mut self) {
        for from in (0..self.storage.slots.extent()).rev() {
            while self.storage.slots.live(from) != 0 {
                match self.storage.slots.lowest_empty() {
                    to if to < from => self.pour(from, to),
                    _ => return,
                }
            }
        }
    }

    /// Gives free slots their own numbers back where those are free too, so that nothing need be kept about them.
    fn return_numbers(&mut self) {
        for (number, _) in self.storage.slots.strays() {
            let (slots, home) = (&self.storage.slots, Slot::at(number as usize));
            let slot = slots.slot_numbered(number as usize);
            if slot != home && slots.is_free(slot) && slots.is_free(home) {
                self.swap([slot, home], 0);
            }
        }
    }
}

impl Packer {
    /// Makes at most `budget` moves, and returns how many. It goes on where the last call stopped looking.
    pub(crate) fn pack_some(&mut self, storage: &mut Storage, budget: usize, before_swap: BeforeSwap<'_>) -> usize {
        let mut mover = Mover { storage, before_swap, left: budget };
        if budget != 0 {
            self.round(&mut mover);
        }
        budget - mover.left
    }

    /// Leaves nothing to do, and no empty block before the last. Returns the number of moves.
    pub(crate) fn pack(&mut self, storage: &mut Storage, before_swap: BeforeSwap<'_>) -> usize {
        storage.slots.pack_start = 0;
        let mut mover = Mover { storage, before_swap, left: usize::MAX };
        for _ in 0..MAX_ROUNDS {
            let left = mover.left;
            self.round(&mut mover);
            mover.close_gaps();
            if mover.left == left {
                break;
            }
        }
        mover.return_numbers();
        usize::MAX - mover.left
    }

    fn round(&mut self, mover: &mut Mover<'_>) {
        self.survey(mover.storage, mover.left);
        self.misfits.iter().for_each(|misfits| mover.storage.slots.prefetch_home(first(misfits.block, misfits.mask)));
        self.trade(mover);
        for misfits in self.misfits.iter().filter(|misfits| misfits.mask != 0) {
            for slot in Slot::each(misfits.block, misfits.mask).take(mover.left) {
                let slots = &mut mover.storage.slots;
                // Earlier moves may have used up the room for rare shapes.
                let shape = slots.admitted(misfits.key);
                if shape != misfits.route.0 {
                    let block = slots.block_for(shape);
                    let free = first(block, slots.free_slots(block));
                    mover.swap([slot, free], 1);
                }
            }
        }
        self.fill_holes(mover);
    }

    /// Lists blocks and misfits, once around from `pack_start` or until there are enough for `budget`.
    fn survey(&mut self, storage: &mut Storage, budget: usize) {
        self.misfits.clear();
        self.blocks.clear();
        self.columns.clear();
        let has_values = |info: &&ComponentInfo| storage.column(info.index()).blocks().next().is_some();
        let simulated = storage.schema.declared().iter().filter(|info| !info.is_transient());
        self.columns.extend(simulated.filter(has_values).map(|info| info.index()));

        let blocks = storage.slots.blocks();
        let start = storage.slots.pack_start.min(blocks);
        let (mut misfits_left, mut groups_left) =
            (budget, budget.saturating_mul(GROUPS_PER_MOVE).saturating_add(BASE_GROUPS));
        for range in [start..blocks, 0..start] {
            for word in range.start / BLOCK..range.end.div_ceil(BLOCK) {
                let within = below(range.end, word) & !below(range.start, word);
                for block in ones(word, self.untidy(storage, word) & within) {
                    if misfits_left == 0 || groups_left == 0 {
                        storage.slots.pack_start = block;
                        return;
                    }
                    misfits_left = misfits_left.saturating_sub(self.look_at(storage, block));
                    groups_left = groups_left.saturating_sub(self.groups.len());
                }
            }
        }
    }

    /// The blocks of one summary word that have entities, but not 64 with the same components.
    fn untidy(&self, storage: &Storage, word: usize) -> u64 {
        let occupied = storage.slots.occupied(word);
        if occupied == 0 {
            return 0;
        }
        let (mut used, mut partial) = (0, 0);
        for column in self.columns.iter().map(|&column| storage.column(column)) {
            let summary = column.summary(word);
            used |= summary;
            if summary & !partial != 0 {
                partial |= summary & !full_masks(storage, &column.pages().masks[word * BLOCK..]);
            }
        }
        let is_partial = |&block: &usize| !matches!(storage.slots.live(block), 0 | u64::MAX);
        ones(word, occupied & !used).filter(is_partial).fold(partial, |mask, block| mask | bits::locate(block).1)
    }

    /// Settles the shape of `block`, and lists its misfits. Returns how many entities those are.
    fn look_at(&mut self, storage: &mut Storage, block: usize) -> usize {
        self.blocks.push(block);
        let live = storage.slots.live(block);
        self.sort_into_groups(storage, block, live);
        let slots = &mut storage.slots;
        let mut own = slots.shape_of(block);
        let half = live.count_ones() / 2;
        let most = self.groups.iter().find(|(mask, _)| mask.count_ones() > half);
        if let Some(shape) = most.filter(|(_, key)| key.all != own).map(|&(_, key)| slots.admitted(key))
            && shape != own
        {
            slots.reshape(block, shape);
            own = shape;
        }
        let mut count = 0;
        for &(mask, key) in self.groups.iter().filter(|(_, key)| key.all != own) {
            let shape = storage.slots.admitted(key);
            if shape != own {
                storage.prefetch_slot(first(block, mask));
                self.misfits.push(Misfits { block, mask, key, route: (own, shape), next: None });
                count += mask.count_ones() as usize;
            }
        }
        count
    }

    /// Splits the entities of `block` by their components.
    fn sort_into_groups(&mut self, storage: &Storage, block: usize, live: u64) {
        self.groups.clear();
        self.groups.push((live, ShapeKey::EMPTY));
        let declared = storage.schema.declared().len();
        storage.usage.columns(block).for_each(|index| {
            let column = storage.column(index);
            if index >= declared || column.info().is_transient() {
                return;
            }
            let (having, share) = (column.mask(block), ShapeKey::of(column.info()));
            for position in 0..self.groups.len() {
                let (mask, key) = self.groups[position];
                if mask & having != 0 {
                    self.groups[position] = (mask & having, key.with(share));
                    if mask & !having != 0 {
                        self.groups.push((mask & !having, key));
                    }
                }
            }
        });
    }

    /// Has misfits with opposite routes trade places, which leaves no holes.
    fn trade(&mut self, mover: &mut Mover<'_>) {
        self.waiting.clear();
        for position in 0..self.misfits.len() {
            let Misfits { block, mut mask, route: (from, to), .. } = self.misfits[position];
            if let Some(head) = self.waiting.get_mut(&(to, from)) {
                while let Some(partners) = head.filter(|_| mask != 0 && mover.left >= 2) {
                    let partners = &mut self.misfits[partners as usize];
                    mover.swap([first(block, mask), first(partners.block, partners.mask)], 2);
                    (mask, partners.mask) = (mask & (mask - 1), partners.mask & (partners.mask - 1));
                    if partners.mask == 0 {
                        *head = partners.next;
                    }
                }
            }
            self.misfits[position].mask = mask;
            if mask != 0 {
                self.misfits[position].next = self.waiting.entry((from, to)).or_default().replace(position as u32);
            }
        }
    }

    fn fill_holes(&mut self, mover: &mut Mover<'_>) {
        let slots = &mover.storage.slots;
        let open = self.blocks.iter().filter(|&&block| slots.free_slots(block) != 0 && slots.live(block) != 0);
        self.open.clear();
        self.open
            .extend(open.map(|&block| (slots.shape_of(block), slots.free_slots(block).count_ones(), block as u32)));
        self.open.sort_unstable();
        for mut blocks in self.open.chunk_by(|left, right| left.0 == right.0) {
            while let ([(.., to), .., (.., from)], 1..) = (blocks, mover.left) {
                mover.pour(*from as usize, *to as usize);
                let is_drained = mover.storage.slots.live(*from as usize) == 0;
                blocks = if is_drained { &blocks[..blocks.len() - 1] } else { &blocks[1..] };
            }
        }
    }
}

/// A bit for each of the first 64 of `masks` that is all ones.
fn full_masks(storage: &Storage, masks: &[u64]) -> u64 {
    let masks = &masks[..masks.len().min(BLOCK)];
    storage.vectors.run(
        #[inline(always)]
        || masks.iter().zip(0..).fold(0, |full, (&mask, bit): (_, u64)| full | u64::from(mask == u64::MAX) << bit),
    )
}
