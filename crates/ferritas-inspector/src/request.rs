//! What the page can ask. `page/protocol.js` has the same, with the types of the answers.

use serde::Deserialize;

use crate::value::Revision;

/// A value for the page, or a message for its user.
pub type Answer = Result<serde_json::Value, String>;

#[derive(Clone, Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum Request {
    Status,
    Pause {
        paused: bool,
    },
    Step,
    /// Goes to the nearest frame that it can, since a running game drops old ones while the request is under way.
    Seek {
        frame: u64,
    },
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
    Messages,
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

#[derive(Clone, Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum ContextRequest {
    Overview,
    Components,
    Entities(Filter),
    Retained {
        page: usize,
    },
    Pending {
        collector: usize,
        page: usize,
    },
    Sources {
        component: String,
        entity: String,
        page: usize,
    },
    Tree(Branch),
    /// What the timeline's current frame did, without the first `skip` entities that it touched.
    Changes {
        component: Option<String>,
        skip: usize,
    },
    /// What the timeline's frames did to one entity, from the frame `until` back.
    Past {
        entity: String,
        component: Option<String>,
        until: Option<u64>,
    },
    Prefabs,
    Spawn {
        prefab: String,
    },
    Find {
        index: String,
        after: Option<String>,
    },
    Example {
        component: String,
    },
    Blank {
        component: String,
    },
    Create,
    Entity {
        entity: String,
    },
    Destroy {
        entity: String,
    },
    Rename {
        entity: String,
        name: String,
    },
    Add {
        entity: String,
        component: String,
        json: String,
    },
    Set {
        entity: String,
        component: String,
        path: Vec<String>,
        json: String,
    },
    Revise {
        entity: String,
        component: String,
        revision: Revision,
    },
    Remove {
        entity: String,
        component: String,
    },
    RecordHistory {
        entity: String,
        on: bool,
    },
    ForgetHistory {
        entity: String,
    },
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub matcher: String,
    /// A part of the name, in any case.
    pub name: String,
    pub handle: Option<String>,
    pub page: usize,
}

/// A part of a hierarchy.
#[derive(Clone, Deserialize)]
pub struct Branch {
    pub component: String,
    /// Without one, it has every tree.
    pub top: Option<String>,
    /// The entities whose descendants are left out.
    pub closed: Vec<String>,
    pub page: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The game goes on as it would have.
    Watches,
    /// It decides what the game runs, and from where.
    Steers,
    /// It writes to the world, and can be undone.
    Edits,
}

impl Request {
    /// It names every request, so that a new one cannot get past `read_only` unnoticed.
    pub fn effect(&self) -> Effect {
        use Request::*;
        match self {
            Status | Systems | Frames | ResetTimings | State | Messages => Effect::Watches,
            RecordWhy { .. } | Batches { .. } | Batch { .. } | ForgetBatches { .. } => Effect::Watches,
            Recordings | History { .. } => Effect::Watches,
            Pause { .. } | Step | Seek { .. } | SwitchSystem { .. } | Undo { .. } => Effect::Steers,
            ReviseState { .. } => Effect::Edits,
            InContext { request, .. } => request.effect(),
        }
    }
}

impl ContextRequest {
    fn effect(&self) -> Effect {
        use ContextRequest::*;
        match self {
            Overview | Components | Prefabs | Example { .. } | Blank { .. } | Entity { .. } => Effect::Watches,
            Entities(_) | Retained { .. } | Pending { .. } | Sources { .. } | Tree(_) | Find { .. } => Effect::Watches,
            Changes { .. } | Past { .. } | RecordHistory { .. } | ForgetHistory { .. } => Effect::Watches,
            Create | Spawn { .. } | Destroy { .. } | Rename { .. } => Effect::Edits,
            Add { .. } | Set { .. } | Revise { .. } | Remove { .. } => Effect::Edits,
        }
    }
}
