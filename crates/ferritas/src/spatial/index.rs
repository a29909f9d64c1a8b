//! The handle of a spatial index, and how the index catches up with its context.

use core::any::Any;
use core::fmt;
use core::marker::PhantomData;

use super::area::{Ball, Bounds};
use super::coordinate::Coordinate;
use super::search::{Places, Search};
use super::tree::Tree;
use crate::context::{Context, Lent, ReadAccess};
use crate::fetch::Readable;
use crate::index::fingerprint;
use crate::matching::Matcher;
use crate::observe::{Cache, Erased};
use crate::schema::{Component, Has, OrPanic, Schema};
use crate::storage::{Slot, TypedStorage};
use crate::util::Marks;
use crate::util::const_text::ConstText;
use crate::util::prelude::*;

/// Gives the tree the points of some slots of a block, all of which have the component.
type Place<C, S, const D: usize> = Box<dyn Fn(&TypedStorage<C>, usize, u64, &mut Tree<S, D>) + Send + Sync>;

/// Finds the entities of a context `C` by where their component `T` puts them, in `D` dimensions of `S`.
///
/// It is never stale: the first search after a change catches up, in time proportional to the values that were
/// written, by any call, query or restore. It is a `Copy` handle to an index that lasts as long as its context, and
/// belongs to it as a [`Group`](crate::Group) does.
///
/// ```
/// # use ferritas::prelude::*;
/// use ferritas::spatial::SpatialIndex;
///
/// #[derive(Component)]
/// struct Position { x: f32, y: f32 }
/// context!(Game: Position);
///
/// let mut game = Context::<Game>::new();
/// let places = SpatialIndex::new(&mut game, |position: &Position| [position.x, position.y]);
/// let ship = game.spawn(Position { x: 30.0, y: 0.0 });
/// assert!(places.within(&game, [0.0, 0.0], 10.0).is_empty());
///
/// game.query::<&mut Position>().for_each(|position| position.x -= 25.0);
/// assert_eq!(places.within(&game, [0.0, 0.0], 10.0).nearest(), Some(ship));
/// ```
pub struct SpatialIndex<C, T, S, const D: usize = 2> {
    position: usize,
    fingerprint: u32,
    types: PhantomData<fn(C, T) -> S>,
}

impl<C: Has<T>, T: Component, S: Coordinate, const D: usize> SpatialIndex<C, T, S, D> {
    /// Indexes every entity that has a `T`, at the two or three coordinates that `point` returns.
    ///
    /// `point` must depend on nothing but its argument. No search finds an entity while one of its coordinates is NaN
    /// or infinite.
    #[track_caller]
    pub fn new(context: &mut Context<C>, point: impl Fn(&T) -> [S; D] + Send + Sync + 'static) -> Self {
        let () = Self::DIMENSIONS;
        Self::of_members(context, Matcher::all_of::<T>(), point)
    }

    /// Like [`new`](Self::new), for only the members of `matcher`.
    ///
    /// Searching it is faster than [narrowing](Search::matching) a search, if most entities nearby are not members.
    #[track_caller]
    pub fn of_members(
        context: &mut Context<C>,
        matcher: Matcher<C>,
        point: impl Fn(&T) -> [S; D] + Send + Sync + 'static,
    ) -> Self {
        let () = Self::DIMENSIONS;
        let matcher = matcher.and(&Matcher::all_of::<T>());
        let fingerprint = fingerprint(&matcher.pattern, Any::type_id(&point));
        let place: Place<C, S, D> = Box::new(move |storage, block, mask, tree| {
            for slot in Slot::each(block, mask) {
                tree.set(slot.index(), point(storage.get(slot).expect("a member has the component")));
            }
        });
        let name = format!("spatial on {} over {matcher}", C::components()[C::INDEX].name());
        let cache = Cache::new(name, C::INDEX, matcher.pattern, Box::new(place), fingerprint);
        Self { position: context.core_mut().add_cache(cache).or_panic(), fingerprint, types: PhantomData }
    }

    const DIMENSIONS: () = if D != 2 && D != 3 {
        ConstText::refuse(&["a spatial index takes two or three coordinates"])
    };

    /// Searches a circle, or in three dimensions a sphere, with its edge.
    #[inline]
    #[track_caller]
    pub fn within<R: ReadAccess<C>>(
        self,
        context: &R,
        centre: impl Into<[S; D]>,
        radius: S,
    ) -> Search<'_, C, S, D, Ball<S, D>> {
        let () = Readable::<C, R::Writes, &T>::CHECKED;
        self.search(context, Ball::new(centre.into(), radius))
    }

    /// Searches at any distance from `centre`, for the nearest.
    #[inline]
    #[track_caller]
    pub fn around<R: ReadAccess<C>>(self, context: &R, centre: impl Into<[S; D]>) -> Search<'_, C, S, D, Ball<S, D>> {
        let () = Readable::<C, R::Writes, &T>::CHECKED;
        self.search(context, Ball::unlimited(centre.into()))
    }

    /// Searches the box between any two opposite corners, with its edges.
    #[inline]
    #[track_caller]
    pub fn in_box<R: ReadAccess<C>>(
        self,
        context: &R,
        corner: impl Into<[S; D]>,
        opposite: impl Into<[S; D]>,
    ) -> Search<'_, C, S, D, Bounds<S, D>> {
        let () = Readable::<C, R::Writes, &T>::CHECKED;
        self.search(context, Bounds::between(corner.into(), opposite.into()))
    }

    #[inline]
    #[track_caller]
    fn search<A>(self, context: &impl ReadAccess<C>, area: A) -> Search<'_, C, S, D, A> {
        let Lent { values, registries } = context.lend();
        let storage = values.storage_to_read::<T>();
        let Some(cache) = registries.caches.get(self.position).filter(|it| it.fingerprint == self.fingerprint) else {
            foreign_index(C::NAME)
        };
        // What a query that never finished has written is not marked yet.
        let marked = || !registries.unreported.contains(&C::INDEX);
        let places = cache.get(|outdated| refresh::<C, S, D>(cache, storage, outdated.filter(|_| marked())));
        Search::new(storage, registries.groups, places.downcast_ref().expect("`refresh` made it"), area)
    }
}

/// Brings an outdated index up to date, or builds one.
#[inline(never)]
fn refresh<C: Schema, S: Coordinate, const D: usize>(
    cache: &Cache,
    storage: &TypedStorage<C>,
    outdated: Option<(Erased, &Marks)>,
) -> Erased {
    let place: &Place<C, S, D> = cache.recipe.downcast_ref().unwrap_or_else(|| foreign_index(C::NAME));
    let (mut places, changes) = match outdated {
        Some((places, changes)) => (places, Some(changes)),
        None => (Box::new(Places::<C, S, D>::new()) as Erased, None),
    };
    let tree = &mut places.downcast_mut::<Places<C, S, D>>().expect("it was made here").tree;
    let mut update = |(block, changed): (usize, u64)| {
        let members = cache.pattern.select_in(storage, block, changed & storage.slots.live(block));
        Slot::each(block, changed & !members).for_each(|slot| tree.remove(slot.index()));
        place(storage, block, members, tree);
    };
    match changes {
        Some(changes) => changes.iter().for_each(&mut update),
        None => cache.pattern.blocks(storage).for_each(&mut update),
    }
    tree.settle();
    places
}

#[cold]
#[track_caller]
fn foreign_index(context: &str) -> ! {
    panic!(
        "the spatial index belongs to another instance of {context}. Make one for this instance with `SpatialIndex::new`."
    )
}

impl<C, T, S, const D: usize> Clone for SpatialIndex<C, T, S, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, T, S, const D: usize> Copy for SpatialIndex<C, T, S, D> {}

impl<C: Schema, T, S, const D: usize> fmt::Debug for SpatialIndex<C, T, S, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} spatial index {}", C::NAME, self.position)
    }
}
