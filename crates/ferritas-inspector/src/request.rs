//! What the page can ask. `page/protocol.js` has the same, with the types of the answers.

use serde::Deserialize;

use crate::value::Revision;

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
    Frames,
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
        /// One that the answer should have, although it is not among the first.
        entity: Option<String>,
    },
    Recordings,
    ForgetBatches {
        system: u64,
    },
    State,
    ReviseState {
        field: String,
        revision: Revision,
    },
    Undo {
        edit: u64,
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
    Retained { page: usize },
    Pending { collector: usize, page: usize },
    Find { index: String, after: Option<String> },
    Example { component: String },
    Blank { component: String },
    Create,
    Entity { entity: String },
    Destroy { entity: String },
    Rename { entity: String, name: String },
    Add { entity: String, component: String, json: String },
    Set { entity: String, component: String, path: Vec<String>, json: String },
    Revise { entity: String, component: String, revision: Revision },
    Remove { entity: String, component: String },
    RecordHistory { entity: String, on: bool },
    ForgetHistory { entity: String },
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
