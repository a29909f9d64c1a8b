//! `context!`, `component_set!` and the lookup of components.

use std::any::TypeId;
use std::marker::PhantomData;

use ferritas::prelude::*;

use crate::support::names;

mod physics {
    use ferritas::prelude::*;

    #[derive(Component)]
    pub struct Position(pub i32);

    #[derive(Component)]
    pub struct Velocity(pub i32);

    component_set!(pub Motion: Position, Velocity);

    pub fn movement<C: Has<Position> + Has<Velocity>>(context: &mut Context<C>) {
        context.query::<(&mut Position, &Velocity)>().for_each(|(position, velocity)| position.0 += velocity.0);
    }
}

mod combat {
    use ferritas::prelude::*;

    #[derive(Component)]
    #[component(name = "Life", alias = "Health", alias = "Hp", unique, transient)]
    pub struct Health(#[expect(dead_code)] pub u64);

    #[derive(Component)]
    pub struct Position;

    component_set!(pub(crate) Fighter: Health, ..super::physics::Motion, Position as "Stance",);
    component_set!(pub Nothing:);
}

#[derive(Component)]
struct Tag<T>(PhantomData<T>);

context!(Arena: Tag<u8>, ..combat::Fighter, ..combat::Nothing, Tag<std::string::String>);
context!(Sky: ..physics::Motion);
context!(Void:);

#[test]
fn sets_nest_across_modules_and_keep_their_order_and_names() {
    assert_eq!(names::<Arena>(), ["Tag<u8>", "Life", "Position", "Velocity", "Stance", "Tag<String>"]);
    assert_eq!(Arena::NAME, "Arena");
}

#[test]
fn the_lookup_gives_each_components_index_type_and_attributes() {
    let info = &Arena::components()[<Arena as Has<combat::Health>>::INDEX];
    assert_eq!((info.index(), info.size(), info.value_type()), (1, 8, TypeId::of::<combat::Health>()));
    assert!(info.type_name().ends_with("combat::Health"));
    assert_eq!(info.aliases(), ["Health", "Hp"]);
    assert_eq!((info.is_unique(), info.is_transient(), info.is_flag()), (true, true, false));
}

#[test]
fn clone_and_debug_are_detected_without_attributes() {
    #[derive(Component, Clone, Debug)]
    struct Able<T>(T);
    struct Opaque;
    context!(Probed: Able<u8>, Able<Opaque>);
    let abilities: Vec<_> = Probed::components().iter().map(|info| (info.is_cloneable(), info.is_debug())).collect();
    assert_eq!(abilities, [(true, true), (false, false)]);
}

#[test]
fn a_context_without_components_still_has_entities() {
    let mut void = Context::<Void>::new();
    let entity = void.create();
    assert_eq!((names::<Void>().len(), void.entities().collect()), (0, vec![entity]));
}

#[test]
fn one_generic_system_runs_on_every_context_that_has_its_components() {
    use physics::{Position, Velocity, movement};
    #[derive(Contexts, Default)]
    struct World(Context<Arena>, Context<Sky>);
    let mut world = World::default();
    let (fighter, bird) = (world.0.spawn((Position(0), Velocity(1))), world.1.spawn((Position(0), Velocity(5))));
    Feature::new("world").with(movement::<Arena>).with(movement::<Sky>).tick(&mut world);
    assert_eq!((world.0.get::<Position>(fighter).unwrap().0, world.1.get::<Position>(bird).unwrap().0), (1, 5));
}

#[test]
fn a_set_can_be_imported_renamed_and_declared_inside_a_function() {
    use physics::Motion as Moving;
    component_set!(Inner: Tag<u8>, ..Moving);
    context!(Small: ..Inner);
    assert_eq!(names::<Small>(), ["Tag<u8>", "Position", "Velocity"]);
}

#[test]
fn a_set_may_be_declared_after_the_context_that_includes_it() {
    context!(Early: ..Late);
    component_set!(Late: Tag<u8>);
    assert_eq!(names::<Early>(), ["Tag<u8>"]);
}

#[test]
fn a_set_comes_with_a_glob_import() {
    mod user {
        use super::physics::*;
        ferritas::context!(pub Globbed: ..Motion);
    }
    assert_eq!(names::<user::Globbed>(), ["Position", "Velocity"]);
}

#[test]
fn one_macro_can_declare_the_same_public_set_in_two_modules() {
    macro_rules! module {
        ($module:ident) => {
            mod $module {
                #[derive(ferritas::Component)]
                pub struct Own;
                ferritas::component_set!(pub Set: Own);
            }
        };
    }
    module!(left);
    module!(right);
    context!(Left: ..left::Set);
    context!(Right: ..right::Set);
    assert_ne!(Left::components()[0].value_type(), Right::components()[0].value_type());
}

#[test]
fn the_macros_do_not_depend_on_the_names_in_scope() {
    #[no_implicit_prelude]
    mod bare {
        #![allow(dead_code)]
        pub struct Option;
        pub struct Context;

        #[derive(::ferritas::Component, ::std::clone::Clone)]
        #[component(unique, event(priority = -1), cleanup = remove)]
        pub struct Data(#[component(index)] pub u8);

        #[derive(::ferritas::Component)]
        pub struct Flag;

        ::ferritas::component_set!(pub Set: Flag);
        ::ferritas::context!(pub Bare: Data, ..Set);

        #[derive(::ferritas::Contexts)]
        pub struct World(::ferritas::Context<Bare>, #[contexts(state)] u8);
    }
    assert_eq!(names::<bare::Bare>(), ["Data", "Flag"]);
}
