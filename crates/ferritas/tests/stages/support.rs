//! The world and the helpers that the tests share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ferritas::Messages;
use ferritas::prelude::*;
use ferritas::stage::Stage;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Velocity(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heat(pub f32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Team(#[component(index)] pub u8);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Frozen;

context!(pub Game: Position, Velocity, Health, Heat, Team, Frozen);
context!(pub Sky: Position);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wind(pub i32);

#[derive(Contexts, Default)]
pub struct World {
    pub game: Context<Game>,
    pub sky: Context<Sky>,
    #[contexts(state)]
    pub wind: Wind,
    #[contexts(state)]
    pub hits: Messages<Entity<Game>>,
    #[contexts(skip)]
    pub screen: Vec<String>,
}

/// A world whose entities have holes in every column.
pub fn populated(count: i32) -> World {
    let mut world = World::default();
    for number in 0..count {
        let entity =
            world.game.spawn((Position(number), Velocity(number % 7), Health(number % 50), Team(number as u8 % 9)));
        world.game.set::<Frozen>(entity, number % 11 == 0);
        if number % 3 == 0 {
            world.game.add(entity, Heat(1.0 / (number + 1) as f32));
        }
        if number % 13 == 0 {
            world.game.remove::<Velocity>(entity);
            world.sky.spawn(Position(number));
        }
    }
    world
}

/// A stage that uses threads however light its work is.
pub fn eager() -> Stage<World> {
    Stage::new("stage").with_threshold(Duration::ZERO)
}

pub const THREAD_COUNTS: &[usize] = if cfg!(feature = "parallel") { &[1, 2, 3, 4, 8] } else { &[1] };

pub fn on_threads<R: Send>(_count: usize, work: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "parallel")]
    return rayon::ThreadPoolBuilder::new().num_threads(_count).build().unwrap().install(work);
    #[cfg(not(feature = "parallel"))]
    work()
}

pub fn panic_of(work: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).expect_err("it should panic");
    payload.downcast::<String>().map_or_else(|it| it.downcast::<&str>().unwrap().to_string(), |text| *text)
}

/// A list that closures and the test share.
pub type Log<T> = Arc<Mutex<Vec<T>>>;

pub fn taken<T>(log: &Log<T>) -> Vec<T> {
    std::mem::take(&mut log.lock().unwrap())
}

pub fn positions(game: &Context<Game>) -> Vec<i32> {
    game.read::<&Position>().map(|position| position.0).collect()
}
