//! Telling user code of changes: collectors when they are drained, handlers at once, listeners once a frame.

mod batch;
mod collector;
mod dispatch;
mod edit_log;
mod edits;
mod event;
mod handler;
mod inbox;
mod inbox_queue;
mod listen;
mod listeners;
mod origin;
mod queue;
mod round;
mod subscribe;
mod tick_edits;
mod trigger;

pub use batch::Batch;
pub use collector::{Collector, CollectorId};
pub(crate) use edit_log::EditLog;
pub use edits::Edits;
pub use event::{Event, On};
pub(super) use handler::Handlers;
pub use inbox::Inbox;
pub(super) use inbox_queue::InboxReceiver;
pub use listen::Listen;
pub(super) use listeners::Listeners;
pub(super) use round::ListenerRound;
pub(crate) use tick_edits::TickEdits;
#[cfg(feature = "persist")]
pub(crate) use tick_edits::{Action, TickEdit};
pub use trigger::Trigger;
