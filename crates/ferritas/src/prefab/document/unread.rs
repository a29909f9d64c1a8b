//! Finding the misspelt fields that serde skips in flattened structs and in enums without an outer tag.
//!
//! Such a field is missing when the value is written again. So is an alias, or a field that is skipped when it is
//! empty; but only a misspelt one can be given a value that no type takes, and make no difference.

use core::any::Any;

use super::mismatch::no_field;
use super::{Node, Reading, Value};
use crate::prefab::{Error, ErrorKind};
use crate::schema::ComponentInfo;
use crate::util::prelude::*;

/// How many names are tried in one value. Each costs another reading.
const TRIED: usize = 16;

struct Suspect<'a, 'w> {
    entry: &'a (Node, Node),
    /// The same object, as it was written again.
    written: &'w [(Node, Node)],
}

/// `reading` has read `node` on top of `base`, and `written` is what [`capture`](super::capture) makes of the result.
pub(in crate::prefab) fn refuse_unread_fields<'a>(
    reading: &Reading<'a>,
    info: &ComponentInfo,
    (node, base): (&'a Node, Option<&Node>),
    written: &Node,
    capture: &dyn Fn(Box<dyn Any>) -> Option<Node>,
) -> Result<(), Error> {
    let mut suspects = Vec::new();
    find_suspects(node, written, &mut suspects);
    for Suspect { entry: (key, value), written: known } in suspects {
        reading.spoilt.set(Some(value));
        if reading.read(info, node, base).ok().and_then(capture).is_some_and(|spoilt| spoilt.size() == written.size()) {
            let reason = no_field(key.text().unwrap_or_default(), known.iter().filter_map(|(key, _)| key.text()));
            return Err(Error::new(ErrorKind::UnknownField, reason).at(key.at).about(info.name()));
        }
    }
    Ok(())
}

fn find_suspects<'a, 'w>(node: &'a Node, written: &'w Node, suspects: &mut Vec<Suspect<'a, 'w>>) {
    match (&node.value, &written.value) {
        (Value::List(items), Value::List(written)) => {
            items.iter().zip(written).for_each(|(item, written)| find_suspects(item, written, suspects));
        }
        (Value::Object(entries), Value::Object(written)) => {
            let by_key: HashMap<_, _> = written.iter().map(|(key, value)| (key.text(), value)).collect();
            for entry @ (key, value) in entries {
                match by_key.get(&key.text()) {
                    Some(written) => find_suspects(value, written, suspects),
                    None if suspects.len() == TRIED || suspects.iter().any(|suspect| suspect.entry.0 == *key) => {}
                    None => suspects.push(Suspect { entry, written }),
                }
            }
        }
        _ => {}
    }
}
