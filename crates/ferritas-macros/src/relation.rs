//! Reading `#[component(relation(…))]`, and finding the field that holds the targets.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Data, Error, Ident, Member, Result, Type, token};

use crate::options::{bare, once};

pub struct Relation {
    pub span: Span,
    pub acyclic: bool,
    /// The variant of `OnTargetDestroyed`.
    pub on_target_destroyed: Ident,
}

const CHOICES: &str = "`on_target_destroyed = destroy`, `unlink` or `leave`";

impl Relation {
    pub fn parse(meta: &ParseNestedMeta) -> Result<Self> {
        let (span, mut acyclic, mut on_target_destroyed) = (meta.path.span(), None, None);
        let unsaid =
            || Error::new(span, format!("say what a target's death does to the source: `relation(…)` with {CHOICES}"));
        if !meta.input.peek(token::Paren) {
            return Err(unsaid());
        }
        meta.parse_nested_meta(|inner| {
            if inner.path.is_ident("acyclic") {
                return once(&mut acyclic, bare("acyclic", &inner)?, &inner);
            }
            if !inner.path.is_ident("on_target_destroyed") {
                return Err(inner.error("unknown option; expected `on_target_destroyed` or `acyclic`"));
            }
            let choice = inner.value().and_then(|value| value.parse::<Ident>()).map(|choice| choice.to_string());
            let variant = match choice.as_deref() {
                Ok("destroy") => "Destroy",
                Ok("unlink") => "Unlink",
                Ok("leave") => "Leave",
                _ => return Err(inner.error(format!("expected {CHOICES}"))),
            };
            once(&mut on_target_destroyed, Ident::new(variant, Span::call_site()), &inner)
        })?;
        Ok(Self { span, acyclic: acyclic.is_some(), on_target_destroyed: on_target_destroyed.ok_or_else(unsaid)? })
    }

    /// Where no field is marked: the only one, or the only one whose type names `Entity`.
    pub fn find_target_field(&self, data: &Data) -> Result<(Member, Type)> {
        let Data::Struct(data) = data else {
            return Err(Error::new(self.span, "a relation must be a struct, with a field for its targets"));
        };
        let fields = data.fields.members().zip(data.fields.iter().map(|field| field.ty.clone()));
        let mut found = fields.filter(|(_, ty)| data.fields.len() == 1 || names_entity(ty.to_token_stream()));
        match (found.next(), found.next()) {
            (Some(field), None) => Ok(field),
            _ => {
                Err(Error::new(self.span, "a relation needs one field for its targets; mark it `#[component(target)]`"))
            }
        }
    }
}

fn names_entity(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => name == "Entity",
        TokenTree::Group(group) => names_entity(group.stream()),
        _ => false,
    })
}
