//! Giving one context an earlier or later state.

use super::capture::{CollectorState, ContextState};
use super::pairing::pair;
use crate::bits::{BLOCK, ones};
use crate::context::Context;
use crate::error::{Error, ErrorKind};
use crate::storage::Schema;

/// For the state of another instance: by a collector's id, the position of its partner there.
type Partners = std::collections::BTreeMap<u32, usize>;

impl<C: Schema> Context<C> {
    /// Makes every clone and builds every index aside. It changes nothing that can be seen.
    pub(super) fn prepare_restore(&mut self, state: &ContextState<C>) -> Result<(), Error> {
        self.catch_up()?;
        let partners = self.partners(state)?;
        self.find_survivors(state);
        self.thawed.prepare(&state.frozen);
        self.clone_kept_values(state, &partners);
        (0..self.indices.len()).try_for_each(|position| self.build_index(position, state))
    }

    fn clone_kept_values(&mut self, state: &ContextState<C>, partners: &Partners) {
        for (id, entry) in self.collectors.iter().filter(|(_, entry)| !entry.holdings.kept.is_empty()) {
            let Some(saved) = self.saved_state(id, state, partners) else { continue };
            for kept in entry.holdings.kept.iter().filter_map(|kept| saved.kept(kept.index())) {
                let clones = self.thawed.kept(id, kept.index());
                let values = (0..kept.values.len()).filter_map(|position| kept.values.get(position));
                values.for_each(|value| _ = clones.push_clone(value));
            }
        }
    }

    /// Fails if pending reactions would be lost.
    fn partners(&self, state: &ContextState<C>) -> Result<Partners, Error> {
        if state.is_of(self) {
            return Ok(Partners::new());
        }
        let (ids, own): (Vec<_>, Vec<_>) =
            self.simulated_collectors().into_iter().map(|(id, entry)| (id, self.label(entry))).unzip();
        let positions = pair(&own, &state.collectors.iter().map(|saved| &saved.label).collect::<Vec<_>>());
        let mut saved = state.collectors.iter().enumerate();
        let Some((_, lost)) = saved.find(|&(at, saved)| !saved.pending.is_empty() && !positions.contains(&Some(at)))
        else {
            return Ok(ids.into_iter().zip(positions).filter_map(|(id, at)| Some((id, at?))).collect());
        };
        let message = format!(
            "cannot restore {}: `{}` has {} entities pending, and no collector or reactive system here has that name \
             and the trigger `{}`. Build the systems first.",
            C::NAME,
            lost.label.name,
            lost.pending.len(),
            lost.label.trigger
        );
        Err(Error::new(ErrorKind::UnknownCollector, message))
    }

    /// What `state` has of the collector `id`.
    fn saved_state<'a>(
        &self,
        id: u32,
        state: &'a ContextState<C>,
        partners: &Partners,
    ) -> Option<&'a CollectorState<C>> {
        let entry = self.collectors.get(id).filter(|entry| entry.is_simulated())?;
        let position = match state.is_of(self) {
            true => state.collectors.binary_search_by_key(&entry.serial, |saved| saved.serial).ok(),
            false => partners.get(&id).copied(),
        };
        Some(&state.collectors[position?])
    }

    fn build_index(&mut self, position: usize, state: &ContextState<C>) -> Result<(), Error> {
        let (storage, survivors, frozen) = (&self.storage, &self.scratch.survivors, &state.frozen);
        let index = &mut self.indices[position];
        let (pattern, primary) = (index.pattern.clone(), index.primary);
        let table = index.spare();
        for block in 0..frozen.slots.blocks() {
            for slot in ones(block, super::views::members_after(&pattern, storage, frozen, survivors, block)) {
                table.prepare(Some(&|column| match storage.column(column).info().is_transient() {
                    true => storage.value(column, slot).filter(|_| survivors.contains(slot)),
                    false => frozen.column(column).value(slot),
                }));
                if let Some(holder) = primary.then(|| table.holder()).flatten() {
                    let [first, second] = [holder, slot].map(|slot| frozen.slots.entity(slot).typed::<C>());
                    let message = format!(
                        "cannot restore {}: the entities {first} and {second} have the same key in the primary index {}. \
                         Give one of them another key.",
                        C::NAME,
                        index.name
                    );
                    let component = C::components()[usize::from(pattern.all[0])].name();
                    return Err(Error::new(ErrorKind::DuplicateKey, message).about(component));
                }
                table.commit(frozen.slots.entity(slot));
            }
        }
        Ok(())
    }

    pub(super) fn commit_restore(&mut self, state: &ContextState<C>) {
        let related = state.is_of(self);
        self.part_views_from_the_vanishing(state);
        self.storage.restore(&state.frozen, &mut self.thawed, &self.scratch.survivors, related);
        self.show_views_the_rest();
        for index in &mut self.indices {
            if let Some(spare) = &mut index.spare {
                std::mem::swap(&mut index.table, spare);
            }
        }
        self.names.clone_from(&state.names);
        self.names.keys().for_each(|&slot| self.attached.insert(slot as usize));
        // It succeeded when this was prepared.
        let partners = self.partners(state).unwrap_or_default();
        (0..self.collectors.id_limit()).for_each(|id| self.restore_collector(id, state, &partners));
        state.unsettled.iter().for_each(|&index| self.unsettle(index));
        self.end_restore();
    }

    fn restore_collector(&mut self, id: u32, state: &ContextState<C>, partners: &Partners) {
        if self.collectors.get(id).is_none_or(|entry| entry.transient) {
            return;
        }
        let saved = self.saved_state(id, state, partners);
        self.fault.catch(|| self.collectors.clear(id));
        let Some(saved) = saved else { return };
        self.set_collecting(id, saved.active);
        self.collectors.set_pending(id, &saved.pending, &self.storage.slots);
        for kept in &mut self.collectors.entry_mut(id).holdings.kept {
            if let Some(saved) = saved.kept(kept.index()) {
                std::mem::swap(&mut kept.values, self.thawed.kept(id, saved.index()));
                kept.records.clear();
                kept.records.extend(&saved.records);
            }
        }
    }

    /// Drops the values that a restore has displaced, or those it has prepared in vain.
    pub(super) fn end_restore(&mut self) {
        self.thawed.clear(&self.fault);
        self.fault.resume();
    }

    /// Finds the entities that are the same before and after, where a view may care.
    fn find_survivors(&mut self, state: &ContextState<C>) {
        let related = state.is_of(self);
        let has_views = !related
            || self.collectors.iter().any(|(_, entry)| entry.transient)
            || self.attached.words().iter().any(|&word| word != 0)
            || C::components()
                .iter()
                .any(|info| info.is_transient() && self.storage.column(info.index()).blocks().next().is_some());
        let (slots, survivors) = (&self.storage.slots, &mut self.scratch.survivors);
        survivors.clear();
        for block in (0..slots.blocks().min(state.frozen.slots.generations().len() / BLOCK)).filter(|_| has_views) {
            *survivors.word_mut(block) = slots.shared_with(&state.frozen.slots, block, related);
        }
    }
}
