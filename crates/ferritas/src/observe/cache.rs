//! Values that follow a column, and catch up with it when they are next read, through a shared borrow.

use core::any::Any;

use crate::matching::Pattern;
use crate::util::Marks;
use crate::util::platform::{Mutex, OnceLock, get_mut, lock};
use crate::util::prelude::*;

pub(crate) type Erased = Box<dyn Any + Send + Sync>;

/// Something computed from one column of the members of a pattern, such as a spatial index.
///
/// Its value is in `current` or in `outdated`. Only a change, which has the context borrowed exclusively, moves it to
/// `outdated`, so reading a current value takes no lock. If it is in neither, it is computed anew.
pub(crate) struct Cache {
    pub(crate) name: String,
    pub(crate) column: usize,
    /// It requires `column`.
    pub(crate) pattern: Pattern,
    /// Whatever its owner needs to compute the value.
    pub(crate) recipe: Erased,
    /// Of the pattern and the recipe, to tell a cache of another context.
    pub(crate) fingerprint: u32,
    current: OnceLock<Erased>,
    outdated: Mutex<Option<Erased>>,
    /// The slots that have changed since the value in `outdated` was current.
    changes: Marks,
}

impl Cache {
    pub(crate) fn new(name: String, column: usize, pattern: Pattern, recipe: Erased, fingerprint: u32) -> Self {
        let (current, outdated, changes) = Default::default();
        Self { name, column, pattern, recipe, fingerprint, current, outdated, changes }
    }

    /// The value. If that is not current, `refresh` makes it so, from the last one and the changes since, if any.
    #[inline]
    pub(crate) fn get(&self, refresh: impl FnOnce(Option<(Erased, &Marks)>) -> Erased) -> &Erased {
        self.current.get_or_init(|| {
            let outdated = lock(&self.outdated).take();
            refresh(outdated.map(|value| (value, &self.changes)))
        })
    }

    #[inline]
    pub(super) fn mark(&mut self, block: usize, mask: u64) {
        self.outdate();
        self.changes.mark(block, mask);
    }

    #[inline]
    pub(super) fn outdate(&mut self) {
        if let Some(value) = self.current.take() {
            *get_mut(&mut self.outdated) = Some(value);
            self.changes.clear();
        }
    }

    /// Gives back all its memory, until it is next read.
    pub(super) fn discard(&mut self) {
        (self.current, self.outdated, self.changes) = Default::default();
    }
}
