//! Deciding which events of a replay repeat events that a rollback has undone.

use crate::util::prelude::*;

/// One of several events, as far as pairing cares. The order is that of the fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Occurrence {
    pub(super) key: u64,
    pub(super) frame: u64,
    /// In the caller's list.
    pub(super) position: usize,
}

/// Keeps its buffers from one update to the next.
#[derive(Default)]
pub(super) struct Pairing {
    pub(super) undone: Vec<Occurrence>,
    pub(super) replayed: Vec<Occurrence>,
    /// Those of one key that have no partner in their own frame.
    moved: [Vec<Occurrence>; 2],
    pairs: Vec<(usize, usize)>,
}

impl Pairing {
    /// Pairs as many of `undone` and `replayed` as have equal keys and are at most `tolerance` frames apart, and
    /// empties both. Returns their positions.
    pub(super) fn pair(&mut self, tolerance: u64) -> &[(usize, usize)] {
        let Self { undone, replayed, moved, pairs } = self;
        pairs.clear();
        undone.sort_unstable();
        replayed.sort_unstable();
        for undone in undone.chunk_by(|a, b| a.key == b.key) {
            let replayed = &replayed[replayed.partition_point(|other| other.key < undone[0].key)..];
            let replayed = &replayed[..replayed.partition_point(|other| other.key == undone[0].key)];

            // An event most likely stayed in its frame.
            let first = pairs.len();
            moved.iter_mut().for_each(Vec::clear);
            merge([undone, replayed], 0, pairs, |side, single| moved[side].push(single));
            merge([&moved[0], &moved[1]], tolerance, pairs, |_, _| {});

            // But where a whole series has shifted, pairing in order finds more, and no other way does.
            let second = pairs.len();
            merge([undone, replayed], tolerance, pairs, |_, _| {});
            let worse = if pairs.len() - second > second - first { first..second } else { second..pairs.len() };
            pairs.drain(worse);
        }
        undone.clear();
        replayed.clear();
        pairs
    }
}

/// Pairs two lists in the order of their frames, and shows `single` the rest, each with the number of its list.
fn merge(
    mut sides: [&[Occurrence]; 2],
    tolerance: u64,
    pairs: &mut Vec<(usize, usize)>,
    mut single: impl FnMut(usize, Occurrence),
) {
    loop {
        let earlier = match sides {
            [[], []] => return,
            [[left, left_rest @ ..], [right, right_rest @ ..]] if left.frame.abs_diff(right.frame) <= tolerance => {
                pairs.push((left.position, right.position));
                sides = [left_rest, right_rest];
                continue;
            }
            [[left, ..], [right, ..]] => usize::from(right.frame < left.frame),
            [left, _] => usize::from(left.is_empty()),
        };
        single(earlier, sides[earlier][0]);
        sides[earlier] = &sides[earlier][1..];
    }
}
