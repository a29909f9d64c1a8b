//! `#[derive(Contexts)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Expr, Field, LitStr, Member, Path, parse_quote};

use crate::component::field_name;
use crate::errors::Errors;
use crate::options::{self, bare, each_option, library_path, not_empty, once, text};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Context,
    State,
    Skip,
}

struct Options {
    role: Role,
    aliases: Vec<LitStr>,
    default: Option<Expr>,
    checksum: Option<Expr>,
}

/// A field with a bad option is skipped, since it is hardly a context.
fn options(field: &Field, errors: &Errors) -> Options {
    let (mut role, mut aliases, mut default, mut checksum) = (None, Vec::new(), None, None);
    each_option(&field.attrs, "contexts", errors, |option, meta| {
        let marked = match option {
            "state" => Role::State,
            "skip" => Role::Skip,
            "alias" => return not_empty(text(option, meta)?).map(|alias| aliases.push(alias)),
            "checksum" => return once(&mut checksum, options::checksum(meta)?, meta),
            "default" => {
                let value = meta.value().and_then(|value| value.parse());
                let expected = "expected `default = value`; without it, a field has the `Default` of its type";
                return once(&mut default, value.map_err(|_| syn::Error::new_spanned(&meta.path, expected))?, meta);
            }
            _ => return Err(meta.error("unknown option; expected `state`, `skip`, `alias`, `default` or `checksum`")),
        };
        bare(option, meta)?;
        once(&mut role, marked, meta).map_err(|_| meta.error("a field is either `state` or `skip`; keep one"))
    });
    let stray = default.iter().chain(&checksum).next().filter(|_| role != Some(Role::State));
    stray.into_iter().for_each(|value| errors.on(value, "this is for a state field; add `state`"));
    let marked = field.attrs.iter().any(|attribute| attribute.path().is_ident("contexts"));
    let role = role.unwrap_or(if marked && aliases.is_empty() { Role::Skip } else { Role::Context });
    Options { role, aliases, default, checksum }
}

fn library(input: &DeriveInput, errors: &Errors) -> Path {
    let mut library = None;
    each_option(&input.attrs, "contexts", errors, |option, meta| match option {
        "crate" => once(&mut library, options::library(meta)?, meta),
        _ => Err(meta.error("the struct takes only `crate`; put `state` and `skip` on its fields")),
    });
    library.unwrap_or_else(library_path)
}

fn same_type(left: &Field, right: &Field) -> bool {
    left.ty.to_token_stream().to_string() == right.ty.to_token_stream().to_string()
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let errors = Errors::default();
    let library = library(input, &errors);
    let fields = match &input.data {
        Data::Struct(data) => &data.fields,
        _ => &syn::Fields::Unit,
    };
    let (mut contexts, mut visits, mut states) = (Vec::<(&Field, Member)>::new(), Vec::new(), Vec::new());
    let mut aliases = Vec::new();
    for (field, member) in fields.iter().zip(fields.members()) {
        let (ty, name) = (&field.ty, field_name(&member));
        let options = options(field, &errors);
        aliases.extend(options.aliases.iter().map(|alias| quote!((#name, #alias))));
        match options.role {
            Role::Context if contexts.iter().any(|(earlier, _)| same_type(earlier, field)) => {
                let message = "two fields have this type, so a system could not tell them apart; declare another \
                               kind of context with `context!`, or mark this field `#[contexts(skip)]`";
                errors.on(ty, message);
            }
            Role::Context => {
                visits.push(quote!(visitor.context::<<#ty as #library::__private::IsContext>::Schema>(#name);));
                contexts.push((field, member));
            }
            Role::State => {
                let serde = quote!(#library::__private::Probe::<#ty>::SERDE.get());
                let default = match &options.default {
                    Some(value) => quote!(::core::option::Option::Some(|| #value)),
                    None => quote!(#library::__private::Probe::<#ty>::DEFAULT.get()),
                };
                let checksum = match &options.checksum {
                    Some(function) => quote!(::core::option::Option::Some(#function)),
                    None => quote!(::core::option::Option::None),
                };
                let state = quote_spanned!(ty.span()=> state::<#ty>);
                visits.push(quote! {
                    visitor.#state(#library::__private::StateField {
                        name: #name,
                        get: |world| &world.#member,
                        get_mut: |world| &mut world.#member,
                        serde: #serde,
                        end_tick: #library::__private::Probe::<#ty>::END_TICK,
                        default: #default,
                        checksum: #checksum,
                    });
                });
                states.push(quote!((#name, #serde.is_some())));
            }
            Role::Skip => {}
        }
    }
    if !matches!(input.data, Data::Struct(_)) {
        errors.on(&input.ident, "only a struct can hold contexts; make each a field of one");
    } else if contexts.is_empty() {
        errors.on(&input.ident, "this struct has no context; add a field of type `Context<…>`");
    }

    let members = fields.members();
    let types = fields.iter().zip(fields.members()).map(|(Field { ty, .. }, member)| {
        let (name, is_context) = (field_name(&member), contexts.iter().any(|(_, context)| *context == member));
        quote!(#library::__private::FieldType { name: #name, id: ::core::any::TypeId::of::<#ty>, is_context: #is_context })
    });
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
    let default_context = contexts.first().map(|(Field { ty: first, vis: visibility, .. }, member)| {
        quote! {
            #[allow(dead_code)]
            impl #parameters #name #arguments #bounds {
                /// The first context.
                #visibility fn default_context(&self) -> &#first { &self.#member }

                /// The first context, to change.
                #visibility fn default_context_mut(&mut self) -> &mut #first { &mut self.#member }
            }
        }
    });
    quote! {
        #errors

        const _: () = {
            #[allow(unused_imports)]
            use #library::__private::Lacking as _;

            #[automatically_derived]
            impl #parameters #library::Contexts for #name #arguments #bounds {
                const STATE: &'static [(&'static str, bool)] = &[#(#states),*];
                const FIELDS: #library::__private::FieldList<Self> = #library::__private::FieldList {
                    types: &[#(#types),*],
                    lend: |_world, _fields| { #(_fields.push(&mut _world.#members);)* },
                };
                const ALIASES: &'static [(&'static str, &'static str)] = &[#(#aliases),*];

                fn visit(visitor: &mut impl #library::Visitor<Self>) { #(#visits)* }
            }
        };

        #(#includes)*
        #default_context
    }
}
