//! What the frames of a timeline did to entities.

use core::fmt;
use core::ops::Range;

use crate::context::{Context, ContextState, Contexts, FrameRecord, Includes};
use crate::schema::{ComponentInfo, ComponentRef, Entity, RawEntity, Schema};
use crate::storage::{DeltaReader, Row};
use crate::timeline::Timeline;
use crate::util::prelude::*;

/// One entity before and after one frame; see [`Timeline::changes`]. Its pairs are in that order.
pub struct Change<'a, C: Schema> {
    frame: u64,
    entity: Entity<C>,
    sides: [Side<'a>; 2],
}

#[derive(Clone)]
struct Side<'a> {
    row: Row<'a>,
    name: Option<&'a str>,
}

impl<'a> Side<'a> {
    fn of(entity: RawEntity, state: &'a ContextState, columns: Range<usize>) -> Self {
        Self { row: Row::of(entity, &state.storage, columns), name: state.names.get(&entity).map(|name| &**name) }
    }

    fn cross(&self, entity: RawEntity, record: &'a FrameRecord, reader: &DeltaReader<'a>) -> Self {
        Self { row: reader.cross(entity, &self.row), name: record.name(entity).unwrap_or(self.name) }
    }
}

fn columns<C: Schema>(only: Option<&ComponentInfo>) -> Range<usize> {
    let Some(only) = only else { return 0..C::components().len() };
    let own = C::components().iter().find(|info| info.value_type() == only.value_type());
    own.map_or(0..0, |info| info.index()..info.index() + 1)
}

impl<W: Contexts> Timeline<W> {
    /// The entities of the context `C` that the [current frame](Self::frame) touched, or that it gave, took or wrote
    /// the component `only`. There are none in the first frame that it holds.
    ///
    /// It takes time in proportion to their number, and copies no value. Some may have been written or moved to no
    /// effect, so that their change [is empty](Change::is_empty).
    ///
    /// ```
    /// # use ferritas::{prelude::*, timeline::Timeline};
    /// # #[derive(Component, Clone, Debug)] struct Health(i32);
    /// # context!(Game: Health);
    /// let mut game = Context::<Game>::new();
    /// let hero = game.spawn(Health(10));
    /// let mut timeline = Timeline::new(&mut game);
    /// game.replace(hero, Health(7));
    /// timeline.commit(&mut game);
    ///
    /// let change = timeline.changes::<Game>(None).next().unwrap();
    /// let (_, [old, new]) = change.components().next().unwrap();
    /// assert_eq!(format!("{:?} to {:?}", old.unwrap(), new.unwrap()), "Health(10) to Health(7)");
    /// ```
    pub fn changes<C: Schema>(&mut self, only: Option<&ComponentInfo>) -> impl Iterator<Item = Change<'_, C>>
    where
        W: Includes<Context<C>>,
    {
        let (frame, (state, records)) = (self.frame(), self.records::<C>());
        let (columns, values_only, slots) = (columns::<C>(only), only.is_some(), &state.storage.slots);
        let changes = records(frame).map(move |record| {
            let reader = DeltaReader::for_many_rows(&record.storage, columns.clone());
            reader.covered(values_only).flat_map(move |slot| {
                // One that a pack has moved is listed once: under its new slot, if that is listed.
                let is_listed = |slot| !values_only || reader.covers_value(slot);
                let former = reader.entity(slot).filter(|&entity| !slots.find(entity).is_some_and(is_listed));
                let present = (slots.live(slot.block()) & slot.bit() != 0).then(|| slots.entity(slot));
                let change = |entity: RawEntity| {
                    let after = Side::of(entity, state, columns.clone());
                    Change { frame, entity: entity.typed(), sides: [after.cross(entity, record, &reader), after] }
                };
                former.map(change).into_iter().chain(present.map(change))
            })
        });
        changes.into_iter().flatten()
    }

    /// What each frame that it holds did to `entity`, or to its component `only`. The latest comes first, be it after
    /// the current frame, and the first that it holds is left out. The entity need not be alive.
    ///
    /// A frame that did nothing has a change that [is empty](Change::is_empty). Each takes a glance at the blocks of 64
    /// entities that its frame touched.
    pub fn history<C: Schema>(
        &mut self,
        entity: Entity<C>,
        only: Option<&ComponentInfo>,
    ) -> impl Iterator<Item = Change<'_, C>>
    where
        W: Includes<Context<C>>,
    {
        let (current, held, (state, records)) = (self.frame(), self.frames(), self.records::<C>());
        let columns = columns::<C>(only);
        let present = Side::of(entity.raw, state, columns.clone());
        let step = move |side: &mut _, frame| {
            let record = records(frame)?;
            let far =
                Side::cross(side, entity.raw, record, &DeltaReader::for_one_row(&record.storage, columns.clone()));
            let near = core::mem::replace(side, far.clone());
            Some(Change { frame, entity, sides: if frame > current { [near, far] } else { [far, near] } })
        };
        let later: Vec<_> = (current..=*held.end()).skip(1).scan(present.clone(), step.clone()).collect();
        later.into_iter().rev().chain((*held.start()..=current).rev().scan(present, step))
    }
}

impl<'a, C: Schema> Change<'a, C> {
    /// The number of the frame.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The entity.
    pub fn entity(&self) -> Entity<C> {
        self.entity
    }

    /// Whether it was alive.
    pub fn alive(&self) -> [bool; 2] {
        self.sides.each_ref().map(|side| side.row.is_alive)
    }

    /// Its names.
    pub fn names(&self) -> [Option<&'a str>; 2] {
        self.sides.each_ref().map(|side| side.name)
    }

    /// The components that differ, in declared order. A timeline holds no transient ones.
    ///
    /// Values are compared through serde. One that is not serializable differs whenever it was written or moved.
    pub fn components(&self) -> impl Iterator<Item = (&'static ComponentInfo, [Option<ComponentRef<'a>>; 2])> {
        let [before, after] = self.sides.each_ref().map(|side| side.row.values.iter().copied());
        before.zip(after).filter_map(|(old, new)| match (old, new) {
            (Some(old), Some(new)) if is_same(old, new) => None,
            _ => Some((old.or(new)?.info(), [old, new])),
        })
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        let [before, after] = &self.sides;
        (before.row.is_alive, before.name) == (after.row.is_alive, after.name) && self.components().next().is_none()
    }
}

fn is_same(old: ComponentRef<'_>, new: ComponentRef<'_>) -> bool {
    let hash = |value: ComponentRef<'_>| value.as_value()?.hash().ok();
    old.info().size() == 0 || old.as_ptr() == new.as_ptr() || hash(old).is_some_and(|old| Some(old) == hash(new))
}

impl<C: Schema> fmt::Debug for Change<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Change").field("frame", &self.frame).field("entity", &self.entity).finish_non_exhaustive()
    }
}
