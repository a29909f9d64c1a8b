//! Components whose type is known only at run time.
#![allow(unsafe_code)]

use core::alloc::Layout;
use core::any::{Any, TypeId};
use core::fmt;
use core::marker::PhantomData;
use core::ptr::NonNull;

use super::SerdeOps;
use super::component::{Cleanup, Component, IndexDecl, RelationDecl};
use super::probe::{Abilities, CloneRun, DebugFn, make_flags};
#[cfg(feature = "persist")]
use super::value::{Value, read_flag};
#[cfg(feature = "persist")]
use crate::encoding::MapHandles;
use crate::util::const_text::{equal, stable_hash};
use crate::util::prelude::*;

/// What a column holds: a declared component, or the type of that name in the module `links`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Declared,
    Link,
    Links,
    SourceList,
}

/// One entry in the lookup of a context's components; see [`Schema::components`](crate::Schema::components).
pub struct ComponentInfo {
    name: &'static str,
    aliases: &'static [&'static str],
    index: usize,
    type_name: fn() -> &'static str,
    type_id: fn() -> TypeId,
    pub(crate) layout: Layout,
    pub(crate) needs_drop: bool,
    /// Gives a pointer the vtable of the type, and with it the destructor.
    pub(crate) as_any: fn(*mut u8) -> *mut dyn Any,
    pub(crate) clone: Option<CloneRun>,
    /// Whether cloning is copying the bytes.
    pub(crate) copy: bool,
    pub(crate) thread_safe: bool,
    debug: Option<DebugFn>,
    #[cfg_attr(not(feature = "persist"), expect(dead_code))]
    pub(crate) serde: Option<SerdeOps>,
    #[cfg_attr(not(feature = "persist"), expect(dead_code))]
    pub(crate) checksum: Option<fn(&dyn Any) -> u64>,
    flag: Option<fn() -> Box<dyn Any>>,
    unique: bool,
    transient: bool,
    pub(crate) key: bool,
    pub(crate) cleanup: Cleanup,
    pub(crate) indices: &'static [IndexDecl],
    pub(crate) relation: Option<&'static RelationDecl>,
    /// For a relation, the first of its hidden columns.
    links: usize,
    role: Role,
    /// What the component adds to the shape that an entity is placed by.
    pub(crate) shape: u64,
}

fn as_any<T: 'static>(value: *mut u8) -> *mut dyn Any {
    value.cast::<T>()
}

fn own_checksum<T: Component>(value: &dyn Any) -> u64 {
    T::META.checksum.zip(value.downcast_ref()).map(|(own, value)| own(value)).expect("it is a `T`, which has one")
}

fn boxed_flag<T: Component>() -> Box<dyn Any> {
    Box::new(T::META.flag.expect("only flags are made from nothing")())
}

impl ComponentInfo {
    #[doc(hidden)]
    pub const fn of<T: Component>(name: &'static str, index: usize, abilities: Abilities<T>) -> Self {
        let meta = T::META;
        let is_flag = meta.flag.is_some();
        Self {
            name,
            aliases: meta.aliases,
            index,
            type_name: core::any::type_name::<T>,
            type_id: TypeId::of::<T>,
            layout: Layout::new::<T>(),
            needs_drop: core::mem::needs_drop::<T>(),
            as_any: as_any::<T>,
            clone: match abilities.clone.0 {
                None if is_flag => Some(make_flags::<T>),
                clone => clone,
            },
            copy: abilities.copy.0.is_some() || is_flag && size_of::<T>() == 0 && !core::mem::needs_drop::<T>(),
            thread_safe: abilities.thread_safe.0.is_some(),
            debug: abilities.debug.0,
            serde: abilities.serde.0,
            checksum: if meta.checksum.is_some() { Some(own_checksum::<T>) } else { None },
            flag: if is_flag { Some(boxed_flag::<T>) } else { None },
            unique: meta.unique,
            transient: meta.transient,
            key: meta.copy_key.is_some(),
            cleanup: meta.cleanup,
            indices: meta.indices,
            relation: meta.relation,
            links: 0,
            role: Role::Declared,
            shape: if meta.transient { 0 } else { stable_hash(name) },
        }
    }

    pub(super) const fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(super) const fn placed(&self, name: &'static str, index: usize, links: usize) -> Self {
        // A hidden column has the name of its relation, and checksums tell columns apart by their shapes.
        let shape = if self.transient { 0 } else { stable_hash(name).wrapping_add(self.role as u64) };
        Self { name, index, links, shape, ..*self }
    }

    #[inline(always)]
    pub(crate) const fn role(&self) -> Role {
        self.role
    }

    /// The hidden column of a relation that has the links of each source.
    #[inline(always)]
    pub(crate) const fn links_column(&self) -> usize {
        self.links
    }

    /// The hidden column of a relation that has the list of each target.
    #[inline(always)]
    pub(crate) const fn lists_column(&self) -> usize {
        self.links + 1
    }

    /// The name in errors, tools and saves.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Earlier names, under which old saves may hold the component.
    pub const fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// Whether `name` is the name or one of the aliases.
    pub(crate) const fn answers_to(&self, name: &str) -> bool {
        let mut aliases = self.aliases;
        while let [alias, rest @ ..] = aliases {
            if equal(alias, name) {
                return true;
            }
            aliases = rest;
        }
        equal(self.name, name)
    }

    /// The lookup index: the position among the components of the context.
    pub const fn index(&self) -> usize {
        self.index
    }

    /// The full path of the Rust type.
    pub fn type_name(&self) -> &'static str {
        (self.type_name)()
    }

    /// The identity of the Rust type.
    pub fn value_type(&self) -> TypeId {
        (self.type_id)()
    }

    /// The bytes that one value takes, without what it owns on the heap.
    pub const fn size(&self) -> usize {
        self.layout.size()
    }

    /// Whether it is a [`Flag`](crate::Flag).
    pub const fn is_flag(&self) -> bool {
        self.flag.is_some()
    }

    /// Whether at most one entity has it.
    pub const fn is_unique(&self) -> bool {
        self.unique
    }

    /// Whether it is a [`Relation`](crate::Relation).
    pub const fn is_relation(&self) -> bool {
        self.relation.is_some()
    }

    /// Whether snapshots, saves and checksums leave it out.
    pub const fn is_transient(&self) -> bool {
        self.transient
    }

    /// Whether it is `Clone`, or a flag.
    pub const fn is_cloneable(&self) -> bool {
        self.clone.is_some()
    }

    /// Whether it is `Debug`. Other values print as the component's name.
    pub const fn is_debug(&self) -> bool {
        self.debug.is_some()
    }

    /// Looks at a value that no entity holds. Returns `None` if it is of another type.
    pub fn view<'a>(&'static self, value: &'a dyn Any) -> Option<ComponentRef<'a>> {
        (value.type_id() == self.value_type()).then_some(ComponentRef {
            info: self,
            value: NonNull::from(value).cast(),
            borrow: PhantomData,
        })
    }

    /// The value of a flag, for [`Context::add_by_index`](crate::Context::add_by_index).
    pub fn flag_value(&self) -> Option<Box<dyn Any>> {
        self.flag.map(|make| make())
    }

    /// # Safety
    ///
    /// `value` points to a value of this type that is not written during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn borrow<'a>(&'static self, value: *mut u8) -> ComponentRef<'a> {
        // SAFETY: promised by the caller.
        ComponentRef { info: self, value: unsafe { NonNull::new_unchecked(value) }, borrow: PhantomData }
    }

    /// # Safety
    ///
    /// `value` points to a value of this type that is never used again.
    pub(crate) unsafe fn drop_value(&self, value: *mut u8) {
        // SAFETY: promised by the caller.
        unsafe { (self.as_any)(value).drop_in_place() }
    }
}

#[cfg(feature = "persist")]
impl ComponentInfo {
    /// Whether it is `Serialize` and `Deserialize`, or a flag.
    pub const fn is_serializable(&self) -> bool {
        self.serde.is_some() || self.is_flag()
    }

    /// Reads a value as saves spell it, for [`Context::replace_by_index`](crate::Context::replace_by_index).
    /// A flag is `null` or `{}`.
    ///
    /// # Errors
    ///
    /// Fails if the data does not fit the type, or the type is not [serializable](Self::is_serializable).
    pub fn deserialize<'de, D: serde::Deserializer<'de>>(&self, deserializer: D) -> Result<Box<dyn Any>, D::Error> {
        self.read(deserializer, None)
    }

    /// Like [`deserialize`](Self::deserialize), and can rewrite the handles within the value.
    pub(crate) fn read<'de, D: serde::Deserializer<'de>>(
        &self,
        format: D,
        handles: Option<MapHandles<'_>>,
    ) -> Result<Box<dyn Any>, D::Error> {
        match (self.flag, self.serde) {
            (Some(make), _) => read_flag(format).map(|()| make()),
            (None, Some(ops)) => ops.read(format, handles),
            (None, None) => Err(serde::de::Error::custom(self.lacks_serde())),
        }
    }

    /// `None` for a flag, and for what is not serializable.
    #[inline]
    pub(crate) fn value_ops(&self) -> Option<SerdeOps> {
        self.serde.filter(|_| !self.is_flag())
    }

    fn lacks_serde(&self) -> String {
        format!("{} is not serializable. Derive `Serialize` and `Deserialize` for it.", self.name)
    }
}

impl fmt::Debug for ComponentInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ComponentInfo").field("name", &self.name).field("index", &self.index).finish_non_exhaustive()
    }
}

/// A borrowed component of any type. It is `Debug`, and `Serialize` as far as its type is.
///
/// To a human-readable format it is spelt as in saves, but a flag is `null`.
#[derive(Clone, Copy)]
pub struct ComponentRef<'a> {
    info: &'static ComponentInfo,
    /// Always of the type that `info` describes. Without a vtable, the whole is passed in two registers.
    value: NonNull<u8>,
    borrow: PhantomData<&'a dyn Any>,
}

impl<'a> ComponentRef<'a> {
    /// Which component it is.
    pub fn info(self) -> &'static ComponentInfo {
        self.info
    }

    /// The value, if it is a `T`.
    pub fn downcast<T: Component>(self) -> Option<&'a T> {
        // SAFETY: the value is borrowed for `'a`, and is a `T`.
        (self.info.value_type() == TypeId::of::<T>()).then(|| unsafe { self.value.cast().as_ref() })
    }

    #[inline]
    pub(crate) fn as_any(self) -> &'a dyn Any {
        // SAFETY: the value is borrowed for `'a`, and is of the type that `info` describes.
        unsafe { &*(self.info.as_any)(self.value.as_ptr()) }
    }

    /// `None` for a flag, and for what is not serializable.
    #[cfg(feature = "persist")]
    #[inline]
    pub(crate) fn as_value(self) -> Option<Value<'a>> {
        self.info.value_ops().map(|ops| Value { ops, any: self.as_any() })
    }

    pub(crate) fn as_ptr(self) -> *const u8 {
        self.value.as_ptr()
    }
}

impl fmt::Debug for ComponentRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.info.debug {
            Some(debug) => debug(self.as_any(), f),
            None => f.write_str(self.info.name),
        }
    }
}

#[cfg(feature = "persist")]
impl serde::Serialize for ComponentRef<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.as_value() {
            _ if self.info.is_flag() => serializer.serialize_unit(),
            Some(value) => value.serialize(serializer),
            None => Err(serde::ser::Error::custom(self.info.lacks_serde())),
        }
    }
}
