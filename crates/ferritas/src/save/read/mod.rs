//! Turning a save into a snapshot, which is then restored. Nothing changes before that.

mod collectors;
mod components;
mod entities;
mod inbox;
mod links;
mod matching;
mod slots;

use core::any::Any;

use super::document::Document;
use super::parts::Parts;
use super::saved::{Saved, SavedContext, SavedValue};
use super::serializable::{require_components, require_fields};
use super::{Error, ErrorKind, OldSave, Options};
use crate::context::{Context, ContextState, Contexts, Core, Includes, Owner, StateField, Visitor};
use crate::schema::{Entity, Schema};
use crate::snapshot::{Rewind, Snapshot};
use crate::util::prelude::*;
use components::Components;
use matching::Matched;

pub(super) fn load<W: Contexts>(world: &mut W, file: &[u8], options: &Options) -> Result<(), Error> {
    require_fields::<W>();
    let document = Document::open(file)?;
    let saved = bring_up_to_date(&document, &Parts::of::<W>(), options)?;
    let mut builder = Builder { world, options, saved, parts: Ok(Vec::new()) };
    W::visit(&mut builder);
    let snapshot = Snapshot::from_parts({ builder }.parts?);
    world.try_restore(&snapshot).map_err(|error| Error::from_restore(&error))
}

fn bring_up_to_date<'a>(document: &'a Document<'_>, parts: &Parts, options: &Options) -> Result<Matched<'a>, Error> {
    let mut saved = Saved::parse(document.root(), options.version)?;
    let from = saved.version;
    for (version, migrate) in options.migrations.iter().filter(|&&(to, _)| from < to && to <= options.version) {
        let migrated = migrate(&mut OldSave { saved: &mut saved, parts });
        migrated.map_err(|error| error.within(format_args!("the migration to version {version}")))?;
    }
    Matched::new(saved, parts, options)
}

struct Builder<'a, W> {
    world: &'a W,
    options: &'a Options,
    saved: Matched<'a>,
    parts: Result<Vec<Box<dyn Any + Send + Sync>>, Error>,
}

impl<W> Builder<'_, W> {
    fn add<T: Any + Send + Sync>(&mut self, read: impl FnOnce() -> Result<T, Error>) {
        if let Ok(parts) = &mut self.parts {
            match read() {
                Ok(part) => parts.push(Box::new(part)),
                Err(error) => self.parts = Err(error),
            }
        }
    }
}

impl<W> Visitor<W> for Builder<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        require_components::<C>();
        let (saved, core, options) = (self.saved.contexts.next().flatten(), self.world.part().core(), self.options);
        self.add(|| read_context(saved, core, ContextState::new::<C>(), options));
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        let saved = self.saved.state.next().flatten();
        self.add(|| read_field(saved, &field));
    }
}

fn read_field<W, T: 'static>(saved: Option<SavedValue<'_>>, field: &StateField<W, T>) -> Result<T, Error> {
    let Some(saved) = saved else { return field.default.map(|make| make()).ok_or_else(|| no_default(field.name)) };
    match saved.read(field.serde.expect("`require_fields` has checked it")) {
        Ok(value) => Ok(*value.downcast().expect("a value is read as its own type")),
        Err(error) => Err(error.within(format_args!("state field `{}`", field.name))),
    }
}

fn no_default(field: &str) -> Error {
    let reason = format!(
        "the save lacks the state field `{field}`. Derive `Default` for its type, or mark it \
         `#[contexts(state, default = value)]`."
    );
    Error::new(ErrorKind::WrongContexts, reason)
}

/// Fills `state`, which is empty, and stays so if the save lacks the context.
fn read_context(
    saved: Option<SavedContext<'_>>,
    core: &Core,
    mut state: ContextState,
    options: &Options,
) -> Result<ContextState, Error> {
    let Some(saved) = saved else {
        let (start, _) = core.storage().slots.counters();
        state.storage.slots.set_counters(start, start);
        return Ok(state);
    };
    let components = Components::new(core.schema(), &saved.components.list, options);
    let mut fill = || {
        entities::read(&saved, &components, core.schema(), &mut state, options)?;
        collectors::read(&saved.collectors, &mut state, core, &components, options)?;
        for &id in &saved.unsettled {
            let index = components.get(id)?.map(|info| info.index());
            state.pending.unreported.extend(index.filter(|index| !state.pending.unreported.contains(index)));
        }
        saved.inbox.iter().try_for_each(|edit| inbox::read(edit, &mut state.pending.inbox, &components))?;
        let Some(retains) = saved.retains else { return Ok(()) };
        retains.each_item(|node| {
            let (entity, owner): (Entity<()>, String) = node.parse()?;
            // Each goes after the owners that the entity has by then.
            state.pending.retains.0.push((entity.raw, usize::MAX, Owner::new(owner.into(), true)));
            Ok(())
        })
    };
    fill().map_err(|error: Error| error.or_within(format_args!("context {}", core.schema().name)))?;
    Ok(state)
}
