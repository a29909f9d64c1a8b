//! Applying an edit of a whole value to that value as the game has it by now.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;

use super::fields::{Children, children, compound_entries, significant};
use super::typed::quoted;

/// `present`, with what differs between `from` and `to`.
pub fn merge(from: &str, to: &str, present: &str) -> Result<String, String> {
    let checked = |json| serde_json::from_str::<&RawValue>(json).map_err(|error| format!("this is not JSON: {error}."));
    merge_part(checked(from)?.get(), checked(to)?.get(), present)
}

/// Goes only as deep as `present`, which the game's own serde code has just gone through.
fn merge_part(from: &str, to: &str, present: &str) -> Result<String, String> {
    let all_open_with = |bracket| [from, to, present].iter().all(|json| json.starts_with(bracket));
    match () {
        () if is_same(from, to) => Ok(present.to_owned()),
        () if is_same(from, present) => Ok(to.to_owned()),
        () if all_open_with('{') => merge_objects([from, to, present]),
        () if all_open_with('[') => Ok(format!("[{}]", merge_items([from, to, present].map(children))?.join(","))),
        () if from.starts_with(['{', '[']) && to.starts_with(&from[..1]) => {
            Err("the game has replaced the part that was edited with something else meanwhile.".to_owned())
        }
        () => Ok(to.to_owned()),
    }
}

/// Whether they differ in nothing but layout.
fn is_same(left: &str, right: &str) -> bool {
    significant(left).eq(significant(right))
}

fn merge_objects(objects: [&str; 3]) -> Result<String, String> {
    Ok(match objects.map(compound_entries) {
        [Some(from), Some(to), Some(present)] => {
            let pairs = merge_entries([from, to, present], |key, json| format!("[{key},{json}]"))?;
            format!(r#"{{"$map":[{}]}}"#, pairs.join(","))
        }
        _ => {
            let entries = merge_entries(objects.map(children), |key, json| format!("{}:{json}", quoted(key)))?;
            format!("{{{}}}", entries.join(","))
        }
    })
}

fn merge_entries(
    [from, to, present]: [Children<'_>; 3],
    spell: fn(&str, &str) -> String,
) -> Result<Vec<String>, String> {
    let [in_from, in_present]: [HashMap<_, _>; 2] =
        [&from, &present].map(|entries| entries.iter().map(|(key, json)| (key, json.get())).collect());
    let in_to: HashSet<_> = to.iter().map(|entry| &entry.0).collect();
    let mut entries = Vec::new();
    for (key, new) in &to {
        let json = match (in_from.get(key), in_present.get(key)) {
            (Some(old), Some(present)) => merge_part(old, new.get(), present)?,
            (Some(old), None) if is_same(old, new.get()) => continue,
            (Some(_), None) => return Err(format!("the value no longer has a field `{key}`.")),
            (None, _) => new.get().to_owned(),
        };
        entries.push(spell(key, &json));
    }
    let added_by_game = present.iter().filter(|(key, _)| !in_from.contains_key(key) && !in_to.contains(key));
    entries.extend(added_by_game.map(|(key, json)| spell(key, json.get())));
    Ok(entries)
}

fn merge_items(lists: [Children<'_>; 3]) -> Result<Vec<String>, String> {
    let [from, to, present] = lists.map(|items| items.into_iter().map(|item| item.1.get()).collect::<Vec<_>>());
    let head = from.iter().zip(&to).take_while(|(old, new)| is_same(old, new)).count();
    if head == from.len() {
        return Ok(present.iter().chain(&to[head..]).map(|&item| item.to_owned()).collect());
    }
    if present.len() != from.len() {
        return Err("the game has changed the length of that list meanwhile, so its items may have moved.".to_owned());
    }
    if to.len() == from.len() {
        return (0..to.len()).map(|at| merge_part(from[at], to[at], present[at])).collect();
    }
    // Items came or went, so one counts as untouched if it is the same at its distance from either end.
    let tail = from[head..].iter().rev().zip(to[head..].iter().rev()).take_while(|(old, new)| is_same(old, new));
    let tail = tail.count();
    let items = to.iter().enumerate().map(|(at, &new)| match to.len() - at {
        from_end if from_end <= tail => present[present.len() - from_end],
        _ if at < from.len() - tail && is_same(from[at], new) => present[at],
        _ => new,
    });
    Ok(items.map(str::to_owned).collect())
}
