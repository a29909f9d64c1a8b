//! The fields of a value in JSON. They stay text throughout, so that no number is rounded on the way.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The keys and values of an object in their order, or the positions and items of an array.
type Children<'a> = Vec<(String, &'a RawValue)>;

struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Children<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Children<'a>, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

fn children(json: &str) -> Children<'_> {
    let children = match json.as_bytes().first() {
        Some(b'{') => serde_json::Deserializer::from_str(json).deserialize_map(Entries),
        Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(json)
            .map(|items| items.into_iter().enumerate().map(|(position, item)| (position.to_string(), item)).collect()),
        _ => Ok(Vec::new()),
    };
    children.unwrap_or_default()
}

/// Each part that has no parts itself, with the path to it. `None` if there are more than `limit`.
pub fn leaves(json: &str, limit: usize) -> Option<Vec<(Vec<String>, &str)>> {
    let (mut leaves, mut waiting) = (Vec::new(), vec![(Vec::new(), json)]);
    while let Some((path, json)) = waiting.pop() {
        let children = children(json);
        if leaves.len() + waiting.len() + children.len() > limit {
            return None;
        }
        if children.is_empty() {
            leaves.push((path, json));
        } else {
            waiting.extend(children.into_iter().rev().map(|(key, child)| ([&path[..], &[key]].concat(), child.get())));
        }
    }
    Some(leaves)
}

/// `json` with `new` in place of the part at `path`.
pub fn replace(json: &str, path: &[String], new: &str) -> Result<String, String> {
    // Only a whole value may go in, or it could reach into the other fields.
    let new: &RawValue = serde_json::from_str(new)
        .map_err(|_| format!("`{new}` is not a value. Write a number, true, false, null, \"text\" or other JSON."))?;
    let mut old = json;
    for key in path {
        let child = children(old).into_iter().find(|child| child.0 == *key);
        old = child.ok_or_else(|| format!("the value no longer has a field `{}`.", path.join(".")))?.1.get();
    }
    let start = old.as_ptr().addr() - json.as_ptr().addr();
    Ok([&json[..start], new.get(), &json[start + old.len()..]].concat())
}
