//! Reading a matcher from text.

use ferritas::{Matcher, Schema};

use super::component;

/// Reads what a matcher prints, as in `all(A, B) any(C, D) none(E)`, or the short form `A B C|D !E`.
pub fn parse<C: Schema>(text: &str) -> Result<Matcher<C>, String> {
    let is_gap = |character: char| character.is_whitespace() || character == ',';
    let (mut matcher, mut rest) = (Matcher::all_of::<()>(), text);
    loop {
        rest = rest.trim_start_matches(is_gap);
        if rest.is_empty() {
            return Ok(matcher);
        }
        let (word, after) = rest.split_at(rest.find(|next| is_gap(next) || next == '(').unwrap_or(rest.len()));
        let (kind, names);
        (kind, names, rest) = match (after.strip_prefix('('), word.strip_prefix('!')) {
            (Some(inside), _) => {
                let (names, after) = inside.split_once(')').ok_or_else(|| format!("`{word}(` lacks its `)`."))?;
                (word, names, after)
            }
            (None, Some(names)) => ("none", names, after),
            (None, None) => ("any", word, after),
        };
        let names = names.split(|next| is_gap(next) || next == '|').filter(|name| !name.is_empty());
        let indices: Vec<_> = names.map(|name| Ok(component::<C>(name)?.index())).collect::<Result<_, String>>()?;
        matcher = matcher.and(&match kind {
            "all" => Matcher::from_indices(&indices, &[], &[]),
            "any" => Matcher::from_indices(&[], &indices, &[]),
            "none" => Matcher::from_indices(&[], &[], &indices),
            _ => return Err(format!("`{kind}(` means nothing here. Write `all(`, `any(` or `none(`.")),
        });
    }
}
