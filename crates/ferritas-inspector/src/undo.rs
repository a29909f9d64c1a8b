//! Taking back the latest edit.

use ferritas::Contexts;
use serde_json::{Value, json};

use crate::edits::{Edits, Undo};
use crate::request::Answer;
use crate::{context, state};

/// An edit that cannot be undone is forgotten, or it would bar the way to the earlier ones.
pub fn undo<W: Contexts>(world: &mut W, edits: &mut Edits, number: u64) -> Answer {
    let (label, undo) = edits.take_latest(number).ok_or("that is not the latest edit, so nothing was undone.")?;
    let refused = |why| format!("cannot undo {label}: {why}");
    match undo {
        Undo::State { field, revision } => _ = state::revise(world, field, &revision).map_err(refused)?,
        Undo::Entity { context, entity, inverse } => {
            if let Some(rebuilt) = context::undo(world, context, entity, inverse).map_err(refused)? {
                edits.redirect(context, entity, rebuilt.entity.to_bits());
                return Ok(json!({ "context": context, "entity": rebuilt.entity, "lost": rebuilt.lost }));
            }
        }
    }
    Ok(Value::Null)
}
