//! What the parameters of a member ask for.

use core::any::{Any, TypeId, type_name};

use super::monitor::Monitor;
use super::usage::{Extent, Mode, Usage};
use crate::context::{Context, Core, EditLog, FieldType, Fields, WriteLog};
use crate::schema::{Error, ErrorKind, Schema};
use crate::util::prelude::*;
use crate::util::shorten;

/// Finds one context among the fields.
#[derive(Clone, Copy)]
pub(super) struct ContextAt {
    pub(super) field: usize,
    core: for<'a> fn(&'a mut Fields<'_>, usize) -> &'a mut Core,
}

impl ContextAt {
    #[inline]
    pub(super) fn core<'a>(self, fields: &'a mut Fields<'_>) -> &'a mut Core {
        (self.core)(fields, self.field)
    }
}

/// The messages that one [`Sender`](super::Sender) has sent.
pub(super) trait Outbox: Any + Send {
    fn deliver(&mut self, fields: &mut Fields<'_>);
}

/// What a member keeps for its parameters. Each list is in their order.
#[derive(Default)]
pub struct Buffers {
    /// The fields that are borrowed whole.
    pub(super) fields: Vec<usize>,
    pub(super) queries: Vec<(ContextAt, WriteLog)>,
    pub(super) commands: Vec<(ContextAt, EditLog)>,
    pub(super) outboxes: Vec<Box<dyn Outbox>>,
    pub(super) monitor: Option<Box<dyn Monitor>>,
}

/// A member in the making.
pub struct Declaration<'a> {
    stage: &'a str,
    pub(super) member: String,
    field_types: &'static [FieldType],
    /// No two of them alias.
    pub(super) usages: Vec<Usage>,
    pub(super) buffers: Buffers,
    /// The kinds of context of its `Batch` parameters.
    pub(super) batches: Vec<TypeId>,
}

impl<'a> Declaration<'a> {
    pub(super) fn new(stage: &'a str, member: String, field_types: &'static [FieldType]) -> Self {
        Self { stage, member, field_types, usages: Vec::new(), buffers: Buffers::default(), batches: Vec::new() }
    }

    pub(super) fn refuse(&self, why: &str) -> Error {
        let message = format!("cannot add `{}` to the stage `{}`: {why}", self.member, self.stage);
        Error::new(ErrorKind::InvalidMember, message)
    }

    /// The position of the world's one field of type `T`.
    pub(super) fn field<T: 'static>(&self) -> Result<usize, Error> {
        self.find(TypeId::of::<T>(), type_name::<T>())
    }

    fn find(&self, wanted: TypeId, type_name: &str) -> Result<usize, Error> {
        let of_type = self.field_types.iter().enumerate().filter(|(_, field)| (field.id)() == wanted);
        // A skipped field may hold a spare context.
        let is_context = of_type.clone().any(|(_, field)| field.is_context);
        let mut found = of_type.filter(|(_, field)| field.is_context == is_context);
        let name = shorten(type_name);
        match (found.next(), found.next()) {
            (Some((position, _)), None) => Ok(position),
            (Some((_, first)), Some((_, second))) => Err(self.refuse(&format!(
                "the fields `{}` and `{}` are both of type {name}. Give each a type of its own.",
                first.name, second.name
            ))),
            (None, _) => Err(self.refuse(&format!(
                "the world has no field of type {name}. Add one, or if that is a component, take a `Query`."
            ))),
        }
    }

    pub(super) fn context<C: Schema>(&self) -> Result<ContextAt, Error> {
        let field = self.field::<Context<C>>()?;
        if !self.field_types[field].is_context {
            return Err(self.refuse(&format!("the world skips its {} context. Remove `#[contexts(skip)]`.", C::NAME)));
        }
        Ok(ContextAt { field, core: |fields, position| fields.get_mut::<Context<C>>(position).core_mut() })
    }

    pub(super) fn whole(&self, field: usize, mode: Mode) -> Usage {
        Usage { field, extent: Extent::Whole, name: self.field_types[field].name, mode }
    }

    /// Refuses a usage that aliases an earlier one of this member.
    pub(super) fn add(&mut self, usage: Usage) -> Result<(), Error> {
        if usage.mode == Mode::Write && usage.extent == Extent::Whole && self.field_types[usage.field].is_context {
            return Err(self.refuse(
                "a member cannot borrow a context mutably. Take a `Query` and `Commands`, or add it to the feature.",
            ));
        }
        let Some(&other) = self.usages.iter().find(|other| other.aliases(usage)) else {
            self.usages.push(usage);
            return Ok(());
        };
        let (written, other) = if other.mode == Mode::Write { (other, usage) } else { (usage, other) };
        Err(self.refuse(&if written.extent == other.extent {
            format!("it borrows `{}` mutably and again at the same time. Take it once.", written.name)
        } else {
            format!("it writes {} while it reads all of `{}`. Read through a second `Query`.", written.name, other.name)
        }))
    }
}
