//! Finds out which standard traits a concrete type has, so that components need no attributes for it.
//!
//! `Probe::<T>::CLONE` means the inherent constant if `T` is `Clone`, and the one of [`Lacking`] if not.
#![doc(hidden)]
#![allow(unsafe_code)]

use core::any::Any;
use core::fmt;
use core::marker::PhantomData;

use super::component::Component;
#[cfg(feature = "persist")]
use super::value::SerdeOps;

/// Clones a number of adjacent values. If a clone panics, none are left at the destination.
pub(crate) type CloneRun = unsafe fn(from: *const u8, to: *mut u8, count: usize);

pub(super) type DebugFn = fn(&dyn Any, &mut fmt::Formatter<'_>) -> fmt::Result;

/// Evidence about `T`. Only this module can make one that holds something.
pub struct Found<T, V>(pub(crate) Option<V>, PhantomData<fn(T) -> T>);

impl<T, V> Found<T, V> {
    const NO: Self = Self(None, PhantomData);

    const fn yes(value: V) -> Self {
        Self(Some(value), PhantomData)
    }
}

impl<T, V: Copy> Found<T, V> {
    pub const fn get(self) -> Option<V> {
        self.0
    }
}

pub struct IsCopy;

pub struct IsThreadSafe;

/// What the probes found for one type.
pub struct Abilities<T> {
    pub clone: Found<T, CloneRun>,
    pub copy: Found<T, IsCopy>,
    pub thread_safe: Found<T, IsThreadSafe>,
    pub debug: Found<T, DebugFn>,
    pub serde: Found<T, SerdeOps>,
}

/// Without serde no type has any.
#[cfg(not(feature = "persist"))]
#[derive(Clone, Copy)]
pub enum SerdeOps {}

pub struct Probe<T>(PhantomData<T>);

pub trait Lacking<T> {
    const CLONE: Found<T, CloneRun> = Found::NO;
    const COPY: Found<T, IsCopy> = Found::NO;
    const THREAD_SAFE: Found<T, IsThreadSafe> = Found::NO;
    const DEBUG: Found<T, DebugFn> = Found::NO;
    const DEFAULT: Found<T, fn() -> T> = Found::NO;
    const SERDE: Found<T, SerdeOps> = Found::NO;
    const END_TICK: Option<fn(&mut T)> = None;
}

impl<T> Lacking<T> for Probe<T> {}

impl<T: Clone> Probe<T> {
    pub const CLONE: Found<T, CloneRun> = Found::yes(clone_run::<T>);
}

impl<T: Copy> Probe<T> {
    pub const COPY: Found<T, IsCopy> = Found::yes(IsCopy);
}

impl<T: Send + Sync> Probe<T> {
    pub const THREAD_SAFE: Found<T, IsThreadSafe> = Found::yes(IsThreadSafe);
}

impl<T: fmt::Debug + 'static> Probe<T> {
    pub const DEBUG: Found<T, DebugFn> = Found::yes(|value, f| expect::<T>(value).fmt(f));
}

impl<T: Default> Probe<T> {
    pub const DEFAULT: Found<T, fn() -> T> = Found::yes(T::default);
}

#[cfg(feature = "persist")]
impl<T: serde::Serialize + serde::de::DeserializeOwned + 'static> Probe<T> {
    pub const SERDE: Found<T, SerdeOps> = Found::yes(SerdeOps::of::<T>());
}

fn expect<T: 'static>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("operations are applied only to the type they were made for")
}

/// The values written so far, which are dropped if making the next one panics.
struct Written<T> {
    first: *mut T,
    count: usize,
}

impl<T> Drop for Written<T> {
    fn drop(&mut self) {
        // SAFETY: `fill` has initialised `count` values from `first` on, and nobody else owns them yet.
        unsafe { core::ptr::slice_from_raw_parts_mut(self.first, self.count).drop_in_place() }
    }
}

/// # Safety
///
/// `to` has room for `count` values.
#[inline(always)]
unsafe fn fill<T>(to: *mut T, count: usize, make: impl Fn(usize) -> T) {
    let mut written = Written { first: to, count: 0 };
    while written.count < count {
        // SAFETY: the position is below `count`.
        unsafe { to.add(written.count).write(make(written.count)) };
        written.count += 1;
    }
    core::mem::forget(written);
}

/// # Safety
///
/// `from` points to `count` values of `T`, and `to` to room for as many elsewhere.
unsafe fn clone_run<T: Clone>(from: *const u8, to: *mut u8, count: usize) {
    // SAFETY: promised by the caller.
    unsafe { fill(to.cast::<T>(), count, |at| (*from.cast::<T>().add(at)).clone()) }
}

/// Clones a flag by making it anew, so that flags need not be `Clone`.
///
/// # Safety
///
/// `to` has room for `count` values of `T`.
pub(super) unsafe fn make_flags<T: Component>(_: *const u8, to: *mut u8, count: usize) {
    let make = T::META.flag.expect("only flags are made from nothing");
    // SAFETY: promised by the caller.
    unsafe { fill(to.cast::<T>(), count, |_| make()) }
}
