use crate::support::*;

#[test]
fn sources_keep_the_order_in_which_they_were_linked() {
    let (mut game, [root, a, b, c]) = world();
    [c, a, b].into_iter().for_each(|source| game.add(source, Follows { leader: root, distance: 1 }));
    game.modify(c, |follows: &mut Follows| follows.distance = 2);
    assert_eq!(sources::<Follows>(&game, root), [c, a, b]);
    let follows = game.take::<Follows>(a);
    game.add(a, follows);
    assert_eq!(sources::<Follows>(&game, root), [c, b, a]);
}

#[test]
fn each_of_many_targets_has_its_own_order() {
    let (mut game, [red, blue]) = world();
    let [a, b] = [red, blue].map(|squad| game.spawn(MemberOf(vec![squad])));
    game.replace(a, MemberOf(vec![blue, red]));
    game.replace(b, MemberOf(vec![blue, red]));
    assert_eq!([red, blue].map(|squad| sources::<MemberOf>(&game, squad)), [[a, b], [b, a]]);
    MemberOf::move_before(&mut game, blue, b, None);
    assert_eq!([red, blue].map(|squad| sources::<MemberOf>(&game, squad)), [[a, b], [a, b]]);
}

#[test]
fn any_source_moves_to_any_place() {
    for (from, to) in (0..4).flat_map(|from| (0..=4).map(move |to| (from, to))) {
        let (mut game, root, all) = family::<4>();
        ChildOf::move_before(&mut game, root, all[from], all.get(to).copied());
        let mut expected = all.to_vec();
        expected.remove(from);
        expected.insert(to - usize::from(to > from), all[from]);
        assert_eq!(children(&game, root), expected);
    }
}

#[test]
fn only_a_source_of_that_target_can_be_moved() {
    let (mut game, root, [child]) = family();
    let stranger = game.spawn(ChildOf(child));
    assert_eq!(
        ChildOf::try_move_before(&mut game, root, stranger, None).unwrap_err().to_string(),
        "cannot reorder the sources of Game entity 0: Game entity 2 has no ChildOf that points to it. Link it first."
    );
    let error = ChildOf::try_move_before(&mut game, root, child, Some(stranger)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotLinked);
}

#[test]
fn sorting_keeps_the_order_of_equal_keys() {
    let (mut game, [root]) = world();
    let [a, b, c, d] = [2, 1, 2, 0].map(|offset| game.spawn((ChildOf(root), Offset(offset))));
    ChildOf::sort_sources_by_key(&mut game, root, |child| child.offset().0);
    assert_eq!(children(&game, root), [d, b, a, c]);
}

#[test]
fn a_target_is_collected_when_its_sources_or_their_order_change() {
    let (mut game, [red, blue]) = world();
    let mut changed = Collector::new(&mut game, ChildOf::sources_changed());
    let mut after = |edit: &dyn Fn(&mut Context<Game>)| {
        edit(&mut game);
        changed.drain(&mut game).to_vec()
    };
    let nth = |game: &Context<Game>, nth| children(game, red)[nth];
    assert_eq!(after(&|game| _ = game.spawn_batch([ChildOf(red); 3])), [red]);
    assert_eq!(after(&|game| game.replace(nth(game, 0), ChildOf(red))), []);
    assert_eq!(after(&|game| ChildOf::move_before(game, red, nth(game, 2), None)), []);
    assert_eq!(after(&|game| ChildOf::sort_sources_by_key(game, red, |_| 0)), []);
    assert_eq!(after(&|game| ChildOf::move_before(game, red, nth(game, 0), None)), [red]);
    assert_eq!(after(&|game| game.replace(nth(game, 1), ChildOf(blue))), [red, blue]);
    assert_eq!(after(&|game| game.destroy(children(game, blue)[0])), [blue]);
    assert_eq!(after(&|game| _ = game.spawn(MemberOf(vec![red]))), []);
}

#[test]
fn the_events_that_a_tool_finds_for_that_trigger_fire_with_it() {
    let (mut game, [root]) = world();
    let _changed = Collector::new(&mut game, ChildOf::sources_changed());
    let collector = game.inspect().collectors().next().unwrap();
    assert_eq!(collector.describe_trigger(), "all(sources of ChildOf) added_or_removed");
    let [entered, updated, left] = collector.events().collect::<Vec<_>>()[..] else { panic!("it has three") };
    let log = record(&mut game, [("entered", entered), ("updated", updated), ("left", left)]);
    game.spawn_batch([ChildOf(root); 2]);
    game.destroy(root);
    assert_eq!(*log.lock().unwrap(), ["entered", "updated", "updated", "left"].map(|word| (word, root)));
}

#[test]
fn a_restore_brings_back_the_order_and_the_cascade() {
    let (mut game, root, [a, b, c]) = family();
    ChildOf::move_before(&mut game, root, c, Some(a));
    [b, a].into_iter().for_each(|member| game.add(member, MemberOf(vec![c, root])));
    let snapshot = game.snapshot();
    game.destroy(root);
    for game in [&mut game, &mut Context::new()] {
        game.restore(&snapshot);
        assert_eq!((children(game, root), sources::<MemberOf>(game, c)), (vec![c, a, b], vec![b, a]));
        game.destroy(root);
        assert!(game.is_empty());
    }
}

#[test]
fn the_timeline_brings_back_the_order_in_both_directions() {
    let (mut game, root, [a, b, c]) = family();
    let mut timeline = ferritas::timeline::Timeline::new(&mut game);
    #[cfg(feature = "serde")]
    {
        timeline = timeline.with_checksums();
    }
    type Edit<'a> = &'a dyn Fn(&mut Context<Game>);
    let edits: [Edit; 4] = [
        &|game| ChildOf::move_before(game, root, c, Some(a)),
        &|game| game.replace(a, ChildOf(b)),
        &|game| [c, a].into_iter().for_each(|member| game.add(member, MemberOf(vec![b, root]))),
        &|game| game.destroy(b),
    ];
    let lists = |game: &Context<Game>| [root, b].map(|it| (children(game, it), sources::<MemberOf>(game, it)));
    let frames = edits.map(|edit| {
        edit(&mut game);
        (timeline.commit(&mut game), lists(&game))
    });
    for (frame, expected) in [2, 0, 3, 1].map(|position| &frames[position]) {
        timeline.seek(&mut game, *frame);
        assert_eq!(lists(&game), *expected);
        #[cfg(feature = "serde")]
        assert_eq!(timeline.checksum(*frame), Some(game.checksum()));
    }
    game.destroy(root);
    assert!(game.is_empty());
}
