//! What the frames of a timeline did.

use std::marker::PhantomData;
use std::time::Instant;

use ferritas::inspect::Change;
use ferritas::timeline::Timeline;
use ferritas::{ComponentInfo, Context, Contexts, Entity, Includes, Schema};
use serde_json::{Value, json};

use super::lookup::component;
use crate::game::NO_TIMELINE;
use crate::limits::{PAGE_ROWS, PAST_FRAMES, SEARCH_TIME};
use crate::value::contrast;

pub struct Search<'a, W, C> {
    timeline: &'a mut Timeline<W>,
    only: Option<&'static ComponentInfo>,
    /// A paused game has no frame to be late for.
    deadline: Option<Instant>,
    context: PhantomData<C>,
}

/// The rows of one answer.
struct Found<K> {
    rows: Vec<Value>,
    /// Where the next answer would start, unless the search came to its end.
    next: Option<K>,
    timed_out: bool,
}

impl<'a, W: Contexts + Includes<Context<C>>, C: Schema> Search<'a, W, C> {
    pub fn new(timeline: Option<&'a mut Timeline<W>>, only: Option<String>, paused: bool) -> Result<Self, String> {
        Ok(Self {
            timeline: timeline.ok_or(NO_TIMELINE)?,
            only: only.as_deref().map(component::<C>).transpose()?,
            deadline: (!paused).then(|| Instant::now() + SEARCH_TIME),
            context: PhantomData,
        })
    }

    pub fn changes(self, skip: usize) -> Value {
        let frame = self.timeline.frame();
        let is_first = frame == *self.timeline.frames().start();
        let changes = self.timeline.changes::<C>(self.only).enumerate().skip(skip);
        let found = find(changes, |_, change| tells(change, self.only), PAGE_ROWS, self.deadline);
        found.into_json(json!({ "frame": frame, "isFirst": is_first }))
    }

    pub fn past(self, entity: Entity<C>, until: Option<u64>) -> Value {
        let first = *self.timeline.frames().start();
        let history = self.timeline.history(entity, self.only).map(|change| (change.frame(), change));
        let is_row = |frame, change: &_| until.is_none_or(|until| frame <= until) && tells(change, self.only);
        let found = find(history, is_row, PAST_FRAMES, self.deadline);
        found.into_json(json!({ "first": first }))
    }
}

fn tells<C: Schema>(change: &Change<'_, C>, only: Option<&ComponentInfo>) -> bool {
    if only.is_some() { change.components().next().is_some() } else { !change.is_empty() }
}

/// Looks for up to `limit` changes that are wanted.
fn find<'a, K: Copy, C: Schema>(
    changes: impl Iterator<Item = (K, Change<'a, C>)>,
    is_wanted: impl Fn(K, &Change<'a, C>) -> bool,
    limit: usize,
    deadline: Option<Instant>,
) -> Found<K> {
    let mut found = Found { rows: Vec::new(), next: None, timed_out: false };
    for (position, (key, change)) in changes.enumerate() {
        found.timed_out = position > 0 && deadline.is_some_and(|deadline| Instant::now() > deadline);
        let is_row = is_wanted(key, &change);
        if found.timed_out || is_row && found.rows.len() == limit {
            found.next = Some(key);
            break;
        }
        found.rows.extend(is_row.then(|| row(&change)));
    }
    found
}

impl<K: Into<Value>> Found<K> {
    fn into_json(self, mut answer: Value) -> Value {
        answer["rows"] = self.rows.into();
        answer["next"] = self.next.into();
        answer["timedOut"] = self.timed_out.into();
        answer
    }
}

fn row<C: Schema>(change: &Change<'_, C>) -> Value {
    let mut row =
        json!({ "frame": change.frame(), "handle": change.entity(), "alive": change.alive(), "names": change.names() });
    let components = change.components().map(|(info, sides)| {
        let [before, after] = contrast(sides).map(Value::from);
        Value::Array(vec![info.name().into(), before, after])
    });
    row["components"] = components.collect();
    row
}
