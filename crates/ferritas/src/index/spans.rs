//! Any count of numbers in ascending order, as masks.

use crate::util::bits::{Ones, ones};
use crate::util::prelude::*;

/// The members among 32 neighbouring numbers. It has at least one.
#[derive(Clone, Copy)]
pub(super) struct Span {
    word: u32,
    mask: u32,
}

impl Span {
    #[inline(always)]
    fn of(number: u32) -> Self {
        Self { word: number / u32::BITS, mask: 1 << (number % u32::BITS) }
    }

    #[inline(always)]
    pub(super) fn numbers(&self) -> Ones {
        ones(self.word as usize / 2, u64::from(self.mask) << (self.word % 2 * u32::BITS))
    }
}

pub(super) struct Spans {
    spans: Vec<Span>,
    len: usize,
}

impl Spans {
    pub(super) fn with_capacity(numbers: usize) -> Self {
        Self { spans: Vec::with_capacity(numbers), len: 0 }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn as_slice(&self) -> &[Span] {
        &self.spans
    }

    fn find(&self, word: u32) -> Result<usize, usize> {
        self.spans.binary_search_by_key(&word, |span| span.word)
    }

    /// Returns whether `number` is new.
    pub(super) fn insert(&mut self, number: u32) -> bool {
        let span = Span::of(number);
        match self.find(span.word) {
            Ok(at) if self.spans[at].mask & span.mask != 0 => return false,
            Ok(at) => self.spans[at].mask |= span.mask,
            Err(at) => self.spans.insert(at, span),
        }
        self.len += 1;
        true
    }

    /// `number` is a member.
    pub(super) fn remove(&mut self, number: u32) {
        let span = Span::of(number);
        let at = self.find(span.word).expect("a member has a span");
        self.spans[at].mask &= !span.mask;
        if self.spans[at].mask == 0 {
            self.spans.remove(at);
        }
        self.len -= 1;
    }

    /// Takes all numbers out, and keeps the buffer.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = u32> {
        self.len = 0;
        self.spans.drain(..).flat_map(|span| span.numbers()).map(|number| number as u32)
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.spans.shrink_to_fit();
    }
}
