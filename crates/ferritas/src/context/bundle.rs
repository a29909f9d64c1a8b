//! The components that an entity is spawned with.

use crate::component::Component;
use crate::storage::{Has, Schema, Storage};
use crate::terms::{Listed, for_tuples};

/// One component of the context `C`, or a tuple of up to 12; tuples may nest.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component of the context `{C}`, nor a tuple of them",
    note = "a component needs `#[derive(Component)]` and a place in `context!({C}: …)`"
)]
pub trait Bundle<C: Schema>: Parts<C> + 'static {}

pub trait Parts<C: Schema>: Listed<C> + Sized {
    /// Stops the build if a component repeats. The error shows the user's line only if the function that
    /// the user calls reads it, so each does.
    const DISTINCT: () = Self::TERMS.refuse_repeats::<C>();

    /// How closely the most closely watched of the components is watched.
    fn watch(storage: &Storage<C>) -> u8;

    fn insert(self, storage: &mut Storage<C>, slot: usize);

    /// Puts each component in its column's hand.
    fn hold(self, storage: &mut Storage<C>);

    fn take_held(storage: &mut Storage<C>) -> Option<Self>;
}

impl<C: Has<T>, T: Component> Bundle<C> for T {}

impl<C: Has<T>, T: Component> Parts<C> for T {
    #[inline(always)]
    fn watch(storage: &Storage<C>) -> u8 {
        storage.column_of::<T>().watch
    }

    #[inline(always)]
    fn insert(self, storage: &mut Storage<C>, slot: usize) {
        // The slot is new and bundles have no repeats, so this is never refused.
        _ = storage.insert(slot, self);
    }

    fn hold(self, storage: &mut Storage<C>) {
        storage.hold(self);
    }

    fn take_held(storage: &mut Storage<C>) -> Option<Self> {
        storage.take_held()
    }
}

macro_rules! bundle_tuple {
    ($($type:ident $value:ident)*) => {
        impl<C: Schema, $($type: Bundle<C>),*> Bundle<C> for ($($type,)*) {}

        impl<C: Schema, $($type: Parts<C>),*> Parts<C> for ($($type,)*) {
            #[inline(always)]
            fn watch(_storage: &Storage<C>) -> u8 {
                0 $(| $type::watch(_storage))*
            }

            #[inline(always)]
            fn insert(self, _storage: &mut Storage<C>, _slot: usize) {
                let ($($value,)*) = self;
                $($value.insert(_storage, _slot);)*
            }

            fn hold(self, _storage: &mut Storage<C>) {
                let ($($value,)*) = self;
                $($value.hold(_storage);)*
            }

            fn take_held(_storage: &mut Storage<C>) -> Option<Self> {
                Some(($($type::take_held(_storage)?,)*))
            }
        }
    };
}
for_tuples!(bundle_tuple);
