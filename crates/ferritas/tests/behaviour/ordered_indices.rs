//! Ordered indices, declared and computed.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ferritas::OrderedIndex;
use ferritas::prelude::*;

#[derive(Component, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Health(#[component(ordered_index, index)] u32);

#[derive(Component, Clone)]
struct Timer<T> {
    #[component(ordered_index)]
    due: T,
    #[component(ordered_index)]
    label: String,
}

/// Comparing a NaN panics.
#[derive(Component, Clone, PartialEq)]
#[component(ordered_index)]
struct Threat(f32);

impl Eq for Threat {}

impl Ord for Threat {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(&other.0).expect("neither is NaN")
    }
}

impl PartialOrd for Threat {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Component)]
struct Aim(Option<Entity<Battle>>);

context!(Battle: Timer<u64>, Health, Threat, Aim);
context!(Roster: Health);

#[test]
fn a_range_goes_by_key_and_then_by_handle_from_either_end() {
    let mut battle = Context::<Battle>::new();
    let [a, b, c, d] = [7, 9, 3, 9].map(|health| battle.spawn(Health(health)));
    battle.replace(a, Health(9));
    assert!(battle.entities_by_health(..).eq([c, a, b, d]));
    assert!(battle.entities_by_health(4..=9).rev().eq([d, b, a]));
    assert_eq!((battle.entities_by_health(4..).least(), battle.entities_by_health(..9).greatest()), (Some(a), Some(c)));
    assert_eq!(battle.entities_by_health((Bound::Included(9), Bound::Excluded(3))).next(), None);

    let mut both_ends = battle.entities_by_health(9..);
    let met = [both_ends.next_back(), both_ends.next(), both_ends.next_back(), both_ends.next()];
    assert_eq!(met, [Some(d), Some(a), Some(b), None]);
}

#[test]
fn each_index_of_a_component_keeps_its_own_order() {
    let mut battle = Context::<Battle>::new();
    let [late, early] = [(9u64, "a"), (2, "b")].map(|(due, label)| battle.spawn(Timer { due, label: label.into() }));
    assert!(battle.entities_by_timer_due::<u64>(..).eq([early, late]));
    assert!(battle.entities_by_timer_label::<u64>(..).eq([late, early]));
    let unit = battle.spawn(Health(5));
    assert_eq!(battle.entity_with::<Health>(&5), Some(unit));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_comparison_that_panics_changes_nothing() {
    let mut battle = Context::<Battle>::new();
    let [high, low] = [2.0, 1.0].map(|threat| battle.spawn(Threat(threat)));
    assert!(catch_unwind(AssertUnwindSafe(|| battle.replace(low, Threat(f32::NAN)))).is_err());
    assert!(battle.entities_by_threat(..).eq([low, high]));
    assert_eq!(battle.entity(low).threat().0, 1.0);
}

#[test]
fn a_query_that_writes_can_ask_both_kinds() {
    let mut battle = Context::<Battle>::new();
    let [_, weak] = [8, 2].map(|health| battle.spawn(Health(health)));
    let archer = battle.spawn((Health(1), Aim(None)));
    let unarmed = Matcher::all_of::<Health>().none_of::<Aim>();
    let targets = OrderedIndex::new(&mut battle, unarmed, |unit| unit.health().0);
    {
        let mut query = battle.query::<&mut Aim>();
        let (aims, others) = query.split();
        aims.for_each(|aim| aim.0 = targets.range(&others, ..).least());
        assert_eq!(others.entities_by_health(..).least(), Some(archer));
    }
    assert_eq!(battle.entity(archer).aim().0, Some(weak));
}

#[test]
fn thousands_of_keys_stay_sorted_as_they_come_and_go() {
    let (mut roster, mut random) = (Context::<Roster>::new(), fastrand::Rng::with_seed(3));
    let mut healths = BTreeMap::new();
    for round in 0..40 {
        let doomed_below = if round % 10 < 6 { 100 } else { random.u32(1500..=3300) };
        healths.retain(|&entity, health| {
            if *health < doomed_below {
                roster.destroy(entity);
                return false;
            }
            if random.u8(..8) == 0 {
                *health = random.u32(..3000);
                roster.replace(entity, Health(*health));
            }
            true
        });
        healths.extend((0..round % 4 * 200).map(|_| random.u32(..3000)).map(|it| (roster.spawn(Health(it)), it)));
        if round % 7 == 0 {
            roster.shrink_to_fit();
        }
        let mut bound = || {
            [Bound::Unbounded, Bound::Included(random.u32(..3000)), Bound::Excluded(random.u32(..3000))]
                [random.usize(..3)]
        };
        for range in [(Bound::Unbounded, Bound::Unbounded), (bound(), bound()), (bound(), bound())] {
            let mut expected: Vec<_> = healths.keys().copied().filter(|it| range.contains(&healths[it])).collect();
            expected.sort_by_key(|entity| healths[entity]);
            assert!(roster.entities_by_health(range).eq(expected.iter().copied()), "{round} {range:?}");
            assert!(roster.entities_by_health(range).rev().eq(expected.into_iter().rev()), "{round} {range:?}");
        }
    }
}

#[test]
#[cfg(feature = "serde")]
fn a_load_brings_back_the_saved_order() {
    let mut roster = Context::<Roster>::new();
    let [strong, weak] = [9, 1].map(|health| roster.spawn(Health(health)));
    let (options, mut file) = (ferritas::save::Options::default(), Vec::new());
    options.write(&roster, &mut file).unwrap();
    roster.replace(strong, Health(0));
    roster.spawn(Health(5));
    options.read(&mut roster, &file[..]).unwrap();
    assert!(roster.entities_by_health(..).eq([weak, strong]));
}

#[test]
#[should_panic(expected = "the index belongs to another instance of Roster")]
fn an_index_of_another_instance_is_refused() {
    let index = OrderedIndex::new(&mut Context::<Roster>::new(), Matcher::all_of::<Health>(), |unit| unit.health().0);
    _ = index.range(&Context::new(), ..);
}

#[test]
fn a_seek_brings_back_the_order_of_that_frame() {
    let mut roster = Context::<Roster>::new();
    let [a, b, c] = [1, 2, 3].map(|health| roster.spawn(Health(health)));
    let mut timeline = ferritas::timeline::Timeline::new(&mut roster);
    let before = timeline.commit(&mut roster);
    roster.swap::<Health>(a, c);
    roster.destroy(b);
    let d = roster.spawn(Health(0));
    let after = timeline.commit(&mut roster);
    for (frame, order) in [(before, [a, b, c]), (after, [d, c, a])] {
        timeline.seek(&mut roster, frame);
        assert!(roster.entities_by_health(..).eq(order), "{frame}");
    }
}
