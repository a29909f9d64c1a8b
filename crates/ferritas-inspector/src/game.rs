//! What the game lends to the inspector for one poll.

use std::any::Any;
use std::ops::RangeInclusive;

use ferritas::prefab::Prefabs;
use ferritas::timeline::Timeline;
use ferritas::{Contexts, Error, Feature, Schema};

pub struct Game<'a, W> {
    pub feature: &'a mut Feature<W>,
    pub world: &'a mut W,
    pub travel: Option<Travel<'a, W>>,
}

/// A timeline, and the way to seek it.
pub struct Travel<'a, W> {
    pub timeline: &'a mut Timeline<W>,
    /// A call would fail to build for a world that cannot be cloned, even if that had no timeline.
    seek: fn(&mut Timeline<W>, &mut W, u64) -> Result<(), Error>,
}

pub const NO_TIMELINE: &str = "the game has no timeline. Pass one to `poll_with_timeline`.";

impl<'a, W: Contexts> Travel<'a, W> {
    pub fn new(timeline: &'a mut Timeline<W>) -> Self {
        Self { timeline, seek: Timeline::try_seek }
    }

    /// The frames that a seek can go to.
    pub fn reach(&self) -> RangeInclusive<u64> {
        self.timeline.confirmed_frame()..=*self.timeline.frames().end()
    }

    pub fn seek(&mut self, world: &mut W, frame: u64) -> Result<(), String> {
        (self.seek)(self.timeline, world, frame).map_err(|error| error.to_string())
    }
}

impl<W: Contexts> Game<'_, W> {
    /// That of its timeline.
    pub fn frame(&self) -> Option<u64> {
        self.travel.as_ref().map(|travel| travel.timeline.frame())
    }
}

/// At most one set for each kind of context.
#[derive(Default)]
pub struct PrefabSets(Vec<Box<dyn Any + Send + Sync>>);

impl PrefabSets {
    pub fn set<C: Schema>(&mut self, prefabs: Prefabs<C>)
    where
        Prefabs<C>: Send + Sync,
    {
        self.0.retain(|set| !set.is::<Prefabs<C>>());
        self.0.push(Box::new(prefabs));
    }

    pub fn get<C: Schema>(&self) -> Option<&Prefabs<C>> {
        self.0.iter().find_map(|set| set.downcast_ref())
    }
}
