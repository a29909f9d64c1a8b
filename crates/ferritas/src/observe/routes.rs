//! Who must hear of a change to one column, worked out when observers come and go.

use crate::matching::{Pattern, Term, meeting_all};
use crate::storage::Storage;
use crate::util::KeyedList;
use crate::util::prelude::*;

// What can happen to an entity in a group, as bits.
pub(crate) const ENTERED: u8 = 1;
pub(crate) const UPDATED: u8 = 2;
pub(crate) const LEFT: u8 = 4;

/// What has happened to one component of an entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Gained,
    Updated,
    Lost,
    /// The entity has appeared with it, and with all its others at once.
    Spawned,
    /// The entity, which still has all its components, is about to be destroyed.
    Dying,
}

impl Effect {
    pub(super) const ALL: [Self; 5] = [Self::Gained, Self::Updated, Self::Lost, Self::Spawned, Self::Dying];
}

/// What an entity's other components must be, for an effect on one column to mean a change in a group.
#[derive(Clone)]
pub(super) struct Condition {
    when: Pattern,
    unless: Option<Pattern>,
}

impl Condition {
    /// `None` if `effect` on `column` never means `change` in the group of `pattern`.
    fn of(pattern: &Pattern, column: usize, effect: Effect, change: u8) -> Option<Self> {
        // Entering is to match with the component as it is now, and not as it was. Leaving is the reverse.
        let crossing =
            |has: bool| Some(Self { when: pattern.given(column, has)?, unless: pattern.given(column, !has) });
        match (effect, change) {
            (Effect::Gained, ENTERED) | (Effect::Lost, LEFT) => crossing(true),
            (Effect::Gained, LEFT) | (Effect::Lost, ENTERED) => crossing(false),
            (Effect::Updated, UPDATED) | (Effect::Spawned, ENTERED) | (Effect::Dying, LEFT) => {
                Some(Self { when: pattern.given(column, true)?, unless: None })
            }
            _ => None,
        }
    }

    /// Each of `changes` that `effect` on `column` can mean in the group of `pattern`, with its condition.
    pub(super) fn all(
        pattern: &Pattern,
        column: usize,
        effect: Effect,
        changes: u8,
    ) -> impl Iterator<Item = (u8, Self)> {
        let wanted = [ENTERED, UPDATED, LEFT].into_iter().filter(move |change| changes & change != 0);
        wanted.filter_map(move |change| Some((change, Self::of(pattern, column, effect, change)?)))
    }

    /// Those of `among` in `block` that meet it.
    #[inline(always)]
    fn select(&self, storage: &Storage, block: usize, among: u64) -> u64 {
        let selected = self.when.select_in(storage, block, among);
        match &self.unless {
            Some(unless) => selected & !unless.select_in(storage, block, among),
            None => selected,
        }
    }
}

/// What records changes. It goes by its id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sink {
    Collector(u32),
    /// A collector that takes only the [watched](super::Observers::watched) entities.
    OfWatched(u32),
    Tracker(u32),
    Cache(u32),
}

/// For which entities a sink must hear of one effect on one column.
pub(super) enum Route {
    /// Those that meet every term. The usual trigger has none, or a few.
    Terms(Box<[Term]>),
    AnyOf(Vec<Condition>),
}

impl Route {
    pub(super) fn always() -> Self {
        Self::Terms(Box::default())
    }

    pub(super) fn any_of(conditions: Vec<Condition>) -> Option<Self> {
        fn terms(condition: &Condition) -> Option<&[Term]> {
            condition.when.as_terms().filter(|_| condition.unless.is_none())
        }
        match &conditions[..] {
            [] => None,
            all if all.iter().any(|condition| terms(condition).is_some_and(<[_]>::is_empty)) => Some(Self::always()),
            [only] if terms(only).is_some() => terms(only).map(|terms| Self::Terms(terms.into())),
            _ => Some(Self::AnyOf(conditions)),
        }
    }

    /// Those of `among` in `block` that take the route.
    #[inline(always)]
    pub(super) fn select(&self, storage: &Storage, block: usize, among: u64) -> u64 {
        match self {
            Self::Terms(terms) => meeting_all(terms, among, &|term| term.met_in(storage, block)),
            Self::AnyOf(conditions) => select_any(conditions, storage, block, among),
        }
    }
}

#[inline(never)]
fn select_any(conditions: &[Condition], storage: &Storage, block: usize, among: u64) -> u64 {
    conditions.iter().fold(0, |any, condition| any | condition.select(storage, block, among))
}

/// Says when an effect on a column is a change in a group that has handlers.
pub(crate) struct HandlerRoute {
    pub(crate) group: u32,
    pub(crate) change: u8,
    route: Route,
}

impl HandlerRoute {
    /// Those of `among` in `block` for which it is.
    #[inline(always)]
    pub(crate) fn select(&self, storage: &Storage, block: usize, among: u64) -> u64 {
        self.route.select(storage, block, among)
    }
}

/// All who observe one column.
#[derive(Default)]
pub(super) struct Routes {
    /// By [`Effect`].
    pub(super) sinks: [KeyedList<Sink, Route>; Effect::ALL.len()],
    /// By [`Effect`], in the order in which the groups were created.
    pub(super) handlers: [Vec<HandlerRoute>; Effect::ALL.len()],
    /// The active collectors that keep copies of the values.
    pub(super) keepers: KeyedList<u32, ()>,
    /// The collector, active or not, that takes the values over.
    pub(super) taker: Option<u32>,
}

impl Routes {
    /// Sets the routes of the handlers of `group`, for the `changes` that they want.
    pub(super) fn set_handlers(&mut self, group: u32, pattern: &Pattern, column: usize, changes: u8) {
        for (routes, effect) in self.handlers.iter_mut().zip(Effect::ALL) {
            let old = routes.partition_point(|it| it.group < group)..routes.partition_point(|it| it.group <= group);
            let new = Condition::all(pattern, column, effect, changes);
            let new = new.filter_map(|(change, condition)| Some((change, Route::any_of(vec![condition])?)));
            routes.splice(old, new.map(|(change, route)| HandlerRoute { group, change, route }));
        }
    }
}
