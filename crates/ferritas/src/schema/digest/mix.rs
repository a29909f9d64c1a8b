//! The arithmetic of hashes: folded multiplication, as in wyhash and foldhash.
//!
//! Those crates do not promise the same result on every machine, and a checksum needs that.

/// The first 64 bits of the fractions of the square roots of 3, 5, 7 and 11.
const ROOTS: [u64; 4] = [0xbb67_ae85_84ca_a73b, 0x3c6e_f372_fe94_f82b, 0xa54f_f53a_5f1d_36f1, 0x510e_527f_ade6_82d1];

/// Both halves of the product, in which every bit depends on most bits of both factors.
#[inline(always)]
const fn fold(left: u64, right: u64) -> u64 {
    let product = left as u128 * right as u128;
    product as u64 ^ (product >> 64) as u64
}

/// Hashes two numbers so well that such hashes can be summed: changes to two of them do not cancel.
#[inline(always)]
pub(crate) const fn mix(left: u64, right: u64) -> u64 {
    fold(fold(left ^ ROOTS[0], right ^ ROOTS[1]), ROOTS[2])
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
        self.push(ROOTS[3]);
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
