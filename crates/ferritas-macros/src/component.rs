//! `#[derive(Component)]`: the traits. The accessors are in their own module.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Field, Generics, Member, Path, Type, parse_quote, parse_quote_spanned};

use crate::attributes::{Attributes, Index};
use crate::errors::Errors;
use crate::options::library_path;
use crate::relation::Relation;

pub struct Component<'a> {
    pub input: &'a DeriveInput,
    pub attributes: Attributes,
    pub library: Path,
    /// The type with its arguments.
    pub ty: Type,
    /// The type's own, with the bounds that make it a component.
    pub generics: Generics,
    pub is_flag: bool,
}

pub fn is_phantom(field: &Field) -> bool {
    matches!(&field.ty, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "PhantomData"))
}

pub fn field_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

impl<'a> Component<'a> {
    pub fn new(input: &'a DeriveInput, errors: &Errors) -> Self {
        let mut attributes = Attributes::parse(input, errors);
        let library = attributes.library.clone().unwrap_or_else(library_path);
        let mut generics = input.generics.clone();
        for syn::LifetimeParam { lifetime, .. } in input.generics.lifetimes() {
            errors.on(lifetime, "a component cannot borrow; let it own its data");
            generics.make_where_clause().predicates.push(parse_quote!(#lifetime: 'static));
            attributes.no_accessors = Some(lifetime.span());
        }
        let is_flag = matches!(&input.data, Data::Struct(data) if data.fields.iter().all(is_phantom));
        if let Some(span) = attributes.key_span().filter(|_| is_flag) {
            errors.at(span, "a flag has no value to be a key; select its entities with a matcher");
            (attributes.key, attributes.indices, attributes.ordered_indices) = Default::default();
            (attributes.relation, attributes.target) = (None, None);
        }
        if let Some(prefix) = attributes.prefix.as_ref().filter(|_| !is_flag) {
            errors.on(prefix, "only a flag has a prefix, and this component has data; rename it with `accessor`");
        }
        let (name, arguments) = (&input.ident, input.generics.split_for_impl().1);
        let ty: Type = parse_quote!(#name #arguments);
        if !generics.params.is_empty() {
            let bounds = &mut generics.make_where_clause().predicates;
            bounds.extend(input.generics.type_params().map(|parameter| -> syn::WherePredicate {
                let parameter = &parameter.ident;
                parse_quote!(#parameter: 'static)
            }));
            if attributes.key_span().or(attributes.event).is_some() {
                bounds.push(parse_quote!(#ty: ::core::clone::Clone));
            }
            if let Some((_, field)) = &attributes.target {
                bounds.push(parse_quote!(#field: #library::__private::Targets));
            }
            let hashed = attributes.indices.iter().map(|index| (index, quote!(::core::hash::Hash + ::core::cmp::Eq)));
            for (index, lookup) in
                hashed.chain(attributes.ordered_indices.iter().map(|index| (index, quote!(::core::cmp::Ord))))
            {
                let key = index.field.as_ref().map_or(&ty, |field| &field.1);
                bounds.push(parse_quote! {
                    #key: #lookup + ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync
                });
            }
        }
        Self { input, attributes, library, ty, generics, is_flag }
    }

    /// `span` is where a missing `Clone` or `Hash` is reported.
    fn implement(&self, span: Span, name: TokenStream, body: TokenStream) -> TokenStream {
        self.implement_where(&self.generics, span, name, body)
    }

    fn implement_where(&self, generics: &Generics, span: Span, name: TokenStream, body: TokenStream) -> TokenStream {
        let (library, (parameters, arguments, bounds)) = (&self.library, generics.split_for_impl());
        let mut ident = self.input.ident.clone();
        ident.set_span(ident.span().located_at(span));
        quote!(#[automatically_derived] impl #parameters #library::#name for #ident #arguments #bounds { #body })
    }

    pub fn main_impl(&self) -> TokenStream {
        let Self { attributes, library, .. } = self;
        let name = attributes.name.as_ref().map_or(self.input.ident.unraw().to_string(), |name| name.value());
        let option = |value: Option<TokenStream>| match value {
            Some(value) => quote!(::core::option::Option::Some(#value)),
            None => quote!(::core::option::Option::None),
        };
        let flag = option(self.is_flag.then(|| quote!(<Self as #library::Flag>::value)));
        let copy_key = option(attributes.key_span().map(|_| quote!(#library::__private::copy_key::<Self>)));
        let checksum = option(attributes.checksum.as_ref().map(ToTokens::to_token_stream));
        let (aliases, unique, transient) =
            (&attributes.aliases, attributes.unique.is_some(), attributes.transient.is_some());
        let cleanup = match &attributes.cleanup {
            Some(mode) if mode == "remove" => quote!(Remove),
            Some(_) => quote!(Destroy),
            None => quote!(Keep),
        };
        let priority = attributes.priority.as_ref().map_or(quote!(0), ToTokens::to_token_stream);
        let indices = attributes.indices.iter().enumerate().map(|(nth, Index { field, primary, .. })| {
            let field = option(field.as_ref().map(|field| field_name(&field.0).into_token_stream()));
            quote!(#library::__private::declare_index::<Self, #nth>(#field, #primary))
        });
        let indices = indices.chain(attributes.ordered_indices.iter().map(|Index { field, span, .. }| {
            let name = option(field.as_ref().map(|field| field_name(&field.0).into_token_stream()));
            let key = field.as_ref().map_or(quote!(this), |(member, _)| quote!(&this.#member));
            let table = quote_spanned!(*span=> ordered_table::<Self, _>);
            quote!(#library::__private::declare_ordered_index(#name, |column, _| #library::__private::#table(column, |this| #key)))
        }));
        let relation = option(attributes.relation.as_ref().map(|Relation { acyclic, on_target_destroyed, .. }| {
            let private = quote!(#library::__private);
            quote!(&#private::declare_relation::<Self>(#acyclic, #private::OnTargetDestroyed::#on_target_destroyed))
        }));
        let access = if attributes.key_span().is_some() { quote!(Keyed) } else { quote!(InPlace) };
        let body = quote! {
            type Access = #library::__private::#access;
            const NAME: &'static str = #name;
            const META: #library::__private::Meta<Self> = #library::__private::Meta {
                aliases: &[#(#aliases),*],
                flag: #flag,
                copy_key: #copy_key,
                checksum: #checksum,
                unique: #unique,
                transient: #transient,
                cleanup: #library::__private::Cleanup::#cleanup,
                listener_priority: #priority,
                indices: &[#(#indices),*],
                relation: #relation,
            };
        };
        self.implement(self.input.ident.span(), quote!(Component), body)
    }

    pub fn marker_impls(&self) -> TokenStream {
        let (attributes, library, own) = (&self.attributes, &self.library, self.input.ident.span());
        let mut impls = TokenStream::new();
        impls.extend(attributes.key_span().map(|span| self.implement(span, quote!(Key), quote!())));
        let declared = quote!(
            const USE_THE_UNIQUE_ATTRIBUTE_INSTEAD: () = ();
        );
        impls.extend(attributes.unique.map(|span| self.implement(span, quote!(Unique), declared)));
        let declared = quote!(
            const USE_THE_EVENT_ATTRIBUTE_INSTEAD: () = ();
        );
        impls.extend(attributes.event.map(|span| self.implement(span, quote!(Listenable), declared)));
        if let (true, Data::Struct(data)) = (self.is_flag, &self.input.data) {
            let members = data.fields.members();
            let body =
                quote!(#[inline(always)] fn value() -> Self { Self { #(#members: ::core::marker::PhantomData),* } });
            impls.extend(self.implement(own, quote!(Flag), body));
        }
        // Assumed here, so that a missing `Clone` is reported once, for `Key`.
        let mut generics = self.generics.clone();
        generics.make_where_clause().predicates.push(parse_quote!(for<'__a> Self: #library::Key));
        if let Some((member, field)) = &attributes.target {
            let body = quote! {
                type Field = #field;
                #[inline] fn target_field(&self) -> &#field { &self.#member }
                #[inline] fn target_field_mut(&mut self) -> &mut #field { &mut self.#member }
            };
            impls.extend(self.implement_where(&generics, own, quote!(__private::HasTargets), body));
        }
        for (nth, index) in attributes.indices.iter().enumerate() {
            let (key, value): (Type, _) = match &index.field {
                Some((member, ty)) => (ty.clone(), quote!(&self.#member)),
                None => (parse_quote_spanned!(index.span=> Self), quote!(self)),
            };
            let key = quote_spanned!(index.span=> type Key = #key;);
            let body = quote!(#key fn key(&self) -> &<Self as #library::Indexed<#nth>>::Key { #value });
            impls.extend(self.implement_where(&generics, index.span, quote!(Indexed<#nth>), body));
        }
        impls
    }
}
