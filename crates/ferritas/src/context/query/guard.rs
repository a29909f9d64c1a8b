//! Queries that write, and tell the context what they wrote.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use super::others::Others;
use super::shape_of;
use crate::context::write::QueryShape;
use crate::context::{Context, Edits};
use crate::fetch::{self, Iter, QueryData, QueryItem, With, Without};
use crate::matching::{Pattern, Selection};
use crate::schema::{ComponentList, Error, OrPanic, Schema};
use crate::util::platform::{get_mut, panicking};

/// A query that may write; see [`Context::query`]. Its items borrow from it.
///
/// When it is dropped, each `&mut T` that it handed out counts as a replace: collectors take the entity
/// and handlers run. If it is forgotten, or dropped by a panic, the context catches up at its next
/// change, and then counts every entity that has the component.
#[must_use = "a query does nothing until it is iterated"]
pub struct Query<'a, C: Schema, Q: QueryData<C>> {
    writes: Writes<'a, C>,
    data: PhantomData<fn() -> Q>,
}

/// The part of a query that does not depend on its type.
struct Writes<'a, C: Schema> {
    context: &'a mut Context<C>,
    /// Dropped by `close`, so that the usual query ends with two tests and no call.
    filter: ManuallyDrop<Option<Pattern>>,
    /// Set while there are writes that somebody watches.
    open: Option<&'static QueryShape>,
    /// Every matching slot below these has been handed out: by the latest iterator, and by earlier ones.
    reach: usize,
    earlier_reach: usize,
}

impl<C: Schema> Writes<'_, C> {
    #[inline(always)]
    fn begin(&mut self, shape: &'static QueryShape) {
        if self.open.is_none() && self.context.core.begin_query(shape, self.filter.as_ref()) {
            self.open = Some(shape);
        }
    }

    #[inline]
    fn end(&mut self) -> Result<(), Error> {
        let reach = core::mem::take(&mut self.reach).max(core::mem::take(&mut self.earlier_reach));
        let Some(shape) = self.open.take() else { return Ok(()) };
        self.context.core.end_query(shape, self.filter.as_ref(), reach)
    }

    #[inline(never)]
    fn close(&mut self) {
        let (filter, reach) = (self.filter.take(), self.reach.max(self.earlier_reach));
        if let Some(shape) = self.open.filter(|_| !panicking()) {
            self.context.core.end_query(shape, filter.as_ref(), reach).or_panic();
        }
    }
}

impl<C: Schema> Drop for Writes<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.open.is_some() || self.filter.is_some() {
            self.close();
        }
    }
}

impl<'a, C: Schema, Q: QueryData<C>> Query<'a, C, Q> {
    /// Calls `f` with each item. This is the fast way: it runs as vector code where it can.
    #[inline(always)]
    pub fn for_each<'q>(&'q mut self, f: impl FnMut(QueryItem<'q, C, Q>)) {
        self.iter().for_each(f);
    }

    /// Iterates over the items. After a `break`, only those handed out count as written.
    #[inline(always)]
    pub fn iter(&mut self) -> Iter<'_, C, Q> {
        self.split().0
    }

    /// The items, and a view for reading what the query does not write, of any entity.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Position { x: f32, y: f32 }
    /// # #[derive(Component)] struct Velocity { x: f32, y: f32 }
    /// # context!(Game: Position, Velocity);
    /// # let mut game = Context::<Game>::new();
    /// # let target = game.spawn(Position { x: 5.0, y: 0.0 });
    /// # let missile = game.spawn((Position { x: 1.0, y: 0.0 }, Velocity { x: 0.0, y: 0.0 }));
    /// let mut homing = game.query::<(&mut Velocity, &Position)>();
    /// let (missiles, others) = homing.split();
    /// missiles.for_each(|(velocity, position)| {
    ///     if let Some(goal) = others.get::<Position>(target) {
    ///         *velocity = Velocity { x: goal.x - position.x, y: goal.y - position.y };
    ///     }
    /// });
    /// # drop(homing);
    /// # assert_eq!(game.entity(missile).velocity().x, 4.0);
    /// ```
    #[inline(always)]
    pub fn split(&mut self) -> (Iter<'_, C, Q>, Others<'_, C, Q>) {
        let () = Q::UNALIASED;
        self.writes.begin(shape_of::<C, Q>());
        let Writes { context, filter, open, reach, earlier_reach } = &mut self.writes;
        *earlier_reach = (*earlier_reach).max(*reach);
        let (storage, registries) = context.typed_storage_and_registries();
        let (items, unwritten) =
            fetch::split(storage, filter.as_ref(), if open.is_some() { Some(reach) } else { None });
        (items, Others::new(unwritten, registries))
    }

    /// Narrows the query to entities that also have every component of `L`.
    #[inline]
    pub fn with<L: ComponentList<C>>(self) -> Query<'a, C, With<Q, L>> {
        self.narrowed()
    }

    /// Narrows the query to entities that have no component of `L`.
    #[inline]
    pub fn without<L: ComponentList<C>>(self) -> Query<'a, C, Without<Q, L>> {
        self.narrowed()
    }

    #[inline]
    fn narrowed<N: QueryData<C>>(mut self) -> Query<'a, C, N> {
        self.writes.end().or_panic();
        Query { writes: self.writes, data: PhantomData }
    }

    /// Ends the query as dropping it does, but returns the error if an edit that a handler queues is refused.
    pub fn try_finish(mut self) -> Result<(), Error> {
        self.writes.end()
    }
}

impl<C: Schema, Q: QueryData<C>> Query<'_, C, Q> {
    /// As [`Iter::par_for_each`].
    pub fn par_for_each<'q>(&'q mut self, f: impl Fn(QueryItem<'q, C, Q>) + Sync)
    where
        QueryItem<'q, C, Q>: Send,
    {
        self.iter().par_for_each(f);
    }

    /// Like [`par_for_each`](Self::par_for_each), and lets `f` queue spawns and edits.
    ///
    /// It then ends the query, and runs the edits in the order of the items, whatever the threads. An edit of an entity
    /// that has died since is skipped. If `f` panics, none runs.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component)] struct Fuse(u32);
    /// # context!(Game: Fuse);
    /// # let mut game = Context::<Game>::new();
    /// game.spawn_batch([Fuse(0), Fuse(5)]);
    /// game.query::<(Entity<Game>, &mut Fuse)>().par_for_each_queued(|(entity, fuse), edits| match fuse.0 {
    ///     0 => edits.destroy(entity),
    ///     _ => fuse.0 -= 1,
    /// });
    /// assert_eq!(game.len(), 1);
    /// ```
    ///
    /// # Panics
    ///
    /// If an edit is refused. Those before it stand, and those after it are dropped.
    #[track_caller]
    pub fn par_for_each_queued(self, f: impl for<'q> Fn(QueryItem<'q, C, Q>, &mut Edits<C>) + Sync)
    where
        for<'q> QueryItem<'q, C, Q>: Send,
        Edits<C>: Send,
    {
        self.try_par_for_each_queued(f).or_panic();
    }

    /// Like [`par_for_each_queued`](Self::par_for_each_queued), but returns the error.
    pub fn try_par_for_each_queued(
        mut self,
        f: impl for<'q> Fn(QueryItem<'q, C, Q>, &mut Edits<C>) + Sync,
    ) -> Result<(), Error>
    where
        for<'q> QueryItem<'q, C, Q>: Send,
        Edits<C>: Send,
    {
        let mut edits = core::mem::take(get_mut(&mut self.writes.context.core.scratch.edits));
        edits.par_for_each(self.iter(), f);
        self.writes.end()?;
        let core = &mut self.writes.context.core;
        let outcome = edits.run(core, &"a parallel loop");
        *get_mut(&mut core.scratch.edits) = edits;
        outcome
    }

    /// As [`Iter::par_fold`].
    pub fn par_fold<'q, R: Send>(
        &'q mut self,
        initial: impl Fn() -> R + Sync,
        fold: impl Fn(R, QueryItem<'q, C, Q>) -> R + Sync,
        combine: impl Fn(R, R) -> R + Sync,
    ) -> R
    where
        QueryItem<'q, C, Q>: Send,
    {
        self.iter().par_fold(initial, fold, combine)
    }
}

impl<'q, C: Schema, Q: QueryData<C>> IntoIterator for &'q mut Query<'_, C, Q> {
    type Item = QueryItem<'q, C, Q>;
    type IntoIter = Iter<'q, C, Q>;

    #[inline(always)]
    fn into_iter(self) -> Iter<'q, C, Q> {
        self.iter()
    }
}

impl<C: Schema> Context<C> {
    /// A query over the entities that have its components. It may write them, but not add or remove any.
    ///
    /// A query that borrows one component mutably and again, such as `(&mut A, &A)`, fails to build.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Position { x: f32, y: f32 }
    /// # #[derive(Component)] struct Velocity { x: f32, y: f32 }
    /// # #[derive(Component)] struct Frozen;
    /// # context!(Game: Position, Velocity, Frozen);
    /// # let mut game = Context::<Game>::new();
    /// # let ship = game.spawn((Position { x: 0.0, y: 0.0 }, Velocity { x: 1.0, y: 2.0 }));
    /// game.query::<(&mut Position, &Velocity)>().without::<Frozen>().for_each(|(position, velocity)| {
    ///     position.x += velocity.x;
    ///     position.y += velocity.y;
    /// });
    /// # assert_eq!(game.entity(ship).position(), &Position { x: 1.0, y: 2.0 });
    /// ```
    #[inline]
    pub fn query<Q: QueryData<C>>(&mut self) -> Query<'_, C, Q> {
        let () = Q::UNALIASED;
        Query {
            writes: Writes { context: self, filter: ManuallyDrop::new(None), open: None, reach: 0, earlier_reach: 0 },
            data: PhantomData,
        }
    }

    /// Like [`query`](Self::query), for the members of a group or a matcher only.
    #[track_caller]
    pub fn query_in<'s, Q: QueryData<C>>(&mut self, selection: impl Selection<'s, C>) -> Query<'_, C, Q> {
        let () = Q::UNALIASED;
        let filter = selection.resolve(&self.core.groups).clone();
        let mut query = self.query();
        *query.writes.filter = Some(filter);
        query
    }
}

impl<C: Schema, Q: QueryData<C>> core::fmt::Debug for Query<'_, C, Q> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Query").finish_non_exhaustive()
    }
}
