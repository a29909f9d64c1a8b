use crate::support::*;

fn sum_offsets(game: &mut Context<Game>) {
    ChildOf::propagate::<Position, &Offset>(game, |parent, position, offset| {
        position.0 = parent.map_or(0, |parent| parent.0) + offset.0;
    });
}

#[test]
fn descendants_come_depth_first_and_ancestors_nearest_first() {
    let (mut game, root, [a, b]) = family();
    let [b1, a1, a2] = [b, a, a].map(|parent| game.spawn(ChildOf(parent)));
    assert!(ChildOf::descendants(&game, root).eq([a, a1, a2, b, b1]));
    assert!(ChildOf::descendants(&game, a).eq([a1, a2]));
    assert!(ChildOf::ancestors(&game, a2).eq([a, root]));
    game.destroy(a);
    assert_eq!(ChildOf::descendants(&game, a).chain(ChildOf::ancestors(&game, a2)).count(), 0);
}

#[test]
fn a_walk_through_diamonds_and_cycles_meets_each_entity_once() {
    let (mut game, [top, left, right, bottom]) = world();
    for (source, targets) in [(left, vec![top]), (right, vec![top]), (bottom, vec![left, right]), (top, vec![bottom])] {
        game.add(source, MemberOf(targets));
    }
    assert!(MemberOf::descendants(&game, top).eq([left, bottom, right]));
    assert!(MemberOf::ancestors(&game, bottom).eq([left, right, top]));
}

#[test]
fn propagation_writes_each_entity_once_after_its_parent_wherever_they_are_stored() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut game = Context::<Game>::new();
    let mut all = game.spawn_batch((0..300).map(|offset| (Offset(offset), Position(-1))));
    random.shuffle(&mut all);
    (5..300).for_each(|child| game.add(all[child], ChildOf(all[random.usize(..child)])));
    let mut calls = 0;
    ChildOf::propagate::<Position, Entity<Game>>(&mut game, |_, _, _| calls += 1);
    sum_offsets(&mut game);
    for &entity in &all {
        let line = ChildOf::ancestors(&game, entity).chain([entity]);
        assert_eq!(game.entity(entity).position().0, line.map(|it| game.entity(it).offset().0).sum::<i32>());
    }
    assert_eq!(calls, 300);
}

#[test]
fn a_parent_that_does_not_match_passes_on_the_value_it_has_if_any() {
    let (mut game, [bare]) = world();
    let fixed = game.spawn(Position(100));
    let children = [bare, fixed].map(|parent| game.spawn((ChildOf(parent), Offset(1), Position(0))));
    let mut moved = Collector::new(&mut game, Matcher::all_of::<Position>().updated());
    sum_offsets(&mut game);
    assert_eq!(children.map(|child| game.entity(child).position().0), [1, 101]);
    assert_eq!(*moved.drain(&mut game), children);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_long_chain_is_built_walked_and_destroyed_on_a_small_stack() {
    const LINKS: usize = 50_000;
    let work = || {
        let mut game = Context::<Game>::new();
        let all = game.spawn_batch((0..=LINKS).map(|_| (Offset(1), Position(0))));
        // Each has a source before it is linked, so that every link needs a search for cycles.
        all.iter().for_each(|&entity| _ = game.spawn(ChildOf(entity)));
        all.windows(2).rev().for_each(|pair| game.add(pair[0], ChildOf(pair[1])));
        sum_offsets(&mut game);
        assert_eq!(game.entity(all[0]).position().0 as usize, LINKS + 1);
        assert_eq!(ChildOf::ancestors(&game, all[0]).count(), LINKS);
        assert_eq!(ChildOf::descendants(&game, all[LINKS]).count(), 2 * LINKS + 1);
        game.destroy(all[LINKS]);
        assert!(game.is_empty());
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn links_can_be_followed_while_a_query_writes() {
    let (mut game, root, [child, _]) = family();
    [root, child].into_iter().for_each(|entity| game.add(entity, Position(0)));
    let mut query = game.query::<(Entity<Game>, &mut Position)>();
    let (items, others) = query.split();
    for (entity, position) in items {
        position.0 = ChildOf::sources(&others, entity).len() as i32 - ChildOf::targets(&others, entity).count() as i32;
    }
    drop(query);
    assert_eq!([root, child].map(|entity| game.entity(entity).position().0), [2, -1]);
}
