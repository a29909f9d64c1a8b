//! `context!` and `component_set!`.
//!
//! A macro cannot see inside another item, so each set also defines a macro of its own name. A list that
//! includes a set calls that macro, which calls back with the number of members. The list then names them
//! through `SetMember`, so their paths need not be in scope.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, LitInt, LitStr, Path, PathArguments, Result, Token, Type, Visibility};

enum Item {
    Component(Box<Type>, Option<LitStr>),
    Set(Path),
}

impl Parse for Item {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.parse::<Option<Token![..]>>()?.is_some() {
            return input.call(Path::parse_mod_style).map(Self::Set);
        }
        let ty = input.parse()?;
        let name = input.parse::<Option<Token![as]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self::Component(ty, name))
    }
}

pub struct Declaration {
    /// The sizes of the sets that have called back, in the order listed.
    sizes: Vec<usize>,
    /// All that follows the sizes, to pass on to the next set.
    tokens: TokenStream,
    library: Ident,
    is_set: bool,
    attributes: Vec<Attribute>,
    visibility: Visibility,
    local: Option<Ident>,
    name: Ident,
    items: Punctuated<Item, Token![,]>,
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut sizes = Vec::new();
        while input.peek(LitInt) {
            sizes.push(input.parse::<LitInt>()?.base10_parse()?);
        }
        let tokens = input.fork().parse()?;
        let library = input.call(Ident::parse_any)?;
        let is_set = input.parse::<Ident>()? == "set";
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let first: Ident = input.parse()?;
        let (local, name) =
            if first == "local" && input.peek(syn::Ident) { (Some(first), input.parse()?) } else { (None, first) };
        if let Some(local) = local.as_ref().filter(|_| is_set) {
            return Err(Error::new(local.span(), "only a context can be `local`"));
        }
        if input.parse::<Option<Token![:]>>()?.is_none() {
            return Err(input.error(format!("expected `:` and the components, as in `{name}: Position, Velocity`")));
        }
        let items = Punctuated::parse_terminated(input)?;
        Ok(Self { sizes, tokens, library, is_set, attributes, visibility, local, name, items })
    }
}

/// A component of the list: its type, and a constant expression for its name.
struct Member {
    ty: TokenStream,
    name: TokenStream,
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
    pub fn expand(&self) -> Result<TokenStream> {
        let mut sets = self.items.iter().filter_map(|item| if let Item::Set(path) = item { Some(path) } else { None });
        if let Some(set) = sets.nth(self.sizes.len()) {
            let Self { library, tokens, .. } = self;
            let sizes = self.sizes.iter().map(|&size| Literal::usize_unsuffixed(size));
            return Ok(quote!(#set! { [#library::__private::declare] [#(#sizes)*] #tokens }));
        }
        let members = self.members()?;
        let Self { attributes, visibility, name, .. } = self;
        let (body, doc) = if self.is_set {
            (self.set(&members), "A set of components.")
        } else {
            (self.context(&members), "A kind of context.")
        };
        let documented = attributes.iter().any(|attribute| attribute.path().is_ident("doc"));
        let doc = (!documented).then(|| quote!(#[doc = #doc]));
        Ok(quote! {
            #(#attributes)*
            #doc
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            #visibility struct #name;

            #body
        })
    }

    fn members(&self) -> Result<Vec<Member>> {
        let library = &self.library;
        let (mut members, mut sizes, mut listed) = (Vec::new(), self.sizes.iter(), std::collections::HashSet::new());
        for item in &self.items {
            match item {
                Item::Set(set) => members.extend((0..sizes.next().copied().unwrap_or(0)).map(|nth| {
                    let member = quote_spanned!(set.span()=> <#set as #library::__private::SetMember<#nth>>);
                    Member { ty: quote_spanned!(set.span()=> #member::Type), name: quote!(#member::NAME) }
                })),
                Item::Component(ty, name) => {
                    if !listed.insert(ty.to_token_stream().to_string()) {
                        return Err(Error::new_spanned(ty, "this component is listed twice; remove one"));
                    }
                    members.push(Member { ty: ty.to_token_stream(), name: self.name_of(ty, name.as_ref()) });
                }
            }
        }
        Ok(members)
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
        let impls = members.iter().enumerate().map(|(nth, Member { ty, name: member })| {
            quote! {
                impl #library::__private::SetMember<#nth> for #name {
                    type Type = #ty;
                    const NAME: &'static str = #member;
                }
            }
        });
        // Exported macros share the crate's root, so the name tells where the set is declared.
        let (mut place, span) = (DefaultHasher::new(), name.span().unwrap());
        (span.file(), span.line(), span.column(), self.tokens.to_string()).hash(&mut place);
        let callback = format_ident!("__ferritas_set_{name}_{:x}", place.finish());
        let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
        let size = Literal::usize_unsuffixed(members.len());
        quote! {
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
        let infos = members.iter().enumerate().map(|(index, Member { ty, name })| {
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
        let has = members.iter().enumerate().map(|(index, Member { ty, .. })| {
            quote!(unsafe impl #library::Has<#ty> for #name { const INDEX: usize = #index; })
        });
        let shared = members
            .iter()
            .filter(|_| self.local.is_none())
            .map(|Member { ty, .. }| quote!(#private::thread_safe::<#ty>();));
        let (mode, local) = match self.local {
            Some(_) => (quote!(Local), quote!(impl #library::LocalSchema for #name {})),
            None => (quote!(Threaded), quote!()),
        };
        let text = name.unraw().to_string();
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
                        static TABLE: &[#library::ComponentInfo] = <#name as #library::Schema>::COMPONENTS;
                        TABLE
                    }
                }

                #(#has)*
                #local
                #(#shared)*
                #private::check_schema(#text, <#name as #library::Schema>::COMPONENTS);
            };
        }
    }
}
