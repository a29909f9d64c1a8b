//! Structs of contexts, and the shared instance.

use ferritas::Shared;
use ferritas::prelude::*;

use crate::support::*;

#[test]
fn a_struct_lists_its_contexts_and_the_first_is_the_default() {
    let mut world = World::default();
    world.default_context_mut().create();
    let list: Vec<_> = world.contexts().iter().map(|it| (it.schema_name(), it.entity_count())).collect();
    assert_eq!((list, world.default_context().len()), (vec![("Game", 1), ("Input", 0)], 1));
}

#[test]
fn reset_empties_every_context_and_leaves_the_other_fields() {
    let mut world = World { screen: vec!["kept".into()], ..World::default() };
    world.game.create();
    world.input.create();
    world.reset();
    assert_eq!((world.game.len(), world.input.len(), world.screen.len()), (0, 0, 1));
}

#[test]
fn a_system_of_one_context_runs_unchanged_in_a_feature_over_the_struct() {
    fn press(input: &mut Context<Input>) {
        input.spawn(Speed(3));
    }
    fn steer(world: &mut World) {
        world.game.spawn_batch(world.input.read::<&Speed>().map(|speed| Health(speed.0)));
    }
    let mut world = World::default();
    Feature::new("world").with(press).with(steer).tick(&mut world);
    assert_eq!(healths(&world.game), [3]);
}

#[test]
fn a_struct_of_contexts_may_be_generic_over_a_service() {
    #[derive(Contexts)]
    struct Host<S> {
        #[contexts(skip)]
        service: S,
        game: Context<Game>,
    }
    let mut host = Host { service: 0, game: Context::new() };
    Feature::new("host").with_fn("count", |host: &mut Host<u8>| host.service += 1).tick(&mut host);
    assert_eq!((host.service, host.contexts().len()), (1, 1));
}

#[test]
fn the_shared_instance_is_made_on_first_use_and_can_be_replaced() {
    static GAME: Shared<Context<Game>> = Shared::new(|| Context::with_start_index(9));
    static UNUSED: Shared<World> = Shared::new(|| unreachable!("it is replaced before its first use"));
    let entity = GAME.with(|game| game.create());
    assert_eq!(GAME.replace(Context::new()).unwrap().creation_index(entity), Some(9));
    assert!(GAME.with(|game| game.is_empty()));
    assert!(UNUSED.replace(World::default()).is_none());
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn entering_the_shared_instance_from_within_is_refused_and_leaves_it_usable() {
    static WORLD: Shared<World> = Shared::new(World::default);
    let text = "cannot use the shared World while this thread is using it. Pass on the reference that `with` gave you.";
    WORLD.with(|World { game, .. }| {
        assert_refused!(game, WORLD.with(|_| ()), WORLD.try_with(|_| ()), Reentered, text);
        assert_refused!(game, WORLD.replace(World::default()), WORLD.try_replace(World::default()), Reentered, text);
    });
    assert_eq!(panic_text(|| WORLD.with(|world| (world.game.create(), WORLD.with(|_| ())))), text);
    assert_eq!(WORLD.with(|world| world.game.len()), 1);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn threads_take_turns_with_the_shared_instance() {
    static WORLD: Shared<World> = Shared::new(World::default);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..100).for_each(|_| _ = WORLD.with(|world| world.game.create())));
        }
    });
    assert_eq!(WORLD.with(|world| world.game.len()), 400);
}

#[test]
fn each_listed_context_tells_its_own_components() {
    let world = World::default();
    let listed = |context: &dyn ferritas::AnyContext| -> Vec<_> {
        context.schema_components().iter().map(|info| info.name()).collect()
    };
    assert_eq!(world.contexts().into_iter().map(listed).collect::<Vec<_>>(), [names::<Game>(), names::<Input>()]);
}
