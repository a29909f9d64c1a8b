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
//! | find by value | [`Context::entities_with`], [`Context::add_index`], [`OrderedIndex`] |
//! | find by place | [`spatial::SpatialIndex`] |
//! | link entities | [`Relation`] |
//! | react to changes | [`Reactive`], [`Collector`], [`Context::listen`], [`Context::on`] |
//! | tell other systems | [`Messages`] |
//! | run frames | [`Feature`], [`System`] |
//! | run systems side by side | [`stage`] |
//! | roll back and undo | [`Timeline`](timeline::Timeline), [`Rewind`] |
//!
//! # Cargo features
//!
//! | feature | default | adds |
//! |---|---|---|
//! | `std` | yes | catching panics, telling threads apart, the clock, AVX2 and `Shared`; without it the library needs only `alloc` |
//! | `parallel` | yes | rayon's threads, for stages and parallel loops; without it they give the same results on one |
//! | `persist` | yes | the `save` module: checksums, diffs, and saves to and from bytes; and `prefab`. It needs no `std` |
//! | `serde` | yes | `persist`, and saves in files |
//! | `tracing` | no | a span for each system that runs |
#![no_std]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;
// Lets the derives name the library from within.
extern crate self as ferritas;

mod context;
#[cfg(feature = "persist")]
mod encoding;
mod fetch;
mod index;
pub mod inspect;
mod macros;
mod matching;
mod message;
mod observe;
#[cfg(feature = "persist")]
pub mod prefab;
mod relation;
#[cfg(feature = "persist")]
pub mod replay;
#[cfg(feature = "persist")]
pub mod save;
mod schema;
mod snapshot;
pub mod spatial;
pub mod stage;
mod storage;
#[cfg(feature = "persist")]
pub mod sync_test;
mod system;
pub mod timeline;
mod util;
pub mod view;

#[cfg(feature = "std")]
pub use context::Shared;
pub use context::{
    AnyContext, Batch, Bundle, Collector, Context, Contexts, CopyComponents, Edits, EntityBuilder, EntityMut,
    EntityRef, Event, Inbox, Includes, Listen, Members, On, OrderedIndex, Others, Query, ReadAccess, Trigger, Visitor,
};
pub use ferritas_macros::{Component, Contexts};
pub use fetch::{Iter, QueryData, QueryItem, ReadOnly, Tracked, With, Without};
pub use index::{Index, KeyLike, Keys, Lookup, OrderedLookup};
pub use matching::{Group, Matcher, Selection};
pub use message::Messages;
pub use observe::Subscription;
pub use relation::Relation;
pub use schema::{
    Component, ComponentInfo, ComponentList, ComponentRef, Entity, Error, ErrorKind, Flag, Has, Indexed, Key,
    Listenable, LocalSchema, ParseEntityError, Schema, Unique, Writable,
};
pub use snapshot::{Rewind, Snapshot};
pub use storage::EntityList;
pub use system::{
    Feature, IntoSystem, Packing, Reactive, Stateless, System, for_each_member, on_cleanup, on_initialize,
    on_tear_down, pack, pack_some,
};

/// What nearly every program needs: `use ferritas::prelude::*;`
///
/// It leaves out names that games like to give their own types, such as `Event`, `Flag` and `Key`.
pub mod prelude {
    #[cfg(feature = "persist")]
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

    pub use crate::context::accessors::*;
    pub use crate::context::{FieldList, FieldType, IsContext, StateField};
    pub use crate::index::{declare_index, declare_ordered_index, ordered_table};
    pub use crate::schema::component::{Cleanup, InPlace, Keyed, Meta, OnTargetDestroyed, copy_key};
    pub use crate::schema::kind::{ComponentSet, Local, SetMember, Threaded, check_schema, expect_set, thread_safe};
    pub use crate::schema::links::{column_count, with_hidden_columns};
    pub use crate::schema::probe::{Abilities, Lacking, Probe};
    pub use crate::schema::relation::{HasTargets, Targets, declare_relation};
    pub use crate::util::const_text::{concat, utf8};
}
