//! The queues of messages among the state fields.

use ferritas::Contexts;
use ferritas::inspect::{StateRef, state_fields};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::limits::{PAGE_ROWS, QUEUE_BYTES};
use crate::value::{Homes, one_line};

/// A `Messages` as saves spell it, which is the only way to messages whose type is unknown.
#[derive(Deserialize)]
struct Queue<'a> {
    #[serde(borrow)]
    queue: Vec<&'a RawValue>,
    dropped: u64,
    readers: Vec<Reader>,
}

#[derive(Deserialize)]
struct Reader {
    name: String,
    read: usize,
}

pub fn describe<W: Contexts>(world: &W) -> Value {
    let homes = Homes::of::<W>();
    let queues = state_fields(world).into_iter().filter(|field| field.is_messages());
    queues
        .map(|field| json!({ "name": field.name(), "serde": field.is_serializable(), "kept": kept(field, &homes) }))
        .collect()
}

/// `None` if the queue has no serde, or is too large.
fn kept(field: StateRef<'_>, homes: &Homes) -> Option<Value> {
    let json = one_line(&field, QUEUE_BYTES)?;
    let Queue { queue, dropped, readers } = serde_json::from_str(&json).ok()?;
    let handles = homes.handles(&field, &json);
    let latest = queue.iter().enumerate().rev().take(PAGE_ROWS).map(|(position, message)| {
        let waiting = readers.iter().filter(|reader| reader.read <= position).map(|reader| &*reader.name);
        json!({
            "number": dropped.wrapping_add(position as u64).to_string(),
            "text": handles.with_homes(message.get()),
            "waiting": waiting.collect::<Vec<_>>(),
        })
    });
    let unread = |reader: &Reader| json!({ "name": reader.name, "unread": queue.len().saturating_sub(reader.read) });
    let mut kept = json!({ "total": queue.len(), "readers": readers.iter().map(unread).collect::<Value>() });
    kept["latest"] = latest.collect();
    Some(kept)
}
