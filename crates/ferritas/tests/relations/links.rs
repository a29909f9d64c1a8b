use crate::support::*;

#[test]
fn every_way_to_write_the_component_links_and_unlinks() {
    let (mut game, [red, blue, added, replaced]) = world();
    let spawned = game.spawn(ChildOf(red));
    game.add(added, ChildOf(red));
    game.replace(replaced, ChildOf(red));
    let copied = game.copy_of(added).spawn();
    assert_eq!(children(&game, red), [spawned, added, replaced, copied]);

    game.modify(added, |link: &mut ChildOf| link.0 = blue);
    game.swap::<ChildOf>(added, spawned);
    assert_eq!((children(&game, red), children(&game, blue)), (vec![replaced, copied, added], vec![spawned]));
    assert_eq!(ChildOf::target(&game, spawned), Some(blue));

    game.remove::<ChildOf>(copied);
    game.take::<ChildOf>(replaced);
    game.remove_all(added);
    game.destroy(spawned);
    assert_eq!((children(&game, red), children(&game, blue)), (vec![], vec![]));
    assert_eq!(ChildOf::target(&game, added), None);
}

#[test]
fn a_target_that_is_listed_twice_is_one_link() {
    let (mut game, [red, blue]) = world();
    let unit = game.spawn(MemberOf(vec![blue, red, blue]));
    assert_eq!(sources::<MemberOf>(&game, blue), [unit]);
    assert!(MemberOf::targets(&game, unit).eq([blue, red, blue]));
    game.destroy(blue);
    assert_eq!(game.get(unit), Some(&MemberOf(vec![red])));
}

#[test]
fn a_link_to_a_dead_entity_is_refused_and_changes_nothing() {
    let (mut game, [alive, dead, unit]) = world();
    game.destroy(dead);
    game.add(unit, MemberOf(vec![alive]));
    let error = game.try_add(unit, ChildOf(dead)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "cannot add ChildOf to Game entity 2: its target, Game entity 1, has been destroyed. Check with `contains` first."
    );
    let refused = [
        game.try_spawn(FiredBy(dead, 0)).map(drop),
        game.try_spawn(ChildOf(Entity::DANGLING)).map(drop),
        game.try_spawn_batch([ChildOf(alive), ChildOf(dead)]).map(drop),
        game.try_modify(unit, |squads: &mut MemberOf| squads.0 = vec![unit, dead]),
    ];
    assert_eq!(refused.map(|outcome| outcome.unwrap_err().kind()), [ErrorKind::DeadTarget; 4]);
    assert_eq!((game.len(), children(&game, alive), sources::<MemberOf>(&game, alive)), (2, vec![], vec![unit]));
}

#[test]
fn a_cycle_in_an_acyclic_relation_is_refused_however_it_would_close() {
    let (mut game, root, [child]) = family();
    let grandchild = game.spawn((ChildOf(child), Offset(1)));
    assert_eq!(
        game.try_add(root, ChildOf(grandchild)).unwrap_err().to_string(),
        "cannot add ChildOf to Game entity 0: the relation is acyclic, and its target, Game entity 2, is one of its \
         descendants. Unlink that first."
    );
    let refused = [
        game.try_add(root, ChildOf(root)),
        game.try_replace(child, ChildOf(grandchild)),
        game.try_swap::<ChildOf>(child, grandchild),
        game.copy_of(grandchild).try_to(root),
    ];
    assert_eq!(refused.map(|outcome| outcome.unwrap_err().kind()), [ErrorKind::Cycle; 4]);
    assert!(ChildOf::ancestors(&game, grandchild).eq([child, root]) && game.components_of(root).count() == 0);
}

#[test]
fn an_acyclic_relation_with_many_targets_takes_a_diamond_but_no_cycle() {
    let (mut game, [top]) = world();
    let [left, right] = [1, 2].map(|amount| game.spawn(Needs(vec![(top, amount)])));
    let bottom = game.spawn(Needs(vec![(left, 1), (right, 1)]));
    assert_eq!(game.try_add(top, Needs(vec![(bottom, 1)])).unwrap_err().kind(), ErrorKind::Cycle);
    game.modify(left, |needs: &mut Needs| needs.0.push((right, 1)));
    assert_eq!(sources::<Needs>(&game, right), [bottom, left]);
}

#[test]
fn a_target_shows_no_component_for_its_sources() {
    let (mut game, root, [child]) = family();
    assert_eq!(
        (Game::components().len(), game.components_of(root).count(), game.components_of(child).count()),
        (9, 0, 1)
    );
    assert_eq!(game.try_remove_by_index(child, 9).unwrap_err().kind(), ErrorKind::UnknownComponent);
    game.remove_all(root);
    let copy = game.copy_of(root).spawn();
    assert_eq!((children(&game, root), children(&game, copy)), (vec![child], vec![]));
}

#[test]
fn tools_follow_a_relation_by_its_lookup_index() {
    let (game, root, [child]) = family();
    let (link, plain) = (<Game as Has<ChildOf>>::INDEX, <Game as Has<Offset>>::INDEX);
    assert!(Game::components()[link].is_relation() && !Game::components()[plain].is_relation());
    assert!(game.inspect().sources(link, root).unwrap().eq([child]));
    assert!(game.inspect().targets(link, child).unwrap().eq([root]));
    assert!(game.inspect().sources(plain, root).is_none() && game.inspect().targets(99, child).is_none());
}

#[test]
fn a_generic_relation_serves_any_context() {
    #[derive(Component)]
    #[component(relation(on_target_destroyed = destroy))]
    struct Inside<C>(Entity<C>);

    impl<C> Clone for Inside<C> {
        fn clone(&self) -> Self {
            Self(self.0)
        }
    }
    context!(Ui: Inside<Ui>);

    let mut ui = Context::<Ui>::new();
    let window = ui.create();
    ui.spawn(Inside(window));
    ui.destroy(window);
    assert!(ui.is_empty());
}
