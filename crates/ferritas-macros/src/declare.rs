//! `context!` and `component_set!`.
//!
//! A macro cannot see inside another item, so each set also defines a macro of its own name. A list that
//! includes a set calls that macro, which calls back with the number of members. The list then names them
//! through `SetMember`, so their paths need not be in scope.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{LitStr, PathArguments, Type, Visibility};

use crate::list::{Declaration, Item};

/// Tells apart the sets that one macro declares, which share their place in the source.
static SETS_DECLARED: AtomicUsize = AtomicUsize::new(0);

/// A component of the list: its type, a constant expression for its name, and where it is listed.
struct Member {
    ty: TokenStream,
    name: TokenStream,
    span: Span,
}

/// The type arguments as written, which tell `Tag<Red>` from `Tag<Blue>` by name.
fn arguments(ty: &Type) -> Option<String> {
    match ty {
        Type::Group(group) => arguments(&group.elem),
        Type::Path(path) => match &path.path.segments.last()?.arguments {
            PathArguments::AngleBracketed(arguments) => {
                let text = arguments.to_token_stream().to_string().replace(char::is_whitespace, "");
                let pieces = text.split_inclusive(['<', ',', '(', '[', '&']);
                Some(pieces.filter_map(|piece| piece.rsplit("::").next()).collect())
            }
            _ => None,
        },
        _ => None,
    }
}

impl Declaration {
    pub fn expand(&self) -> TokenStream {
        let mut sets = self.items.iter().filter_map(|item| if let Item::Set(path) = item { Some(path) } else { None });
        if let Some(set) = sets.nth(self.sizes.len()) {
            let Self { library, tokens, .. } = self;
            let sizes = self.sizes.iter().map(|&size| Literal::usize_unsuffixed(size));
            // For what is no set, the compiler would only say that it cannot find a macro.
            return quote! {
                const _: () = #library::__private::expect_set::<#set>();
                #set! { [#library::__private::declare] [#(#sizes)*] #tokens }
            };
        }
        let members = self.members();
        let Self { attributes, visibility, name, errors, .. } = self;
        let (body, doc) = if self.is_set {
            (self.set(&members), "A set of components.")
        } else {
            (self.context(&members), "A kind of context.")
        };
        let documented = attributes.iter().any(|attribute| attribute.path().is_ident("doc"));
        let doc = (!documented).then(|| quote!(#[doc = #doc]));
        quote! {
            #errors

            #(#attributes)*
            #doc
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            #visibility struct #name;

            #body
        }
    }

    fn members(&self) -> Vec<Member> {
        let library = &self.library;
        let asking = if self.is_set { quote!(__C) } else { self.name.to_token_stream() };
        let (mut members, mut sizes) = (Vec::new(), self.sizes.iter());
        for item in &self.items {
            let span = item.span();
            match item {
                Item::Set(set) => members.extend((0..sizes.next().copied().unwrap_or(0)).map(|nth| {
                    let member = quote_spanned!(set.span()=> <#set as #library::__private::SetMember<#asking, #nth>>);
                    Member { ty: quote_spanned!(set.span()=> #member::Type), name: quote!(#member::NAME), span }
                })),
                Item::Component(ty, name) => {
                    members.push(Member { ty: ty.to_token_stream(), name: self.name_of(ty, name.as_ref()), span });
                }
            }
        }
        members
    }

    fn name_of(&self, ty: &Type, given: Option<&LitStr>) -> TokenStream {
        let library = &self.library;
        let own = quote!(<#ty as #library::Component>::NAME);
        match (given, arguments(ty)) {
            (Some(given), _) => given.to_token_stream(),
            (None, None) => own,
            (None, Some(arguments)) => quote! {
                #library::__private::utf8(const { &#library::__private::concat::<{ #own.len() + #arguments.len() }>(#own, #arguments) })
            },
        }
    }

    fn set(&self, members: &[Member]) -> TokenStream {
        let Self { library, visibility, name, .. } = self;
        let impls = members.iter().enumerate().map(|(nth, Member { ty, name: member, .. })| {
            quote! {
                impl<__C> #library::__private::SetMember<__C, #nth> for #name {
                    type Type = #ty;
                    const NAME: &'static str = #member;
                }
            }
        });
        // Exported macros share the crate's root, so the name tells where the set is declared.
        let (mut place, span) = (DefaultHasher::new(), name.span().unwrap());
        (span.file(), span.line(), span.column(), SETS_DECLARED.fetch_add(1, Ordering::Relaxed)).hash(&mut place);
        let callback = format_ident!("__ferritas_set_{name}_{:x}", place.finish());
        let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
        let size = Literal::usize_unsuffixed(members.len());
        quote! {
            impl #library::__private::ComponentSet for #name {}
            #(#impls)*

            #[doc(hidden)]
            #[allow(non_local_definitions, unused_macros)]
            #export
            macro_rules! #callback {
                ([$($declare:tt)*] [$($sizes:tt)*] $($rest:tt)*) => { $($declare)*! { $($sizes)* #size $($rest)* } };
            }

            #[doc(hidden)]
            #[allow(unused_imports)]
            #visibility use #callback as #name;
        }
    }

    fn context(&self, members: &[Member]) -> TokenStream {
        let Self { library, name, .. } = self;
        let private = quote!(#library::__private);
        let infos = members.iter().enumerate().map(|(index, Member { ty, name, .. })| {
            quote! {
                #library::ComponentInfo::of::<#ty>(#name, #index, #private::Abilities {
                    clone: #private::Probe::<#ty>::CLONE,
                    copy: #private::Probe::<#ty>::COPY,
                    thread_safe: #private::Probe::<#ty>::THREAD_SAFE,
                    debug: #private::Probe::<#ty>::DEBUG,
                    serde: #private::Probe::<#ty>::SERDE,
                })
            }
        });
        let has = members.iter().enumerate().map(|(index, Member { ty, span, .. })| {
            let mut name = name.clone();
            name.set_span(name.span().located_at(*span));
            quote_spanned!(*span=> unsafe impl #library::Has<#ty> for #name { const INDEX: usize = #index; })
        });
        // One call for each member, so that the error points at the one that clashes.
        let clashes = members
            .iter()
            .enumerate()
            .map(|(index, Member { span, .. })| quote_spanned!(*span=> __clash.refuse_at(#index);));
        let shared = members
            .iter()
            .filter(|_| self.local.is_none())
            .map(|Member { ty, .. }| quote!(#private::thread_safe::<#ty>();));
        let (mode, local) = match self.local {
            Some(_) => (quote!(Local), quote!(impl #library::LocalSchema for #name {})),
            None => (quote!(Threaded), quote!()),
        };
        let text = name.unraw().to_string();
        let (count, declared) = (members.len(), quote!(<#name as #library::Schema>::COMPONENTS));
        quote! {
            const _: () = {
                #[allow(unused_imports)]
                use #private::Lacking as _;

                // Sound because the table and the indices come from one list, and `thread_safe` is checked below.
                unsafe impl #library::Schema for #name {
                    const NAME: &'static str = #text;
                    const COMPONENTS: &'static [#library::ComponentInfo] = &[#(#infos),*];
                    type Mode = #private::#mode;

                    #[inline]
                    fn components() -> &'static [#library::ComponentInfo] {
                        &<#name as #library::Schema>::columns()[..#count]
                    }

                    #[inline]
                    fn columns() -> &'static [#library::ComponentInfo] {
                        static TABLE: [#library::ComponentInfo; #private::column_count(#declared)] =
                            #private::with_hidden_columns(#text, #declared);
                        &TABLE
                    }
                }

                #(#has)*
                #local
                #(#shared)*
                let __clash = #private::check_schema(#text, <#name as #library::Schema>::COMPONENTS);
                #(#clashes)*
            };
        }
    }
}
