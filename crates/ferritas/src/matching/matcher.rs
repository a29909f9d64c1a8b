//! Descriptions of entities by the components they have.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use super::pattern::{ColumnSet, Pattern, insert};
use crate::schema::{ComponentInfo, ComponentList, Error, ErrorKind, OrPanic, RawSchema, Schema};
use crate::util::const_text::ConstText;
use crate::util::prelude::*;

/// Selects the entities that have all of some components, any of others and none of yet others.
///
/// The order in which components are named does not matter. Building a matcher of up to eight
/// components in each part allocates nothing, so a system may build one in every frame.
///
/// ```
/// # use ferritas::prelude::*;
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Position { x: f32, y: f32 }
/// # #[derive(Component)] struct Velocity { x: f32, y: f32 }
/// # #[derive(Component)] struct Frozen;
/// # context!(Game: Position, Velocity, Frozen);
/// # let mut game = Context::<Game>::new();
/// let movers = game.group(Matcher::all_of::<(Position, Velocity)>().none_of::<Frozen>());
/// let ship = game.spawn((Position { x: 0.0, y: 0.0 }, Velocity { x: 1.0, y: 0.0 }));
/// assert_eq!(game.members(movers).single(), Some(ship));
///
/// game.set::<Frozen>(ship, true);
/// assert!(game.members(movers).is_empty());
/// ```
#[cfg_attr(not(doc), repr(transparent))] // for our casts, and no promise to users
pub struct Matcher<C> {
    pub(crate) pattern: Pattern,
    schema: PhantomData<fn() -> C>,
}

/// The entry of the lookup at `index`.
pub(crate) fn component_at(schema: &RawSchema, index: usize) -> Result<&'static ComponentInfo, Error> {
    schema.declared().get(index).ok_or_else(|| {
        let (name, count) = (schema.name, schema.declared().len());
        let message = format!(
            "{name} has no component at lookup index {index}: it has {count}. Take the index from `{name}::components()`."
        );
        Error::new(ErrorKind::UnknownComponent, message)
    })
}

impl<C: Schema> Matcher<C> {
    pub(crate) fn from_pattern(pattern: Pattern) -> Self {
        Self { pattern, schema: PhantomData }
    }

    #[allow(unsafe_code)]
    pub(crate) fn from_ref(pattern: &Pattern) -> &Self {
        // SAFETY: `Self` is `repr(transparent)`.
        unsafe { &*core::ptr::from_ref(pattern).cast() }
    }

    /// Entities that have every component of `L`. With `()`, that is every entity.
    pub fn all_of<L: ComponentList<C>>() -> Self {
        let mut pattern = Pattern::default();
        L::each(&mut |column| pattern.require(column));
        Self::from_pattern(pattern)
    }

    /// Entities that have at least one component of `L`.
    pub fn any_of<L: ComponentList<C>>() -> Self {
        Self::all_of::<()>().and_any_of::<L>()
    }

    /// Narrows the matcher to entities that also have at least one component of `L`.
    #[must_use]
    pub fn and_any_of<L: ComponentList<C>>(mut self) -> Self {
        const {
            if L::TERMS.len() == 0 {
                ConstText::refuse(&["an any-of needs at least one component; `all_of::<()>()` selects every entity"])
            }
        };
        let mut set = ColumnSet::new();
        L::each(&mut |column| insert(&mut set, column));
        self.pattern.require_any(set);
        self
    }

    /// Narrows the matcher to entities that have no component of `L`.
    #[must_use]
    pub fn none_of<L: ComponentList<C>>(mut self) -> Self {
        L::each(&mut |column| self.pattern.exclude(column));
        self
    }

    /// A matcher from lookup indices, for tools. An empty list asks for nothing.
    ///
    /// # Panics
    ///
    /// If an index is not in the lookup.
    #[track_caller]
    pub fn from_indices(all: &[usize], any: &[usize], none: &[usize]) -> Self {
        Self::try_from_indices(all, any, none).or_panic()
    }

    /// Like [`from_indices`](Self::from_indices), but returns the error.
    pub fn try_from_indices(all: &[usize], any: &[usize], none: &[usize]) -> Result<Self, Error> {
        let schema = RawSchema::of::<C>();
        all.iter().chain(none).chain(any).try_for_each(|&index| component_at(&schema, index).map(drop))?;
        let (mut pattern, mut set) = (Pattern::default(), ColumnSet::new());
        all.iter().for_each(|&index| pattern.require(index));
        any.iter().for_each(|&index| insert(&mut set, index));
        none.iter().for_each(|&index| pattern.exclude(index));
        pattern.require_any(set);
        Ok(Self::from_pattern(pattern))
    }

    /// Entities that both matchers select.
    #[must_use]
    pub fn and(mut self, other: &Self) -> Self {
        self.pattern.and(&other.pattern);
        self
    }

    /// Entities that either matcher selects.
    ///
    /// # Panics
    ///
    /// Unless each is a single component or a plain any-of.
    #[must_use]
    #[track_caller]
    pub fn or(self, other: &Self) -> Self {
        self.try_or(other).or_panic()
    }

    /// Like [`or`](Self::or), but returns the error.
    pub fn try_or(self, other: &Self) -> Result<Self, Error> {
        let mut set = self.alternatives("or")?;
        other.alternatives("or")?.iter().for_each(|&index| insert(&mut set, index.into()));
        let mut pattern = Pattern::default();
        pattern.require_any(set);
        Ok(Self::from_pattern(pattern))
    }

    /// Entities that this matcher selects and `other` does not.
    ///
    /// # Panics
    ///
    /// Unless `other` is a single component or a plain any-of.
    #[must_use]
    #[track_caller]
    pub fn and_not(self, other: &Self) -> Self {
        self.try_and_not(other).or_panic()
    }

    /// Like [`and_not`](Self::and_not), but returns the error.
    pub fn try_and_not(mut self, other: &Self) -> Result<Self, Error> {
        other.alternatives("and_not")?.iter().for_each(|&index| self.pattern.exclude(index.into()));
        Ok(self)
    }

    fn alternatives(&self, call: &str) -> Result<ColumnSet, Error> {
        self.pattern.as_alternatives().ok_or_else(|| {
            let name = C::NAME;
            let message =
                format!("cannot use the {name} matcher {self} with `{call}`. Give one component or a plain any-of.");
            Error::new(ErrorKind::InvalidMatcher, message)
        })
    }

    /// Every component that the matcher names, in declared order.
    pub fn components(&self) -> impl Iterator<Item = &'static ComponentInfo> + use<C> {
        self.pattern.named().into_iter().filter_map(|index| C::components().get(usize::from(index)))
    }
}

impl<C> Clone for Matcher<C> {
    fn clone(&self) -> Self {
        Self { pattern: self.pattern.clone(), schema: PhantomData }
    }
}

impl<C> PartialEq for Matcher<C> {
    fn eq(&self, other: &Self) -> bool {
        self.pattern == other.pattern
    }
}

impl<C> Eq for Matcher<C> {}

impl<C> Hash for Matcher<C> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.pattern.hash(state);
    }
}

/// Prints as `all(Position, Velocity) none(Frozen)`. Names are sorted, so that the text stays the
/// same when the context's components are reordered.
impl<C: Schema> fmt::Display for Matcher<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.pattern.describe(C::columns()))
    }
}

impl<C: Schema> fmt::Debug for Matcher<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
