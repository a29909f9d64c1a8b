//! Matchers, groups and walks.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

type M = Matcher<Game>;

#[test]
fn a_matcher_selects_by_all_of_any_of_and_none_of() {
    let mut game = Context::<Game>::new();
    // The bits of an entity's number say which of the three it has.
    for number in 0..8 {
        let entity = game.create();
        (number & 1 != 0).then(|| game.add(entity, Health(0)));
        (number & 2 != 0).then(|| game.add(entity, Speed(0)));
        game.set::<Frozen>(entity, number & 4 != 0);
    }
    let selected = |matcher: M| -> Vec<_> {
        let members = game.members(&matcher).in_creation_order();
        assert_eq!(game.members(&matcher).len(), members.len());
        members.into_iter().map(|entity| game.creation_index(entity).unwrap()).collect()
    };
    assert_eq!(selected(M::all_of::<(Health, Speed)>()), [3, 7]);
    assert_eq!(selected(M::any_of::<(Health, Speed)>()), [1, 2, 3, 5, 6, 7]);
    assert_eq!(selected(M::all_of::<()>().none_of::<(Health, Frozen)>()), [0, 2]);
    assert_eq!(selected(M::all_of::<Frozen>().and_any_of::<(Health, Speed)>()), [5, 6, 7]);
    assert_eq!(selected(M::any_of::<(Health, Speed)>().and_any_of::<(Speed, Frozen)>()), [2, 3, 5, 6, 7]);
    assert!(selected(healthy().none_of::<Health>()).is_empty());
}

#[test]
fn one_matcher_however_it_is_built_gives_one_group() {
    let mut game = Context::<Game>::new();
    let created = record(&mut game, On::GroupCreated);
    let (speed, frozen) = (M::all_of::<Speed>(), M::all_of::<Frozen>());
    let group = game.group(M::all_of::<(Health, Speed)>().none_of::<Frozen>());
    assert_eq!(game.group(M::all_of::<(Speed, Health, Speed)>().none_of::<Frozen>()), group);
    assert_eq!(game.group(healthy().and(&speed).and_not(&frozen)), group);
    assert_eq!(game.group(M::from_indices(&[1, 0], &[], &[2])), group);
    assert_eq!((game.groups().collect(), created.take().len()), (vec![group], 1));
    assert_eq!(healthy().or(&speed), M::any_of::<(Speed, Health)>());
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn matchers_that_do_not_combine_and_unknown_lookup_indices_are_refused() {
    let (game, both) = (Context::<Game>::new(), M::all_of::<(Health, Speed)>());
    let text = |call| {
        format!("cannot use the Game matcher all(Health, Speed) with `{call}`. Give one component or a plain any-of.")
    };
    assert_refused!(game, healthy().or(&both), healthy().try_or(&both), InvalidMatcher, text("or"));
    assert_refused!(game, healthy().and_not(&both), healthy().try_and_not(&both), InvalidMatcher, text("and_not"));
    let text = "Game has no component at lookup index 99: it has 12. Take the index from `Game::components()`.";
    assert_refused!(
        game,
        M::from_indices(&[], &[99], &[]),
        M::try_from_indices(&[], &[99], &[]),
        UnknownComponent,
        text
    );
}

#[test]
fn a_group_is_current_after_every_call() {
    on_every_path(|game| {
        let entity = game.spawn(Health(1));
        let group = game.group(healthy().none_of::<Frozen>());
        let state = |game: &Context<Game>| {
            let members = game.members(group);
            (members.len(), members.is_empty(), members.contains(entity), members.single())
        };
        assert_eq!(state(game), (1, false, true, Some(entity)));
        game.set::<Frozen>(entity, true);
        assert_eq!(state(game), (0, true, false, None));
        game.set::<Frozen>(entity, false);
        assert_eq!(state(game), (1, false, true, Some(entity)));
        game.destroy(entity);
        assert_eq!(state(game), (0, true, false, None));
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn asking_for_the_single_member_of_several_is_refused() {
    let mut game = Context::<Game>::new();
    game.spawn_batch((0..3).map(Health));
    let text = "cannot get a single Game entity: 3 entities match all(Health). Iterate over them instead.";
    assert_refused!(
        game,
        game.members(&healthy()).single(),
        game.members(&healthy()).try_single(),
        SeveralEntities,
        text
    );
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_group_of_another_instance_is_refused() {
    let group = Context::<Game>::new().group(healthy());
    let mut other = Context::<Game>::new();
    other.group(M::all_of::<Speed>());
    assert_eq!(
        panic_text(|| other.members(group).len()),
        "Game group 0 belongs to another instance of Game. Ask this one for it with `group`."
    );
}

/// Each ends an entity that has `Health`, `Speed` and `Dead`.
const ENDINGS: [Edit; 4] = [
    |game, entity| game.destroy(entity),
    |game, _| game.destroy_members(&healthy()),
    |game, _| game.reset(),
    |game, _| game.run_cleanups(),
];

fn excluding_groups(game: &mut Context<Game>) -> [Group<Game>; 3] {
    [M::all_of::<Speed>().none_of::<Health>(), healthy().none_of::<Speed>(), M::all_of::<()>().none_of::<Health>()]
        .map(|matcher| game.group(matcher))
}

#[test]
fn a_dying_entity_is_not_collected_for_a_none_of_group() {
    for end in ENDINGS {
        on_every_path(|game| {
            let mut collectors = excluding_groups(game).map(|group| Collector::new(game, group.added_or_removed()));
            let entity = game.spawn((Health(1), Speed(1), Dead));
            end(game, entity);
            assert!(game.is_empty());
            collectors.iter_mut().for_each(|collector| assert_eq!(drain(collector, game), []));
        });
    }
}

#[test]
fn no_handler_sees_a_dying_entity_in_a_none_of_group() {
    for end in ENDINGS {
        on_every_path(|game| {
            let groups = excluding_groups(game);
            let entered = groups.map(|group| record(game, On::Added(group)));
            let (entity, members) = (game.spawn((Health(1), Speed(1), Dead)), Log::new());
            let log = members.clone();
            game.on(On::ComponentRemoved(entity), move |game, _, _| {
                log.push(groups.iter().map(|&group| game.members(group).len()).sum::<usize>());
            });
            end(game, entity);
            assert_eq!(members.take(), [0, 0, 0]);
            entered.iter().for_each(|log| assert_eq!(log.take(), []));
        });
    }
}

#[test]
fn a_walk_visits_the_members_it_began_with_skips_the_destroyed_and_reads_current_values() {
    on_every_path(|game| {
        let [first, destroyed, left, changed] = [0, 1, 2, 3].map(|n| game.spawn(Health(n)));
        let mut visited = Vec::new();
        game.walk(&healthy(), |game, entity| {
            visited.push((entity, game.get(entity).copied()));
            if entity == first {
                game.destroy(destroyed);
                game.spawn(Health(9));
                game.remove::<Health>(left);
                game.replace(changed, Health(30));
            }
        });
        assert_eq!(visited, [(first, Some(Health(0))), (left, None), (changed, Some(Health(30)))]);
    });
}

#[test]
fn walks_nest() {
    let mut game = Context::<Game>::new();
    game.spawn_batch([0; 3].map(Health));
    game.walk(&healthy(), |game, _| {
        game.walk(&healthy(), |game, entity| game.modify(entity, |it: &mut Health| it.0 += 1))
    });
    assert_eq!(healths(&game), [3, 3, 3]);
}

#[test]
fn a_plain_any_of_may_stand_on_either_side_of_or_and_after_and_not() {
    let either = || Matcher::<Game>::any_of::<(Speed, Frozen)>();
    let any = Matcher::any_of::<(Health, Speed, Frozen)>();
    assert_eq!([healthy().or(&either()), either().or(&healthy())], [any.clone(), any]);
    assert_eq!(healthy().and_not(&either()), healthy().none_of::<(Speed, Frozen)>());
}

#[test]
fn a_matcher_prints_an_empty_all_only_when_it_requires_nothing() {
    let either = Matcher::<Game>::any_of::<(Speed, Frozen)>();
    let texts = [Matcher::all_of::<()>(), healthy().and(&either), either].map(|matcher| matcher.to_string());
    assert_eq!(texts, ["all()", "all(Health) any(Frozen, Speed)", "any(Frozen, Speed)"]);
}
