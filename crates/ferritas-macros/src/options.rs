//! The syntax that `#[component(…)]` and `#[contexts(…)]` share.

use proc_macro2::{Span, TokenTree};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Ident, LitStr, Meta, Path, Result, token};

use proc_macro_crate::FoundCrate;

use crate::errors::Errors;

/// Calls `each` for every option inside the attributes called `name`, also after one has failed.
pub fn each_option(
    attributes: &[Attribute],
    name: &str,
    errors: &Errors,
    mut each: impl FnMut(&str, &ParseNestedMeta) -> Result<()>,
) {
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident(name)) {
        let Meta::List(list) = &attribute.meta else {
            errors.on(attribute, format!("expected options in parentheses: `#[{name}(…)]`"));
            continue;
        };
        let tokens: Vec<_> = list.tokens.clone().into_iter().collect();
        for option in tokens.split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',')) {
            if let [TokenTree::Literal(literal), ..] = option {
                errors.on(literal, "expected the name of an option, without quotes");
                continue;
            }
            let parser =
                syn::meta::parser(|meta| each(&meta.path.get_ident().map(Ident::to_string).unwrap_or_default(), &meta));
            errors.check(parser.parse2(option.iter().cloned().collect()));
        }
    }
}

/// Keeps the first value of an option.
pub fn once<T>(place: &mut Option<T>, value: T, meta: &ParseNestedMeta) -> Result<()> {
    if place.is_some() {
        return Err(meta.error("this is given twice; remove one"));
    }
    *place = Some(value);
    Ok(())
}

/// The span of an option that takes no value.
pub fn bare(option: &str, meta: &ParseNestedMeta) -> Result<Span> {
    if meta.input.is_empty() || meta.input.peek(token::Comma) {
        Ok(meta.path.span())
    } else {
        Err(meta.error(format!("`{option}` takes no value; write it alone")))
    }
}

pub fn text(option: &str, meta: &ParseNestedMeta) -> Result<LitStr> {
    let text = meta.value().and_then(|value| value.parse());
    text.map_err(|_| Error::new_spanned(&meta.path, format!("expected text in quotes: `{option} = \"…\"`")))
}

pub fn not_empty(name: LitStr) -> Result<LitStr> {
    if name.value().is_empty() { Err(Error::new(name.span(), "a name cannot be empty")) } else { Ok(name) }
}

pub fn checksum(meta: &ParseNestedMeta) -> Result<Expr> {
    match meta.value().and_then(|value| value.parse()) {
        Ok(function @ Expr::Path(_)) => Ok(function),
        _ => Err(Error::new_spanned(&meta.path, "expected the path of a `fn(&T) -> u64`: `checksum = Bag::checksum`")),
    }
}

/// The value of `crate`.
pub fn library(meta: &ParseNestedMeta) -> Result<Path> {
    let path = text("crate", meta)?;
    path.parse().map_err(|_| Error::new(path.span(), "expected the path of ferritas, as in `\"engine::ferritas\"`"))
}

/// The library, under whatever name the user's manifest gives it.
pub fn library_path() -> Path {
    let name = match proc_macro_crate::crate_name("ferritas") {
        Ok(FoundCrate::Name(name)) => quote::format_ident!("{name}"),
        Ok(FoundCrate::Itself) | Err(_) => quote::format_ident!("ferritas"),
    };
    syn::parse_quote!(::#name)
}
