//! Requests about the fields marked `#[contexts(state)]`.

use ferritas::Contexts;
use ferritas::inspect::{StateRef, replace_state_field, state_fields};
use serde_json::{Value, json};

use crate::edits::Undo;
use crate::value::{Editable, Homes, Revision};

pub fn describe<W: Contexts>(world: &W) -> Value {
    let homes = Homes::of::<W>();
    let describe = |field: StateRef<'_>| {
        let mut described = Editable::State(field).describe(&homes);
        described["kind"] = json!(if field.is_serializable() { "editable" } else { "named" });
        described
    };
    state_fields(world).into_iter().filter(|field| !field.is_messages()).map(describe).collect()
}

pub fn revise<W: Contexts>(world: &mut W, name: &str, revision: &Revision) -> Result<Undo, String> {
    let field = state_fields(world).into_iter().find(|field| field.name() == name);
    let field = field.ok_or_else(|| format!("the game has no state field called `{name}`."))?;
    let (value, inverse) = revision.apply(Editable::State(field), &Homes::of::<W>())?;
    let field = field.name();
    replace_state_field(world, field, value).expect("the field has read the value itself");
    Ok(Undo::State { field, revision: inverse })
}
