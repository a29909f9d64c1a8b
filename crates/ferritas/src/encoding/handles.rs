//! Finding entity handles in a value as it is read.

use serde::de::Expected;

use crate::util::prelude::*;

/// Turns the text of a handle into another, or into the reason why it is wrong.
///
/// The first argument is the `type_name` of the `Entity<C>` that is being read.
pub(crate) type MapHandles<'a> = &'a dyn Fn(&str, &str) -> Result<String, String>;

/// The type of handle that `visitor` reads, if it reads one. It tells in its alternate form.
pub(super) fn kind_of(visitor: &dyn Expected) -> Option<String> {
    Some(format!("{visitor:#}")).filter(|kind| kind.starts_with("ferritas::"))
}
