//! Asking and ordering the links between entities.

use crate::context::{Context, EntityRef, ReadAccess, Trigger, propagate};
use crate::fetch::{QueryData, QueryItem};
use crate::matching::{Matcher, Pattern};
use crate::schema::relation::{HasTargets, Targets};
use crate::schema::{Entity, Error, Has, OrPanic, RawEntity, RawSchema, Writable};
use crate::util::const_text::ConstText;
use crate::util::prelude::*;

/// A component that points from its entity, the *source*, to other entities of the context `C`, its *targets*:
/// `#[component(relation(…))]`.
///
/// Link and unlink as with any component: spawn with it, or add, replace, modify or remove it. A link to a dead entity
/// is refused, and so is a cycle if the relation is `acyclic`.
///
/// ```
/// use ferritas::Relation;
/// use ferritas::prelude::*;
///
/// #[derive(Component, Clone)]
/// #[component(relation(acyclic, on_target_destroyed = destroy))]
/// struct ChildOf(Entity<Game>);
/// context!(Game: ChildOf);
///
/// let mut game = Context::<Game>::new();
/// let tank = game.create();
/// let turret = game.spawn(ChildOf(tank));
/// assert!(ChildOf::sources(&game, tank).eq([turret]));
/// assert_eq!(ChildOf::target(&game, turret), Some(tank));
///
/// game.destroy(tank);
/// assert!(!game.contains(turret));
/// ```
///
/// Lookups take the context, or within a query its [`Others`](crate::Others). A dead entity has neither sources nor
/// targets.
pub trait Relation<C: Has<Self>>: HasTargets {
    /// The entities that point to `target`, in the order in which they were linked, unless they have been reordered.
    ///
    /// Their number is known at once.
    #[inline]
    fn sources(
        context: &impl ReadAccess<C>,
        target: Entity<C>,
    ) -> impl DoubleEndedIterator<Item = Entity<C>> + ExactSizeIterator + Clone {
        context.lend().values.graph(C::INDEX).sources(target.raw).map(RawEntity::typed)
    }

    /// The live entities that `source` points to, as its component lists them.
    #[inline]
    fn targets(context: &impl ReadAccess<C>, source: Entity<C>) -> impl Iterator<Item = Entity<C>> + Clone {
        let values = context.lend().values;
        let field = values.get::<Self>(source).map(Self::target_field);
        let handles = (0..).map_while(move |position| field?.at(position));
        handles.filter(move |&target| values.slots().contains(target)).map(RawEntity::typed)
    }

    /// The first of the [`targets`](Self::targets): in a hierarchy, the parent.
    #[inline]
    fn target(context: &impl ReadAccess<C>, source: Entity<C>) -> Option<Entity<C>> {
        Self::targets(context, source).next()
    }

    /// The targets of `entity`, then theirs, and so on. Each comes once, and `entity` never.
    ///
    /// Several targets of one entity come in the order of their handles.
    fn ancestors(context: &impl ReadAccess<C>, entity: Entity<C>) -> impl Iterator<Item = Entity<C>> {
        context.lend().values.graph(C::INDEX).ancestors(entity.raw).map(RawEntity::typed)
    }

    /// Each source of `entity` in order, followed by its own descendants. Each comes once, and `entity` never.
    fn descendants(context: &impl ReadAccess<C>, entity: Entity<C>) -> impl Iterator<Item = Entity<C>> {
        context.lend().values.graph(C::INDEX).descendants(entity.raw).map(RawEntity::typed)
    }

    /// Fires for a target when it gains or loses a source, or the order of its sources changes.
    ///
    /// A target loses its sources as it is destroyed; [`if_alive`](Trigger::if_alive) leaves it out then.
    fn sources_changed() -> Trigger<C> {
        let lists = RawSchema::of::<C>().components[C::INDEX].lists_column();
        Matcher::from_pattern(Pattern::having(lists)).added_or_removed()
    }

    /// Moves `source` before `next` among the sources of `target`, or with `None` to the end, in constant time.
    ///
    /// # Panics
    ///
    /// If `source` or `next` does not point to `target`.
    #[track_caller]
    fn move_before(context: &mut Context<C>, target: Entity<C>, source: Entity<C>, next: Option<Entity<C>>) {
        Self::try_move_before(context, target, source, next).or_panic();
    }

    /// Like [`move_before`](Self::move_before), but returns the error.
    fn try_move_before(
        context: &mut Context<C>,
        target: Entity<C>,
        source: Entity<C>,
        next: Option<Entity<C>>,
    ) -> Result<(), Error> {
        context.core_mut().reorder(C::INDEX, target.raw, &[source.raw], next.map(|next| next.raw))
    }

    /// Sorts the sources of `target`. Those with equal keys keep their order, and nothing fires if all do.
    #[track_caller]
    fn sort_sources_by_key<K: Ord>(
        context: &mut Context<C>,
        target: Entity<C>,
        mut key: impl FnMut(EntityRef<'_, C>) -> K,
    ) {
        // Handlers that are yet to run may change the sources.
        context.core_mut().reorder(C::INDEX, target.raw, &[], None).or_panic();
        let mut sources: Vec<RawEntity> = context.core().sources(C::INDEX, target.raw).collect();
        sources.sort_by_cached_key(|source| key(context.entity(source.typed())));
        if !context.core().sources(C::INDEX, target.raw).eq(sources.iter().copied()) {
            context.core_mut().reorder(C::INDEX, target.raw, &sources, None).or_panic();
        }
    }

    /// Goes down a hierarchy: calls `write` for each entity that has a `T` and matches the query `Q`, after it has for
    /// the entity's parent.
    ///
    /// `write` gets the parent's `T`, the entity's own, and the item of `Q`. The first is `None` for a root, and where
    /// the parent has no `T`. The writes are announced as those of a [`query`](Context::query) are. It fails to build
    /// unless the relation is `acyclic` and has one target.
    ///
    /// ```
    /// # use ferritas::{Relation, prelude::*};
    /// # #[derive(Component, Clone)]
    /// # #[component(relation(acyclic, on_target_destroyed = destroy))]
    /// # struct ChildOf(Entity<Game>);
    /// # #[derive(Component)] struct Offset(i32);
    /// # #[derive(Component)] struct Position(i32);
    /// # context!(Game: ChildOf, Offset, Position);
    /// # let mut game = Context::<Game>::new();
    /// let tank = game.spawn((Offset(10), Position(0)));
    /// let turret = game.spawn((Offset(2), Position(0), ChildOf(tank)));
    ///
    /// ChildOf::propagate::<Position, &Offset>(&mut game, |parent, position, offset| {
    ///     position.0 = parent.map_or(0, |parent| parent.0) + offset.0;
    /// });
    /// assert_eq!(game.entity(turret).position().0, 12);
    /// ```
    #[inline]
    #[track_caller]
    fn propagate<T: Writable, Q: QueryData<C>>(
        context: &mut Context<C>,
        write: impl for<'a> FnMut(Option<&'a T>, &'a mut T, QueryItem<'a, C, Q>),
    ) where
        C: Has<T>,
    {
        const { require_hierarchy::<Self>() };
        propagate::<C, T, Q>(context, <C as Has<Self>>::INDEX, write).or_panic();
    }
}

impl<C: Has<R>, R: HasTargets> Relation<C> for R {}

#[track_caller]
const fn require_hierarchy<R: HasTargets>() {
    if !matches!(R::META.relation, Some(relation) if relation.is_hierarchy()) {
        ConstText::refuse(&[
            "cannot propagate along `",
            R::NAME,
            "`: each entity needs one parent to come first. Mark the relation `acyclic`, and give it one target.",
        ]);
    }
}
