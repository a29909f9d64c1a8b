//! What the death of a target does to its sources.

use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::context::write::Call;
use crate::schema::links::END;
use crate::schema::{OnTargetDestroyed, RawEntity};
use crate::storage::Slot;

impl Core {
    /// The first source of `target` in the relations from the position `from` on, with the position of its relation.
    #[inline]
    fn first_source(&self, target: Slot, from: usize) -> Option<(Slot, usize)> {
        self.relations.iter().enumerate().skip(from).find_map(|(position, &column)| {
            let first = self.storage.graph(column).list(target).first;
            (first != END).then(|| (self.storage.slots.linked(first), position))
        })
    }
}

impl Call<'_> {
    /// Destroys, unlinks or leaves each source of an entity that is about to be destroyed.
    #[inline]
    pub(in crate::context) fn release_sources(&mut self, slot: Slot) {
        if !self.core.relations.is_empty() && self.core.first_source(slot, 0).is_some() {
            self.cascade(slot);
        }
    }

    /// Depth first, and a source is gone before its target, so that handlers can follow its links.
    /// Each step takes a source off a list or starts on a new entity, and handlers only queue edits, so it ends.
    fn cascade(&mut self, root: Slot) {
        let mut scratch = core::mem::take(&mut self.core.scratch.relations);
        scratch.dying.push((root, 0));
        scratch.marked.insert(root.index());
        self.core.destroying = true;
        while let Some((target, from)) = scratch.dying.pop() {
            let Some((source, position)) = self.core.first_source(target, from) else {
                scratch.marked.remove(target.index());
                if target != root {
                    self.dismantle(target);
                }
                continue;
            };
            scratch.dying.push((target, position));
            let (column, slots) = (self.core.relations[position], &self.core.storage.slots);
            // One that is dying already has closed a cycle, and loses its component soon.
            let is_dying = scratch.marked.contains(source.index());
            match self.core.relation(column).on_target_destroyed {
                OnTargetDestroyed::Destroy if !is_dying => {
                    self.tell_of_destroying(slots.entity(source));
                    scratch.dying.push((source, 0));
                    scratch.marked.insert(source.index());
                }
                OnTargetDestroyed::Unlink if !is_dying => self.unlink(column, source, slots.entity(target)),
                _ => {
                    self.core.forget_link(column, source, slots.entity(target).number);
                    self.tell_of_sources();
                }
            }
        }
        self.core.destroying = false;
        self.core.scratch.relations = scratch;
    }

    /// Drops `target` from the component of the entity in `slot`, or else removes the component.
    fn unlink(&mut self, column: usize, slot: Slot, target: RawEntity) {
        let (source, relation) = (self.core.storage.slots.entity(slot), self.core.relation(column));
        let is_linked = |core: &Core| core.storage.graph(column).link(slot, target.number).is_some();
        let can_stay = self.core.guarded(|core| {
            core.storage.stage_clone(column, slot);
            let others = &mut |other| Some(other).filter(|&other| other != target);
            core.storage.staged_mut(column).is_some_and(|copy| relation.retarget(copy, others))
        });
        // A destroy cannot be refused. So if a primary index refuses the new value, or user code panics, each
        // fallback gives up more of it.
        if can_stay == Some(true) {
            _ = self.set_component(source, column, Verb::Replace);
        }
        if is_linked(self.core) {
            _ = self.set_component(source, column, Verb::Remove);
        }
        if is_linked(self.core) {
            self.strip(slot, column);
        }
    }
}
