//! Finding the name that a misspelt one was meant to be.

use crate::util::prelude::*;

/// Longer names are compared by their start, so that a huge one costs no more than a long one.
const COMPARED: usize = 64;

/// A sentence that offers the nearest of `names`, after a space; or nothing, if there are none.
#[cold]
pub(super) fn suggest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let wrong = letters(wrong);
    // Ties go by name, so that the order of a hash map does not show.
    match names.into_iter().map(|name| (distance(&wrong, &letters(name)), name)).min() {
        Some((edits, name)) if edits <= wrong.len().div_ceil(2) => format!(" Did you mean `{name}`?"),
        Some((_, name)) => format!(" The nearest is `{name}`."),
        None => String::new(),
    }
}

fn letters(name: &str) -> Vec<char> {
    name.chars().take(COMPARED).flat_map(char::to_lowercase).collect()
}

/// How many letters must be added, dropped, replaced or swapped with a neighbour.
fn distance(left: &[char], right: &[char]) -> usize {
    let mut last: Vec<usize> = (0..=right.len()).collect();
    let (mut before_last, mut row) = (last.clone(), last.clone());
    for (i, &letter) in left.iter().enumerate() {
        row[0] = i + 1;
        for (j, &other) in right.iter().enumerate() {
            row[j + 1] = (last[j] + usize::from(letter != other)).min(last[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && letter == right[j - 1] && left[i - 1] == other {
                row[j + 1] = row[j + 1].min(before_last[j - 1] + 1);
            }
        }
        (before_last, last, row) = (last, row, before_last);
    }
    last[right.len()]
}
