//! One entity.

use std::any::Any;

use ferritas::{ComponentInfo, ComponentRef, Context, Entity, Matcher, Schema};
use serde_json::{Value, json};

use crate::limits::{FIELDS, VALUE_BYTES};
use crate::value::{fields, from_json, show, to_json};

pub fn describe<C: Schema>(context: &Context<C>, entity: Entity<C>) -> Value {
    json!({
        "alive": context.contains(entity),
        "index": context.creation_index(entity).map(|index| index.to_string()),
        "name": context.name_of(entity),
        "owners": context.owners(entity).collect::<Vec<_>>(),
        "components": context.components_of(entity).map(component).collect::<Vec<_>>(),
    })
}

fn component(value: ComponentRef<'_>) -> Value {
    let json = to_json(value, VALUE_BYTES).filter(|_| !value.info().is_flag());
    let leaves = json.as_deref().and_then(|json| fields::leaves(json, FIELDS)).unwrap_or_default();
    let fields: Vec<_> = leaves.into_iter().map(|(path, json)| json!({ "path": path, "json": json })).collect();
    json!({ "name": value.info().name(), "text": show(value, VALUE_BYTES), "json": json, "fields": fields })
}

/// The JSON of some entity's value, as a start for a new one.
pub fn example<C: Schema>(context: &Context<C>, info: &ComponentInfo) -> Value {
    let holder = context.members(&Matcher::from_indices(&[info.index()], &[], &[])).iter().next();
    let value = holder.and_then(|entity| context.get_by_index(entity, info.index()));
    value.and_then(|value| to_json(value, VALUE_BYTES)).into()
}

/// The present value with `json` at `path`, so that the other fields keep what the game has just given them.
pub fn edited<C: Schema>(
    context: &Context<C>,
    entity: Entity<C>,
    info: &ComponentInfo,
    path: &[String],
    json: &str,
) -> Result<Box<dyn Any>, String> {
    let name = info.name();
    let value =
        context.get_by_index(entity, info.index()).ok_or_else(|| format!("{entity:?} no longer has {name}."))?;
    let present = to_json(value, VALUE_BYTES).ok_or_else(|| {
        format!("{name} cannot be edited: that takes serde, and a value of at most {VALUE_BYTES} bytes as JSON.")
    })?;
    from_json(info, &fields::replace(&present, path, json)?).map_err(|message| {
        // A position in the whole value would mislead somebody who typed one field.
        message.split(" at line ").next().unwrap_or_default().to_owned()
    })
}
