//! Reactive systems.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn a_reactive_system_collects_from_when_it_is_built_and_is_not_called_with_nothing() {
    on_every_path(|game| {
        game.spawn(Health(0));
        let (mut system, log) = batches(game, healthy().added());
        let entity = game.spawn(Health(1));
        system.execute(game);
        system.execute(game);
        assert_eq!(log.take(), [[entity]]);
    });
}

#[test]
fn an_entity_that_lived_only_between_two_runs_is_in_the_batch_dead_unless_a_filter_drops_it() {
    on_every_path(|game| {
        let (all, every) = batches(game, healthy().added());
        let (alive, filtered) = batches(game, healthy().added().if_alive());
        let entity = game.spawn(Health(1));
        game.destroy(entity);
        game.spawn(Speed(1));
        Feature::<Context<Game>>::new("game").with(all).with(alive).tick(game);
        assert_eq!((every.take(), filtered.take(), game.contains(entity)), (vec![vec![entity]], vec![], false));
    });
}

#[test]
fn a_systems_changes_reach_later_systems_in_this_frame_and_itself_and_earlier_ones_in_the_next() {
    on_every_path(|game| {
        let [(earlier, before), (later, after)] = [(); 2].map(|()| batches(game, healthy().updated()));
        let heal = Reactive::new(game, healthy().added(), |game: &mut Context<Game>, batch| {
            batch.iter().for_each(|entity| game.modify(entity, |health: &mut Health| health.0 += 1));
        });
        let mut systems = Feature::<Context<Game>>::new("game").with(earlier).with(heal).with(later);
        game.spawn(Health(0));
        for expected in [(0, 1, vec![1]), (1, 1, vec![2])] {
            systems.tick(game);
            assert_eq!((before.take().len(), after.take().len(), healths(game)), expected);
        }
    });
}

#[test]
fn a_batch_keeps_the_entities_that_its_system_destroys() {
    on_every_path(|game| {
        let log = Log::new();
        let writer = log.clone();
        let mut system = Reactive::new(game, healthy().added(), move |game: &mut Context<Game>, batch| {
            for entity in batch {
                writer.push(game.contains(entity));
                game.destroy_all();
                game.spawn(Health(0));
            }
        });
        game.spawn_batch((0..3).map(Health));
        system.execute(game);
        assert_eq!(log.take(), [true, false, false]);
    });
}

#[test]
fn after_a_reactive_system_resets_its_context_later_ones_get_dead_handles_and_all_keeps_working() {
    on_every_path(|game| {
        let restart =
            Reactive::new(game, Matcher::all_of::<Frozen>().added(), |game: &mut Context<Game>, _| game.reset());
        let ((later, log), group) = (batches(game, healthy().added()), game.group(healthy()));
        let mut systems = Feature::<Context<Game>>::new("game").with(restart).with(later);
        let old = vec![game.spawn(Health(1)), game.spawn((Health(2), Frozen, Id(1)))];
        systems.tick(game);
        assert!(old.iter().all(|&entity| !game.contains(entity)));
        let new = game.spawn((Health(3), Id(1)));
        systems.tick(game);
        assert_eq!((log.take(), game.members(group).single()), (vec![old, vec![new]], Some(new)));
    });
}

#[test]
fn one_system_has_monitors_on_several_contexts_which_run_in_the_order_added() {
    let mut world = World::default();
    let system = Reactive::new(&mut world.input, Matcher::all_of::<Speed>().added(), |world: &mut World, batch| {
        world.screen.push(format!("{} input", batch.len()));
        world.game.spawn(Health(1));
    })
    .and(&mut world.game, healthy().added(), |world, batch| world.screen.push(format!("{} game", batch.len())));
    world.game.spawn(Health(0));
    world.input.spawn(Speed(0));
    Feature::<World>::new("world").with(system).tick(&mut world);
    assert_eq!(world.screen, ["1 input", "2 game"]);
}

#[test]
fn one_struct_plays_all_five_roles_with_one_state() {
    struct Diary(Vec<&'static str>);

    impl Diary {
        fn react(&mut self, _: &mut World, _: Batch<Game>) {
            self.0.push("react");
        }
    }

    impl System<World> for Diary {
        fn initialize(&mut self, world: &mut World) {
            self.0.push("initialize");
            world.game.spawn(Health(1));
        }

        fn execute(&mut self, _: &mut World) {
            self.0.push("execute");
        }

        fn cleanup(&mut self, _: &mut World) {
            self.0.push("cleanup");
        }

        fn tear_down(&mut self, world: &mut World) {
            world.screen.push(self.0.join(" "));
        }
    }

    let mut world = World::default();
    let diary = Reactive::with_state(Diary(Vec::new())).on(&mut world.game, healthy().added(), Diary::react);
    let mut systems = Feature::<World>::new("world").with(diary);
    systems.tick(&mut world);
    systems.tick(&mut world);
    systems.tear_down(&mut world);
    assert_eq!(world.screen, ["initialize react execute cleanup execute cleanup"]);
}

#[test]
fn a_system_calls_a_function_for_each_member_that_is_still_alive() {
    let mut world = World::default();
    let [_, doomed, _] = [1, 2, 3].map(|n| world.game.spawn(Health(n)));
    let system = for_each_member(healthy(), move |world: &mut World, entity| {
        world.screen.push(debug(world.game.entity(entity).health()));
        _ = world.game.try_destroy(doomed);
        world.game.spawn(Health(0));
    });
    Feature::<World>::new("world").with(system).tick(&mut world);
    assert_eq!(world.screen, ["Health(1)", "Health(3)"]);
}
