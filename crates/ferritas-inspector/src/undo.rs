//! Taking back an edit by making the opposite one.

use ferritas::Contexts;
use serde_json::{Value, json};

use crate::edits::{Edits, Undo};
use crate::request::Answer;
use crate::{context, state};

pub fn apply<W: Contexts>(world: &mut W, edits: &mut Edits, label: &str, undo: Undo) -> Answer {
    let refused = |why| format!("cannot undo {label}: {why}");
    match undo {
        Undo::State { field, revision } => _ = state::revise(world, field, &revision).map_err(refused)?,
        Undo::Entity { context, entity, inverse, .. } => {
            if let Some(rebuilt) = context::undo(world, context, entity, inverse).map_err(refused)? {
                edits.redirect(context, entity, rebuilt.entity.to_bits());
                return Ok(json!({ "context": context, "entity": rebuilt.entity, "lost": rebuilt.lost }));
            }
        }
    }
    Ok(Value::Null)
}
