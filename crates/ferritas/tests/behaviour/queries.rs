//! Which items a query hands out.

use ferritas::prelude::*;

use crate::support::*;

/// Full blocks, blocks with few holes and blocks with many, which take different loops.
fn ragged() -> (Context<Game>, Vec<i32>) {
    let mut game = Context::new();
    let entities = game.spawn_batch((0..5000).map(|n| (Health(n), Speed(n), Cargo([n; 32]))));
    let keeps = |n: i32| match n / 64 % 4 {
        0 => true,
        1 => n % 64 != 20,
        2 => n % 3 == 0,
        _ => false,
    };
    (0..5000).filter(|&n| !keeps(n)).for_each(|n| game.remove::<Speed>(entities[n as usize]));
    (game, (0..5000).filter(|&n| keeps(n)).collect())
}

#[test]
fn a_for_loop_for_each_and_a_mix_of_both_hand_out_the_same_items_in_one_order() {
    let (game, expected) = ragged();
    for stepped in [0, 1, 64, 90, expected.len()] {
        let mut items = game.read::<(&Speed, &Cargo)>();
        let mut seen: Vec<_> = (0..stepped).map(|_| items.next().unwrap()).collect();
        items.for_each(|item| seen.push(item));
        assert!(seen.iter().map(|(speed, cargo)| (speed.0, cargo.0[31])).eq(expected.iter().map(|&n| (n, n))));
    }
    assert_eq!(game.read::<&Speed>().count(), expected.len());
}

#[test]
fn a_query_writes_each_matching_entity_once_and_no_other() {
    let (mut game, moving) = ragged();
    game.query::<(&mut Health, &mut Cargo, &Speed)>().for_each(|(health, cargo, speed)| {
        health.0 += speed.0;
        cargo.0[0] += speed.0;
    });
    for (health, cargo) in game.read::<(&Health, &Cargo)>() {
        let number = cargo.0[1];
        let expected = if moving.binary_search(&number).is_ok() { number * 2 } else { number };
        assert_eq!((health.0, cargo.0[0]), (expected, expected));
    }
}

#[test]
fn an_option_and_the_entity_do_not_narrow_a_query() {
    let mut game = Context::<Game>::new();
    let (gone, fast, bare) = (game.spawn(Speed(0)), game.spawn(Speed(1)), game.create());
    game.destroy(gone);
    game.query::<Option<&mut Speed>>().iter().flatten().for_each(|speed| speed.0 += 1);
    let items: Vec<_> = game.read::<(Entity<Game>, Option<&Speed>)>().collect();
    assert_eq!(items, [(fast, Some(&Speed(2))), (bare, None)]);
}

#[test]
fn a_query_is_narrowed_by_a_group_or_by_with_and_without() {
    let mut game = Context::<Game>::new();
    game.spawn(Health(0));
    game.spawn((Health(0), Frozen));
    let frozen = game.group(Matcher::all_of::<Frozen>());
    game.query_in::<&mut Health>(frozen).for_each(|health| health.0 += 1);
    game.query::<&mut Health>().with::<Frozen>().for_each(|health| health.0 += 10);
    game.query::<&mut Health>().without::<Frozen>().for_each(|health| health.0 -= 1);
    assert_eq!(game.read_in::<&Health>(frozen).collect::<Vec<_>>(), [&Health(11)]);
    assert_eq!(game.read::<&Health>().with::<Frozen>().collect::<Vec<_>>(), [&Health(11)]);
    assert_eq!(game.read::<&Health>().without::<Frozen>().collect::<Vec<_>>(), [&Health(-1)]);
}

#[test]
fn a_query_over_a_list_keeps_its_order_and_skips_the_dead_and_those_that_do_not_match() {
    let mut game = Context::<Game>::new();
    let [first, gone, last] = [1, 2, 3].map(|n| game.spawn(Health(n)));
    game.destroy(gone);
    let list = [last, gone, game.create(), Entity::DANGLING, first];
    game.spawn(Health(4));
    assert_eq!(game.read_each::<&Health>(&list).collect::<Vec<_>>(), [&Health(3), &Health(1)]);
}

#[test]
fn a_query_over_a_list_agrees_with_get_for_whole_blocks_holes_repeats_and_reused_slots() {
    let (mut game, _) = ragged();
    let mut list: Vec<_> = game.entities().collect();
    game.destroy(list[10]);
    game.spawn((Health(-1), Speed(-1), Cargo([-1; 32])));
    list.extend_from_within(..300);
    list[5100..].reverse();
    list.swap(260, 261);
    list[520] = list[521];
    let expected: Vec<_> = list.iter().filter_map(|&it| Some((it, game.get(it)?, game.get(it)?))).collect();
    let (stepped, mut folded) = (game.read_each::<(Entity<Game>, &Speed, &Cargo)>(&list), Vec::new());
    game.read_each::<(Entity<Game>, &Speed, &Cargo)>(&list).for_each(|item| folded.push(item));
    assert!(folded == expected && expected.into_iter().eq(stepped));
}

#[test]
fn read_only_queries_nest() {
    let mut game = Context::<Game>::new();
    game.spawn_batch((1..=3).map(Health));
    let products = game.read::<&Health>().flat_map(|left| game.read::<&Health>().map(|right| left.0 * right.0));
    assert_eq!(products.sum::<i32>(), 36);
}

#[test]
fn a_writing_loop_reads_other_components_of_any_entity() {
    let mut game = Context::<Game>::new();
    let target = game.spawn((Health(100), Cell(4), Leader(20)));
    game.spawn(Speed(0));
    let mut query = game.query::<&mut Speed>();
    let (speeds, others) = query.split();
    speeds.for_each(|speed| {
        assert_eq!(others.entities_with::<Cell>(&4).single(), Some(target));
        assert!(others.contains(target) && !others.has::<Speed>(target));
        speed.0 = others.get::<Health>(target).unwrap().0
            + i32::from(others.unique::<Leader>().unwrap().0)
            + others.read::<&Cell>().map(|cell| cell.0).sum::<i32>();
    });
    drop(query);
    assert_eq!(game.read::<&Speed>().next(), Some(&Speed(124)));
}

#[cfg(feature = "parallel")]
#[test]
fn par_for_each_writes_and_announces_what_for_each_does() {
    let [serial, parallel] = [false, true].map(|parallel| {
        let (mut game, _) = ragged();
        let mut written = Collector::new(&mut game, healthy().updated());
        let step = |(mut health, speed): (Tracked<Health>, &Speed)| {
            if speed.0 % 2 == 0 {
                health.0 += speed.0;
            }
        };
        let mut query = game.query::<(Tracked<Health>, &Speed)>();
        if parallel {
            query.par_for_each(step)
        } else {
            query.for_each(step)
        }
        drop(query);
        (healths(&game), drain(&mut written, &mut game))
    });
    assert!(serial.1.len() > 1000);
    assert_eq!(parallel, serial);
}

#[test]
fn the_portable_path_and_the_processors_own_give_the_same_bits() {
    #[derive(Component)]
    struct Body(f32, f32);
    context!(Space: Body, Frozen);
    let step =
        |body: &mut Body| *body = Body(body.0.mul_add(0.3, body.1) * 1.1 + 0.7, (body.0 * body.1).abs().sqrt() / 3.0);
    let start = |n: usize| Body(n as f32 / 7.0, 1.0 / (n as f32 + 0.3));
    let is_moving = |n: usize| n < 200 || !n.is_multiple_of(50) && (n < 600 || !n.is_multiple_of(3));
    let mut expected: Vec<_> = (0..1000).map(start).collect();
    (0..1000).filter(|&n| is_moving(n)).for_each(|n| step(&mut expected[n]));
    let bits = |body: &Body| (body.0.to_bits(), body.1.to_bits());
    for portable in [false, true] {
        let mut space = Context::<Space>::new();
        space.force_portable(portable);
        let bodies = space.spawn_batch((0..1000).map(start));
        (0..1000).for_each(|n| space.set::<Frozen>(bodies[n], !is_moving(n)));
        space.query::<&mut Body>().without::<Frozen>().for_each(step);
        assert!(space.read::<&Body>().map(bits).eq(expected.iter().map(bits)));
        let sum: f32 = space.read::<&Body>().map(|body| body.0).sum();
        assert_eq!(sum.to_bits(), expected.iter().map(|body| body.0).sum::<f32>().to_bits());
    }
}

#[test]
fn with_and_without_tell_apart_entities_that_were_spawned_alike() {
    let mut game = Context::<Game>::new();
    let entities = game.spawn_batch([Health(1), Health(2)]);
    game.add(entities[1], Frozen);
    assert_eq!(game.read::<&Health>().with::<Frozen>().collect::<Vec<_>>(), [&Health(2)]);
    assert_eq!(game.read::<&Health>().without::<Frozen>().collect::<Vec<_>>(), [&Health(1)]);
}

#[test]
fn the_others_of_a_query_know_that_an_entity_is_dead() {
    let mut game = Context::<Game>::new();
    let dead = game.create();
    game.destroy(dead);
    let mut query = game.query::<&mut Health>();
    assert!(!query.split().1.contains(dead));
}

#[test]
fn a_size_hint_brackets_the_items_that_are_left() {
    fn check(mut items: impl Iterator, count: usize) {
        for left in (0..=count).rev() {
            let (least, most) = items.size_hint();
            assert!((least..=most.unwrap()).contains(&left), "{left} is not within {least} and {most:?}");
            assert_eq!(items.next().is_some(), left > 0);
        }
    }
    let mut game = Context::<Game>::new();
    let entities = game.spawn_batch((0..70).map(Health));
    game.remove::<Health>(entities[3]);
    check(game.read::<&Health>(), 69);
    check(game.read_each::<&Health>(&entities), 69);
}

#[test]
fn the_others_of_a_query_know_which_components_an_entity_has() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn(Frozen);
    let mut query = game.query::<&mut Health>();
    let others = query.split().1;
    assert_eq!((others.has::<Frozen>(entity), others.has::<Speed>(entity)), (true, false));
}
