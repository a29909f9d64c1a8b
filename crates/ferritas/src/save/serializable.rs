//! Refusing at build time what cannot be saved.

use crate::context::Contexts;
use crate::schema::{ComponentInfo, Schema};
use crate::util::const_text::ConstText;

/// Fails to build if a component is neither transient nor serializable.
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
