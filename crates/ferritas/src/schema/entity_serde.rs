//! Handles in serde.
//!
//! A handle is text in every format, since serde forgets `is_human_readable` inside untagged enums.

use core::any::type_name;
use core::fmt::{self, Display};

use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::{Serialize, Serializer};

use super::digest::Digest;
use super::entity::Entity;

/// A handle on its way through serde. Its alternate form tells its type, which a newtype's name would not do
/// without showing in formats such as RON.
struct InTransit<C>(Entity<C>);

impl<C> Display for InTransit<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { f.write_str(type_name::<Entity<C>>()) } else { self.0.fmt(f) }
    }
}

/// As text, such as `5v2`. A serializer can tell handles from other text: it gets them through `collect_str`, and
/// their alternate form, `{:#}`, is the [`type_name`] of this type.
impl<C> Serialize for Entity<C> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if Digest::is::<S>() {
            serializer.serialize_u64(self.to_bits())
        } else {
            serializer.collect_str(&InTransit(*self))
        }
    }
}

/// Through `deserialize_str`. The alternate form of what the visitor expects is the [`type_name`] of this type.
impl<'de, C> Deserialize<'de> for Entity<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(InTransit(Self::DANGLING))
    }
}

impl<C> Visitor<'_> for InTransit<C> {
    type Value = Entity<C>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { self.fmt(f) } else { f.write_str(r#"an entity handle, such as "5v2""#) }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Entity<C>, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Entity<C>, E> {
        self.visit_str(str::from_utf8(bytes).map_err(E::custom)?)
    }
}
