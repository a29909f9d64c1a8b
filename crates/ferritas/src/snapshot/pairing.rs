//! Which collector takes over what a collector of another instance, or of a save, had pending.

use crate::collector::Entry;
use crate::context::Context;
use crate::fault::lock;
use crate::storage::Schema;

/// What a collector goes by outside its own context.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Label {
    pub(crate) name: String,
    /// As in `all(Health) added`. Empty if a save does not say.
    pub(crate) trigger: String,
}

impl<C: Schema> Context<C> {
    pub(crate) fn label(&self, entry: &Entry<C>) -> Label {
        Label { name: lock(&entry.name).clone(), trigger: self.describe_triggers(&entry.triggers) }
    }

    /// The simulated collectors with their ids, oldest first.
    pub(crate) fn simulated_collectors(&self) -> Vec<(u32, &Entry<C>)> {
        let mut collectors: Vec<_> = self.collectors.iter().filter(|(_, entry)| entry.is_simulated()).collect();
        collectors.sort_unstable_by_key(|(_, entry)| entry.serial);
        collectors
    }
}

/// For each of `own`, the position of its partner in `saved`. Both are oldest first.
///
/// Names repeat: closures of one function share theirs, as do the monitors of one system. So namesakes
/// must agree in their trigger too, and only the sole holder of a name may have changed that.
pub(crate) fn pair(own: &[Label], saved: &[&Label]) -> Vec<Option<usize>> {
    let (mut partners, mut taken) = (vec![None; own.len()], vec![false; saved.len()]);
    let mut pair_if = |fits: &dyn Fn(&Label, &Label) -> bool| {
        for (label, partner) in own.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner =
                (0..saved.len()).find(|&at| !taken[at] && saved[at].name == label.name && fits(label, saved[at]));
            partner.iter().for_each(|&at| taken[at] = true);
        }
    };
    pair_if(&|label, other| label.trigger == other.trigger);
    pair_if(&|_, other| other.trigger.is_empty());
    let holders = |label: &Label| own.iter().chain(saved.iter().copied()).filter(|any| any.name == label.name).count();
    let sole: Vec<_> = own.iter().filter(|label| holders(label) == 2).collect();
    pair_if(&|label, _| sole.contains(&label));
    partners
}
