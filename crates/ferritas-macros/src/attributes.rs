//! Reading `#[component(…)]`.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Ident, LitStr, Member, Path, Result, Type, token};

/// An index on the whole component or on one field.
pub struct Index {
    pub field: Option<(Member, Type)>,
    pub primary: bool,
    pub span: Span,
}

#[derive(Default)]
pub struct Attributes {
    pub library: Option<Path>,
    pub name: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub accessor: Option<LitStr>,
    pub prefix: Option<LitStr>,
    pub no_accessors: Option<Span>,
    pub unique: Option<Span>,
    pub transient: Option<Span>,
    pub key: Option<Span>,
    pub event: Option<Span>,
    pub priority: Option<Expr>,
    pub cleanup: Option<Ident>,
    pub indices: Vec<Index>,
}

const KNOWN: &str = "`unique`, `event`, `cleanup`, `index`, `primary_index`, `key`, `transient`, `name`, `alias`, \
                     `accessor`, `prefix`, `no_accessors` or `crate`";

/// Calls `each` for every option inside the attributes called `name`.
pub fn each_option(
    attributes: &[Attribute],
    name: &str,
    mut each: impl FnMut(&str, ParseNestedMeta) -> Result<()>,
) -> Result<()> {
    attributes.iter().filter(|attribute| attribute.path().is_ident(name)).try_for_each(|attribute| {
        attribute.parse_nested_meta(|meta| each(&meta.path.get_ident().map(Ident::to_string).unwrap_or_default(), meta))
    })
}

fn once<T>(place: &mut Option<T>, value: T, meta: &ParseNestedMeta) -> Result<()> {
    match place.replace(value) {
        Some(_) => Err(meta.error("this is given twice; remove one")),
        None => Ok(()),
    }
}

/// The span of an option that takes no value.
pub fn bare(option: &str, meta: &ParseNestedMeta) -> Result<Span> {
    if meta.input.is_empty() || meta.input.peek(token::Comma) {
        Ok(meta.path.span())
    } else {
        Err(meta.error(format!("`{option}` takes no value")))
    }
}

pub fn text(option: &str, meta: &ParseNestedMeta) -> Result<LitStr> {
    meta.value().and_then(|value| value.parse()).map_err(|_| meta.error(format!("expected `{option} = \"…\"`")))
}

fn name(option: &str, meta: &ParseNestedMeta) -> Result<LitStr> {
    let name = text(option, meta)?;
    if name.value().is_empty() { Err(Error::new(name.span(), "a name cannot be empty")) } else { Ok(name) }
}

impl Attributes {
    pub fn parse(input: &DeriveInput) -> Result<Self> {
        let mut this = Self::default();
        each_option(&input.attrs, "component", |option, meta| this.parse_option(option, &meta))?;
        match &input.data {
            Data::Struct(data) => {
                for (field, member) in data.fields.iter().zip(data.fields.members()) {
                    each_option(&field.attrs, "component", |option, meta| match option {
                        "index" | "primary_index" => {
                            this.add_index(option, &meta, Some((member.clone(), field.ty.clone())))
                        }
                        _ => Err(meta.error("a field takes only `index` or `primary_index`; put this on the struct")),
                    })?;
                }
            }
            Data::Enum(data) => {
                let fields = data.variants.iter().flat_map(|variant| &variant.fields);
                for attributes in
                    data.variants.iter().map(|variant| &variant.attrs).chain(fields.map(|field| &field.attrs))
                {
                    each_option(attributes, "component", |_, meta| {
                        Err(meta.error("put this on the enum, not inside it"))
                    })?;
                }
            }
            Data::Union(data) => {
                return Err(Error::new(data.union_token.span, "a union cannot be a component; wrap it in a struct"));
            }
        }
        this.check()?;
        Ok(this)
    }

    fn parse_option(&mut self, option: &str, meta: &ParseNestedMeta) -> Result<()> {
        match option {
            "unique" => once(&mut self.unique, bare(option, meta)?, meta),
            "transient" => once(&mut self.transient, bare(option, meta)?, meta),
            "key" => once(&mut self.key, bare(option, meta)?, meta),
            "no_accessors" => once(&mut self.no_accessors, bare(option, meta)?, meta),
            "index" | "primary_index" => self.add_index(option, meta, None),
            "name" => once(&mut self.name, name(option, meta)?, meta),
            "accessor" => once(&mut self.accessor, name(option, meta)?, meta),
            "prefix" => once(&mut self.prefix, text(option, meta)?, meta),
            "crate" => once(&mut self.library, text(option, meta)?.parse()?, meta),
            "alias" => name(option, meta).map(|alias| self.aliases.push(alias)),
            "cleanup" => {
                let mode = meta.value().and_then(|value| value.parse::<Ident>()).ok();
                let mode = mode.filter(|mode| mode == "remove" || mode == "destroy");
                once(
                    &mut self.cleanup,
                    mode.ok_or_else(|| meta.error("expected `cleanup = remove` or `cleanup = destroy`"))?,
                    meta,
                )
            }
            "event" => {
                once(&mut self.event, meta.path.span(), meta)?;
                if !meta.input.peek(token::Paren) {
                    return bare(option, meta).map(drop);
                }
                meta.parse_nested_meta(|inner| match inner.path.is_ident("priority") {
                    true => once(&mut self.priority, inner.value()?.parse()?, &inner),
                    false => {
                        Err(inner
                            .error("expected `priority = N`; each listener chooses its entity, and added or removed"))
                    }
                })
            }
            _ => Err(meta.error(format!("unknown option; expected {KNOWN}"))),
        }
    }

    fn add_index(&mut self, option: &str, meta: &ParseNestedMeta, field: Option<(Member, Type)>) -> Result<()> {
        let member = |field: &Option<(Member, Type)>| field.as_ref().map(|field| field.0.clone());
        if self.indices.iter().any(|index| member(&index.field) == member(&field)) {
            return Err(meta.error("this already has an index; keep either `index` or `primary_index`"));
        }
        self.indices.push(Index { field, primary: option == "primary_index", span: bare(option, meta)? });
        Ok(())
    }

    fn check(&self) -> Result<()> {
        if let (Some(_), Some(mode)) = (self.transient, self.cleanup.as_ref().filter(|mode| *mode == "destroy")) {
            let message =
                "a transient component cannot destroy its entity: a machine without it would fall out of step";
            return Err(Error::new(mode.span(), message));
        }
        if let (Some(_), Some(option)) = (self.no_accessors, self.accessor.as_ref().or(self.prefix.as_ref())) {
            return Err(Error::new(option.span(), "this names accessors, but `no_accessors` turns them off"));
        }
        Ok(())
    }

    /// Where the component is marked as a key, or as something that implies it.
    pub fn key_span(&self) -> Option<Span> {
        self.key.or(self.indices.first().map(|index| index.span))
    }
}
