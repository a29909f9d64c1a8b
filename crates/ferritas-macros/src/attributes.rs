//! Reading `#[component(…)]`.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Expr, ExprLit, Ident, Lit, LitStr, Member, Path, Result, Type, token};

use crate::errors::Errors;
use crate::options::{bare, checksum, each_option, library, not_empty, once, text};
use crate::relation::Relation;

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
    pub checksum: Option<Expr>,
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
    pub ordered_indices: Vec<Index>,
    pub relation: Option<Relation>,
    /// The field that holds the targets. There is one exactly if there is a `relation`.
    pub target: Option<(Member, Type)>,
}

const KNOWN: &str = "`unique`, `event`, `cleanup`, `index`, `primary_index`, `ordered_index`, `key`, `transient`, \
                     `relation`, `name`, `alias`, `checksum`, `accessor`, `prefix`, `no_accessors` or `crate`";

/// Text that becomes a part of the accessors' names.
fn word(text: LitStr) -> Result<LitStr> {
    let value = text.value();
    if value.starts_with(char::is_numeric) || !value.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        let message = format!("`{value}` cannot start the name of a method; use letters, digits and `_`");
        return Err(Error::new(text.span(), message));
    }
    Ok(text)
}

fn priority(meta: &ParseNestedMeta) -> Result<Expr> {
    if !meta.path.is_ident("priority") {
        return Err(meta.error("expected `priority = N`; each listener chooses its entity, and added or removed"));
    }
    match meta.value().and_then(|value| value.parse()) {
        Ok(Expr::Lit(ExprLit { lit: Lit::Str(_) | Lit::Float(_) | Lit::Bool(_), .. })) | Err(_) => {
            Err(Error::new_spanned(&meta.path, "expected a whole number, as in `priority = -1`; lower runs first"))
        }
        priority => priority,
    }
}

fn is_float(ty: &Type) -> bool {
    matches!(ty, Type::Path(path) if path.path.is_ident("f32") || path.path.is_ident("f64"))
}

impl Attributes {
    /// Leaves out each option that it reports.
    pub fn parse(input: &DeriveInput, errors: &Errors) -> Self {
        let mut this = Self::default();
        each_option(&input.attrs, "component", errors, |option, meta| this.parse_option(option, meta));
        match &input.data {
            Data::Struct(data) => {
                for (field, member) in data.fields.iter().zip(data.fields.members()) {
                    each_option(&field.attrs, "component", errors, |option, meta| {
                        match option {
                        "index" | "primary_index" if is_float(&field.ty) => Err(meta.error(
                            "a float cannot be a key, since it is neither `Eq` nor `Hash`; use an integer, or mark \
                             the struct `#[component(key)]` and compute one in `Context::add_index`",
                        )),
                        "ordered_index" if is_float(&field.ty) => Err(meta.error(
                            "a float cannot be a key, since it is not `Ord`; use an integer, or a wrapper such as \
                             `ordered_float::OrderedFloat`",
                        )),
                        "index" | "primary_index" | "ordered_index" => {
                            this.add_index(option, meta, Some((member.clone(), field.ty.clone())))
                        }
                        "target" => {
                            bare(option, meta)?;
                            once(&mut this.target, (member.clone(), field.ty.clone()), meta)
                        }
                        _ => Err(meta.error(
                            "a field takes only `index`, `primary_index`, `ordered_index` or `target`; put this on the struct",
                        )),
                    }
                    });
                }
            }
            Data::Enum(data) => {
                let fields = data.variants.iter().flat_map(|variant| &variant.fields);
                for attributes in
                    data.variants.iter().map(|variant| &variant.attrs).chain(fields.map(|field| &field.attrs))
                {
                    each_option(attributes, "component", errors, |_, meta| {
                        Err(meta.error("put this on the enum, not inside it"))
                    });
                }
            }
            Data::Union(data) => errors.on(data.union_token, "a union cannot be a component; wrap it in a struct"),
        }
        this.check(errors);
        this.check_relation(&input.data, errors);
        this
    }

    fn parse_option(&mut self, option: &str, meta: &ParseNestedMeta) -> Result<()> {
        match option {
            "unique" => once(&mut self.unique, bare(option, meta)?, meta),
            "transient" => once(&mut self.transient, bare(option, meta)?, meta),
            "key" => once(&mut self.key, bare(option, meta)?, meta),
            "no_accessors" => once(&mut self.no_accessors, bare(option, meta)?, meta),
            "index" | "primary_index" | "ordered_index" => self.add_index(option, meta, None),
            "name" => once(&mut self.name, not_empty(text(option, meta)?)?, meta),
            "accessor" => once(&mut self.accessor, word(not_empty(text(option, meta)?)?)?, meta),
            "prefix" => once(&mut self.prefix, word(text(option, meta)?)?, meta),
            "crate" => once(&mut self.library, library(meta)?, meta),
            "alias" => not_empty(text(option, meta)?).map(|alias| self.aliases.push(alias)),
            "checksum" => once(&mut self.checksum, checksum(meta)?, meta),
            "relation" => once(&mut self.relation, Relation::parse(meta)?, meta),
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
                meta.parse_nested_meta(|inner| once(&mut self.priority, priority(&inner)?, &inner))
            }
            "priority" => Err(meta.error("a priority belongs to `event`: write `event(priority = N)`")),
            _ => Err(meta.error(format!("unknown option; expected {KNOWN}"))),
        }
    }

    fn add_index(&mut self, option: &str, meta: &ParseNestedMeta, field: Option<(Member, Type)>) -> Result<()> {
        let member = |field: &Option<(Member, Type)>| field.as_ref().map(|field| field.0.clone());
        let (indices, repeated) = match option {
            "ordered_index" => (&mut self.ordered_indices, "this already has an ordered index; remove one"),
            _ => (&mut self.indices, "this already has an index; keep either `index` or `primary_index`"),
        };
        if indices.iter().any(|index| member(&index.field) == member(&field)) {
            return Err(meta.error(repeated));
        }
        indices.push(Index { field, primary: option == "primary_index", span: bare(option, meta)? });
        Ok(())
    }

    fn check(&mut self, errors: &Errors) {
        if let Some(mode) = self.cleanup.take_if(|mode| self.transient.is_some() && mode == "destroy") {
            let message = "a transient component cannot destroy its entity, since a machine without it would fall \
                           out of step; use `cleanup = remove`, or drop `transient`";
            errors.on(mode, message);
        }
        if let (Some(_), Some(index)) = (self.no_accessors, self.ordered_indices.first()) {
            let message = "an ordered index is asked through an accessor, but `no_accessors` turns those off; remove \
                           that, or use `key` and an `OrderedIndex`";
            errors.at(index.span, message);
        }
        if let (Some(_), Some(option)) = (self.no_accessors, self.accessor.as_ref().or(self.prefix.as_ref())) {
            errors.on(option, "this names accessors, but `no_accessors` turns them off; remove one of the two");
        }
    }

    fn check_relation(&mut self, data: &Data, errors: &Errors) {
        if let Some(relation) = self.relation.take_if(|_| self.transient.is_some()) {
            let message = "a relation cannot be transient, since its links are simulated state; for a view, hold the \
                           handle in a plain component with an `index`";
            errors.at(relation.span, message);
            self.target = None;
        }
        match (&self.relation, self.target.take()) {
            (Some(relation), marked) => self.target = marked.or_else(|| errors.check(relation.find_target_field(data))),
            (None, Some((_, ty))) => errors.on(ty, "only a relation has a target; mark the struct `relation(…)`"),
            (None, None) => {}
        }
        self.relation.take_if(|_| self.target.is_none());
    }

    /// Where the component is marked as a key, or as something that implies it.
    pub fn key_span(&self) -> Option<Span> {
        let index = self.indices.first().or(self.ordered_indices.first());
        self.key.or(index.map(|index| index.span)).or(self.relation.as_ref().map(|relation| relation.span))
    }
}
