//! Components, and the marker traits that their attributes give them.
//!
//! Only the derive may implement these: each needs a hidden item, which is no part of the API.

use core::any::Any;
use core::hash::Hash;

use crate::util::prelude::*;

/// Data that an entity can have. Implement it with [`#[derive(Component)]`](derive@crate::Component).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]` to it, or wrap it in a struct that has the derive",
    note = "if it is a set of components, list it as `..{Self}`"
)]
pub trait Component: Sized + 'static {
    /// The name in errors, tools and saves: the type's own, unless `#[component(name = "…")]` is given.
    const NAME: &'static str;

    #[doc(hidden)]
    const META: Meta<Self>;

    /// `InPlace`, or `Keyed` for a key.
    #[doc(hidden)]
    type Access;
}

/// What the attributes of a component say.
#[doc(hidden)]
pub struct Meta<T> {
    pub aliases: &'static [&'static str],
    /// Makes the one value that a flag has.
    pub flag: Option<fn() -> T>,
    /// Copies a key, which may not be edited in place.
    pub copy_key: Option<fn(&T) -> T>,
    /// Stands for the value in checksums.
    pub checksum: Option<fn(&T) -> u64>,
    pub unique: bool,
    pub transient: bool,
    pub cleanup: Cleanup,
    pub listener_priority: i32,
    pub indices: &'static [IndexDecl],
    pub relation: Option<&'static RelationDecl>,
}

/// What the attribute `relation` declares. Its functions take handles as bits: the module `relation` wraps them.
#[doc(hidden)]
pub struct RelationDecl {
    pub(crate) acyclic: bool,
    /// Whether a source may have several targets.
    pub(crate) many: bool,
    pub(crate) on_target_destroyed: OnTargetDestroyed,
    /// The name of the targets' kind of context.
    pub(super) context: &'static str,
    pub(super) target_bits: fn(&dyn Any, position: usize) -> Option<u64>,
    pub(super) retarget_bits: fn(&mut dyn Any, MapBits<'_>) -> bool,
}

type MapBits<'a> = &'a mut dyn FnMut(u64) -> Option<u64>;

impl RelationDecl {
    /// Whether its links always form trees.
    pub(crate) const fn is_hierarchy(&self) -> bool {
        self.acyclic && !self.many
    }
}

/// What happens to the sources of an entity that is destroyed.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum OnTargetDestroyed {
    Destroy,
    Unlink,
    Leave,
}

/// An index that an attribute of a component declares.
#[doc(hidden)]
pub struct IndexDecl {
    /// The field that it is keyed on, if not the whole component.
    pub(crate) field: Option<&'static str>,
    pub(crate) primary: bool,
    /// A component lists these after its hashed indices.
    pub(crate) ordered: bool,
    /// Makes its table, whose type only the module `index` knows.
    pub(crate) make: fn(column: usize, primary: bool) -> Box<dyn Any>,
    /// Only a hashed index that is not primary has one. As a constant, it is inlined where the component is known.
    pub(crate) move_to_key: Option<MoveToKey>,
}

/// Makes the usual change of an index in one step: the entity with `number` leaves a key that others keep, for the key
/// of `value`, which others have. In any other case it does nothing and returns false.
pub(crate) type MoveToKey = fn(table: &mut dyn Any, number: usize, value: &dyn Any) -> bool;

#[doc(hidden)]
pub fn copy_key<T: Key>(key: &T) -> T {
    key.clone()
}

/// What happens to the entities that have a component at the end of a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Cleanup {
    Keep,
    Remove,
    Destroy,
}

/// A component without data, which is on or off. The derive implements it for structs without fields.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a flag, because it has data",
    note = "use `add`, `replace` and `remove` for a component with fields"
)]
pub trait Flag: Component {
    #[doc(hidden)]
    fn value() -> Self;
}

/// A component that at most one entity has: `#[component(unique)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not unique",
    note = "mark it `#[component(unique)]`, or name the entity that you mean"
)]
pub trait Unique: Component {
    /// A context enforces only what the attribute declares, so this keeps the trait from being implemented by hand.
    #[doc(hidden)]
    const USE_THE_UNIQUE_ATTRIBUTE_INSTEAD: ();
}

/// A component that listeners can follow: `#[component(event)]`.
#[diagnostic::on_unimplemented(message = "`{Self}` has no listeners", note = "mark it `#[component(event)]`")]
pub trait Listenable: Component + Clone {
    #[doc(hidden)]
    const USE_THE_EVENT_ATTRIBUTE_INSTEAD: ();
}

/// A component that an index may be keyed on: `#[component(key)]`, any kind of `index`, or `relation`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a key, so an index cannot depend on it",
    note = "mark it `#[component(key)]`"
)]
pub trait Key: Component<Access = Keyed> + Clone {}

/// A component that may be borrowed mutably: every one that is not a [`Key`].
pub trait Writable: Component + NotAKey {}

impl<T: Component + NotAKey> Writable for T {}

/// Seals [`Writable`].
pub trait NotAKey {}

impl<T: Component<Access: Lends<T>>> NotAKey for T {}

#[doc(hidden)]
pub struct InPlace;

#[doc(hidden)]
pub struct Keyed;

/// Carries the error of [`Writable`]: for `&mut T`, rustc passes over the message of a trait that `T` itself lacks.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be borrowed mutably, because an index is keyed on it",
    label = "the index would go stale",
    note = "use `replace` or `modify`, which move the entity to its new key"
)]
pub trait Lends<T> {}

impl<T> Lends<T> for InPlace {}

/// A component with a declared index. `N` counts its indices in the order they are written.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no index",
    note = "mark it, or one of its fields, `#[component(index)]` or `#[component(primary_index)]`"
)]
pub trait Indexed<const N: usize = 0>: Key {
    /// What entities are looked up by: the component, or the marked field.
    type Key: Hash + Eq + Clone + Send + Sync + 'static;

    #[doc(hidden)]
    fn key(&self) -> &Self::Key;
}
