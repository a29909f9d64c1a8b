//! A small game with every kind of component. The browser tests play it too, through `examples/scripted_dungeon.rs`.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU8;
use std::rc::Rc;

use ferritas::Messages;
use ferritas::prefab::Prefabs;
use ferritas::prelude::*;
use ferritas::stage::{Query, Sender, Stage};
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

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(event)]
pub enum Mood {
    Calm,
    Afraid,
    Angry { at: Entity<Game>, turns: u8 },
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pack {
    pub items: Vec<String>,
    pub lit: bool,
    pub motto: Option<String>,
    pub keys: HashMap<String, u8>,
    /// Counts up in every frame.
    pub age: u32,
}

/// Has what plain JSON cannot hold.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sight {
    pub range: f32,
    pub angle: f32,
    pub seen: BTreeMap<(i8, i8), String>,
    pub door: Option<Option<u8>>,
}

/// Has no `Debug`. At first its three fields read the same.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Portrait {
    pub of: Entity<Game>,
    pub widget: Option<Entity<Ui>>,
    pub caption: String,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    pub goal: u8,
    #[serde(skip)]
    #[expect(dead_code, reason = "only printed")]
    pub cached: Vec<u8>,
}

/// No entity has it at first.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Quest {
    pub title: String,
    pub giver: Entity<Game>,
    pub level: NonZeroU8,
    pub mood: Mood,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(acyclic, on_target_destroyed = destroy))]
pub struct ChildOf(pub Entity<Game>);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = unlink))]
pub struct Follows(pub Vec<Entity<Game>>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Shout {
    pub by: Entity<Game>,
    pub words: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weather {
    pub wind: f32,
    pub raining: bool,
}

/// Has `Debug` but no serde.
#[derive(Component, Debug)]
#[component(transient)]
pub struct Widget(#[expect(dead_code, reason = "only printed")] pub Rc<str>);

/// Has neither.
#[derive(Component)]
#[component(transient)]
pub struct Texture(#[expect(dead_code, reason = "never read")] pub u8);

context!(pub Game:
    Position, Health, Sign, Purse, Target, Badge, Poisoned, Dead, Mood, Pack, Sight, Portrait, Route, Quest, ChildOf, Follows
);
context!(pub local Ui: Widget, Texture);

#[derive(Contexts)]
pub struct World {
    pub game: Context<Game>,
    pub ui: Context<Ui>,
    #[contexts(state)]
    pub weather: Weather,
    #[contexts(state)]
    pub shouts: Messages<Shout>,
}

pub const MARKUP: &str = "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">";

/// A hero, a goblin, a signpost and 120 rats, with creation indices in that order. The first rats are a family.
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
    let rats = game.spawn_batch((0..120).map(|_| Health(1)));
    for (child, parent) in [(1, 0), (2, 1), (3, 0)] {
        game.add(rats[child], ChildOf(rats[parent]));
    }
    game.add(rats[4], Follows(vec![rats[0], rats[1]]));
    game.rename(rats[0], "Queen");
    let widget = ui.spawn((Widget(MARKUP.into()), Texture(0)));

    let keys = [("brass", 2), ("iron", 1), ("bone", 3)].map(|(name, count)| (name.to_owned(), count)).into();
    game.add(hero, Mood::Calm);
    game.add(signpost, Pack { items: vec!["rope".into()], lit: true, motto: Some("Onward".into()), keys, age: 0 });
    game.add(hero, Portrait { of: hero, widget: Some(widget), caption: hero.to_string() });
    let seen = [((0, 1), "wall".to_owned())].into();
    game.add(goblin, Sight { range: f32::INFINITY, angle: 90.0, seen, door: Some(None) });
    game.add(goblin, Route { goal: 4, cached: vec![1, 2, 4] });

    let die = Reactive::new(&mut game, Matcher::all_of::<Health>().updated().if_alive(), die);
    let bury = Reactive::new(&mut game, Matcher::all_of::<Dead>().entered().if_alive(), bury);
    let life = Feature::<Context<Game>>::new("life").with(poison).with(die).with(bury);
    let weather = Weather { wind: 2.5, raining: false };
    (World { game, ui, weather, shouts: Messages::new() }, Feature::new("dungeon").with(wander).with(life))
}

pub fn prefabs() -> Prefabs<Game> {
    let file = r#"{
        nest: { Sign: "Squeak", children: { pup: { Health: 2, Follows: ["@"] } } },
        "<b>twin</b>": { Badge: 1 },
    }"#;
    let mut prefabs = Prefabs::new().with_children(ChildOf);
    prefabs.load_bytes("dungeon.json5", file).expect("the prefabs are sound");
    prefabs
}

/// Its first two members share a wave, and the third waits for the messages of the first.
pub fn ambush() -> Stage<World> {
    fn taunt(hunters: Query<Game, (Entity<Game>, &Target)>, mut shouts: Sender<Shout>) {
        shouts.extend(hunters.iter().map(|(by, _)| Shout { by, words: MARKUP.to_owned() }));
    }
    fn look_round(mut watchers: Query<Game, &mut Sight>) {
        watchers.for_each(|sight| sight.angle = (sight.angle + 1.0) % 360.0);
    }
    fn echo(shouts: &mut Messages<Shout>, weather: &mut Weather) {
        weather.wind = shouts.read("echo").len() as f32;
    }
    Stage::new("ambush").with(taunt).with(look_round).with(echo)
}

/// Spawns an entity for each health, in a way that `die` reacts to.
#[allow(dead_code, reason = "only tests call it")]
pub fn spawn_hurt(game: &mut Context<Game>, healths: impl Iterator<Item = i32>) {
    for health in healths {
        let entity = game.spawn(Health(1));
        game.replace(entity, Health(health));
    }
}

fn wander(game: &mut Context<Game>) {
    game.query::<&mut Position>().for_each(|position| position.x += 1.0);
    game.query::<&mut Pack>().for_each(|pack| pack.age += 1);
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
