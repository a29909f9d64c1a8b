//! Matchers over the parts, evaluated without the library.

use ferritas::prelude::*;

use crate::parts::{KINDS, Kind, Kit};

/// The number that each part of an entity stands for.
pub type Values = [Option<u32>; KINDS.len()];

pub fn values_of<C: Kit>(context: &Context<C>, entity: Entity<C>) -> Values {
    KINDS.map(|kind| (kind.calls().get)(context, entity))
}

/// Three sets of [`Kind::bit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    pub all: u16,
    pub any: u16,
    pub none: u16,
}

impl Selector {
    pub const fn all(all: u16) -> Self {
        Self { all, any: 0, none: 0 }
    }

    pub fn matches(self, values: &Values) -> bool {
        let mut has = 0;
        for kind in KINDS {
            has |= if values[kind as usize].is_some() { kind.bit() } else { 0 };
        }
        has & self.all == self.all && (self.any == 0 || has & self.any != 0) && has & self.none == 0
    }

    pub fn names(self, kind: Kind) -> bool {
        (self.all | self.any | self.none) & kind.bit() != 0
    }

    pub fn matcher<C: Kit>(self) -> Matcher<C> {
        let [all, any, none] = [self.all, self.any, self.none].map(|set| {
            KINDS.iter().filter(|kind| set & kind.bit() != 0).map(|kind| kind.calls::<C>().index).collect::<Vec<_>>()
        });
        Matcher::from_indices(&all, &any, &none)
    }
}
