//! The methods that `#[derive(Component)]` generates.

use ferritas::prelude::*;

use self::components::*;
use crate::support::{debug, panic_text};

mod components {
    use std::marker::PhantomData;

    use ferritas::prelude::*;

    #[derive(Component, Clone, Debug, PartialEq)]
    pub struct Position {
        pub x: i32,
        pub y: i32,
    }

    #[derive(Component, Debug, PartialEq)]
    pub struct Health(pub i32);

    #[derive(Component, Debug, PartialEq)]
    pub struct Span(pub u8, pub u16);

    #[derive(Component)]
    pub struct Movable;

    #[derive(Component)]
    pub struct Braced {}

    #[derive(Component, Debug, PartialEq)]
    pub enum Mood {
        Calm,
        Angry { at: u8 },
    }

    #[derive(Component, Debug, PartialEq)]
    pub struct Stock<T, const N: usize = 2>(pub [T; N])
    where
        T: Copy;

    #[derive(Component)]
    pub struct Tag<T>(PhantomData<T>);

    #[derive(Component)]
    pub struct Timer<T> {
        pub ticks: u8,
        purpose: PhantomData<T>,
    }

    #[derive(Component)]
    pub struct Even(u8);

    impl Even {
        pub fn twice(half: u8) -> Self {
            Self(half * 2)
        }

        pub fn value(&self) -> u8 {
            self.0
        }
    }

    #[derive(Component)]
    pub struct Tree {
        pub children: Vec<Self>,
    }

    #[derive(Component)]
    pub struct Type {
        pub r#type: u8,
    }

    #[derive(Component)]
    pub struct HTTPStatus(pub u16);

    #[derive(Component)]
    pub struct Position2D(pub u8);

    #[derive(Component)]
    #[component(accessor = "hp")]
    pub struct HitPoints(pub u8);

    #[derive(Component)]
    #[component(prefix = "can")]
    pub struct Fly;

    #[derive(Component)]
    #[component(prefix = "")]
    pub struct Glows;

    /// Its getter would be `handle`, which entities have already.
    #[derive(Component)]
    #[component(no_accessors)]
    pub struct Handle(pub u8);

    #[derive(Component)]
    #[component(unique)]
    pub struct Score(pub u32);

    #[derive(Component)]
    #[component(unique)]
    pub struct Paused;

    #[derive(Component, Clone, PartialEq, Eq, Hash)]
    #[component(index)]
    pub enum Team {
        Red,
        Blue,
    }

    #[derive(Component, Clone)]
    pub struct Login(#[component(primary_index)] pub String);

    #[derive(Component, Clone)]
    pub struct Seat {
        #[component(index)]
        pub row: u8,
        #[component(primary_index)]
        pub number: u8,
    }

    #[derive(Component, Clone)]
    #[component(event)]
    pub struct Label<T>(#[component(index)] pub T);

    #[derive(Component)]
    pub struct Target(pub Entity<Game>);

    macro_rules! counter {
        ($name:ident, $field:ident: $ty:ty) => {
            #[derive(Component, Clone)]
            pub struct $name {
                #[component(index)]
                pub $field: $ty,
            }
        };
    }
    counter!(Coins, amount: u32);

    context!(pub Game: Position, Health, Span, Movable, Braced, Mood, Stock<u8>, Stock<char, 1>, Tag<u8>, Tag<u16>,
        Timer<u8>, Even, Tree, Type, HTTPStatus, Position2D, HitPoints, Fly, Glows, Handle, Score, Paused, Team, Login,
        Seat, Label<u8>, Label<char>, Target, Coins);
}

fn with_one_entity() -> (Context<Game>, Entity<Game>) {
    let mut game = Context::new();
    let entity = game.create();
    (game, entity)
}

#[test]
fn a_named_struct_is_added_read_replaced_modified_and_removed_by_its_fields() {
    let (mut game, entity) = with_one_entity();
    let mut hero = game.entity_mut(entity);
    assert!(!hero.has_position());
    assert_eq!(hero.add_position(1, 2).position(), &Position { x: 1, y: 2 });
    assert_eq!(hero.replace_position(3, 4).position(), &Position { x: 3, y: 4 });
    assert_eq!(hero.modify_position(|position| position.y += 1).position(), &Position { x: 3, y: 5 });
    assert!(hero.has_position());
    assert!(!hero.remove_position().has_position());
}

#[test]
fn a_tuple_struct_takes_its_fields_in_order() {
    let (mut game, entity) = with_one_entity();
    game.entity_mut(entity).add_health(7).add_span(1, 2);
    assert_eq!((game.entity(entity).health(), game.entity(entity).span()), (&Health(7), &Span(1, 2)));
}

#[test]
fn an_enum_and_a_struct_with_hidden_fields_take_the_whole_value() {
    let (mut game, entity) = with_one_entity();
    game.entity_mut(entity).add_mood(Mood::Calm).replace_mood(Mood::Angry { at: 3 }).add_even(Even::twice(4));
    assert_eq!(game.entity(entity).mood(), &Mood::Angry { at: 3 });
    assert_eq!(game.entity(entity).even().value(), 8);
}

#[test]
fn a_struct_without_fields_is_a_flag() {
    let (mut game, entity) = with_one_entity();
    let mut hero = game.entity_mut(entity);
    assert!(hero.set_movable(true).is_movable() && hero.set_braced(true).is_braced());
    assert!(!hero.set_movable(false).is_movable());
}

#[test]
fn setting_a_flag_that_is_so_already_fires_nothing() {
    let (mut game, off) = with_one_entity();
    let on = game.spawn(Movable);
    let mut changes = Collector::new(&mut game, Matcher::all_of::<Movable>().added_or_removed());
    game.entity_mut(on).set_movable(true);
    game.entity_mut(off).set_movable(false);
    assert!(changes.drain(&mut game).is_empty());
}

#[test]
fn each_instance_of_a_generic_component_is_a_component_of_its_own() {
    let (mut game, entity) = with_one_entity();
    game.entity_mut(entity).add_stock([1u8, 2]).add_stock(['a']).set_tag::<u16>(true).add_timer::<u8>(9);
    let hero = game.entity(entity);
    assert_eq!((hero.stock(), hero.stock()), (&Stock([1u8, 2]), &Stock(['a'])));
    assert_eq!((hero.is_tag::<u8>(), hero.is_tag::<u16>(), hero.timer::<u8>().ticks), (false, true, 9));
}

#[test]
fn a_field_may_name_self_or_a_handle_of_its_own_context() {
    let (mut game, entity) = with_one_entity();
    game.entity_mut(entity).add_tree(vec![Tree { children: vec![] }]).add_target(entity);
    assert_eq!((game.entity(entity).tree().children.len(), game.entity(entity).target().0), (1, entity));
}

#[test]
fn keywords_acronyms_and_digits_give_usable_names() {
    let (mut game, entity) = with_one_entity();
    game.entity_mut(entity).add_type(1).add_http_status(404).add_position_2d(2);
    let hero = game.entity(entity);
    assert_eq!((hero.r#type().r#type, hero.http_status().0, hero.position_2d().0), (1, 404, 2));
}

#[test]
fn the_stem_and_the_prefix_can_be_changed_and_accessors_turned_off() {
    let (mut game, entity) = with_one_entity();
    game.entity_mut(entity).add_hp(3).set_fly(true).set_glows(true).add(Handle(4));
    let hero = game.entity(entity);
    assert_eq!((hero.hp().0, hero.can_fly(), hero.glows(), hero.get::<Handle>().unwrap().0), (3, true, true, 4));
}

#[test]
fn a_component_that_a_macro_declares_has_its_accessors() {
    let mut game = Context::<Game>::new();
    let purse = game.build().with_coins(5).spawn();
    assert_eq!(game.entity(purse).coins().amount, 5);
    assert_eq!(game.entities_with_coins_amount(&5).single(), Some(purse));
}

#[test]
fn a_builder_chains_accessors() {
    let mut game = Context::<Game>::new();
    let hero = game.build().with_health(3).with_movable().with_position(1, 2).spawn();
    assert_eq!(debug(game.entity(hero)), "Game entity 0 [Position { x: 1, y: 2 }, Health(3), Movable]");
}

#[test]
fn a_value_read_from_an_entity_lives_as_long_as_the_borrow_of_the_context() {
    fn health(game: &Context<Game>, entity: Entity<Game>) -> &Health {
        game.entity(entity).health()
    }
    let mut game = Context::<Game>::new();
    let hero = game.spawn(Health(1));
    assert_eq!(health(&game, hero), &Health(1));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn reading_a_missing_component_names_it_and_the_cure() {
    let (mut game, entity) = with_one_entity();
    let text = "cannot read Health of Game entity 0: it has none. Use `get`, which returns an `Option`.";
    assert_eq!(panic_text(|| game.entity(entity).health().0), text);
    assert_eq!(panic_text(|| game.entity_mut(entity).health().0), text);
}

#[test]
fn a_unique_component_has_its_accessors_on_the_context() {
    let mut game = Context::<Game>::new();
    assert_eq!((game.has_score(), game.score_entity()), (false, None));
    assert_eq!(game.set_score(1).score().0, 1);
    assert_eq!(game.replace_score(2).modify_score(|score| score.0 *= 5).score().0, 10);
    assert_eq!(game.entity(game.score_entity().unwrap()).score().0, 10);
    assert!(game.remove_score().is_empty());
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_missing_unique_component_is_refused_with_the_cure() {
    let mut game = Context::<Game>::new();
    let text = |verb| format!("cannot {verb} Score: no Game entity has it. Set it first, or check with `unique`.");
    assert_eq!(panic_text(|| game.score().0), text("read"));
    assert_eq!(panic_text(|| _ = game.modify_score(|_| ())), text("modify"));
    assert_eq!(panic_text(|| _ = game.remove_score()), text("remove"));
}

#[test]
fn a_unique_flag_is_set_on_the_context_and_setting_it_again_changes_nothing() {
    let mut game = Context::<Game>::new();
    let holder = game.set_paused(true).paused_entity();
    assert!(game.is_paused() && holder.is_some());
    assert_eq!(game.set_paused(true).paused_entity(), holder);
    assert!(!game.set_paused(false).set_paused(false).is_paused() && game.is_empty());
}

#[test]
fn each_index_has_a_lookup_named_after_it() {
    let mut game = Context::<Game>::new();
    let ann = game.spawn((Team::Red, Login("ann".into()), Seat { row: 1, number: 10 }, Label(1u8)));
    let bob = game.spawn((Team::Blue, Login("bob".into()), Seat { row: 1, number: 11 }, Label('b')));
    assert_eq!(game.entities_with_team(&Team::Blue).collect::<Vec<_>>(), [bob]);
    assert_eq!((game.entity_with_login("ann"), game.entity_with_login("eve")), (Some(ann), None));
    assert_eq!(game.entities_with_seat_row(&1).collect::<Vec<_>>(), [ann, bob]);
    assert_eq!(game.entity_with_seat_number(&11), Some(bob));
    assert_eq!(game.entities_with_label::<u8>(&1).single(), Some(ann));
    assert_eq!(game.entities_with_label::<char>(&'b').single(), Some(bob));
}

#[test]
fn a_key_function_reads_its_keys_through_accessors() {
    let mut game = Context::<Game>::new();
    let index = game.add_index(Matcher::all_of::<Seat>(), |entity| (entity.seat().row, entity.has_team()));
    let ann = game.spawn((Seat { row: 2, number: 0 }, Team::Red));
    assert_eq!(game.lookup(index, &(2, true)).single(), Some(ann));
}

#[test]
fn accessors_work_in_a_system_that_is_generic_over_its_context() {
    fn heal<C: Has<Health> + Has<Score>>(context: &mut Context<C>, entity: Entity<C>) {
        let score = context.score().0 as i32;
        context.entity_mut(entity).replace_health(score);
    }
    let (mut game, entity) = with_one_entity();
    heal(game.set_score(4), entity);
    assert_eq!(game.entity(entity).health(), &Health(4));
}

#[test]
fn an_accessor_that_writes_can_take_its_arguments_from_one_that_reads() {
    let mut game = Context::<Game>::new();
    game.set_score(1);
    game.replace_score(game.score().0 + 1);
    let entity = game.spawn(Health(5));
    let mut hero = game.entity_mut(entity);
    hero.replace_health(hero.health().0 - 1);
    assert_eq!((game.score().0, game.entity(entity).health().0), (2, 4));
}

#[test]
fn a_writing_loop_has_the_named_lookups() {
    let mut game = Context::<Game>::new();
    let seated = game.spawn((Health(0), Seat { row: 1, number: 10 }));
    let mut query = game.query::<&mut Health>();
    let (_, others) = query.split();
    assert_eq!([others.entities_with_seat_row(&1).single(), others.entity_with_seat_number(&10)], [Some(seated); 2]);
}
