//! Components of unusual size and alignment, through every place that holds or moves a value.

use ferritas::Writable;
use ferritas::prelude::*;

use crate::ledger::{Token, Weightless, assert_balanced};
use crate::parts::{Part, Small, Wide};

trait Odd: Writable + Clone + Send + Sync {
    fn of(byte: u8) -> Self;
    fn is(&self, byte: u8) -> bool;
}

macro_rules! odd {
    ($($(#[$attribute:meta])* $name:ident: $bytes:literal, $owned:ty = $new:expr;)*) => {
        $(
            #[derive(Component, Clone)]
            #[component(no_accessors)]
            $(#[$attribute])*
            struct $name {
                bytes: [u8; $bytes],
                _owned: $owned,
            }

            impl Odd for $name {
                fn of(byte: u8) -> Self {
                    Self { bytes: [byte; $bytes], _owned: $new }
                }

                fn is(&self, byte: u8) -> bool {
                    std::ptr::from_ref(self).is_aligned() && self.bytes == [byte; $bytes]
                }
            }
        )*

        context!(Oddities: $($name),*);
    };
}

odd! {
    Empty: 0, Weightless = Weightless::new();
    #[derive(Copy)]
    #[repr(align(512))]
    AlignedEmpty: 0, () = ();
    #[derive(Copy)]
    ThreeBytes: 3, () = ();
    #[repr(align(64))]
    LargestUnpacked: 56, Token = Token::new();
    #[derive(Copy)]
    SmallestPacked: 65, () = ();
    #[repr(align(4096))]
    PageAligned: 1, Token = Token::new();
    Huge: 20_000, Token = Token::new();
}

type Expected = Vec<(Entity<Oddities>, u8)>;

fn assert_holds<T: Odd>(game: &Context<Oddities>, expected: &Expected)
where
    Oddities: Has<T>,
{
    assert_eq!(game.read::<&T>().count(), expected.len());
    assert!(expected.iter().all(|&(entity, byte)| game.get::<T>(entity).is_some_and(|value| value.is(byte))));
}

fn exercise<T: Odd>()
where
    Oddities: Has<T>,
{
    let mut game = Context::<Oddities>::new();
    game.reserve::<T>(70);
    // Added from the last slot down, so that a packed page shifts at every step.
    let entities = game.spawn_batch([(); 130]);
    let mut expected: Expected = entities.into_iter().zip(0..).collect();
    expected.iter().rev().for_each(|&(entity, byte)| game.add(entity, T::of(byte)));
    assert_holds::<T>(&game, &expected);
    let (snapshot, at_snapshot) = (game.snapshot(), expected.clone());

    for (entity, byte) in expected.extract_if(.., |(_, byte)| *byte % 3 == 1) {
        assert!(game.take::<T>(entity).is(byte));
    }
    game.shrink_to_fit();
    assert_holds::<T>(&game, &expected);

    let mut collector =
        Collector::new(&mut game, Matcher::all_of::<T>().added_or_removed().keep::<T>().take_over::<T>());
    let mut bytes = expected.iter_mut().map(|(_, byte)| byte);
    game.query::<Tracked<T>>().for_each(|mut value| {
        let byte = bytes.next().unwrap();
        assert!(value.is(*byte));
        *byte += 100;
        *value = T::of(*byte);
    });
    let [(first, _), (second, _), (third, _)] = [expected[0], expected[1], expected.remove(2)];
    game.swap::<T>(first, second);
    game.replace_by_index(first, Oddities::INDEX, Box::new(T::of(7)));
    game.destroy(third);
    (expected[0].1, expected[1].1) = (7, 100);
    expected.push((game.copy_of(first).spawn(), 7));
    assert_holds::<T>(&game, &expected);

    let mut batch = collector.drain(&mut game);
    assert_eq!(batch.len(), expected.len() + 1);
    assert!(batch.previous::<T>(second).unwrap().is(2) && batch.removed::<T>(third).unwrap().is(103));
    let taken: Vec<_> =
        batch.take::<T>().zip([102, 103]).map(|((owner, value), byte)| (owner, value.is(byte))).collect();
    assert_eq!(taken, [(first, true), (third, true)]);

    game.restore(&snapshot);
    assert_holds::<T>(&game, &at_snapshot);
    drop((game, snapshot, collector));
    assert_balanced();
}

#[test]
fn zero_sized_components_are_aligned_and_dropped_once() {
    exercise::<Empty>();
    exercise::<AlignedEmpty>();
}

#[test]
fn components_of_odd_sizes_and_on_either_side_of_packing_keep_their_values() {
    exercise::<ThreeBytes>();
    exercise::<LargestUnpacked>();
    exercise::<SmallestPacked>();
}

#[test]
fn over_aligned_components_are_aligned_wherever_they_are_held() {
    exercise::<PageAligned>();
}

#[test]
fn very_large_components_keep_their_values() {
    exercise::<Huge>();
}

#[test]
fn one_very_large_component_does_not_pay_for_a_whole_block() {
    let mut game = Context::<Oddities>::new();
    game.spawn(Huge::of(1));
    assert!(game.inspect().component_bytes().sum::<usize>() < 2 * size_of::<Huge>());
}

#[test]
fn in_a_wide_context_a_collector_hears_of_a_destroy_in_a_block_that_nobody_watched_before() {
    for restoring in [false, true] {
        let mut game = Context::<Wide>::new();
        let entities = game.spawn_batch((0..3).map(Small::of));
        game.destroy(entities[0]);
        let unwatched = game.snapshot();
        let mut gone = Collector::new(&mut game, Matcher::all_of::<Small>().left());
        if restoring {
            game.restore(&unwatched);
        }
        game.destroy(entities[1]);
        assert_eq!(*gone.drain(&mut game), [entities[1]]);
    }
}
