//! The simulated state that is not entities: what has happened, and has yet to be reacted to.

use super::pairing::{Label, pair};
use super::retains::SavedRetains;
use crate::context::events::TickEdits;
use crate::context::untyped::Core;
use crate::observe::{CollectorEntry, Kept};
use crate::schema::{Error, ErrorKind, RawEntity};
use crate::util::DeferredPanic;
use crate::util::platform::lock;
use crate::util::prelude::*;

/// Its size follows the changes of a frame, not the world, so the timeline copies it whole.
#[derive(Clone, Default)]
pub(crate) struct Pending {
    /// The simulated ones, oldest first.
    pub(crate) collectors: Vec<CollectorState>,
    /// As `Core::unreported`: a snapshot only reads, so it cannot catch up.
    pub(crate) unreported: Vec<usize>,
    pub(crate) inbox: TickEdits,
    pub(crate) retains: SavedRetains,
}

#[derive(Clone)]
pub(crate) struct CollectorState {
    pub(crate) serial: u64,
    pub(crate) label: Label,
    pub(crate) active: bool,
    pub(crate) pending: Vec<RawEntity>,
    /// Of the components that are not transient, and so are `Send + Sync`.
    pub(crate) kept: Vec<Kept>,
}

impl Pending {
    #[cfg(feature = "persist")]
    pub(crate) fn of(core: &Core) -> Self {
        let mut pending = Self::default();
        pending.capture(core);
        pending
    }

    /// What `self` had must be of `core` too.
    pub(super) fn capture(&mut self, core: &Core) {
        self.unreported.clone_from(&core.unreported);
        core.copy_tick_edits(&mut self.inbox);
        self.retains.capture(&core.retains);
        let (collectors, mut count) = (core.collectors(), 0);
        let mut all_known = true;
        for (id, entry) in collectors.iter().filter(|(_, entry)| entry.is_simulated()) {
            match self.position_of(entry) {
                Some(position) => self.collectors[position].capture(entry, collectors.pending(id)),
                None => all_known = false,
            }
            count += 1;
        }
        if !all_known || count != self.collectors.len() {
            let capture = |(id, entry)| {
                let mut state = CollectorState::new(entry, core.label(entry));
                state.capture(entry, collectors.pending(id));
                state
            };
            self.collectors = collectors.simulated().into_iter().map(capture).collect();
        }
    }

    /// The heap that it holds, without what kept values own.
    pub(super) fn bytes(&self) -> usize {
        let kept = |kept: &Kept| kept.values.len() * kept.values.info().size() + kept.records.allocation_size();
        let collector = |saved: &CollectorState| {
            size_of::<CollectorState>()
                + saved.pending.capacity() * size_of::<RawEntity>()
                + saved.kept.iter().map(kept).sum::<usize>()
        };
        self.collectors.iter().map(collector).sum()
    }

    fn position_of(&self, entry: &CollectorEntry) -> Option<usize> {
        self.collectors.binary_search_by_key(&entry.serial, |saved| saved.serial).ok()
    }
}

impl CollectorState {
    fn new(entry: &CollectorEntry, label: Label) -> Self {
        let simulated = entry.values.kept.iter().map(|kept| kept.values.info()).filter(|info| !info.is_transient());
        Self {
            serial: entry.serial,
            label,
            active: true,
            pending: Vec::new(),
            kept: simulated.map(Kept::new).collect(),
        }
    }

    /// What it keeps of the component in `column`.
    pub(crate) fn kept(&self, column: usize) -> Option<&Kept> {
        self.kept.iter().find(|kept| kept.column() == column)
    }

    fn capture(&mut self, entry: &CollectorEntry, pending: &[RawEntity]) {
        self.label.name.clone_from(&lock(&entry.name));
        self.active = entry.active;
        pending.clone_into(&mut self.pending);
        let simulated = entry.values.kept.iter().filter(|kept| !kept.values.info().is_transient());
        self.kept.iter_mut().zip(simulated).for_each(|(copy, kept)| copy.copy_from(kept));
    }
}

/// What restoring a [`Pending`] works out and clones beforehand.
#[derive(Default)]
pub(super) struct PreparedPending {
    /// By a collector's id, the position of its saved state.
    partners: Vec<Option<usize>>,
    /// By a collector's id and a column, the values that it is to keep; afterwards, those that it kept.
    kept: HashMap<(u32, usize), Kept>,
}

impl PreparedPending {
    pub(super) fn clear(&mut self, panic: &DeferredPanic) {
        self.kept.values_mut().for_each(|kept| _ = panic.catch(|| kept.clear()));
    }
}

impl Core {
    /// Makes every clone. It fails if pending reactions would be lost. `related` says that `saved` is of this context.
    pub(super) fn prepare_pending(&mut self, saved: &Pending, related: bool) -> Result<(), Error> {
        if let Some(gap) = saved.inbox.gap {
            return Err(Error::new(ErrorKind::QueuedClosure, format!("cannot restore {}: {gap}", self.schema().name)));
        }
        self.inbox.prepare_restore(&saved.inbox);
        let (collectors, prepared) = (&self.observers.collectors, &mut self.scratch.restore.pending);
        prepared.partners.clear();
        prepared.partners.resize(collectors.id_limit() as usize, None);
        if related {
            let simulated = collectors.iter().filter(|(_, entry)| entry.is_simulated());
            simulated.for_each(|(id, entry)| prepared.partners[id as usize] = saved.position_of(entry));
        } else {
            self.pair_by_label(saved)?;
        }
        let prepared = &mut self.scratch.restore.pending;
        for (id, entry) in self.observers.collectors.iter() {
            let Some(position) = prepared.partners[id as usize] else { continue };
            for kept in entry.values.kept.iter().filter_map(|kept| saved.collectors[position].kept(kept.column())) {
                prepared
                    .kept
                    .entry((id, kept.column()))
                    .or_insert_with(|| Kept::new(kept.values.info()))
                    .copy_from(kept);
            }
        }
        Ok(())
    }

    fn pair_by_label(&mut self, saved: &Pending) -> Result<(), Error> {
        let (ids, own): (Vec<_>, Vec<_>) =
            self.collectors().simulated().into_iter().map(|(id, entry)| (id, self.label(entry))).unzip();
        let mut unclaimed: Vec<_> = saved.collectors.iter().map(Some).collect();
        for (id, position) in
            ids.into_iter().zip(pair(&own, &saved.collectors.iter().map(|it| &it.label).collect::<Vec<_>>()))
        {
            self.scratch.restore.pending.partners[id as usize] = position;
            position.into_iter().for_each(|position| unclaimed[position] = None);
        }
        let Some(lost) = unclaimed.into_iter().flatten().find(|saved| !saved.pending.is_empty()) else { return Ok(()) };
        let message = format!(
            "cannot restore {}: `{}` has {} entities pending, and no collector or reactive system here has that name \
             and the trigger `{}`. Build the systems first.",
            self.schema().name,
            lost.label.name,
            lost.pending.len(),
            lost.label.trigger
        );
        Err(Error::new(ErrorKind::UnknownCollector, message))
    }

    /// Takes on what was prepared, once the storage has been restored.
    pub(super) fn commit_pending(&mut self, saved: &Pending, related: bool) {
        for id in 0..self.collectors().id_limit() {
            if self.collectors().get(id).is_some_and(|entry| !entry.transient) {
                self.panic.catch(|| self.observers.collectors.clear_after_restore(id, &self.storage.slots));
                if let Some(position) = self.scratch.restore.pending.partners[id as usize] {
                    self.restore_collector(id, &saved.collectors[position]);
                }
            }
        }
        self.inbox.commit_restore();
        saved.retains.restore(&mut self.retains, related);
        self.retained_names.retain(|entity, _| self.retains.contains_key(entity));
        saved.unreported.iter().for_each(|&column| self.mark_unreported(column));
    }

    fn restore_collector(&mut self, id: u32, saved: &CollectorState) {
        self.set_collecting(id, saved.active);
        let collectors = &mut self.observers.collectors;
        collectors.extend_pending(id, &saved.pending, &self.storage.slots);
        for kept in &mut collectors.entry_mut(id).values.kept {
            if let Some(clones) = self.scratch.restore.pending.kept.get_mut(&(id, kept.column())) {
                core::mem::swap(kept, clones);
            }
        }
    }
}
