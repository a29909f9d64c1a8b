//! Kinds of context. These traits are `unsafe` because columns trust them for their types.
#![allow(unsafe_code)]

use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;

use super::entity::Entity;
use super::info::{ComponentInfo, ComponentRef};
use crate::util::const_text::{ConstText, equal, stable_hash};

/// The most components that one context can declare.
pub(crate) const MAX_COMPONENTS: usize = 4096;

/// A kind of context: a name and a fixed list of components. Declare one with [`context!`](crate::context).
///
/// # Safety
///
/// Only `context!` may implement it. `components()` returns `COMPONENTS`, `columns()` starts with them,
/// and unless the context is
/// `local`, each of them is `Send + Sync`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of context",
    note = "declare one with `context!({Self}: Position, Velocity)`"
)]
pub unsafe trait Schema: Sized + 'static {
    /// The name in errors, tools and saves.
    const NAME: &'static str;

    /// For constants only: each use at run time would copy the table into the program.
    #[doc(hidden)]
    const COMPONENTS: &'static [ComponentInfo];

    #[doc(hidden)]
    type Mode: Mode;

    /// The components in declared order. A component's position is its *lookup index*.
    fn components() -> &'static [ComponentInfo];

    /// The components, and after them the hidden columns of relations.
    #[doc(hidden)]
    fn columns() -> &'static [ComponentInfo];
}

/// Says that `T` is a component of this kind of context. Use it to bound a generic system.
///
/// # Safety
///
/// Only `context!` may implement it. `components()[INDEX]` exists and describes `T`.
#[diagnostic::on_unimplemented(
    message = "`{T}` is not a component of the context `{Self}`",
    label = "`{Self}` does not declare `{T}`",
    note = "add it to `context!({Self}: …)`, or use the context that has it"
)]
pub unsafe trait Has<T>: Schema {
    /// The lookup index of `T`.
    const INDEX: usize;
}

impl<'a> ComponentRef<'a> {
    #[inline(always)]
    pub(crate) fn of<C: Has<T>, T>(value: &'a T) -> Self {
        // SAFETY: `Has` promises that the info describes `T`, and the value is borrowed.
        unsafe { C::components()[C::INDEX].borrow(core::ptr::from_ref(value).cast_mut().cast()) }
    }
}

/// A kind of context declared `local`: it stays on one thread, and takes values that are not `Send`.
#[diagnostic::on_unimplemented(
    message = "the context `{Self}` is not `local`",
    note = "declare it with `context!(local {Self}: …)`, or use the form of this call that needs `Send`"
)]
pub trait LocalSchema: Schema<Mode = Local> {}

impl<C: Schema> fmt::Debug for Entity<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{self}", C::NAME)
    }
}

/// A kind of context, for code that is not generic over it.
#[derive(Clone, Copy)]
pub(crate) struct RawSchema {
    pub(crate) name: &'static str,
    /// One for each column: the declared components, and then the hidden columns of relations.
    pub(crate) components: &'static [ComponentInfo],
    declared: usize,
    type_id: TypeId,
}

impl RawSchema {
    pub(crate) fn of<C: Schema>() -> Self {
        Self { name: C::NAME, components: C::columns(), declared: C::components().len(), type_id: TypeId::of::<C>() }
    }

    /// The components that users and files know of.
    #[inline(always)]
    pub(crate) fn declared(&self) -> &'static [ComponentInfo] {
        &self.components[..self.declared]
    }

    #[inline(always)]
    pub(crate) fn is<C: Schema>(&self) -> bool {
        self.type_id == TypeId::of::<C>()
    }

    #[cfg(feature = "persist")]
    #[inline(always)]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.type_id == other.type_id
    }
}

/// Whether a context may cross threads. It is `Send + Sync` exactly when such a context is.
pub trait Mode: Sized + 'static {}

#[doc(hidden)]
pub struct Threaded;

#[doc(hidden)]
pub struct Local(PhantomData<*const ()>);

impl Mode for Threaded {}
impl Mode for Local {}

#[diagnostic::on_unimplemented(
    message = "the component `{Self}` is not `Send + Sync`",
    note = "make it so, or declare the context as `context!(local Name: …)`"
)]
pub trait ThreadSafe {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync> ThreadSafe for T {}

#[doc(hidden)]
pub const fn thread_safe<T: ThreadSafe>() {}

/// What `component_set!` declares.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of components",
    label = "only a set can follow `..`",
    note = "list a component without the `..`; declare a set with `component_set!(Name: First, Second)`"
)]
pub trait ComponentSet {}

/// Compiles only for a set.
pub const fn expect_set<T: ComponentSet>() {}

/// Lets a context name the members of a set without knowing their paths.
///
/// `C` is the context that asks. Without a type of its own crate in the path, the compiler would not look
/// up the member of another crate's set when it checks that the context's `Has` implementations differ.
#[doc(hidden)]
pub trait SetMember<C, const N: usize> {
    type Type;
    const NAME: &'static str;
}

/// The first component of a context that answers to the name of another, if there is one, with that name.
pub struct Clash {
    context: &'static str,
    found: Option<(usize, &'static str)>,
}

impl Clash {
    /// Stops the build if it is the component at `index`.
    #[track_caller]
    pub const fn refuse_at(&self, index: usize) {
        match self.found {
            Some((found, name)) if found == index => ConstText::refuse(&[
                "the context `",
                self.context,
                "` has two components that answer to `",
                name,
                "`. If they are one type, list it once. If not, rename one with `#[component(name = \"…\")]`, or \
                 list it as `Type as \"Name\"`.",
            ]),
            _ => {}
        }
    }
}

/// Stops the build if a context has too many components, and looks for two that answer to one name.
#[track_caller]
pub const fn check_schema(context: &'static str, components: &[ComponentInfo]) -> Clash {
    if components.len() > MAX_COMPONENTS {
        ConstText::refuse(&["the context `", context, "` has more than 4096 components. Split it in two."]);
    }
    Clash { context, found: find_clash(components) }
}

const fn find_clash(components: &[ComponentInfo]) -> Option<(usize, &'static str)> {
    // A hash table with chains, since comparing all pairs would exhaust the compiler's patience.
    const NONE: usize = usize::MAX;
    let mut heads = [NONE; 1024];
    let mut earlier = [NONE; MAX_COMPONENTS];
    let mut index = 0;
    while index < components.len() {
        let name = components[index].name();
        let head = &mut heads[stable_hash(name) as usize % 1024];
        let mut other = *head;
        while other != NONE {
            if equal(name, components[other].name()) {
                return Some((index, name));
            }
            other = earlier[other];
        }
        earlier[index] = *head;
        *head = index;
        if let Some(alias) = taken_alias(components, index) {
            return Some((index, alias));
        }
        index += 1;
    }
    None
}

const fn taken_alias(components: &[ComponentInfo], index: usize) -> Option<&'static str> {
    let mut aliases = components[index].aliases();
    while let [alias, rest @ ..] = aliases {
        let mut other = 0;
        while other < components.len() {
            if other != index && components[other].answers_to(alias) {
                return Some(alias);
            }
            other += 1;
        }
        aliases = rest;
    }
    None
}
