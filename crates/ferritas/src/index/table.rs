//! What every kind of index can do.

use core::any::Any;

use crate::schema::{ComponentRef, RawEntity};
use crate::storage::Slots;

/// The components of an entity as they will be after a change, by lookup index.
pub(crate) type Values<'a> = &'a dyn Fn(usize) -> Option<ComponentRef<'a>>;

/// Stands for the number of an entity that is yet to be spawned.
pub(super) const UNBORN: usize = usize::MAX;

/// Who has a key.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    /// The entity with this number, which the pending change leaves alone.
    Other(usize),
    /// The entity at this position in the pending change.
    Pending(usize),
}

/// A table changes in steps, for any number of entities at once. `prepare` runs all user code (keys, hashes,
/// comparisons) and changes nothing that a lookup can see; `commit` runs none. So a panic or a refusal leaves the
/// index right.
///
/// `numbers` always has the number of each entity that was prepared, in that order and each at most once.
pub(crate) trait AnyTable: Any + Send + Sync {
    /// Adds an entity to the pending change, with the keys that `values` give it: none, without them.
    fn prepare<'a>(&mut self, values: Option<Values<'a>>);

    /// For a primary index: the first entity prepared since the last call that would share a key, and with whom.
    fn conflict(&mut self, numbers: &[usize]) -> Option<(usize, Holder)>;

    /// Makes the pending change. `slots` has the entities as they are after it.
    fn commit(&mut self, numbers: &[usize], slots: &Slots);

    /// Ends a change, made or not, and drops the keys that no entity has.
    fn tidy(&mut self);

    fn shrink_to_fit(&mut self);

    /// The number of keys.
    fn len(&self) -> usize;
}

/// The entity that has a number which a table holds.
#[inline(always)]
pub(super) fn entity(slots: &Slots, number: usize) -> RawEntity {
    slots.entity_numbered(number).expect("an index holds only live entities")
}
