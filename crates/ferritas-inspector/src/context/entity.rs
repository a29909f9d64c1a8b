//! One entity.

use ferritas::{ComponentInfo, Context, Entity, Matcher, Schema};
use serde_json::{Value, json};

use super::lookup::name_of;
use super::relations;
use crate::record::Recorder;
use crate::value::{Editable, Homes};

pub fn describe<C: Schema>(context: &Context<C>, entity: Entity<C>, recorder: &Recorder, homes: &Homes) -> Value {
    let mut answer = json!({
        "alive": context.contains(entity),
        "index": context.creation_index(entity).map(|index| index.to_string()),
        "name": name_of(context, entity),
        "owners": context.owners(entity).collect::<Vec<_>>(),
        "historyDropped": recorder.dropped_history(entity),
    });
    answer["relations"] = relations::of(context, entity);
    answer["components"] =
        context.components_of(entity).map(|value| Editable::Component(value).describe(homes)).collect();
    answer
}

/// The JSON of some entity's value, as a start for a new one.
pub fn example<C: Schema>(context: &Context<C>, info: &ComponentInfo) -> Value {
    let holder = context.members(&Matcher::from_indices(&[info.index()], &[], &[])).iter().next();
    let value = holder.and_then(|entity| context.get_by_index(entity, info.index()));
    value.and_then(|value| Editable::Component(value).json()).into()
}
