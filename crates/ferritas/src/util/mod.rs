//! Tools that know nothing of entities.

pub(crate) mod bits;
pub(crate) mod const_text;
mod deferred_panic;
pub(crate) mod hints;
mod instance_id;
mod keyed_list;
mod marks;
pub(crate) mod platform;
mod serial_list;
mod tagged;
pub(crate) mod threads;
mod type_name;

pub(crate) use deferred_panic::DeferredPanic;
pub(crate) use instance_id::InstanceId;
pub(crate) use keyed_list::KeyedList;
pub(crate) use marks::Marks;
pub(crate) use serial_list::SerialList;
pub(crate) use tagged::Tagged;
pub(crate) use type_name::{short_name, shorten};

/// What the prelude of `std` has beyond that of `core`, and the hash maps.
#[allow(unused_imports, reason = "which of them are used depends on the features")]
pub(crate) mod prelude {
    pub(crate) use alloc::borrow::ToOwned;
    pub(crate) use alloc::boxed::Box;
    pub(crate) use alloc::string::{String, ToString};
    pub(crate) use alloc::vec::Vec;
    pub(crate) use alloc::{format, vec};

    /// Its order differs from run to run, so nothing simulated may depend on it.
    pub(crate) type HashMap<K, V> = hashbrown::HashMap<K, V, foldhash::fast::RandomState>;
    pub(crate) type HashSet<T> = hashbrown::HashSet<T, foldhash::fast::RandomState>;
}
