//! The components and helpers that the tests share.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use ferritas::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(event)]
pub struct Health(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(event(priority = -1))]
pub struct Speed(pub i32);

#[derive(Component, Debug)]
pub struct Frozen;

/// Large enough to be stored packed.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Cargo(pub [i32; 32]);

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Cell(#[component(index)] pub i32);

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Id(#[component(primary_index)] pub u32);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(unique)]
pub struct Leader(pub u8);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(cleanup = remove, event)]
pub struct Damage(pub i32);

#[derive(Component)]
#[component(cleanup = destroy)]
pub struct Dead;

#[derive(Component, Clone, Debug, PartialEq)]
#[component(transient)]
pub struct Sprite(pub u8);

/// Logs its drop, and then panics if it is called `"bomb"`.
#[derive(Component)]
pub struct Token(pub &'static str, pub Log<&'static str>);

impl Drop for Token {
    fn drop(&mut self) {
        self.1.push(self.0);
        assert!(self.0 != "bomb", "boom");
    }
}

/// A [`Token`] that is stored packed.
#[derive(Component)]
pub struct Chest(pub Token, pub [u64; 16]);

impl Chest {
    pub fn of(token: Token) -> Self {
        Self(token, [7; 16])
    }
}

context!(pub Game: Health, Speed, Frozen, Cargo, Cell, Id, Leader, Damage, Dead, Sprite, Token, Chest);
context!(pub Input: Health, Speed, Dead);

#[derive(Contexts, Default)]
pub struct World {
    pub game: Context<Game>,
    pub input: Context<Input>,
    #[contexts(skip)]
    pub screen: Vec<String>,
}

pub type Systems = Feature<Context<Game>>;

pub type Edit = fn(&mut Context<Game>, Entity<Game>);

/// A list that closures and the test share.
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T> Log<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn push(&self, entry: T) {
        self.0.lock().unwrap().push(entry);
    }

    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl Log<&'static str> {
    pub fn token(&self, name: &'static str) -> Token {
        Token(name, self.clone())
    }

    pub fn sorted(&self) -> Vec<&'static str> {
        let mut entries = self.take();
        entries.sort_unstable();
        entries
    }

    /// A function of anything, which logs `entry`.
    pub fn step<W>(&self, entry: &'static str) -> impl FnMut(&mut W) + use<W> {
        let log = self.clone();
        move |_| log.push(entry)
    }
}

/// Logs the entity of each such event.
pub fn record(game: &mut Context<Game>, event: On<Game>) -> Log<Entity<Game>> {
    let log = Log::new();
    let writer = log.clone();
    game.on(event, move |_, event, _| writer.push(event.entity()));
    log
}

/// A reactive system that logs its batches.
pub fn batches(
    game: &mut Context<Game>,
    trigger: ferritas::Trigger<Game>,
) -> (Reactive<Context<Game>>, Log<Vec<Entity<Game>>>) {
    let log = Log::new();
    let writer = log.clone();
    (Reactive::new(game, trigger, move |_: &mut Context<Game>, batch| writer.push(batch.to_vec())), log)
}

pub fn drain(collector: &mut Collector<Game>, game: &mut Context<Game>) -> Vec<Entity<Game>> {
    collector.drain(game).to_vec()
}

pub fn healthy() -> Matcher<Game> {
    Matcher::all_of::<Health>()
}

pub fn healths(game: &Context<Game>) -> Vec<i32> {
    let mut healths: Vec<_> = game.read::<&Health>().map(|health| health.0).collect();
    healths.sort_unstable();
    healths
}

/// The text that `action` panics with.
#[track_caller]
pub fn panic_text<R>(action: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(action)) else { panic!("the call did not panic") };
    payload.downcast::<String>().map_or_else(|other| other.downcast::<&str>().unwrap().to_string(), |text| *text)
}

/// Every entity with its handle and components.
pub fn contents(game: &Context<Game>) -> Vec<String> {
    game.entities().map(|entity| format!("{entity} {:?}", game.entity(entity))).collect()
}

/// Asserts that both forms of a call are refused with one text, and that they change nothing in `$game`.
macro_rules! assert_refused {
    ($game:ident, $plain:expr, $fallible:expr, $kind:ident, $text:expr) => {{
        let before = $crate::support::contents(&$game);
        let error = $fallible.map(drop).unwrap_err();
        assert_eq!((error.kind(), error.to_string()), (ferritas::ErrorKind::$kind, $text.to_string()));
        assert_eq!($crate::support::panic_text(|| _ = $plain), $text);
        assert_eq!($crate::support::contents(&$game), before);
    }};
}
pub(crate) use assert_refused;

pub fn debug(value: impl Debug) -> String {
    format!("{value:?}")
}

pub fn names<C: Schema>() -> Vec<&'static str> {
    C::components().iter().map(|info| info.name()).collect()
}

impl Token {
    /// Unlike reading the field, this makes a closure capture the whole token.
    pub fn name(&self) -> &'static str {
        self.0
    }
}
