//! Which collector takes over what a collector of another instance, or of a save, had pending.

use crate::context::untyped::Core;
use crate::observe::CollectorEntry;
use crate::util::platform::lock;
use crate::util::prelude::*;

/// What a collector goes by outside its own context.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Label {
    pub(crate) name: String,
    /// As in `all(Health) added`. Empty if a save does not say.
    pub(crate) trigger: String,
}

impl Core {
    pub(crate) fn label(&self, entry: &CollectorEntry) -> Label {
        Label { name: lock(&entry.name).clone(), trigger: self.describe_triggers(&entry.triggers) }
    }
}

/// For each of `own`, the position of its partner in `saved`. Both are oldest first.
///
/// Names repeat: closures of one function share theirs, as do the monitors of one system. So collectors with the same
/// name must agree in their trigger too, and only one with a unique name may have changed that.
pub(crate) fn pair(own: &[Label], saved: &[&Label]) -> Vec<Option<usize>> {
    let mut waiting = HashMap::<(&str, &str), Vec<usize>>::default();
    let mut by_name = HashMap::<&str, (usize, Vec<usize>)>::default();
    for (position, label) in saved.iter().enumerate().rev() {
        waiting.entry((&label.name, &label.trigger)).or_default().push(position);
        by_name.entry(&label.name).or_default().1.push(position);
    }
    own.iter().for_each(|label| by_name.entry(&label.name).or_default().0 += 1);

    let mut partners: Vec<_> =
        own.iter().map(|label| waiting.get_mut(&(&*label.name, &*label.trigger))?.pop()).collect();
    for (label, partner) in own.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
        *partner = match &by_name[&*label.name] {
            (1, positions) if positions.len() == 1 => Some(positions[0]),
            _ => waiting.get_mut(&(&*label.name, "")).and_then(Vec::pop),
        };
    }
    partners
}
