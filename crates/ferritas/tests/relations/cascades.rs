use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::support::*;

#[test]
fn destroying_is_announced_parents_first_and_done_children_first() {
    let (mut game, root, [a, b]) = family();
    let leaf = game.spawn(ChildOf(a));
    let follower = game.spawn(Follows { leader: a, distance: 1 });
    ChildOf::move_before(&mut game, root, b, Some(a));
    let unlinked = On::ComponentRemoved(follower);
    let log = record(&mut game, [("will", On::Destroying), ("did", On::Destroyed), ("unlinked", unlinked)]);
    game.destroy(root);
    let (will, did) = (|entity| ("will", entity), |entity| ("did", entity));
    let expected =
        [will(root), will(b), did(b), will(a), will(leaf), did(leaf), ("unlinked", follower), did(a), did(root)];
    assert_eq!(*log.lock().unwrap(), expected);
}

#[test]
fn a_dying_entity_can_still_be_followed_in_both_directions() {
    let (mut game, root, [child]) = family();
    game.add(root, Offset(7));
    let log = Log::default();
    let writer = log.clone();
    game.on(On::Destroying, move |game, event, _| {
        let parent = ChildOf::target(game, event.entity()).filter(|&parent| game.has::<Offset>(parent));
        writer.lock().unwrap().extend(parent.map(|parent| ("parent", parent)));
        writer.lock().unwrap().extend(ChildOf::sources(game, event.entity()).map(|child| ("child", child)));
    });
    game.destroy(root);
    assert_eq!(*log.lock().unwrap(), [("child", child), ("parent", root)]);
}

#[test]
fn unlinking_keeps_the_component_if_it_can_do_without_the_target() {
    let (mut game, [dying, other]) = world();
    let unit = game.spawn((
        Follows { leader: dying, distance: 1 },
        Aim { at: Some(dying), before: Some(dying) },
        MemberOf(vec![dying]),
        Needs(vec![(dying, 1), (other, 2)]),
    ));
    let log = record(&mut game, [("removed", On::ComponentRemoved(unit)), ("replaced", On::ComponentReplaced(unit))]);
    game.destroy(dying);
    assert!(!game.has::<Follows>(unit));
    assert_eq!(game.get(unit), Some(&Aim { at: None, before: Some(dying) }));
    assert_eq!((game.get(unit), game.get(unit)), (Some(&MemberOf(vec![])), Some(&Needs(vec![(other, 2)]))));
    assert_eq!(*log.lock().unwrap(), ["replaced", "removed", "replaced", "replaced"].map(|word| (word, unit)));
}

#[test]
fn a_source_that_is_left_keeps_its_dead_handle_and_can_still_be_edited() {
    let (mut game, [shooter]) = world();
    let shell = game.spawn(FiredBy(shooter, 1));
    game.destroy(shooter);
    let successor = game.create();
    game.modify(shell, |fired: &mut FiredBy| fired.1 = 2);
    assert_eq!((game.get(shell), FiredBy::target(&game, shell)), (Some(&FiredBy(shooter, 2)), None));
    assert_eq!([shooter, successor].map(|target| sources::<FiredBy>(&game, target)), [[]; 2]);
    game.destroy(shell);
    assert_eq!(game.len(), 1);
}

#[test]
fn the_death_of_any_of_its_targets_destroys_a_source() {
    let (mut game, [left, right]) = world();
    let joint = game.spawn(Joins([left, right]));
    game.destroy(right);
    assert!(!game.contains(joint) && sources::<Joins>(&game, left).is_empty());
}

#[test]
fn a_cycle_of_destroying_links_destroys_each_entity_once() {
    let (mut game, [a, b, c, bystander]) = world();
    [(a, [c, a]), (b, [a, bystander]), (c, [b, a])]
        .into_iter()
        .for_each(|(source, ends)| game.add(source, Joins(ends)));
    game.add(a, Follows { leader: c, distance: 1 });
    let log = record(&mut game, [("did", On::Destroyed), ("replaced", On::ComponentReplaced(a))]);
    game.destroy(a);
    assert_eq!(*log.lock().unwrap(), [("did", c), ("did", b), ("did", a)]);
    assert!(game.entities().eq([bystander]) && sources::<Joins>(&game, bystander).is_empty());
}

#[test]
fn a_walk_over_a_batch_skips_those_who_die_on_the_way() {
    let (mut game, root, [child]) = family();
    let other = game.create();
    let mut hit = Collector::new(&mut game, Matcher::all_of::<Offset>().added());
    [root, child, other].into_iter().for_each(|entity| game.add(entity, Offset(0)));
    let mut visited = Vec::new();
    hit.drain(&mut game).walk(&mut game, |game, entity| {
        visited.push(entity);
        game.destroy(entity);
    });
    assert_eq!(visited, [root, other]);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_cascade_is_completed_although_a_handler_panics() {
    let (mut game, root, [first, _]) = family();
    let follower = game.spawn(MemberOf(vec![root]));
    game.on(On::EntityDestroyed(first), |_, _, _| panic!("boom"));
    assert!(catch_unwind(AssertUnwindSafe(|| game.destroy(root))).is_err());
    assert!(game.entities().eq([follower]) && game.get(follower) == Some(&MemberOf(vec![])));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_value_that_cannot_be_unlinked_is_removed() {
    #[derive(Component, Clone)]
    #[component(relation(on_target_destroyed = unlink))]
    struct Seat(#[component(primary_index)] Option<Entity<Bus>>);

    #[derive(Component)]
    #[component(relation(on_target_destroyed = unlink))]
    struct Fragile(Option<Entity<Bus>>);

    impl Clone for Fragile {
        fn clone(&self) -> Self {
            panic!("boom")
        }
    }
    context!(Bus: Seat, Fragile);

    let mut bus = Context::<Bus>::new();
    let seat = bus.spawn(Seat(None));
    bus.spawn(Fragile(None));
    let taken = bus.create();
    let rider = bus.spawn((Seat(Some(taken)), Fragile(Some(taken))));
    let _kept = Collector::new(&mut bus, Matcher::all_of::<Fragile>().left().keep::<Fragile>());
    assert!(catch_unwind(AssertUnwindSafe(|| bus.destroy(taken))).is_err());
    assert!(!bus.contains(taken) && bus.components_of(rider).count() == 0 && bus.has::<Seat>(seat));
}
