//! A small game with every kind of component. The browser tests play it too, through `examples/dungeon.rs`.

use std::rc::Rc;

use ferritas::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Health(pub i32);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Sign(pub String);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Purse {
    pub coins: u64,
    pub debt: i64,
    pub hoard: u128,
    pub rate: f64,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Target(pub Entity<Game>);

#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(primary_index)]
pub struct Badge(pub u32);

#[derive(Component)]
pub struct Poisoned;

#[derive(Component)]
pub struct Dead;

/// Has `Debug` but no serde.
#[derive(Component, Debug)]
#[component(transient)]
pub struct Widget(#[expect(dead_code, reason = "only printed")] pub Rc<str>);

/// Has neither.
#[derive(Component)]
#[component(transient)]
pub struct Texture(#[expect(dead_code, reason = "never read")] pub u8);

context!(pub Game: Position, Health, Sign, Purse, Target, Badge, Poisoned, Dead);
context!(pub local Ui: Widget, Texture);

#[derive(Contexts)]
pub struct World {
    pub game: Context<Game>,
    pub ui: Context<Ui>,
}

pub const MARKUP: &str = "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">";

/// A hero, a goblin, a signpost and 120 rats, with creation indices in that order.
pub fn new() -> (World, Feature<World>) {
    let (mut game, mut ui) = (Context::<Game>::new(), Context::<Ui>::new());
    let purse = Purse { coins: u64::MAX, debt: i64::MIN, hoard: u128::MAX, rate: 0.1 + 0.2 };
    let hero = game.spawn((Position { x: 0.0, y: 0.0 }, Health(30), purse, Badge(1)));
    let goblin = game.spawn((Health(3), Target(hero), Badge(2)));
    let signpost = game.spawn(Sign(MARKUP.to_owned()));
    for (entity, name) in [(hero, "Hero"), (goblin, "Goblin"), (signpost, "<b>Signpost</b>")] {
        game.rename(entity, name);
    }
    game.retain(hero, "camera");
    game.spawn_batch((0..120).map(|_| Health(1)));
    ui.spawn((Widget(MARKUP.into()), Texture(0)));

    let die = Reactive::new(&mut game, Matcher::all_of::<Health>().updated().if_alive(), die);
    let bury = Reactive::new(&mut game, Matcher::all_of::<Dead>().entered().if_alive(), bury);
    let life = Feature::<Context<Game>>::new("life").with(poison).with(die).with(bury);
    (World { game, ui }, Feature::new("dungeon").with(wander).with(life))
}

fn wander(game: &mut Context<Game>) {
    game.query::<&mut Position>().for_each(|position| position.x += 1.0);
}

fn poison(game: &mut Context<Game>) {
    game.walk(&Matcher::all_of::<(Health, Poisoned)>().none_of::<Dead>(), |game, entity| {
        game.replace(entity, Health(game.get::<Health>(entity).map_or(0, |health| health.0 - 1)));
    });
}

fn die(game: &mut Context<Game>, hurt: Batch<Game>) {
    for entity in hurt {
        if game.get::<Health>(entity).is_some_and(|health| health.0 <= 0) {
            game.set::<Dead>(entity, true);
        }
    }
}

fn bury(game: &mut Context<Game>, dead: Batch<Game>) {
    dead.iter().for_each(|entity| game.replace(entity, Sign("Rest in peace".to_owned())));
}
