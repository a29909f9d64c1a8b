//! What a game declares, and what is known of it without a context: handles, components, kinds of context, errors.

pub(crate) mod component;
#[cfg(feature = "persist")]
pub(crate) mod digest;
mod entity;
#[cfg(feature = "persist")]
mod entity_serde;
mod error;
mod info;
pub(crate) mod kind;
pub(crate) mod links;
pub(crate) mod probe;
pub(crate) mod relation;
mod shape;
pub(crate) mod terms;
#[cfg(feature = "persist")]
mod value;

pub(crate) use component::{Cleanup, OnTargetDestroyed, RelationDecl};
pub use component::{Component, Flag, Indexed, Key, Listenable, Unique, Writable};
pub(crate) use entity::VACANT;
pub use entity::{Entity, ParseEntityError, RawEntity};
pub use error::{Error, ErrorKind};
pub(crate) use error::{OrPanic, fail};
pub(crate) use info::Role;
pub use info::{ComponentInfo, ComponentRef};
pub(crate) use kind::RawSchema;
pub use kind::{Has, LocalSchema, Schema};
#[cfg(not(feature = "persist"))]
pub use probe::SerdeOps;
pub(crate) use shape::ShapeKey;
pub use terms::ComponentList;
#[cfg(feature = "persist")]
pub use value::SerdeOps;
#[cfg(feature = "persist")]
pub(crate) use value::{Hashed, Value};
