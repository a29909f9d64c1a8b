//! The components that an entity is spawned with.

use core::any::Any;

use super::untyped::Core;
use crate::schema::ShapeKey;
use crate::schema::terms::{Listed, Terms, for_tuples};
use crate::schema::{Component, Has, Schema};
use crate::storage::{Moved, Slot, Source, TypedStorage};

/// One component of the context `C`, a tuple of up to 12, or an `Option` of either; they may nest.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a bundle of the context `{C}`",
    label = "something here is not a component of `{C}`",
    note = "give each value's type `#[derive(Component)]` and a place in `context!({C}: …)`",
    note = "wrap a number, a string or another crate's type in a struct of your own"
)]
pub trait Bundle<C: Schema>: Parts<C> + 'static {}

pub trait Parts<C: Schema>: Listed<C> + Sized {
    /// Stops the build if a component repeats. The error shows the user's line only if the function that
    /// the user calls reads it, so each does.
    const DISTINCT: () = Self::TERMS.refuse_repeats::<C>();

    /// How closely the most closely watched of the components is watched.
    fn watch(storage: &TypedStorage<C>) -> u8;

    /// The sum of the shapes of the components that are `None`.
    #[inline(always)]
    fn absent_shape(&self) -> ShapeKey {
        ShapeKey::EMPTY
    }

    fn insert(self, storage: &mut TypedStorage<C>, slot: Slot);

    fn take_staged(core: &mut Core) -> Option<Self>;

    /// Shows `visit` each component once, with its column. [`split`] relies on that.
    fn each_value(&mut self, visit: &mut dyn FnMut(usize, &mut dyn Any));
}

/// Hands each component to `take`, with its column. They move from where they are, since a debug build has a copy on
/// the stack for each call that a value is passed to.
#[allow(unsafe_code)]
pub(crate) fn split<C: Schema, B: Parts<C>>(bundle: &mut Option<B>, take: &mut dyn FnMut(usize, &mut dyn Source)) {
    struct Forget<'a, B>(&'a mut Option<B>);

    impl<B> Drop for Forget<'_, B> {
        fn drop(&mut self) {
            // SAFETY: the pointer is from a reference.
            unsafe { core::ptr::write(self.0, None) };
        }
    }

    let bundle = Forget(bundle);
    if let Some(parts) = bundle.0 {
        // SAFETY: the bundle owns each value, shows it once, and is forgotten afterwards even if `take` panics.
        parts.each_value(&mut |column, value| take(column, &mut unsafe { Moved::new(value) }));
    }
}

/// Puts each component in its column's staging slot.
pub(crate) fn stage<C: Schema, B: Parts<C>>(bundle: &mut Option<B>, core: &mut Core) {
    split(bundle, &mut |column, value| core.stage_for_spawn(column, value));
}

#[diagnostic::do_not_recommend]
impl<C: Has<T>, T: Component> Bundle<C> for T {}

impl<C: Has<T>, T: Component> Parts<C> for T {
    #[inline(always)]
    fn watch(storage: &TypedStorage<C>) -> u8 {
        storage.column_of::<T>().watch
    }

    #[inline(always)]
    fn insert(self, storage: &mut TypedStorage<C>, slot: Slot) {
        // The slot is new and bundles have no repeats, so this is never refused.
        storage.insert(slot, self);
    }

    fn take_staged(core: &mut Core) -> Option<Self> {
        core.storage.take_staged(C::INDEX)
    }

    fn each_value(&mut self, visit: &mut dyn FnMut(usize, &mut dyn Any)) {
        visit(C::INDEX, self);
    }
}

#[diagnostic::do_not_recommend]
impl<C: Schema, B: Bundle<C>> Bundle<C> for Option<B> {}

impl<C, B: Listed<C>> Listed<C> for Option<B> {
    const TERMS: Terms = B::TERMS;

    #[inline(always)]
    fn each(visit: &mut impl FnMut(usize)) {
        B::each(visit);
    }
}

impl<C: Schema, B: Parts<C>> Parts<C> for Option<B> {
    #[inline(always)]
    fn watch(storage: &TypedStorage<C>) -> u8 {
        B::watch(storage)
    }

    #[inline(always)]
    fn absent_shape(&self) -> ShapeKey {
        self.as_ref().map_or(const { B::TERMS.placement(C::COMPONENTS).0 }, B::absent_shape)
    }

    #[inline(always)]
    fn insert(self, storage: &mut TypedStorage<C>, slot: Slot) {
        if let Some(bundle) = self {
            bundle.insert(storage, slot);
        }
    }

    fn take_staged(core: &mut Core) -> Option<Self> {
        Some(B::take_staged(core))
    }

    fn each_value(&mut self, visit: &mut dyn FnMut(usize, &mut dyn Any)) {
        if let Some(bundle) = self {
            bundle.each_value(visit);
        }
    }
}

macro_rules! bundle_tuple {
    ($($type:ident $value:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<C: Schema, $($type: Bundle<C>),*> Bundle<C> for ($($type,)*) {}

        impl<C: Schema, $($type: Parts<C>),*> Parts<C> for ($($type,)*) {
            #[inline(always)]
            fn watch(_storage: &TypedStorage<C>) -> u8 {
                0 $(| $type::watch(_storage))*
            }

            #[inline(always)]
            fn absent_shape(&self) -> ShapeKey {
                let ($($value,)*) = self;
                ShapeKey::EMPTY $(.with($value.absent_shape()))*
            }

            #[inline(always)]
            fn insert(self, _storage: &mut TypedStorage<C>, _slot: Slot) {
                let ($($value,)*) = self;
                $($value.insert(_storage, _slot);)*
            }

            fn take_staged(_core: &mut Core) -> Option<Self> {
                Some(($($type::take_staged(_core)?,)*))
            }

            fn each_value(&mut self, _visit: &mut dyn FnMut(usize, &mut dyn Any)) {
                let ($($value,)*) = self;
                $($value.each_value(_visit);)*
            }
        }
    };
}
for_tuples!(bundle_tuple);
