//! An old and a new value in a few words.

use ferritas::ComponentRef;

use super::editable::show;
use crate::limits::{SUMMARY_BYTES, VALUE_BYTES};

/// Values that read the same until they are cut short are shown from the item in which they first differ.
pub fn contrast(sides: [Option<ComponentRef<'_>>; 2]) -> [Option<String>; 2] {
    let short = sides.map(|side| side.map(|value| show(value, SUMMARY_BYTES)));
    let [Some(old), Some(new)] = sides else { return short };
    if short[0] != short[1] {
        return short;
    }
    let long = [old, new].map(|value| show(value, VALUE_BYTES));
    let differing = long[0].char_indices().zip(long[1].chars()).find(|((_, old), new)| old != new);
    let Some(((at, _), _)) = differing else { return short };
    // Not from within a string, whose text the page would take for more than that.
    let (mut start, mut quoted, mut escaped) = (0, false, false);
    for (position, next) in long[0][..at].char_indices() {
        quoted ^= next == '"' && !escaped;
        escaped = next == '\\' && !escaped;
        start = if next == ',' && !quoted { position + 1 } else { start };
    }
    long.map(|text| {
        let mut rest = text[start..].chars();
        let shown: String = rest.by_ref().take(SUMMARY_BYTES).collect();
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        Some([dots(start > 0), &shown, dots(rest.next().is_some())].concat())
    })
}
