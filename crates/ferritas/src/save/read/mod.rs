//! Turning a document into a snapshot, which is then restored. Nothing changes before that.

mod collectors;
mod components;
mod entities;

use core::any::Any;

use super::document::{Document, Node, check_version};
use super::value::{ops_of_field, require_fields};
use super::{Error, ErrorKind, Format, Options};
use crate::context::ContextState;
use crate::context::{Context, Contexts, Includes, StateField, Visitor};
use crate::schema::Schema;
use crate::snapshot::{Rewind, Snapshot};
use crate::util::prelude::*;
use components::Components;
use entities::Entities;

pub(super) fn load<W: Contexts>(world: &mut W, file: &[u8], options: &Options) -> Result<(), Error> {
    require_fields::<W>();
    let document = Document::open(file)?;
    let root = document.root();
    if root.format == Format::Json {
        // First, since a later version may have other keys.
        let not_a_save = || Error::new(ErrorKind::NotASave, "it is JSON, but lacks the key `ferritas` of a save.");
        check_version(root.field("ferritas")?.ok_or_else(not_a_save)?.parse()?)?;
    }
    let [_, state, contexts] = root.fields(["ferritas", "state", "contexts"])?;
    let own: Vec<_> = world.contexts().iter().map(|context| context.schema_name()).collect();
    let contexts = match_parts(root, contexts, &own, "context")?;
    let own: Vec<_> = W::STATE.iter().map(|&(name, _)| name).collect();
    let state = match_parts(root, state, &own, "state field")?;

    let mut parts =
        Parts { world, options, contexts: contexts.into_iter(), state: state.into_iter(), parts: Ok(Vec::new()) };
    W::visit(&mut parts);
    let snapshot = Snapshot::from_parts(parts.parts?);
    world.try_restore(&snapshot).map_err(|error| Error::from_restore(&error))
}

/// The values of `section` in the order of `names`, if those are its keys.
fn match_parts<'a>(
    root: Node<'a>,
    section: Option<Node<'a>>,
    names: &[&str],
    what: &str,
) -> Result<Vec<Node<'a>>, Error> {
    let mut nodes = vec![None; names.len()];
    if let Some(section) = section {
        section.each_entry(|key, value| {
            let name = key.text()?;
            let position = names.iter().position(|own| *own == name).ok_or_else(|| {
                let own = if names.is_empty() { "none".to_owned() } else { format!("`{}`", names.join("`, `")) };
                let reason = format!("the save has the {what} `{name}`, and what it is loaded into has {own}.");
                key.error(ErrorKind::WrongContexts, reason)
            })?;
            nodes[position] = Some(value);
            Ok(())
        })?;
    }
    let lacks =
        |name| section.unwrap_or(root).error(ErrorKind::WrongContexts, format!("the save lacks the {what} `{name}`."));
    nodes.into_iter().zip(names).map(|(node, name)| node.ok_or_else(|| lacks(name))).collect()
}

struct Parts<'a, W> {
    world: &'a W,
    options: &'a Options,
    contexts: alloc::vec::IntoIter<Node<'a>>,
    state: alloc::vec::IntoIter<Node<'a>>,
    parts: Result<Vec<Box<dyn Any + Send + Sync>>, Error>,
}

impl<W> Parts<'_, W> {
    fn add<T: Any + Send + Sync>(&mut self, read: impl FnOnce() -> Result<Box<T>, Error>) {
        if let Ok(parts) = &mut self.parts {
            match read() {
                Ok(part) => parts.push(part),
                Err(error) => self.parts = Err(error),
            }
        }
    }
}

const MATCHED: &str = "each part has been matched with a node";

impl<W> Visitor<W> for Parts<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        let (node, context, options) = (self.contexts.next().expect(MATCHED), self.world.part(), self.options);
        self.add(|| read_context(node, context, options).map(Box::new));
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        let node = self.state.next().expect(MATCHED);
        self.add(|| match node.value(ops_of_field(&field)) {
            Ok(value) => Ok(value.downcast::<T>().expect("a value is read as its own type")),
            Err(error) => Err(error.within(format_args!("state field `{}`", field.name))),
        });
    }
}

fn read_context<C: Schema>(node: Node<'_>, context: &Context<C>, options: &Options) -> Result<ContextState, Error> {
    let in_context = |error: Error| error.within(format_args!("context {}", C::NAME));
    let keys =
        ["components", "entities", "collectors", "unsettled", "start_index", "next_index", "generations", "layout"];
    let [table, entities, collectors, unsettled, start, next, generations, layout] =
        node.fields(keys).map_err(in_context)?;
    let components = Components::new::<C>(table, options).map_err(in_context)?;

    let mut state = ContextState::new::<C>();
    let mut reader = Entities::<C>::new(&mut state, &components, [start, next], generations).map_err(in_context)?;
    node.require(entities, "entities").map_err(in_context)?.each_item(|entity| reader.read(entity))?;
    reader.finish(layout)?;

    if let Some(collectors) = collectors {
        collectors::read(collectors, &mut state, context, &components, options)?;
    }
    if let Some(unsettled) = unsettled {
        let note = |name| {
            let index = components.named(name)?.map(|info| info.index());
            state.pending.unreported.extend(index.filter(|index| !state.pending.unreported.contains(index)));
            Ok(())
        };
        unsettled.each_item(note).map_err(in_context)?;
    }
    Ok(state)
}
