//! Reading a matcher from text.

use std::iter::Peekable;

use ferritas::{Matcher, Schema};

use super::lookup::component;

const SIGNS: [char; 4] = ['!', '|', '(', ')'];

/// Names and single signs. Spaces and commas only keep names apart.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|next: char| next.is_whitespace() || next == ',');
    let pieces = words.flat_map(|word| word.split_inclusive(SIGNS));
    let halves = pieces.flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.find(SIGNS).unwrap_or(0))));
    halves.filter(|token| !token.is_empty())
}

/// Reads what a matcher prints, as in `all(A, B) any(C, D) none(E)`, or the short form `A B C|D !E`.
pub fn parse<C: Schema>(text: &str) -> Result<Matcher<C>, String> {
    let (mut matcher, mut tokens) = (Matcher::all_of::<()>(), tokens(text).peekable());
    while let Some(first) = tokens.next() {
        let (kind, names) = match first {
            "!" => ("none", alternatives(name_after("!", &mut tokens)?, &mut tokens)?),
            _ if first.starts_with(SIGNS) => return Err(format!("`{first}` needs a name before it.")),
            _ if tokens.next_if_eq(&"(").is_some() => (first, bracketed(first, &mut tokens)?),
            _ => ("any", alternatives(first, &mut tokens)?),
        };
        let indices = names.into_iter().map(|name| Ok(component::<C>(name)?.index()));
        let indices: Vec<_> = indices.collect::<Result<_, String>>()?;
        matcher = matcher.and(&match kind {
            "all" => Matcher::from_indices(&indices, &[], &[]),
            "any" => Matcher::from_indices(&[], &indices, &[]),
            "none" => Matcher::from_indices(&[], &[], &indices),
            _ => return Err(format!("`{kind}(` means nothing here. Write `all(`, `any(` or `none(`.")),
        });
    }
    Ok(matcher)
}

fn name_after<'a>(sign: &str, tokens: &mut impl Iterator<Item = &'a str>) -> Result<&'a str, String> {
    tokens.next().filter(|token| !token.starts_with(SIGNS)).ok_or_else(|| format!("`{sign}` needs a name after it."))
}

/// `first`, and the names that `|` joins to it.
fn alternatives<'a>(
    first: &'a str,
    tokens: &mut Peekable<impl Iterator<Item = &'a str>>,
) -> Result<Vec<&'a str>, String> {
    let mut names = vec![first];
    while tokens.next_if_eq(&"|").is_some() {
        names.push(name_after("|", tokens)?);
    }
    Ok(names)
}

fn bracketed<'a>(word: &str, tokens: &mut impl Iterator<Item = &'a str>) -> Result<Vec<&'a str>, String> {
    let mut names = Vec::new();
    loop {
        match tokens.next().ok_or_else(|| format!("`{word}(` lacks its `)`."))? {
            ")" => return Ok(names),
            "|" if word != "all" => {}
            sign if sign.starts_with(SIGNS) => return Err(format!("`{word}(` takes only names, and no `{sign}`.")),
            name => names.push(name),
        }
    }
}
