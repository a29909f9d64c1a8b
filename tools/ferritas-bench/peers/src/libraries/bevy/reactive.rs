//! The steps with one reactive system: by hooks, observers, change ticks or a marker.
//!
//! Outside a schedule, a change is one made since the last `clear_trackers`.

use bevy_ecs::change_detection::ContiguousRef;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::world::DeferredWorld;

use super::plain::{insert_each, move_noticed, remove_each};
use super::*;
use crate::libraries::{Mark, inbox};

pub(super) fn collect<const SYSTEM: usize>(_: DeferredWorld, context: HookContext) {
    inbox::push(SYSTEM, context.entity.to_bits());
}

#[inline]
pub(super) fn drain(system: usize, read: impl Fn(Entity) -> u64) -> u64 {
    inbox::drain(system, |bits| read(Entity::from_bits(bits)))
}

pub(super) fn hooked_on_position() -> Game<false> {
    let mut world = World::new();
    world.register_component_hooks::<Position>().on_insert(collect::<0>);
    Game(world)
}

pub(super) fn observed_on_position() -> Game<false> {
    let mut world = World::new();
    world.add_observer(|event: On<Insert<Position>>| inbox::push(0, event.entity.to_bits()));
    Game(world)
}

pub(super) fn sparse_by_callback(world: &mut World) -> impl Stepper<false> + use<> {
    inbox::clear();
    let mut positions = world.query::<&Position>();
    move |Game(world): &mut Game<false>, step: Step| {
        world.insert_batch(step.replacements().map(|(entity, value)| (entity, Position(value))));
        let positions = positions.query(world);
        drain(0, |entity| positions.get(entity).unwrap().0.digest())
    }
}

fn read_changed(world: &mut World) -> impl FnMut(&mut World) -> u64 + use<> {
    world.clear_trackers();
    let mut changed = world.query_filtered::<&Position, Changed<Position>>();
    move |world| {
        let sum = changed.iter(world).map(|position| position.0.digest()).sum();
        world.clear_trackers();
        sum
    }
}

pub(super) fn sparse_by_filter(world: &mut World) -> impl Stepper<false> + use<> {
    let (mut positions, mut system) = (world.query::<&mut Position>(), read_changed(world));
    move |Game(world): &mut Game<false>, step: Step| {
        let mut positions = positions.query_mut(&mut *world);
        for (entity, value) in step.replacements() {
            positions.get_mut(entity).unwrap().0 = value;
        }
        system(world)
    }
}

pub(super) fn tagged<const SPARSE: bool>(world: &mut World) -> impl Stepper<SPARSE> + use<SPARSE> {
    type Dirty<const SPARSE: bool> = Stored<Mark<Position>, SPARSE>;
    let mut positions = world.query::<&mut Position>();
    let mut dirty = world.query_filtered::<(Entity, &Position), With<Dirty<SPARSE>>>();
    let mut marked = Vec::new();
    move |Game(world): &mut Game<SPARSE>, step: Step| {
        let mut positions = positions.query_mut(&mut *world);
        for (entity, value) in step.replacements() {
            positions.get_mut(entity).unwrap().bypass_change_detection().0 = value;
        }
        insert_each(world, step.picks, Dirty::<SPARSE>::default);

        let mut sum = 0;
        dirty.iter(world).for_each(|(entity, position)| {
            marked.push(entity);
            sum += position.0.digest();
        });
        // From the back, so that no other row moves into the gap.
        for entity in marked.drain(..).rev() {
            world.entity_mut(entity).remove::<Dirty<SPARSE>>();
        }
        world.clear_trackers();
        sum
    }
}

pub(super) fn bulk_by_filter(world: &mut World) -> impl Stepper<false> + use<> {
    let (mut movers, mut system) = (world.query(), read_changed(world));
    move |Game(world): &mut Game<false>, _: Step| {
        move_noticed(&mut movers, world);
        system(world)
    }
}

/// Sums `read` over the changed values by walking the slices of ticks, which can be vectorised.
pub(super) fn sum_changed<T: Component>(
    query: &mut QueryState<Ref<'static, T>>,
    world: &World,
    read: impl Fn(&T) -> u64,
) -> u64 {
    let in_table = |values: ContiguousRef<T>| -> u64 {
        let (last, this) = (values.last_run_tick(), values.this_run_tick());
        let ticked = values.iter().zip(values.changed_ticks_slice());
        ticked.map(|(value, tick)| if tick.is_newer_than(last, this) { read(value) } else { 0 }).sum()
    };
    query.contiguous_iter(world).unwrap().map(in_table).sum()
}

pub(super) fn bulk_by_ticks(world: &mut World) -> impl Stepper<false> + use<> {
    world.clear_trackers();
    let (mut movers, mut positions) = (world.query(), world.query::<Ref<Position>>());
    move |Game(world): &mut Game<false>, _: Step| {
        move_noticed(&mut movers, world);
        let sum = sum_changed(&mut positions, world, |position| position.0.digest());
        world.clear_trackers();
        sum
    }
}

pub(super) fn bulk_by_summary(world: &mut World) -> impl Stepper<false> + use<> {
    advance_slices!(SummarisedPosition);

    let placed: Vec<_> = world.query_filtered::<Entity, With<Position>>().iter(world).collect();
    for entity in placed {
        let mut entity = world.entity_mut(entity);
        let Position(position) = entity.take().unwrap();
        entity.insert(SummarisedPosition(position));
    }
    world.clear_trackers();
    let mut movers = world.query::<(&mut SummarisedPosition, &Velocity)>();
    let mut positions = world.query::<Ref<SummarisedPosition>>();
    move |Game(world): &mut Game<false>, _: Step| {
        for (mut positions, velocities) in movers.contiguous_iter_mut(world).unwrap() {
            advance(&mut positions, velocities);
        }
        let mut sum = 0;
        for (positions, ticks) in positions.contiguous_iter(world).unwrap().map(ContiguousRef::split) {
            if ticks.summary_tick_is_changed().unwrap() {
                sum += positions.iter().map(|position| position.0.digest()).sum::<u64>();
            }
        }
        world.clear_trackers();
        sum
    }
}

type Member<const SPARSE: bool> = (With<Stored<F0, SPARSE>>, Without<Stored<F1, SPARSE>>);

pub(super) fn hooked_on_flags<const SPARSE: bool>() -> Game<SPARSE> {
    let mut world = World::new();
    world.register_component_hooks::<Stored<F0, SPARSE>>().on_add(collect::<0>);
    world.register_component_hooks::<Stored<F1, SPARSE>>().on_remove(collect::<0>);
    Game(world)
}

pub(super) fn observed_on_flags<const SPARSE: bool>() -> Game<SPARSE> {
    let mut world = World::new();
    world.add_observer(|event: On<Add<Stored<F0, SPARSE>>>| inbox::push(0, event.entity.to_bits()));
    world.add_observer(|event: On<Remove<Stored<F1, SPARSE>>>| inbox::push(0, event.entity.to_bits()));
    Game(world)
}

fn enter_and_leave<const SPARSE: bool>(mut system: impl FnMut(&World) -> u64 + 'static) -> impl Stepper<SPARSE> {
    move |Game(world): &mut Game<SPARSE>, step: Step| {
        let (gain, lose) = step.halves();
        insert_each(world, gain, Stored::<F0, SPARSE>::default);
        remove_each::<Stored<F1, SPARSE>>(world, lose);
        let sum = system(world);
        remove_each::<Stored<F0, SPARSE>>(world, gain);
        insert_each(world, lose, Stored::<F1, SPARSE>::default);
        world.clear_trackers();
        sum
    }
}

pub(super) fn enter_by_callbacks<const SPARSE: bool>(world: &mut World) -> impl Stepper<SPARSE> + use<SPARSE> {
    inbox::clear();
    let mut members = world.query_filtered::<&Position, Member<SPARSE>>();
    enter_and_leave(move |world| {
        let members = members.query(world);
        drain(0, |entity| members.get(entity).map_or(0, |position| position.0.digest()))
    })
}

pub(super) fn enter_by_filter<const SPARSE: bool>(world: &mut World) -> impl Stepper<SPARSE> + use<SPARSE> {
    world.clear_trackers();
    let mut members = world.query_filtered::<&Position, Member<SPARSE>>();
    let mut gained = world.query_filtered::<&Position, (Added<Stored<F0, SPARSE>>, Member<SPARSE>)>();
    enter_and_leave(move |world| {
        let members = members.query(world);
        let freed = world.removed::<Stored<F1, SPARSE>>().filter_map(|entity| members.get(entity).ok());
        gained.iter(world).chain(freed).map(|position| position.0.digest()).sum()
    })
}
