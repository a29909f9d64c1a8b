//! A context as a whole.

use ferritas::{ComponentInfo, Context, Matcher, Schema};
use serde_json::{Value, json};

use crate::limits::SAMPLED_HANDLES;

fn kind(info: &ComponentInfo) -> &'static str {
    match () {
        () if info.is_flag() => "flag",
        () if info.is_serializable() => "editable",
        () if info.is_debug() => "shown",
        () => "named",
    }
}

pub fn components<C: Schema>() -> Value {
    C::components().iter().map(|info| json!({ "name": info.name(), "kind": kind(info) })).collect()
}

pub fn overview<C: Schema>(context: &Context<C>) -> Value {
    let inspect = context.inspect();
    let components = C::components().iter().zip(inspect.component_bytes()).map(|(info, bytes)| {
        let entities = context.members(&Matcher::from_indices(&[info.index()], &[], &[])).len();
        json!({ "name": info.name(), "kind": kind(info), "size": info.size(), "entities": entities, "bytes": bytes })
    });
    let groups = context.groups().map(|group| context.members(group));
    let groups = groups.map(|members| json!({ "matcher": members.matcher().to_string(), "entities": members.len() }));
    let collectors = inspect.collectors().map(|collector| {
        json!({
            "name": collector.name(),
            "trigger": collector.describe_trigger(),
            "active": collector.is_active(),
            "pending": collector.pending_len(),
            "sample": collector.pending().take(SAMPLED_HANDLES).collect::<Vec<_>>(),
        })
    });
    let retained = context.retained_entities();
    json!({
        "entities": context.len(),
        "reusable": inspect.reusable_slots(),
        "handlers": inspect.handler_count(),
        "retained": retained.len(),
        "retainedSample": retained[..retained.len().min(SAMPLED_HANDLES)],
        "components": components.collect::<Vec<_>>(),
        "groups": groups.collect::<Vec<_>>(),
        "indices": inspect.indices().map(|(name, keys)| json!({ "name": name, "keys": keys })).collect::<Vec<_>>(),
        "collectors": collectors.collect::<Vec<_>>(),
    })
}
