//! The edits that members queue.

use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use crate::context::{EditLog, Edits};
use crate::schema::Schema;

/// Where a member queues spawns and edits of the context `C`, by the methods of [`Edits`].
///
/// They run when every member of the stage has run: member by member in the order written, and each member's in the
/// order queued. An edit of an entity that has died since is skipped. One that is refused ends that member's queue, and
/// the stage then panics with its error.
pub struct Commands<'a, C: Schema> {
    pub(super) log: &'a mut EditLog,
    edits: PhantomData<Edits<C>>,
}

impl<'a, C: Schema> Commands<'a, C> {
    #[inline]
    pub(super) fn new(log: &'a mut EditLog) -> Self {
        log.open();
        Self { log, edits: PhantomData }
    }
}

impl<C: Schema> Deref for Commands<'_, C> {
    type Target = Edits<C>;

    #[inline]
    fn deref(&self) -> &Edits<C> {
        self.log.last()
    }
}

impl<C: Schema> DerefMut for Commands<'_, C> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Edits<C> {
        self.log.last_mut()
    }
}

impl<C: Schema> fmt::Debug for Commands<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").finish_non_exhaustive()
    }
}
