//! Telling user code of changes: handlers at once, listeners once a frame.

mod callback;
mod edits;
mod handler;
mod inbox;
mod listen;
mod listeners;
mod queue;
mod subscription;

pub use edits::Edits;
pub use handler::{Event, On};
pub(crate) use handler::{Handler, Handlers, Kind, Topic};
pub use inbox::Inbox;
pub(crate) use inbox::Intake;
pub use listen::Listen;
pub(crate) use listeners::{Listeners, notify_listeners};
pub use subscription::Subscription;
pub(crate) use subscription::{Ended, Mailbox};
