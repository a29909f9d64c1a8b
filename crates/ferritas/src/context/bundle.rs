//! The components that an entity is spawned with.

use super::untyped::Core;
use crate::schema::terms::{Listed, Terms, for_tuples};
use crate::schema::{Component, Has, Schema};
use crate::storage::{Slot, Source, TypedStorage};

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
    fn absent_shape(&self) -> u64 {
        0
    }

    fn insert(self, storage: &mut TypedStorage<C>, slot: Slot);

    /// Puts each component in its column's staging slot.
    fn stage(self, core: &mut Core);

    fn take_staged(core: &mut Core) -> Option<Self>;

    /// Hands each component to `take`, with its column.
    fn split(self, take: &mut dyn FnMut(usize, &mut dyn Source));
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

    fn stage(self, core: &mut Core) {
        core.stage_for_spawn(C::INDEX, &mut Some(self));
    }

    fn take_staged(core: &mut Core) -> Option<Self> {
        core.storage.take_staged(C::INDEX)
    }

    fn split(self, take: &mut dyn FnMut(usize, &mut dyn Source)) {
        take(C::INDEX, &mut Some(self));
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
    fn absent_shape(&self) -> u64 {
        self.as_ref().map_or(const { B::TERMS.placement(C::COMPONENTS).0 }, B::absent_shape)
    }

    #[inline(always)]
    fn insert(self, storage: &mut TypedStorage<C>, slot: Slot) {
        if let Some(bundle) = self {
            bundle.insert(storage, slot);
        }
    }

    fn stage(self, core: &mut Core) {
        if let Some(bundle) = self {
            bundle.stage(core);
        }
    }

    fn take_staged(core: &mut Core) -> Option<Self> {
        Some(B::take_staged(core))
    }

    fn split(self, take: &mut dyn FnMut(usize, &mut dyn Source)) {
        if let Some(bundle) = self {
            bundle.split(take);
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
            fn absent_shape(&self) -> u64 {
                let ($($value,)*) = self;
                0u64 $(.wrapping_add($value.absent_shape()))*
            }

            #[inline(always)]
            fn insert(self, _storage: &mut TypedStorage<C>, _slot: Slot) {
                let ($($value,)*) = self;
                $($value.insert(_storage, _slot);)*
            }

            fn stage(self, _core: &mut Core) {
                let ($($value,)*) = self;
                $($value.stage(_core);)*
            }

            fn take_staged(_core: &mut Core) -> Option<Self> {
                Some(($($type::take_staged(_core)?,)*))
            }

            fn split(self, _take: &mut dyn FnMut(usize, &mut dyn Source)) {
                let ($($value,)*) = self;
                $($value.split(_take);)*
            }
        }
    };
}
for_tuples!(bundle_tuple);
