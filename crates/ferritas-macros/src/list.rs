//! The syntax of `context!` and `component_set!`.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, LitInt, LitStr, Path, Result, Token, Type, Visibility};

use crate::errors::Errors;
use crate::options::not_empty;

pub enum Item {
    Component(Box<Type>, Option<LitStr>),
    Set(Path),
}

impl Item {
    fn parse(input: ParseStream, errors: &Errors) -> Result<Self> {
        for attribute in input.call(Attribute::parse_outer)? {
            let message = "a listed component takes no attribute; for `cfg`, declare a `component_set!` in each \
                           configuration and include that";
            errors.on(attribute, message);
        }
        if input.parse::<Option<Token![..]>>()?.is_some() {
            return input.call(Path::parse_mod_style).map(Self::Set);
        }
        let ty = input.parse().map_err(|error| Error::new(error.span(), "expected a component, or `..` and a set"))?;
        let Some(keyword) = input.parse::<Option<Token![as]>>()? else { return Ok(Self::Component(ty, None)) };
        if !input.peek(LitStr) {
            errors.on(keyword, "expected a name in quotes, as in `Sprite as \"Image\"`");
            skip_to_comma(input)?;
            return Ok(Self::Component(ty, None));
        }
        Ok(Self::Component(ty, errors.check(not_empty(input.parse()?))))
    }

    /// Where an error about it points, without making generated code look like the user's.
    pub fn span(&self) -> Span {
        let last = |path: &Path| path.segments.last().map_or(path.span(), |last| last.ident.span());
        Span::call_site().located_at(match self {
            Self::Set(path) => last(path),
            Self::Component(ty, _) => match &**ty {
                Type::Path(ty) => last(&ty.path),
                other => other.span(),
            },
        })
    }
}

fn skip_to_comma(input: ParseStream) -> Result<()> {
    while !input.is_empty() && !input.peek(Token![,]) {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}

fn parse_items(input: ParseStream, errors: &Errors) -> Result<Vec<Item>> {
    let (mut items, mut listed) = (Vec::new(), HashSet::new());
    while !input.is_empty() {
        match errors.check(Item::parse(input, errors)) {
            Some(item) => {
                let tokens = match &item {
                    Item::Component(ty, _) => ty.to_token_stream(),
                    Item::Set(path) => path.to_token_stream(),
                };
                if listed.insert(tokens.to_string()) {
                    items.push(item);
                } else {
                    errors.on(tokens, "this is listed twice; remove one");
                }
            }
            None => skip_to_comma(input)?,
        }
        if input.parse::<Option<Token![,]>>()?.is_none() && !input.is_empty() {
            errors.at(input.span(), "expected `,` before this");
            if !input.peek(Ident::peek_any) && !input.peek(Token![..]) {
                input.parse::<TokenTree>()?;
            }
        }
    }
    Ok(items)
}

pub struct Declaration {
    /// The sizes of the sets that have called back, in the order listed.
    pub sizes: Vec<usize>,
    /// All that follows the sizes, to pass on to the next set.
    pub tokens: TokenStream,
    pub library: Ident,
    pub is_set: bool,
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub local: Option<Ident>,
    pub name: Ident,
    pub items: Vec<Item>,
    pub errors: Errors,
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> Result<Self> {
        let (mut sizes, errors) = (Vec::new(), Errors::default());
        while input.peek(LitInt) {
            sizes.push(input.parse::<LitInt>()?.base10_parse()?);
        }
        let tokens = input.fork().parse()?;
        let library = input.call(Ident::parse_any)?;
        let is_set = input.parse::<Ident>()? == "set";
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let first: Ident = input.parse().map_err(|error| {
            Error::new(error.span(), "expected a name and the components, as in `Game: Position, Velocity`")
        })?;
        if first == "local" && input.peek(Token![pub]) {
            return Err(input.error("put this before `local`"));
        }
        let (local, name) =
            if first == "local" && input.peek(syn::Ident) { (Some(first), input.parse()?) } else { (None, first) };
        if let Some(local) = local.as_ref().filter(|_| is_set) {
            errors.on(local, "a set cannot be `local`; put this on the context that includes it");
        }
        if input.parse::<Option<Token![:]>>()?.is_none() {
            errors.on(&name, format!("expected `:` after the name, as in `{name}: Position, Velocity`"));
            input.parse::<Option<Token![,]>>()?;
        }
        let items = parse_items(input, &errors)?;
        Ok(Self { sizes, tokens, library, is_set, attributes, visibility, local, name, items, errors })
    }
}
