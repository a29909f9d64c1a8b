//! What tools can learn about a context, beyond its entities.

use crate::context::Context;
use crate::storage::Schema;

/// A look inside a context, for tools; see [`Context::inspect`].
pub struct Inspect<'a, C: Schema>(&'a Context<C>);

impl<C: Schema> Context<C> {
    /// The context's pools, indices and collectors, for tools.
    pub fn inspect(&self) -> Inspect<'_, C> {
        Inspect(self)
    }
}

impl<'a, C: Schema> Inspect<'a, C> {
    /// The slots that wait for a new entity.
    pub fn reusable_slots(&self) -> usize {
        self.0.storage.slots.reusable()
    }

    /// For each component in declared order, the bytes of its pool, without what the values own.
    pub fn component_bytes(&self) -> impl Iterator<Item = usize> + use<'a, C> {
        let storage = &self.0.storage;
        (0..C::components().len()).map(|index| storage.column(index).bytes())
    }

    /// For each index, its name and its number of keys.
    pub fn indices(&self) -> impl Iterator<Item = (&'a str, usize)> + use<'a, C> {
        self.0.indices.iter().map(|index| (&*index.name, index.table.len()))
    }
}
