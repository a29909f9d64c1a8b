//! What a game declares, and what is known of it without a context: handles, components, kinds of context, errors.

pub(crate) mod component;
#[cfg(feature = "serde")]
pub(crate) mod digest;
mod entity;
mod error;
mod info;
pub(crate) mod kind;
pub(crate) mod probe;
pub(crate) mod terms;

pub(crate) use component::Cleanup;
pub use component::{Component, Flag, Indexed, Key, Listenable, Unique, Writable};
pub(crate) use entity::VACANT;
pub use entity::{Entity, ParseEntityError, RawEntity};
pub use error::{Error, ErrorKind};
pub(crate) use error::{OrPanic, fail};
pub use info::{ComponentInfo, ComponentRef};
pub(crate) use kind::RawSchema;
pub use kind::{Has, LocalSchema, Schema};
pub use probe::SerdeOps;
pub use terms::ComponentList;
