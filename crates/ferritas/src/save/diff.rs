//! Where two states differ.

use core::fmt::{self, Display};

use super::error::Excerpt;
use super::value::{Value, require_components, require_fields};
use crate::context::{Context, Contexts, Includes, StateField, Visitor};
use crate::schema::digest::Digest;
use crate::schema::{ComponentRef, Schema};
use crate::schema::{Entity, RawEntity, VACANT};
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

    /// In the order of the fields, then of the slots, then of the components.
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

pub(super) fn diff<W: Contexts>(left: &W, right: &W) -> Diff {
    require_fields::<W>();
    let diff = Diff { differences: Vec::new(), cut_short: false };
    let mut both = Both { worlds: [left, right], finder: Finder { diff, part: "", digest: Digest::default() } };
    W::visit(&mut both);
    both.finder.diff
}

struct Both<'a, W> {
    worlds: [&'a W; 2],
    finder: Finder,
}

impl<W> Visitor<W> for Both<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        require_components::<C>();
        self.finder.part = C::NAME;
        self.finder.contexts(self.worlds.map(|world| world.part()));
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        let values = self.worlds.map(|world| Value::of_field(&field, world));
        self.finder.part = field.name;
        if !self.finder.are_equal(values) {
            self.finder.report(None, None, "", values.map(show_value));
        }
    }
}

struct Finder {
    diff: Diff,
    part: &'static str,
    digest: Digest,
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

    /// A value that fails to serialize equals nothing.
    fn are_equal(&mut self, values: [Value<'_>; 2]) -> bool {
        matches!(values.map(|value| value.hash(&mut self.digest)), [Ok(left), Ok(right)] if left == right)
    }

    fn contexts<C: Schema>(&mut self, contexts: [&Context<C>; 2]) {
        let slots = contexts.map(|context| &context.core().storage().slots);
        for slot in 0..slots[0].blocks().max(slots[1].blocks()) * BLOCK {
            if self.diff.cut_short {
                return;
            }
            let generations = slots.map(|slots| slots.generations().get(slot).copied().unwrap_or(VACANT));
            let handle = |generation: u32| RawEntity::new(slot, generation & !VACANT);
            let live = generations.into_iter().find(|generation| generation & VACANT == 0).map(handle);
            if generations[0] != generations[1] {
                let show = |generation: u32| match (generation, handle(generation).typed::<C>()) {
                    (VACANT, _) => "never created".to_owned(),
                    (..VACANT, entity) => format!("{entity} is alive"),
                    (_, entity) => format!("{entity} is destroyed"),
                };
                let latest = handle((generations[0] & !VACANT).max(generations[1] & !VACANT));
                self.report(live.or(Some(latest)), None, "", generations.map(show));
            } else if let Some(entity) = live {
                self.entities(contexts, entity);
            }
        }
        let counters = slots.map(|slots| slots.counters());
        self.compare(None, "first creation index ", counters.map(|counters| counters.0));
        self.compare(None, "next creation index ", counters.map(|counters| counters.1));
    }

    fn entities<C: Schema>(&mut self, contexts: [&Context<C>; 2], entity: RawEntity) {
        let slot = contexts[0].core().storage().slots.slot_of(entity);
        let indices = contexts.map(|context| context.core().storage().slots.creation_index_at(slot));
        self.compare(Some(entity), "creation index ", indices);
        let names = contexts.map(|context| context.name_of(entity.typed()).unwrap_or(""));
        if names[0] != names[1] {
            self.report(Some(entity), None, "name ", names.map(|name| format!("{name:?}")));
        }
        let next =
            |from| contexts.iter().filter_map(|context| context.core().storage().next_component(slot, from)).min();
        let either_has = core::iter::successors(next(0), |&index| next(index + 1)).map(|index| &C::components()[index]);
        for info in either_has.filter(|info| !info.is_transient()) {
            let values = contexts.map(|context| context.core().storage().value(info.index(), slot));
            let same = match values.map(|value| value.map(Value::of_component)) {
                [Some(Some(left)), Some(Some(right))] => self.are_equal([left, right]),
                [left, right] => left.is_some() == right.is_some(),
            };
            if !same {
                self.report(Some(entity), Some(info.name()), "", values.map(show_component));
            }
        }
    }
}

fn show_component(component: Option<ComponentRef<'_>>) -> String {
    match component.map(|component| (component, Value::of_component(component))) {
        None => "absent".to_owned(),
        Some((_, None)) => "present".to_owned(),
        Some((component, _)) if component.info().is_debug() => format!("{component:?}"),
        Some((_, Some(value))) => show_value(value),
    }
}

fn show_value(value: Value<'_>) -> String {
    serde_json::to_string(value.serializable()).unwrap_or_else(|error| format!("(not shown: {error})"))
}
