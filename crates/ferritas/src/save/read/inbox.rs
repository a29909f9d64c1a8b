//! Reading the edits that systems had queued.

use super::components::{Components, read_value};
use crate::context::{Action, TickEdits};
use crate::save::Error;
use crate::save::saved::SavedEdit;
use crate::schema::Entity;

/// Adds the edit to `inbox`, unless the one component that it is about is skipped.
pub(super) fn read(saved: &SavedEdit<'_>, inbox: &mut TickEdits, components: &Components<'_>) -> Result<(), Error> {
    let entity = saved.id.map(|id| id.parse::<Entity<()>>()).transpose()?.map(|entity| entity.raw);
    let info = match saved.component.map(|id| components.get(id)).transpose()? {
        Some(None) => return Ok(()),
        info => info.flatten(),
    };
    let action = match (&*saved.verb.text()?, entity, info, saved.values.len()) {
        ("spawn", None, None, _) => Action::Spawn,
        ("add", Some(entity), None, 1) => Action::Add(entity),
        ("replace", Some(entity), None, 1) => Action::Replace(entity),
        ("set", Some(entity), Some(info), 0) if info.is_flag() => Action::Set(entity, info.index()),
        ("remove", Some(entity), Some(info), 0) => Action::Remove(entity, info.index()),
        ("remove_if_present", Some(entity), Some(info), 0) => Action::RemoveIfPresent(entity, info.index()),
        ("destroy", Some(entity), None, 0) => Action::Destroy(entity),
        _ => {
            return Err(saved.node.malformed(
                "expected a `spawn` with `components`; an `add` or a `replace` with an `id` and one of `components`; a \
                 `remove`, a `remove_if_present` or a flag's `set` with an `id` and a `component`; or a `destroy` with an \
                 `id`",
            ));
        }
    };
    let mut edit = inbox.pool.edit(action);
    for (component, value) in &saved.values {
        match components.get(*component)? {
            Some(info) => inbox.pool.add_value(&mut edit, info, &mut Some(read_value(info, value)?)),
            None if action == Action::Spawn => {}
            None => return Ok(()),
        }
    }
    inbox.edits.push(edit);
    Ok(())
}
