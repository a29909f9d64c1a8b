//! The simulated state of a world or of a snapshot, without its types.

use alloc::borrow::Cow;
use core::any::Any;

use smallvec::SmallVec;

use super::serializable::{require_components, require_fields};
use crate::context::{Context, ContextState, Contexts, Core, Includes, Names, Pending, StateField, Visitor};
use crate::schema::{ComponentInfo, RawSchema, Role, Schema, Value};
use crate::storage::{Column, Graph, Slots};
use crate::util::prelude::*;

/// What checksums, diffs and saves look at, in the order of the fields.
pub(crate) struct View<'a>(pub(crate) SmallVec<[Part<'a>; 4]>);

#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Context(ContextView<'a>),
    State(StateView<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct ContextView<'a> {
    pub(crate) schema: RawSchema,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Live(&'a Core),
    Copy(&'a ContextState),
}

#[derive(Clone, Copy)]
pub(crate) struct StateView<'a> {
    pub(crate) name: &'static str,
    pub(crate) value: Value<'a>,
    /// What its own `checksum` says, if it has one.
    pub(crate) checksum: Option<u64>,
}

impl<'a> View<'a> {
    /// Fails to build if something that is simulated is not serializable.
    pub(crate) fn of<W: Contexts>(world: &'a W) -> Self {
        Self::gather(Origin::World(world))
    }

    /// Of the parts of a complete `Snapshot<W>`.
    pub(crate) fn of_copy<W: Contexts>(parts: &'a [Box<dyn Any + Send + Sync>]) -> Self {
        Self::gather::<W>(Origin::Copy(parts))
    }

    fn gather<W: Contexts>(origin: Origin<'a, W>) -> Self {
        require_fields::<W>();
        let mut gather = Gather { origin, view: Self(SmallVec::new()) };
        W::visit(&mut gather);
        gather.view
    }

    pub(super) fn contexts(&self) -> impl Iterator<Item = ContextView<'a>> {
        self.0.iter().filter_map(|&part| if let Part::Context(context) = part { Some(context) } else { None })
    }
}

impl<'a> ContextView<'a> {
    /// Another state of the same context.
    pub(crate) fn as_in(self, state: &'a ContextState) -> Self {
        Self { source: Source::Copy(state), ..self }
    }

    pub(crate) fn slots(self) -> &'a Slots {
        match self.source {
            Source::Live(core) => &core.storage().slots,
            Source::Copy(state) => &state.storage.slots,
        }
    }

    pub(crate) fn column(self, info: &ComponentInfo) -> &'a Column {
        match self.source {
            Source::Live(core) => core.storage().column(info.index()),
            Source::Copy(state) => state.storage.column(info.index()),
        }
    }

    /// Those that are simulated and that some entity has.
    pub(super) fn columns(self) -> impl Iterator<Item = &'a Column> {
        let simulated = self.schema.components.iter().filter(|info| !info.is_transient());
        simulated.map(move |info| self.column(info)).filter(|column| column.blocks().next().is_some())
    }

    /// Those of [`columns`](Self::columns) that are not hidden.
    pub(super) fn components(self) -> impl Iterator<Item = &'a Column> {
        self.columns().filter(|column| column.info().role() == Role::Declared)
    }

    pub(super) fn graph(self, relation: &ComponentInfo) -> Graph<'a> {
        Graph::new(self.slots(), relation, |column| self.column(&self.schema.components[column]))
    }

    pub(crate) fn names(self) -> &'a Names {
        match self.source {
            Source::Live(core) => core.names(),
            Source::Copy(state) => &state.names,
        }
    }

    /// `None` while an entity is half destroyed.
    pub(super) fn pending(self) -> Option<Cow<'a, Pending>> {
        match self.source {
            Source::Live(core) => (!core.is_destroying()).then(|| Cow::Owned(Pending::of(core))),
            Source::Copy(state) => Some(Cow::Borrowed(&state.pending)),
        }
    }
}

impl<'a> StateView<'a> {
    pub(crate) fn new<W, T: 'static>(field: &StateField<W, T>, value: &'a T) -> Self {
        let ops = field.serde.expect("`require_fields` has checked it");
        Self { name: field.name, value: Value { ops, any: value }, checksum: field.checksum.map(|own| own(value)) }
    }
}

enum Origin<'a, W> {
    World(&'a W),
    Copy(&'a [Box<dyn Any + Send + Sync>]),
}

struct Gather<'a, W> {
    origin: Origin<'a, W>,
    view: View<'a>,
}

const IN_ORDER: &str = "a snapshot has the parts of its type, in order";

impl<W> Visitor<W> for Gather<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        require_components::<C>();
        let source = match self.origin {
            Origin::World(world) => Source::Live(world.part().core()),
            Origin::Copy(parts) => Source::Copy(parts[self.view.0.len()].downcast_ref().expect(IN_ORDER)),
        };
        self.view.0.push(Part::Context(ContextView { schema: RawSchema::of::<C>(), source }));
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        let value = match self.origin {
            Origin::World(world) => (field.get)(world),
            Origin::Copy(parts) => parts[self.view.0.len()].downcast_ref().expect(IN_ORDER),
        };
        self.view.0.push(Part::State(StateView::new(&field, value)));
    }
}
