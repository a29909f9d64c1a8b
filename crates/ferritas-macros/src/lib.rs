//! The derives of ferritas. Depend on `ferritas`, which re-exports them.

mod accessors;
mod attributes;
mod component;
mod contexts;
mod declare;
mod errors;
mod list;
mod options;
mod relation;
mod reserved;

use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, parse_macro_input};

/// Makes a struct or an enum a component, and generates its accessors.
///
/// # Accessors
///
/// They are the methods of a trait `NameAccessors` beside the type, so `use components::*` brings them.
///
/// | component | on an entity | on a builder |
/// |---|---|---|
/// | `struct Position { x, y }` | `position()`, `has_position()`, `add_position(x, y)`, `replace_position(x, y)`, `modify_position(f)`, `remove_position()` | `with_position(x, y)` |
/// | `struct Movable;` | `is_movable()`, `set_movable(bool)` | `with_movable()` |
///
/// For an enum, or a struct with fields that are less visible than it is, they take the whole value.
/// A `unique` component has them on the context too, with `set_name(…)` and `name_entity()`. An index gives
/// the context `entities_with_name(&key)`, and a primary one `entity_with_name(&key)`, through `NameLookups`;
/// on a field, its name is appended. `Others` has these lookups too.
///
/// # Attributes
///
/// | `#[component(…)]` | meaning |
/// |---|---|
/// | `unique` | at most one entity has it |
/// | `event`, `event(priority = N)` | listeners can follow it; it must be `Clone` |
/// | `cleanup = remove`, `cleanup = destroy` | at the end of each frame it is removed, or its entity destroyed |
/// | `index`, `primary_index` | entities are found by it, or by the field so marked; a primary key does not repeat |
/// | `ordered_index` | entities are sorted by it, or by the field so marked: `entities_by_health(..20)` |
/// | `key` | indices may depend on it, so it is never borrowed mutably; it must be `Clone`; an index implies it |
/// | `relation(on_target_destroyed = destroy)` | it points to other entities, and is a `key`; or `unlink`, or `leave`; `acyclic` refuses cycles; see `Relation` |
/// | `target` | on a field of a relation: it holds the targets, where several fields could |
/// | `transient` | snapshots, saves and checksums leave it out: for views and caches |
/// | `name = "…"` | its name in errors, tools and saves |
/// | `alias = "…"` | an earlier name, which old saves may use; it may be repeated |
/// | `checksum = path` | a `fn(&Self) -> u64` that stands for the value in checksums; see `save::hash` |
/// | `accessor = "…"` | the stem of the accessors, in place of the type's name in snake case |
/// | `prefix = "…"` | a flag's prefix, in place of `is`; it may be empty |
/// | `no_accessors` | generates none |
/// | `crate = "…"` | the path of ferritas, where another crate re-exports it |
#[proc_macro_derive(Component, attributes(component))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    let (input, errors) = (parse_macro_input!(input as DeriveInput), errors::Errors::default());
    let component = component::Component::new(&input, &errors);
    let (main, markers) = (component.main_impl(), component.marker_impls());
    let accessors = component.attributes.no_accessors.is_none().then(|| accessors::expand(&component, &errors));
    quote!(#errors #main #markers #accessors).into()
}

/// Makes a struct of contexts something that features run on, and that can be snapshotted and saved.
///
/// Each field is a `Context`, each of another kind, unless it is marked:
///
/// | `#[contexts(…)]` | meaning |
/// |---|---|
/// | `state` | part of snapshots, saves and checksums: an RNG, a clock; it must be `Clone + Send + Sync` |
/// | `skip` | a service, which ferritas leaves alone |
/// | `alias = "…"` | an earlier name of a state field, or of a context's kind, which old saves may use; it may be repeated |
/// | `default = value` | what a state field is after loading a save that lacks it, in place of its `Default` |
/// | `checksum = path` | a `fn(&T) -> u64` that stands for a state field in checksums; see `save::hash` |
///
/// The struct also gets `default_context()` and `default_context_mut()`, for its first context. On the
/// struct itself, `#[contexts(crate = "…")]` gives the path of ferritas.
#[proc_macro_derive(Contexts, attributes(contexts))]
pub fn derive_contexts(input: TokenStream) -> TokenStream {
    contexts::expand(&parse_macro_input!(input as DeriveInput)).into()
}

/// The body of `context!` and `component_set!`.
#[doc(hidden)]
#[proc_macro]
pub fn declare(input: TokenStream) -> TokenStream {
    parse_macro_input!(input as list::Declaration).expand().into()
}
