//! Where two states differ.

use core::fmt::{self, Display};

use super::checksum::{Terms, state_term};
use super::error::Excerpt;
use super::view::{ContextView, Part, StateView, View};
use crate::schema::links::END;
use crate::schema::{ComponentInfo, ComponentRef, Entity, RawEntity, Schema, VACANT, Value};
use crate::storage::Slot;
use crate::util::bits::BLOCK;
use crate::util::prelude::*;

const MAX_DIFFERENCES: usize = 32;

/// The first 32 differences between two states; see [`Persist::diff`](super::Persist::diff).
///
/// It prints one a line, as in `Game entity 5v2, Health: Health(10) != Health(9)`.
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Diff {
    differences: Vec<Difference>,
    /// Whether there are more.
    cut_short: bool,
}

/// One line of a [`Diff`].
#[derive(Clone, PartialEq, Eq)]
pub struct Difference {
    part: &'static str,
    entity: Option<RawEntity>,
    component: Option<&'static str>,
    text: String,
}

impl Diff {
    /// Whether the states are the same.
    pub fn is_empty(&self) -> bool {
        self.differences.is_empty()
    }

    /// In the order of the fields, then of the handles, then of the components.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }
}

impl Difference {
    /// The name of the context's kind, or of the state field.
    pub fn part(&self) -> &'static str {
        self.part
    }

    /// The entity concerned, if one is and it is of a context of kind `C`.
    pub fn entity<C: Schema>(&self) -> Option<Entity<C>> {
        self.entity.filter(|_| self.part == C::NAME).map(RawEntity::typed)
    }

    /// The name of the component concerned, if one is.
    pub fn component(&self) -> Option<&'static str> {
        self.component
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.part)?;
        self.entity.map_or(Ok(()), |entity| write!(f, " entity {}", entity.typed::<()>()))?;
        self.component.map_or(Ok(()), |component| write!(f, ", {component}"))?;
        write!(f, ": {}", self.text)
    }
}

impl Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.differences.split_first() else { return f.write_str("no difference") };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|difference| write!(f, "\n{difference}"))?;
        f.write_str(if self.cut_short { "\nand more" } else { "" })
    }
}

// As `Display`, for failed assertions.
impl fmt::Debug for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl fmt::Debug for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Of two views of one type of world.
pub(crate) fn diff([left, right]: [&View<'_>; 2]) -> Diff {
    let mut finder = Finder { diff: Diff { differences: Vec::new(), cut_short: false }, part: "" };
    for parts in left.0.iter().zip(&right.0) {
        match parts {
            (&Part::Context(left), &Part::Context(right)) => finder.contexts([left, right]),
            (&Part::State(left), &Part::State(right)) => finder.fields([left, right]),
            _ => unreachable!("worlds of one type have the same parts"),
        }
    }
    finder.diff
}

struct Finder {
    diff: Diff,
    part: &'static str,
}

/// A value that fails to serialize equals nothing.
fn are_equal<E>(hashes: [Result<u64, E>; 2]) -> bool {
    matches!(hashes, [Ok(left), Ok(right)] if left == right)
}

/// What to say first of two values that differ. `attribute` is the one that takes a `checksum`.
fn order_hint(values: [Value<'_>; 2], attribute: &str) -> String {
    if !are_equal(values.map(Value::hash_unordered)) {
        return String::new();
    }
    format!("differs only in order. If that means nothing, use `#[{attribute}(checksum = function)]`: ")
}

impl Finder {
    fn report(&mut self, entity: Option<RawEntity>, component: Option<&'static str>, what: &str, sides: [String; 2]) {
        let text = format!("{what}{} != {}", Excerpt(&sides[0]), Excerpt(&sides[1]));
        self.diff.cut_short = self.diff.differences.len() == MAX_DIFFERENCES;
        if !self.diff.cut_short {
            self.diff.differences.push(Difference { part: self.part, entity, component, text });
        }
    }

    fn compare<T: PartialEq + Display>(&mut self, entity: Option<RawEntity>, what: &str, sides: [T; 2]) {
        if sides[0] != sides[1] {
            self.report(entity, None, what, sides.map(|side| side.to_string()));
        }
    }

    fn fields(&mut self, fields: [StateView<'_>; 2]) {
        self.part = fields[0].name;
        if !are_equal(fields.map(state_term)) {
            let values = fields.map(|field| field.value);
            let hint = if fields[0].checksum.is_none() { order_hint(values, "contexts") } else { String::new() };
            self.report(None, None, &hint, values.map(show_value));
        }
    }

    fn contexts(&mut self, contexts: [ContextView<'_>; 2]) {
        self.part = contexts[0].schema.name;
        let slots = contexts.map(ContextView::slots);
        let mut used: Vec<_> = contexts.iter().flat_map(|side| side.components()).map(|column| column.info()).collect();
        used.sort_unstable_by_key(|info| info.index());
        used.dedup_by_key(|info| info.index());
        let differs = |&block: &usize| slots[0].level(block).is_none_or(|level| slots[1].level(block) != Some(level));
        let blocks = (0..slots[0].blocks().max(slots[1].blocks())).filter(differs);
        for number in blocks.flat_map(|block| block * BLOCK..(block + 1) * BLOCK) {
            if self.diff.cut_short {
                return;
            }
            let generations = slots.map(|slots| slots.generation_of(number));
            let handle = |generation: u32| RawEntity::new(number, generation & !VACANT);
            let live = generations.into_iter().find(|generation| generation & VACANT == 0).map(handle);
            if generations[0] != generations[1] {
                let show = |generation: u32| match (generation, handle(generation).typed::<()>()) {
                    (VACANT, _) => "never created".to_owned(),
                    (..VACANT, entity) => format!("{entity} is alive"),
                    (_, entity) => format!("{entity} is destroyed"),
                };
                let latest = handle((generations[0] & !VACANT).max(generations[1] & !VACANT));
                self.report(live.or(Some(latest)), None, "", generations.map(show));
            } else if let Some(entity) = live {
                self.entities(contexts, entity, &used);
            }
        }
        let counters = slots.map(|slots| slots.counters());
        self.compare(None, "first creation index ", counters.map(|counters| counters.0));
        self.compare(None, "next creation index ", counters.map(|counters| counters.1));
    }

    fn entities(&mut self, contexts: [ContextView<'_>; 2], entity: RawEntity, used: &[&'static ComponentInfo]) {
        let sides = contexts.map(|context| (context, context.slots().slot_of(entity)));
        let indices = sides.map(|(context, slot)| context.slots().creation_index_at(slot));
        self.compare(Some(entity), "creation index ", indices);
        let names = contexts.map(|context| context.names().get(&entity).map_or("", |name| name));
        if names[0] != names[1] {
            self.report(Some(entity), None, "name ", names.map(|name| format!("{name:?}")));
        }
        let terms = Terms::of(self.part);
        for info in used {
            let components = sides.map(|(context, slot)| context.column(info).value(slot));
            let hint = match components {
                [None, None] => continue,
                [Some(left), Some(right)] if are_equal([left, right].map(|side| terms.component(side, entity))) => {
                    continue;
                }
                [Some(left), Some(right)] if info.checksum.is_none() => left.as_value().zip(right.as_value()),
                _ => None,
            };
            let hint = hint.map(|values| order_hint(values.into(), "component")).unwrap_or_default();
            self.report(Some(entity), Some(info.name()), &hint, components.map(show_component));
        }
        used.iter().filter(|info| info.is_relation()).for_each(|relation| self.order(sides, entity, relation));
    }

    /// Compares the place of `entity` among the sources of each target that it has on both sides.
    fn order(&mut self, sides: [(ContextView<'_>, Slot); 2], entity: RawEntity, relation: &ComponentInfo) {
        let [(left, left_slot), (right, right_slot)] = sides.map(|(context, slot)| (context.graph(relation), slot));
        for link in left.links(left_slot) {
            if let Some(other) = right.link(right_slot, link.target).filter(|other| other.previous != link.previous) {
                let places = [(left, link.previous), (right, other.previous)].map(|(graph, previous)| match previous {
                    END => "first".to_owned(),
                    _ => format!("after {}", graph.entity(previous)),
                });
                let what = format!("place among the sources of {}: ", left.entity(link.target));
                self.report(Some(entity), Some(relation.name()), &what, places);
            }
        }
    }
}

fn show_component(component: Option<ComponentRef<'_>>) -> String {
    match component.map(|component| (component, component.as_value())) {
        None => "absent".to_owned(),
        Some((_, None)) => "present".to_owned(),
        Some((component, Some(value))) if component.info().is_debug() && value.encode(&mut Vec::new()).is_ok() => {
            format!("{component:?}")
        }
        Some((_, Some(value))) => show_value(value),
    }
}

fn show_value(value: Value<'_>) -> String {
    serde_json::to_string(&value).unwrap_or_else(|error| format!("(not shown: {error})"))
}
