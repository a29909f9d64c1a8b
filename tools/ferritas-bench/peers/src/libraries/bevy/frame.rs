//! The `frame` workload. Flags and births are seen by hooks; Health by a hook if `HOOKED`, else by
//! its change ticks.

use super::reactive::{collect, drain, sum_changed};
use super::*;
use crate::libraries::inbox;
use crate::{FLAGS, Frame, World as _};

pub(super) fn hooked<const SPARSE: bool, const HOOKED: bool>() -> Game<SPARSE> {
    let mut world = World::new();
    let hooks = [
        collect::<0>,
        collect::<1>,
        collect::<2>,
        collect::<3>,
        collect::<4>,
        collect::<5>,
        collect::<6>,
        collect::<7>,
    ];
    for (flag, hook) in hooks.into_iter().enumerate() {
        with_flag!(flag, F => world.register_component_hooks::<Stored<F, SPARSE>>().on_add(hook));
    }
    world.register_component_hooks::<Position>().on_add(collect::<{ Frame::BORN }>);
    if HOOKED {
        world.register_component_hooks::<Health>().on_insert(collect::<{ Frame::HURT }>);
    }
    Game(world)
}

pub(super) fn play<const SPARSE: bool, const HOOKED: bool>(
    world: &mut World,
    frames: &'static [Frame],
) -> impl Stepper<SPARSE> + use<SPARSE, HOOKED> {
    inbox::clear();
    world.clear_trackers();
    let (mut movers, mut positions) = (world.query(), world.query::<&Position>());
    let (mut healths, mut ticked_healths) = (world.query::<&mut Health>(), world.query::<Ref<Health>>());
    move |game: &mut Game<SPARSE>, step: Step| {
        let frame = &frames[step.index];
        plain::move_unnoticed(&mut movers, &mut game.0);
        let damaged = frame.damaged.iter().map(|&slot| step.entities[slot as usize]);
        if HOOKED {
            for entity in damaged {
                game.0.entity_mut(entity).modify_component(|health: &mut Health| health.0 -= 1);
            }
        } else {
            let mut healths = healths.query_mut(&mut game.0);
            damaged.for_each(|entity| healths.get_mut(entity).unwrap().0 -= 1);
        }
        toggle_and_respawn(game, frame, step.entities);

        let world = &mut game.0;
        let hurt = if HOOKED {
            let healths = healths.query(world);
            drain(Frame::HURT, |entity| healths.get(entity).unwrap().0 as u64)
        } else {
            sum_changed(&mut ticked_healths, world, |health| health.0 as u64)
        };
        let positions = positions.query(world);
        let read = |system| Frame::weigh(system, drain(system, |entity| positions.get(entity).unwrap().0.digest()));
        let total = Frame::weigh(Frame::HURT, hurt) + (0..FLAGS).chain([Frame::BORN]).map(read).sum::<u64>();
        world.clear_trackers();
        total
    }
}

fn toggle_and_respawn<const SPARSE: bool>(game: &mut Game<SPARSE>, frame: &Frame, entities: &mut [Entity]) {
    for flag in 0..FLAGS {
        with_flag!(flag, F => {
            let flagged = frame.flagged[flag].iter().map(|&slot| entities[slot as usize]);
            game.0.insert_batch(flagged.map(|entity| (entity, Stored::<F, SPARSE>::default())));
            for &slot in &frame.unflagged[flag] {
                game.0.entity_mut(entities[slot as usize]).remove::<Stored<F, SPARSE>>();
            }
        });
    }
    for &(slot, shape) in &frame.respawned {
        game.destroy(entities[slot as usize]);
        entities[slot as usize] = game.spawn(shape, slot);
    }
}
