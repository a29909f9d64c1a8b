//! What the page can ask. `page/protocol.js` has the same, with the types of the answers.

use serde::Deserialize;

/// A value for the page, or a message for its user.
pub type Answer = Result<serde_json::Value, String>;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum Request {
    Status,
    Pause {
        paused: bool,
    },
    Step,
    Systems,
    SwitchSystem {
        system: u64,
        on: bool,
    },
    ResetTimings,
    /// Without a system, it means every reactive one.
    RecordWhy {
        system: Option<u64>,
        on: bool,
    },
    Batches {
        system: u64,
    },
    Batch {
        batch: u64,
    },
    History {
        context: String,
        entity: String,
    },
    InContext {
        context: String,
        request: ContextRequest,
    },
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum ContextRequest {
    Overview,
    Components,
    Entities(Filter),
    Find { index: String, after: Option<String> },
    Example { component: String },
    Create,
    Entity { entity: String },
    Destroy { entity: String },
    Rename { entity: String, name: String },
    Add { entity: String, component: String, json: String },
    Set { entity: String, component: String, path: Vec<String>, json: String },
    Remove { entity: String, component: String },
    RecordHistory { entity: String, on: bool },
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub matcher: String,
    /// A part of the name, in any case.
    pub name: String,
    pub handle: Option<String>,
    pub page: usize,
}
