//! The accessors of a component: default methods of one trait, each a thin call into the library.

use heck::ToSnakeCase;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, GenericParam, Ident, Member, Visibility};

use crate::attributes::Index;
use crate::component::{Component, field_name, is_phantom};
use crate::errors::Errors;
use crate::reserved;

/// Snake case, in which a dimension is one word: `Position2D` gives `position_2d`.
fn stem_of(name: &Ident) -> String {
    let name = name.unraw().to_string();
    let mut spaced = String::new();
    for (at, letter) in name.char_indices() {
        let is_dimension = |at: usize| {
            let rest = name.get(at..).and_then(|rest| rest.strip_prefix("2D").or(rest.strip_prefix("3D")));
            rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        };
        if is_dimension(at) {
            spaced.push('_');
        }
        spaced.push(if at > 0 && is_dimension(at - 1) { 'd' } else { letter });
    }
    spaced.to_snake_case()
}

pub fn expand(component: &Component, errors: &Errors) -> TokenStream {
    let (stem, span) = match &component.attributes.accessor {
        Some(accessor) => (accessor.value(), accessor.span()),
        None => (stem_of(&component.input.ident), component.input.ident.span()),
    };
    let accessors = Accessors { component, stem, span, errors };
    let mut methods = if component.is_flag { accessors.of_flag() } else { accessors.of_data() };
    methods.extend(accessors.of_any());

    let Component { input, library, attributes, .. } = component;
    let (visibility, name) = (&input.vis, format_ident!("{}Accessors", input.ident));
    let carrier = if attributes.unique.is_some() { quote!(UniqueCarrier) } else { quote!(Carrier) };
    let doc = format!("The accessors of [`{}`].", input.ident.unraw());
    let lookups = accessors.lookups();
    quote! {
        #[doc = #doc]
        #[allow(dead_code, private_bounds, private_interfaces, clippy::too_many_arguments, clippy::wrong_self_convention)]
        #visibility trait #name: ::core::marker::Sized { #methods }

        #[automatically_derived]
        impl<__E: #library::__private::#carrier> #name for __E {}

        #lookups
    }
}

struct Accessors<'a> {
    component: &'a Component<'a>,
    stem: String,
    /// Where a bad name is reported.
    span: Span,
    errors: &'a Errors,
}

/// One method, but for its name and the generics that all share.
struct Method {
    doc: String,
    lifetimes: TokenStream,
    signature: TokenStream,
    /// The trait of the library that `Self` needs.
    needs: TokenStream,
    body: TokenStream,
}

impl Accessors<'_> {
    /// `None`, after reporting it, if no accessor can have this name.
    fn ident(&self, name: &str, on_context: bool) -> Option<Ident> {
        let why = match reserved::owner(name, on_context) {
            Some(owner) => format!("the accessor `{name}` would clash with a method of {owner}"),
            None if syn::parse_str::<Ident>(&format!("r#{name}")).is_err() => {
                format!("`{name}` cannot be the name of an accessor")
            }
            None => return Some(Ident::new_raw(name, Span::call_site().located_at(self.span))),
        };
        let fix = "choose another with `#[component(accessor = \"…\")]`, or use `no_accessors`";
        self.errors.at(self.span, format!("{why}; {fix}"));
        None
    }

    /// The type's parameters without their defaults, and its bounds, each list with a trailing comma.
    fn generics(&self) -> (TokenStream, TokenStream) {
        let generics = &self.component.generics;
        let parameters = generics.params.iter().map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => quote!(#ident: #bounds),
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => quote!(const #ident: #ty),
            GenericParam::Lifetime(lifetime) => lifetime.to_token_stream(),
        });
        let bounds = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        (self.without_self(quote!(#(#parameters,)*)), self.without_self(quote!(#(#bounds,)*)))
    }

    /// Inside the accessor trait, `Self` would mean the entity.
    fn without_self(&self, tokens: TokenStream) -> TokenStream {
        use proc_macro2::{Group, TokenTree};
        let replace = |token| match token {
            TokenTree::Ident(ident) if ident == "Self" => self.component.ty.to_token_stream(),
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), self.without_self(group.stream())).into_token_stream()
            }
            other => other.into(),
        };
        tokens.into_iter().map(replace).collect()
    }

    fn method(&self, name: &str, Method { doc, lifetimes, signature, needs, body }: Method) -> TokenStream {
        let Some(name) = self.ident(name, self.component.attributes.unique.is_some()) else { return quote!() };
        let (library, (parameters, bounds)) = (&self.component.library, self.generics());
        let doc = doc.replace("{}", &format!("[`{}`]", self.component.input.ident.unraw()));
        quote! {
            #[doc = #doc]
            #[inline(always)]
            #[track_caller]
            fn #name<#lifetimes #parameters> #signature where #bounds Self: #library::__private::#needs { #body }
        }
    }

    fn test(&self, name: &str) -> TokenStream {
        let Component { library, ty, .. } = self.component;
        self.method(
            name,
            Method {
                doc: "Whether there is a {}.".into(),
                lifetimes: quote!(),
                signature: quote!((&self) -> bool),
                needs: quote!(Holds<#ty>),
                body: quote!(#library::__private::Holds::<#ty>::holds(self)),
            },
        )
    }

    fn writer(
        &self,
        name: &str,
        doc: &str,
        call: &str,
        parameters: &TokenStream,
        arguments: &TokenStream,
    ) -> TokenStream {
        let (Component { library, ty, .. }, call) = (self.component, format_ident!("{call}"));
        self.method(
            &format!("{name}_{}", self.stem),
            Method {
                doc: doc.into(),
                lifetimes: quote!(),
                signature: quote!((&mut self, #parameters) -> &mut Self),
                needs: quote!(Writes<#ty>),
                body: quote!(#library::__private::Writes::<#ty>::#call(self, #arguments); self),
            },
        )
    }

    fn of_flag(&self) -> TokenStream {
        let prefix = self.component.attributes.prefix.as_ref().map_or("is".to_owned(), |prefix| prefix.value());
        let mut methods = self.test(format!("{}_{}", prefix.trim_end_matches('_'), self.stem).trim_start_matches('_'));
        let doc = "Turns {} on or off. Nothing fires if it is so already.";
        methods.extend(self.writer("set", doc, "set", &quote!(on: bool), &quote!(on)));
        methods
    }

    fn of_data(&self) -> TokenStream {
        let Component { library, ty, attributes, .. } = self.component;
        let (parameters, value) = self.construction();
        let mut methods = self.method(
            &self.stem,
            Method {
                doc: "The {}. Panics if there is none.".into(),
                lifetimes: quote!('__s, '__r,),
                signature: quote!((&'__s self) -> &'__r #ty),
                needs: quote!(Reads<'__s, '__r, #ty>),
                body: quote!(#library::__private::Reads::<#ty>::lend(self)),
            },
        );
        let edit = quote!(edit: impl ::core::ops::FnOnce(&mut #ty));
        methods.extend([
            self.test(&format!("has_{}", self.stem)),
            self.writer("add", "Adds a {}. Panics if there is one.", "add", &parameters, &value),
            self.writer("replace", "Replaces the {}, or adds it.", "replace", &parameters, &value),
            self.writer("modify", "Edits the {}, which counts as a replace.", "modify", &edit, &quote!(edit)),
            self.writer("remove", "Removes the {}. Panics if there is none.", "remove", &quote!(), &quote!()),
        ]);
        if attributes.unique.is_some() {
            methods.extend(self.writer(
                "set",
                "Sets the unique {}. Panics if there is one.",
                "add",
                &parameters,
                &value,
            ));
        }
        methods
    }

    fn of_any(&self) -> TokenStream {
        let Component { library, ty, attributes, .. } = self.component;
        let (parameters, value) = self.construction();
        let mut methods = self.method(
            &format!("with_{}", self.stem),
            Method {
                doc: "Gives a {} to the entity that is being built.".into(),
                lifetimes: quote!(),
                signature: quote!((self, #parameters) -> Self),
                needs: quote!(Builds<#ty>),
                body: quote!(#library::__private::Builds::<#ty>::with(self, #value)),
            },
        );
        if attributes.unique.is_some() {
            let schema = quote!(<Self as #library::__private::Owns<#ty>>::Schema);
            methods.extend(self.method(
                &format!("{}_entity", self.stem),
                Method {
                    doc: "The entity that has the {}.".into(),
                    lifetimes: quote!(),
                    signature: quote!((&self) -> ::core::option::Option<#library::Entity<#schema>>),
                    needs: quote!(Owns<#ty>),
                    body: quote!(#library::__private::Owns::<#ty>::owner(self)),
                },
            ));
        }
        methods
    }

    /// The parameters from which a value is made, and the expression that makes it.
    fn construction(&self) -> (TokenStream, TokenStream) {
        let Component { input, ty, library, .. } = self.component;
        if self.component.is_flag {
            return (quote!(), quote!(<#ty as #library::Flag>::value()));
        }
        // Taking hidden fields would let anyone build a value that the type means to control.
        let is_open = |field: &syn::Field| {
            is_phantom(field)
                || matches!(input.vis, Visibility::Inherited)
                || matches!(field.vis, Visibility::Public(_))
                || field.vis.to_token_stream().to_string() == input.vis.to_token_stream().to_string()
        };
        let exhaustive = !input.attrs.iter().any(|attribute| attribute.path().is_ident("non_exhaustive"));
        let fields = match &input.data {
            Data::Struct(data) if exhaustive && data.fields.iter().all(is_open) => &data.fields,
            _ => return (quote!(value: #ty), quote!(value)),
        };
        let (mut parameters, mut values) = (TokenStream::new(), TokenStream::new());
        for (field, member) in fields.iter().zip(fields.members()) {
            let parameter = match &member {
                _ if is_phantom(field) => {
                    values.extend(quote!(#member: ::core::marker::PhantomData,));
                    continue;
                }
                Member::Named(name) => {
                    values.extend(quote!(#name,));
                    name.clone()
                }
                Member::Unnamed(position) => {
                    let name = if fields.len() == 1 {
                        format_ident!("value")
                    } else {
                        format_ident!("value{}", position.index)
                    };
                    values.extend(quote!(#member: #name,));
                    name
                }
            };
            let ty = self.without_self(field.ty.to_token_stream());
            parameters.extend(quote!(#parameter: #ty,));
        }
        let name = &input.ident;
        (parameters, quote!(#name { #values }))
    }

    /// What the name of a lookup ends in, if its index is one of `count` of its kind, and the type of its key.
    fn suffix_and_key(&self, index: &Index, count: usize) -> (String, TokenStream) {
        let (suffix, key) = match &index.field {
            Some((Member::Unnamed(_), key)) if count == 1 => (String::new(), key),
            Some((member, key)) => (format!("_{}", field_name(member)), key),
            None => (String::new(), &self.component.ty),
        };
        (suffix, self.without_self(key.to_token_stream()))
    }

    fn lookups(&self) -> TokenStream {
        let Component { input, library, attributes, ty, .. } = self.component;
        if attributes.indices.is_empty() && attributes.ordered_indices.is_empty() {
            return quote!();
        }
        let (parameters, bounds) = self.generics();
        let mut methods = TokenStream::new();
        for (nth, index) in attributes.indices.iter().enumerate() {
            let (suffix, key) = self.suffix_and_key(index, attributes.indices.len());
            let (call, doc, result) = if index.primary {
                ("entity_with", "The entity that has this key.", quote!(::core::option::Option<#library::Entity<__C>>))
            } else {
                ("entities_with", "The entities that have this key.", quote!(#library::Lookup<'_, __C>))
            };
            let Some(name) = self.ident(&format!("{call}_{}{suffix}", self.stem), true) else { continue };
            let call = if index.primary { quote!(one) } else { quote!(all) };
            let signature = quote! {
                fn #name<#parameters>(&self, key: &(impl #library::KeyLike<#key> + ?::core::marker::Sized)) -> #result
                where #bounds __C: #library::Has<#ty>
            };
            let body = quote!(#library::__private::Finds::<__C>::#call::<#ty, #nth>(self, key));
            methods.extend(quote!(#[doc = #doc] #[inline] #signature { #body }));
        }
        for (nth, index) in (attributes.indices.len()..).zip(&attributes.ordered_indices) {
            let (suffix, key) = self.suffix_and_key(index, attributes.ordered_indices.len());
            let Some(name) = self.ident(&format!("entities_by_{}{suffix}", self.stem), true) else { continue };
            // `for` defers a missing `Ord`, so that it is reported once, for the index.
            methods.extend(quote! {
                #[doc = "The entities whose keys are in `range`, the least first. `..` is all of them."]
                #[inline]
                fn #name<#parameters>(&self, range: impl ::core::ops::RangeBounds<#key>) -> #library::OrderedLookup<'_, __C, #key>
                where #bounds __C: #library::Has<#ty>, for<'__a> #key: ::core::cmp::Ord
                { #library::__private::ordered_lookup::<__C, #ty, #key>(self, #nth, range) }
            });
        }
        let (visibility, name) = (&input.vis, format_ident!("{}Lookups", input.ident));
        let doc = format!("Finds entities by their [`{}`].", input.ident.unraw());
        quote! {
            #[doc = #doc]
            #[allow(dead_code, private_bounds, private_interfaces)]
            #visibility trait #name<__C: #library::Schema>: #library::__private::Finds<__C> { #methods }

            #[automatically_derived]
            impl<__C: #library::Schema, __E: #library::__private::Finds<__C>> #name<__C> for __E {}
        }
    }
}
