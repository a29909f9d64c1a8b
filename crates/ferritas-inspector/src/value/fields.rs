//! The fields of a value in JSON. They stay text throughout, so that no number is rounded on the way.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The keys and values of an object in their order, or the positions and items of an array.
pub type Children<'a> = Vec<(String, &'a RawValue)>;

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

pub fn children(json: &str) -> Children<'_> {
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
        let children = parts(json);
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

/// JSON without its layout.
pub fn significant(json: &str) -> impl Iterator<Item = char> {
    let (mut in_string, mut escaped) = (false, false);
    json.chars().filter(move |&next| {
        in_string ^= next == '"' && !escaped;
        escaped = next == '\\' && !escaped;
        in_string || !next.is_ascii_whitespace()
    })
}

/// The content of `{"$float": …}` or the like, which is how the library spells what JSON lacks.
pub fn escaped<'a>(json: &'a str, escape: &str) -> Option<&'a str> {
    let key = json.strip_prefix('{')?.trim_start().strip_prefix('"')?;
    key.strip_prefix(escape)?.strip_prefix('"')?;
    <[_; 1]>::try_from(children(json)).ok().map(|[(_, content)]| content.get())
}

/// The entries of a map whose keys are compound, by the JSON of each key: a position would not last in a hash map.
pub fn compound_entries(json: &str) -> Option<Children<'_>> {
    let pairs: Vec<(&RawValue, &RawValue)> = serde_json::from_str(escaped(json, "$map")?).ok()?;
    Some(pairs.into_iter().map(|(key, value)| (significant(key.get()).collect(), value)).collect())
}

/// The children, as a user thinks of them.
fn parts(json: &str) -> Children<'_> {
    match escaped(json, "$float").or_else(|| escaped(json, "$some")) {
        Some(_) => Vec::new(),
        None => compound_entries(json).unwrap_or_else(|| children(json)),
    }
}

pub fn part<'a>(mut json: &'a str, path: &[String]) -> Result<&'a str, String> {
    for key in path {
        let child = parts(json).into_iter().find(|child| child.0 == *key);
        json = child.ok_or_else(|| format!("the value no longer has a field `{}`.", path.join(".")))?.1.get();
    }
    Ok(json)
}

/// `json` with `new` in place of the part at `path`.
pub fn replace(json: &str, path: &[String], new: &str) -> Result<String, String> {
    // Only a whole value may go in, or it could reach into the other fields.
    let new: &RawValue = serde_json::from_str(new)
        .map_err(|_| format!("`{new}` is not a value. Write a number, true, false, null, \"text\" or other JSON."))?;
    let old = part(json, path)?;
    let start = old.as_ptr().addr() - json.as_ptr().addr();
    Ok([&json[..start], new.get(), &json[start + old.len()..]].concat())
}
