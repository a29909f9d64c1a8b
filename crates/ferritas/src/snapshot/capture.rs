//! The simulated state of one context.

use std::sync::{Arc, Weak};

use super::pairing::Label;
use crate::collector::{Entry, Kept};
use crate::context::{Context, Names};
use crate::entity::Entity;
use crate::event::Mailbox;
use crate::fault::lock;
use crate::storage::{Frozen, FrozenBin, Schema};

pub(crate) struct ContextState<C> {
    /// The context that it was taken from, if any.
    pub(crate) origin: Weak<Mailbox>,
    pub(crate) frozen: Frozen<C>,
    pub(crate) names: Names,
    /// The simulated ones, oldest first.
    pub(crate) collectors: Vec<CollectorState<C>>,
    /// As `Context::unsettled`: a snapshot only reads, so it cannot catch up.
    pub(crate) unsettled: Vec<usize>,
}

pub(crate) struct CollectorState<C> {
    pub(crate) serial: u64,
    pub(crate) label: Label,
    pub(crate) active: bool,
    pub(crate) pending: Vec<Entity<C>>,
    /// Of the components that are not transient.
    pub(crate) kept: Vec<Kept<()>>,
}

impl<C: Schema> Entry<C> {
    /// Whether it is part of the simulation, and its handle has not been dropped.
    pub(crate) fn is_simulated(&self) -> bool {
        !self.transient && Arc::strong_count(&self.name) > 1
    }
}

impl<C: Schema> ContextState<C> {
    pub(crate) fn new() -> Self {
        Self {
            origin: Weak::new(),
            frozen: Frozen::new(),
            names: Names::default(),
            collectors: Vec::new(),
            unsettled: Vec::new(),
        }
    }

    pub(super) fn capture(&mut self, context: &Context<C>) {
        assert!(
            !context.destroying,
            "cannot snapshot {} from a handler while an entity is half destroyed. Queue it with `edits.run`.",
            C::NAME
        );
        if !self.is_of(context) {
            self.origin = Arc::downgrade(&context.mailbox);
            self.collectors.clear();
        }
        self.frozen.capture(&context.storage);
        self.names.clone_from(&context.names);
        self.unsettled.clone_from(&context.unsettled);
        let simulated = || context.collectors.iter().filter(|(_, entry)| entry.is_simulated());
        let mut count = 0;
        for (id, entry) in simulated() {
            let position = self.collectors.partition_point(|saved| saved.serial < entry.serial);
            if self.collectors.get(position).is_none_or(|saved| saved.serial != entry.serial) {
                self.collectors.insert(position, CollectorState::new(entry, context.label(entry)));
            }
            self.collectors[position].capture(entry, context.collectors.pending(id));
            count += 1;
        }
        if self.collectors.len() > count {
            self.collectors.retain(|saved| simulated().any(|(_, entry)| entry.serial == saved.serial));
        }
    }

    pub(super) fn is_of(&self, context: &Context<C>) -> bool {
        std::ptr::eq(self.origin.as_ptr(), Arc::as_ptr(&context.mailbox))
    }
}

impl<C: Schema> CollectorState<C> {
    fn new(entry: &Entry<C>, label: Label) -> Self {
        let simulated = entry.holdings.kept.iter().map(|kept| kept.values.info()).filter(|info| !info.is_transient());
        let kept = simulated.map(|info| Kept::new(FrozenBin::frozen(info))).collect();
        Self { serial: entry.serial, label, active: true, pending: Vec::new(), kept }
    }

    /// What it keeps of the component at `index`.
    pub(crate) fn kept(&self, index: usize) -> Option<&Kept<()>> {
        self.kept.iter().find(|kept| kept.index() == index)
    }

    fn capture(&mut self, entry: &Entry<C>, pending: &[Entity<C>]) {
        self.label.name.clone_from(&lock(&entry.name));
        self.active = entry.active;
        pending.clone_into(&mut self.pending);
        let simulated = entry.holdings.kept.iter().filter(|kept| !kept.values.info().is_transient());
        self.kept.iter_mut().zip(simulated).for_each(|(copy, kept)| copy.copy_from(kept));
    }
}
