//! A context as a whole.

use ferritas::inspect::Occupancy;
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

pub fn components<C: Schema>(context: &Context<C>) -> Value {
    let describe = |info: &ComponentInfo| {
        let is_hierarchy = context.inspect().roots(info.index()).is_some();
        json!({ "name": info.name(), "kind": kind(info), "transient": info.is_transient(), "hierarchy": is_hierarchy })
    };
    C::components().iter().map(describe).collect()
}

/// Adds how many entities there are, and how many blocks they are spread over.
fn with_occupancy(mut described: Value, occupancy: Occupancy) -> Value {
    described["entities"] = occupancy.entities().into();
    described["blocks"] = occupancy.blocks().into();
    described["fullness"] = occupancy.fullness().into();
    described
}

pub fn overview<C: Schema>(context: &Context<C>) -> Value {
    let inspect = context.inspect();
    let components = C::components().iter().zip(inspect.component_bytes()).map(|(info, bytes)| {
        let described = json!({ "name": info.name(), "kind": kind(info), "size": info.size(), "bytes": bytes });
        with_occupancy(described, inspect.occupancy_of(&Matcher::from_indices(&[info.index()], &[], &[])))
    });
    let groups = context.groups().map(|group| context.members(group)).map(|members| {
        with_occupancy(json!({ "matcher": members.matcher().to_string() }), inspect.occupancy_of(members.matcher()))
    });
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
    let overview = json!({
        "reusable": inspect.reusable_slots(),
        "handlers": inspect.handler_count(),
        "retained": retained.len(),
        "retainedSample": retained[..retained.len().min(SAMPLED_HANDLES)],
        "components": components.collect::<Vec<_>>(),
        "groups": groups.collect::<Vec<_>>(),
        "indices": inspect.indices().map(|(name, keys)| json!({ "name": name, "keys": keys })).collect::<Vec<_>>(),
        "collectors": collectors.collect::<Vec<_>>(),
    });
    with_occupancy(overview, inspect.occupancy())
}
