//! A fast, reactive Entity-Component-System with exact rollback, in the manner of Entitas.
//!
//! ```
//! use ferritas::prelude::*;
//!
//! #[derive(Component)]
//! struct Health(i32);
//! context!(Game: Health);
//!
//! // Runs only when some entity's health has changed, and gets just those entities.
//! fn die(game: &mut Context<Game>, hurt: Batch<Game>) {
//!     for entity in hurt {
//!         if game.get::<Health>(entity).is_some_and(|health| health.0 <= 0) {
//!             game.destroy(entity);
//!         }
//!     }
//! }
//!
//! let mut game = Context::<Game>::new();
//! let mut systems = Feature::new("game").with(Reactive::new(&mut game, Matcher::all_of::<Health>().added(), die));
//!
//! let hero = game.spawn(Health(10));
//! game.entity_mut(hero).replace_health(0);
//! systems.tick(&mut game);
//! assert!(!game.contains(hero));
//! ```
//!
//! | to | start at |
//! |---|---|
//! | declare data | [`#[derive(Component)]`](derive@Component), [`context!`], [`#[derive(Contexts)]`](derive@Contexts) |
//! | create and edit entities | [`Context`], [`EntityMut`] |
//! | select and iterate | [`Matcher`], [`Group`], [`Context::query`], [`Context::read`] |
//! | find by value | [`Context::entities_with`], [`Context::add_index`] |
//! | react to changes | [`Reactive`], [`Collector`], [`Context::listen`], [`Context::on`] |
//! | run frames | [`Feature`], [`System`] |
//! | roll back | [`Rewind`] |
//!
//! # Cargo features
//!
//! | feature | default | adds |
//! |---|---|---|
//! | `std` | yes | nothing yet: it must be on, and the others imply it |
//! | `parallel` | yes | `par_for_each`, on rayon's threads |
//! | `serde` | yes | the `save` module: saves, checksums and diffs |
//! | `tracing` | no | a span for each system that runs |
#![warn(missing_docs)]

// The feature exists so that a `no_std` build can come later without breaking anybody.
#[cfg(not(feature = "std"))]
compile_error!("ferritas needs its `std` feature: add `features = [\"std\"]` beside `default-features = false`");

#[cfg(feature = "serde")]
extern crate alloc;
// Lets the derives name the library from within.
extern crate self as ferritas;

mod accessors;
mod bits;
mod collector;
mod component;
mod context;
#[cfg(feature = "serde")]
mod digest;
#[cfg(feature = "serde")]
mod encoding;
mod entity;
mod error;
mod event;
mod fault;
mod group;
mod handles;
mod index;
pub mod inspect;
mod macros;
mod matcher;
mod pattern;
mod query;
#[cfg(feature = "serde")]
pub mod save;
mod snapshot;
mod storage;
mod system;
mod terms;
mod text;

pub use collector::{Batch, Collector, Trigger};
pub use component::{Component, Flag, Indexed, Key, Listenable, Unique, Writable};
pub use context::{
    AnyContext, Bundle, Context, Contexts, CopyComponents, EntityBuilder, EntityMut, EntityRef, Includes, Shared,
    Visitor,
};
pub use entity::{Entity, ParseEntityError};
pub use error::{Error, ErrorKind};
pub use event::{Edits, Event, Inbox, Listen, On, Subscription};
pub use ferritas_macros::{Component, Contexts};
pub use group::{Group, Members, Selection};
pub use handles::EntityList;
pub use index::{Index, KeyLike, Keys, Lookup};
pub use matcher::Matcher;
pub use query::{Iter, Others, Query, QueryData, QueryItem, ReadOnly, Tracked, With, Without};
pub use snapshot::{Rewind, Snapshot};
pub use storage::{ComponentInfo, ComponentRef, Has, LocalSchema, Schema};
pub use system::{
    Feature, IntoSystem, Reactive, Stateless, System, for_each_member, on_cleanup, on_initialize, on_tear_down,
};
pub use terms::ComponentList;

/// What nearly every program needs: `use ferritas::prelude::*;`
///
/// It leaves out names that games like to give their own types, such as `Event`, `Flag` and `Key`.
pub mod prelude {
    #[cfg(feature = "serde")]
    pub use crate::save::Persist;
    pub use crate::{
        Batch, Collector, Component, Context, Contexts, Entity, Feature, Group, Has, IntoSystem, Matcher, On, Reactive,
        Rewind, Schema, System, Tracked, component_set, context, for_each_member, on_cleanup, on_initialize,
        on_tear_down,
    };
}

/// What only the macros need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use ferritas_macros::declare;

    pub use crate::accessors::*;
    pub use crate::component::{Cleanup, Meta, copy_key};
    pub use crate::context::{IsContext, StateField};
    pub use crate::index::IndexDecl;
    pub use crate::storage::{Abilities, Lacking, Local, Probe, SetMember, Threaded, check_schema, thread_safe};
    pub use crate::text::{concat, utf8};
}
