//! `#[derive(Contexts)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Member, Path, Result, parse_quote};

use crate::attributes::{bare, each_option, text};
use crate::component::field_name;
use crate::library_path;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Context,
    State,
    Skip,
}

fn role(field: &Field) -> Result<Role> {
    let mut role = Role::Context;
    each_option(&field.attrs, "contexts", |option, meta| {
        let marked = match option {
            "state" => Role::State,
            "skip" => Role::Skip,
            _ => return Err(meta.error("unknown option; expected `state` or `skip`")),
        };
        bare(option, &meta)?;
        match std::mem::replace(&mut role, marked) {
            Role::Context => Ok(()),
            _ => Err(meta.error("a field is either `state` or `skip`, and says so once")),
        }
    })?;
    Ok(role)
}

fn library(input: &DeriveInput) -> Result<Path> {
    let mut library = None;
    each_option(&input.attrs, "contexts", |option, meta| match option {
        "crate" => text(option, &meta)?.parse().map(|path| library = Some(path)),
        _ => Err(meta.error("the struct takes only `crate`; put `state` and `skip` on its fields")),
    })?;
    Ok(library.unwrap_or_else(library_path))
}

fn check_contexts(input: &DeriveInput, contexts: &[(&Field, Member)]) -> Result<()> {
    let kind = |field: &Field| field.ty.to_token_stream().to_string();
    for (position, (field, _)) in contexts.iter().enumerate() {
        if contexts[..position].iter().any(|(earlier, _)| kind(earlier) == kind(field)) {
            let message = "two fields are contexts of one kind, so a system could not tell them apart; \
                           declare another kind with `context!`, or mark this one `#[contexts(skip)]`";
            return Err(Error::new_spanned(&field.ty, message));
        }
    }
    if contexts.is_empty() {
        return Err(Error::new_spanned(&input.ident, "this struct has no context; add a field of type `Context<…>`"));
    }
    Ok(())
}

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "only a struct can hold contexts"));
    };
    let library = library(input)?;
    let (mut contexts, mut visits, mut states) = (Vec::new(), Vec::new(), Vec::new());
    for (field, member) in data.fields.iter().zip(data.fields.members()) {
        let (ty, name) = (&field.ty, field_name(&member));
        match role(field)? {
            Role::Context => {
                visits.push(quote!(visitor.context::<<#ty as #library::__private::IsContext>::Schema>(#name);));
                contexts.push((field, member));
            }
            Role::State => {
                let serde = quote!(#library::__private::Probe::<#ty>::SERDE.get());
                let state = quote_spanned!(ty.span()=> state::<#ty>);
                visits.push(quote! {
                    visitor.#state(#library::__private::StateField {
                        name: #name,
                        get: |world| &world.#member,
                        get_mut: |world| &mut world.#member,
                        serde: #serde,
                    });
                });
                states.push(quote!((#name, #serde.is_some())));
            }
            Role::Skip => {}
        }
    }
    check_contexts(input, &contexts)?;

    let name = &input.ident;
    let mut generics = input.generics.clone();
    generics.make_where_clause().predicates.push(parse_quote!(Self: 'static));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let includes = contexts.iter().map(|(Field { ty, .. }, member)| {
        quote! {
            #[automatically_derived]
            impl #parameters #library::Includes<#ty> for #name #arguments #bounds {
                #[inline(always)]
                fn part(&self) -> &#ty { &self.#member }
                #[inline(always)]
                fn part_mut(&mut self) -> &mut #ty { &mut self.#member }
            }
        }
    });
    let (Field { ty: first, vis: visibility, .. }, member) = &contexts[0];
    Ok(quote! {
        const _: () = {
            #[allow(unused_imports)]
            use #library::__private::Lacking as _;

            #[automatically_derived]
            impl #parameters #library::Contexts for #name #arguments #bounds {
                const STATE: &'static [(&'static str, bool)] = &[#(#states),*];

                fn visit(visitor: &mut impl #library::Visitor<Self>) { #(#visits)* }
            }
        };

        #(#includes)*

        #[allow(dead_code)]
        impl #parameters #name #arguments #bounds {
            /// The first context.
            #visibility fn default_context(&self) -> &#first { &self.#member }

            /// The first context, to change.
            #visibility fn default_context_mut(&mut self) -> &mut #first { &mut self.#member }
        }
    })
}
