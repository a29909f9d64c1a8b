use core::ops::ControlFlow;

use fastrand::Rng;

use super::rebuild::max_height;
use super::*;
use crate::spatial::area::Ball;

fn height<S: Coordinate, const D: usize>(tree: &Tree<S, D>, node: Node) -> usize {
    if node.is_leaf() {
        return 0;
    }
    tree.branches[node.position()].children.iter().map(|&child| 1 + height(tree, child)).max().unwrap()
}

fn found<S: Coordinate, const D: usize>(tree: &Tree<S, D>, area: &impl Covers<S, D>) -> Vec<usize> {
    let mut slots = Vec::new();
    _ = tree.each_in(area, |slot| {
        slots.push(slot);
        ControlFlow::Continue(())
    });
    slots.sort_unstable();
    slots
}

/// Grows, stirs and empties a tree, and compares its answers with a test of every point.
fn agrees_with_brute_force<S: Coordinate, const D: usize>(number: fn(&mut Rng) -> S) {
    let (mut random, mut tree, mut points) = (Rng::with_seed(7), Tree::<S, D>::new(), [None; 1500]);
    let point = |random: &mut Rng| core::array::from_fn(|_| number(random));
    for round in 0..120 {
        let (changed, removed) = (random.u8(1..) / random.u8(1..8), [20, 128, 250][round / 20 % 3]);
        for (slot, held) in points.iter_mut().enumerate() {
            if random.u8(..) < changed {
                *held = (random.u8(..) >= removed).then(|| point(&mut random));
                match *held {
                    Some(point) => tree.set(slot, point),
                    None => tree.remove(slot),
                }
            }
        }
        tree.settle();
        let placed =
            || points.iter().enumerate().filter_map(|(slot, point)| Some((slot, point.filter(|&it| is_finite(it))?)));
        assert_eq!(tree.len, placed().count());
        assert!(tree.leaves.used() <= (tree.len / MIN_POINTS).max(1));
        for _ in 0..4 {
            let inside = |area: &dyn Covers<S, D>| -> Vec<_> {
                placed().filter(|&(_, point)| !area.is_void() && area.contains(point)).map(|(slot, _)| slot).collect()
            };
            let ball = Ball::new(point(&mut random), number(&mut random));
            let bounds = Bounds::between(point(&mut random), point(&mut random));
            assert_eq!(found(&tree, &ball), inside(&ball));
            assert_eq!(found(&tree, &bounds), inside(&bounds));

            let mut nearest = None;
            tree.each_closing_in(ball, |slot, distance| {
                nearest = nearest.into_iter().chain([(S::rank(distance), slot)]).min();
                Some(distance)
            });
            let rank = |slot: usize| (S::rank(ball.squared_distance(points[slot].unwrap())), slot);
            assert_eq!(nearest, inside(&ball).into_iter().map(rank).min());
        }
    }
}

#[test]
fn a_tree_of_crowded_integers_agrees_with_brute_force() {
    agrees_with_brute_force::<i8, 2>(|random| random.i8(-2..4));
}

#[test]
fn a_tree_of_extreme_integers_agrees_with_brute_force() {
    agrees_with_brute_force::<i64, 3>(|random| random.i64(..) >> (random.u8(..3) * 28));
}

#[test]
fn a_tree_of_floats_of_every_kind_agrees_with_brute_force() {
    const ODD: [f32; 8] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, -0.0, 1e-30, 1e20];
    agrees_with_brute_force::<f32, 2>(|random| {
        ODD.get(random.usize(..50)).map_or(random.f32() * 9.0 - 2.0, |&odd| odd)
    });
}

#[test]
fn points_that_arrive_in_a_line_or_on_one_spot_leave_the_tree_shallow() {
    for stride in [0, 1] {
        let mut tree = Tree::<i32, 2>::new();
        for slot in 0..10_000 {
            tree.set(slot, [slot as i32 * stride, 0]);
            tree.settle();
        }
        assert!(height(&tree, tree.root) <= max_height(tree.leaves.used()));
        assert_eq!(found(&tree, &Bounds::ALL).len(), 10_000);
    }
}
