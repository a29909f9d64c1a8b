//! The contexts and state fields of a game, by every name that a save may have for them.

use crate::context::{Context, Contexts, Includes, StateField, Visitor};
use crate::schema::{ComponentInfo, Schema};
use crate::util::prelude::*;

/// Present names, and the earlier ones that stand for them.
#[derive(Default)]
pub(super) struct Aliases {
    /// In the order declared.
    pub(super) names: Vec<&'static str>,
    positions: HashMap<&'static str, usize>,
}

impl Aliases {
    pub(super) fn of_components(components: &'static [ComponentInfo]) -> Self {
        let mut all = Self::default();
        components.iter().for_each(|info| all.add(info.name(), info.aliases().iter().copied()));
        all
    }

    /// A name wins over another's alias.
    fn add(&mut self, name: &'static str, aliases: impl Iterator<Item = &'static str>) {
        aliases.for_each(|alias| _ = self.positions.entry(alias).or_insert(self.names.len()));
        self.positions.insert(name, self.names.len());
        self.names.push(name);
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub(super) fn knows(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    /// The present name, or `name` itself if it is unknown.
    pub(super) fn resolve<'a>(&self, name: &'a str) -> &'a str {
        self.position(name).map_or(name, |position| self.names[position])
    }

    pub(super) fn same(&self, left: &str, right: &str) -> bool {
        self.resolve(left) == self.resolve(right)
    }
}

#[derive(Default)]
pub(super) struct Parts {
    pub(super) contexts: Aliases,
    pub(super) state: Aliases,
    /// Of each context.
    components: Vec<&'static [ComponentInfo]>,
}

impl Parts {
    pub(super) fn of<W: Contexts>() -> Self {
        let mut parts = Self::default();
        W::visit(&mut parts);
        parts
    }

    pub(super) fn components_of(&self, context: &str) -> Aliases {
        Aliases::of_components(self.contexts.position(context).map_or(&[], |position| self.components[position]))
    }
}

fn aliases_of<W: Contexts>(field: &str) -> impl Iterator<Item = &'static str> {
    W::ALIASES.iter().filter(move |(owner, _)| *owner == field).map(|&(_, alias)| alias)
}

impl<W: Contexts> Visitor<W> for Parts {
    fn context<C: Schema>(&mut self, field: &'static str)
    where
        W: Includes<Context<C>>,
    {
        self.contexts.add(C::NAME, aliases_of::<W>(field));
        self.components.push(C::components());
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        self.state.add(field.name, aliases_of::<W>(field.name));
    }
}
