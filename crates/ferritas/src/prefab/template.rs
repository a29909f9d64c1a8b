//! A prefab with everything that it inherits written out, ready to be spawned.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use super::definition::Role;
use super::suggest::suggest;
use super::value::PartValue;
use crate::schema::RawSchema;
use crate::storage::PlainRow;
use crate::util::prelude::*;

/// What prefabs need to know of their kind of context.
#[derive(Clone)]
pub(super) struct Setup {
    pub(super) schema: RawSchema,
    /// The name of the type `Entity<C>`.
    pub(super) handle_type: &'static str,
    /// For each [`Role`], the component that links an entity to the one above it.
    pub(super) relations: [Option<PartValue>; 2],
}

/// The root comes first, each part after its parent, and siblings in their order.
#[derive(Default)]
pub(super) struct Template {
    pub(super) parts: Vec<Part>,
    /// The sum of the parts' sizes.
    pub(super) size: usize,
    pub(super) quick: Option<Quick>,
    /// The links that are made last, in this order, where that of the parts will not do.
    pub(super) reordered: Vec<PartLink>,
}

/// A link between two parts, through the relation in `column`.
pub(super) struct PartLink {
    pub(super) column: usize,
    pub(super) source: usize,
    pub(super) target: usize,
}

/// The components of a template that is one entity without links, for the fast path.
pub(super) struct Quick {
    pub(super) row: PlainRow,
    /// Those that are not `Copy`.
    pub(super) others: Vec<PartValue>,
}

impl Template {
    pub(super) fn new(parts: Vec<Part>, setup: &Setup) -> Self {
        let quick = match &parts[..] {
            [Part { values, .. }] if values.iter().all(|value| value.links.is_empty()) => {
                let mut row = PlainRow::new(setup.schema);
                let others = values.iter().filter(|value| !row.push(value.get())).cloned().collect();
                Some(Quick { row, others })
            }
            _ => None,
        };
        Self { size: parts.iter().map(Part::size).sum(), parts, quick, reordered: Vec::new() }
    }
}

/// One entity of a template.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub(super) parent: usize,
    pub(super) role: Role,
    pub(super) name: Option<Arc<str>>,
    /// Those directly below it that have a name.
    pub(super) named: BTreeMap<Arc<str>, usize>,
    /// In declared order.
    pub(super) values: Vec<PartValue>,
}

impl Part {
    fn position(&self, index: usize) -> Result<usize, usize> {
        self.values.binary_search_by_key(&index, |value| value.info().index())
    }

    pub(super) fn get(&self, index: usize) -> Option<&PartValue> {
        self.position(index).ok().map(|position| &self.values[position])
    }

    pub(super) fn set(&mut self, value: PartValue) {
        match self.position(value.info().index()) {
            Ok(position) => self.values[position] = value,
            Err(position) => self.values.insert(position, value),
        }
    }

    pub(super) fn remove(&mut self, index: usize) -> Option<PartValue> {
        self.position(index).ok().map(|position| self.values.remove(position))
    }

    /// Gives every part that this one mentions a new number.
    pub(super) fn renumber(&mut self, number: &dyn Fn(usize) -> usize) {
        let links = self.values.iter_mut().flat_map(|value| &mut value.links).map(|link| &mut link.part);
        links.chain(self.named.values_mut()).chain([&mut self.parent]).for_each(|part| *part = number(*part));
    }

    pub(super) fn size(&self) -> usize {
        size_of::<Self>() + self.values.iter().map(PartValue::size).sum::<usize>()
    }
}

/// For each part, the innermost scene that it is in.
pub(super) fn scenes(parts: &[Part]) -> Vec<Option<usize>> {
    let mut scenes = vec![None];
    for part in &parts[1..] {
        scenes.push(if part.role == Role::Member { Some(part.parent) } else { scenes[part.parent] });
    }
    scenes
}

/// The part at a path such as `turret/barrel`, or why there is none. The empty path is the root.
pub(super) fn find_part(parts: &[Part], path: &str) -> Result<usize, String> {
    path.split('/').filter(|_| !path.is_empty()).try_fold(0, |part, name| {
        let named = &parts[part].named;
        let hint = || suggest(name, named.keys().map(|name| &**name));
        named.get(name).copied().ok_or_else(|| format!("there is no part `{path}`.{}", hint()))
    })
}
