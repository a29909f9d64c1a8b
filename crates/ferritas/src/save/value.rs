//! Components and state fields, as values that serde can handle.

use core::any::Any;

use super::Error;
use crate::context::{Contexts, StateField};
use crate::encoding::{Encoder, Failure, Keys, Reader, Spelt};
use crate::schema::digest::Digest;
use crate::schema::{ComponentInfo, ComponentRef, Schema, SerdeOps};
use crate::util::const_text::ConstText;

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub(super) ops: SerdeOps,
    pub(super) any: &'a dyn Any,
}

impl<'a> Value<'a> {
    /// `None` for a flag.
    pub(super) fn of_component(value: ComponentRef<'a>) -> Option<Self> {
        Some(Self { ops: ops_of_component(value.info())?, any: value.as_any() })
    }

    pub(super) fn of_field<W, T: 'static>(field: &StateField<W, T>, world: &'a W) -> Self {
        Self { ops: ops_of_field(field), any: (field.get)(world) }
    }

    pub(super) fn serializable(self) -> &'a dyn erased_serde::Serialize {
        (self.ops.serialize)(self.any)
    }

    /// The value for a human-readable format, with numbers as keys in quotes if they are read back as numbers.
    pub(super) fn spelt(self) -> Result<Spelt<'a>, Failure> {
        Encoder::encode(self.serializable())?;
        let [quoted, exact] = [Keys::Quoted, Keys::Exact].map(|keys| Spelt::new(self.serializable(), keys));
        let [Ok(short), Ok(long)] = [quoted, exact].map(|spelt| serde_json::to_vec(&spelt)) else { return Ok(exact) };
        let read_back = |text: &[u8]| {
            let mut json = serde_json::Deserializer::from_slice(text);
            let copy = (self.ops.deserialize)(&mut <dyn erased_serde::Deserializer>::erase(Reader::new(&mut json)));
            (Value { any: &*copy.ok()?, ..self }).hash(&mut Digest::ignoring_order()).ok()
        };
        Ok(if short == long || read_back(&short) == read_back(&long) { quoted } else { exact })
    }

    #[inline]
    pub(super) fn feed(self, digest: &mut Digest) -> Result<(), Error> {
        (self.ops.digest)(self.any, digest).map_err(Error::unsavable)
    }

    pub(super) fn hash(self, digest: &mut Digest) -> Result<u64, Error> {
        let fed = self.feed(digest);
        let hash = digest.finish(0);
        fed.map(|()| hash)
    }
}

/// `None` for a flag.
pub(super) fn ops_of_component(info: &ComponentInfo) -> Option<SerdeOps> {
    info.serde.filter(|_| !info.is_flag())
}

pub(super) fn ops_of_field<W, T>(field: &StateField<W, T>) -> SerdeOps {
    field.serde.expect("`require_fields` has checked it")
}

/// The components that are not transient. Fails to build if one is not serializable.
pub(super) fn simulated<C: Schema>() -> impl Iterator<Item = &'static ComponentInfo> + Clone {
    require_components::<C>();
    C::components().iter().filter(|info| !info.is_transient())
}

pub(super) fn require_components<C: Schema>() {
    const { check_components(C::NAME, C::COMPONENTS) };
}

/// Fails to build if a state field is not serializable.
pub(super) fn require_fields<W: Contexts>() {
    const { check_fields(W::STATE) };
}

#[track_caller]
const fn check_components(context: &str, mut components: &[ComponentInfo]) {
    while let [info, rest @ ..] = components {
        if !(info.is_transient() || info.is_serializable()) {
            ConstText::refuse(&[
                "cannot save, load or compare the context `",
                context,
                "`: its component `",
                info.name(),
                "` is not `Serialize` and `Deserialize`. Derive both, or mark it `#[component(transient)]` if it is \
                 not simulated state.",
            ]);
        }
        components = rest;
    }
}

#[track_caller]
const fn check_fields(mut fields: &[(&str, bool)]) {
    while let [(name, serializable), rest @ ..] = fields {
        if !*serializable {
            ConstText::refuse(&[
                "cannot save, load or compare the state field `",
                name,
                "`: it is not `Serialize` and `Deserialize`. Derive both, or mark it `#[contexts(skip)]` if it is not \
                 simulated state.",
            ]);
        }
        fields = rest;
    }
}
