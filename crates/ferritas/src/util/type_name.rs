//! The names of types, as users wrote them.

use super::prelude::*;

/// The name of `T` without its module paths. A closure keeps the name of the function it is in.
pub(crate) fn short_name<T: ?Sized>() -> String {
    shorten(core::any::type_name::<T>())
}

pub(crate) fn shorten(type_name: &str) -> String {
    let full = type_name.replace("::{{closure}}", "{closure}");
    let mut name = String::new();
    for piece in full.split_inclusive(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')) {
        name.push_str(piece.rsplit("::").next().unwrap_or(piece));
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_of<T>(_: T) -> String {
        short_name::<T>()
    }

    #[test]
    fn a_short_name_drops_paths_but_keeps_type_arguments() {
        assert_eq!(short_name::<Option<Vec<String>>>(), "Option<Vec<String>>");
        assert_eq!(name_of(shorten), "shorten");
        assert_eq!(name_of(|| ()), "a_short_name_drops_paths_but_keeps_type_arguments{closure}");
    }
}
