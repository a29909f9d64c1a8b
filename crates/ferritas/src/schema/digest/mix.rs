//! The arithmetic of hashes. The usual crates do not promise the same result on every machine, and a checksum needs that.
//!
//! Fields and terms are joined by products of 32 bits, which vector units have, so a block of values is hashed several at
//! a time. A list is hashed alone, and the wide products of [`Chain`] get through it sooner.

/// The first 64 bits of the fractions of the square roots of 3, 5 and 7.
const ROOTS: [u64; 3] = [0xbb67_ae85_84ca_a73b, 0x3c6e_f372_fe94_f82b, 0xa54f_f53a_5f1d_36f1];

/// Swaps the halves, and adds their product. After two of these, every bit depends on every bit.
#[inline(always)]
pub(super) const fn stir(state: u64) -> u64 {
    state.rotate_left(32).wrapping_add((state >> 32) * (state as u32 as u64))
}

/// A number, scrambled once for all the hashes that depend on it.
#[derive(Clone, Copy)]
pub(crate) struct Salt(pub(super) u64);

impl Salt {
    #[inline(always)]
    pub(crate) const fn of(number: u64) -> Self {
        Self(stir(stir(number ^ ROOTS[0])))
    }

    /// Hashes `word` well enough to be summed with those of other salts: changes to two of them do not cancel.
    #[inline(always)]
    pub(crate) const fn hash(self, word: u64) -> u64 {
        stir(stir(self.0 ^ word))
    }
}

/// Hashes two numbers so well that any such hashes can be summed.
#[inline(always)]
pub(crate) const fn mix(left: u64, right: u64) -> u64 {
    Salt::of(Salt::of(left).hash(right)).0
}

/// Both halves of the product, as in wyhash and foldhash. Every bit depends on most bits of both factors.
#[inline(always)]
const fn fold(left: u64, right: u64) -> u64 {
    let product = left as u128 * right as u128;
    product as u64 ^ (product >> 64) as u64
}

/// Joins numbers, in order, into one. It takes a multiplication for every two.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    state: u64,
    waiting: Option<u64>,
}

impl Chain {
    #[inline(always)]
    pub(super) const fn new(seed: u64) -> Self {
        Self { state: seed, waiting: None }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, word: u64) {
        match self.waiting.take() {
            // Rotated, or a word that is the chain of the same numbers would erase them.
            Some(first) => self.state = fold(self.state.rotate_left(23) ^ first, word ^ ROOTS[1]),
            None => self.waiting = Some(word),
        }
    }

    #[inline(always)]
    pub(super) fn end(mut self) -> u64 {
        self.push(ROOTS[2]);
        self.state
    }

    #[inline]
    pub(super) fn of_bytes(seed: u64, bytes: &[u8]) -> u64 {
        let (mut chain, (words, rest)) = (Self::new(seed ^ bytes.len() as u64), bytes.as_chunks());
        words.iter().for_each(|&word| chain.push(u64::from_le_bytes(word)));
        chain.push(rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
        chain.end()
    }
}
