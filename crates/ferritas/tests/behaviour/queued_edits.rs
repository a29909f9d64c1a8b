//! The edits that handlers queue.

use std::error::Error;

use ferritas::ErrorKind;
use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn when_a_handler_destroys_an_entity_during_its_spawn_the_handle_is_dead_and_nothing_holds_it() {
    type Parts = (Token, Chest, Cell, Id);
    type Spawn = fn(&mut Context<Game>, Parts) -> Entity<Game>;
    let spawners: [Spawn; 3] = [
        |game, parts| game.spawn(parts),
        |game, (token, chest, cell, id)| game.build().with(token).with(chest).with(cell).with(id).spawn(),
        |game, parts| game.spawn_batch([parts])[0],
    ];
    for spawn in spawners {
        on_every_path(|game| {
            let (drops, tokens) = (Log::new(), game.group(Matcher::all_of::<Token>()));
            game.on(On::Added(tokens), |_, event, edits| edits.destroy(event.entity()));
            let entity = spawn(game, (drops.token("a"), Chest::of(drops.token("b")), Cell(1), Id(1)));
            assert_eq!((game.contains(entity), drops.take()), (false, vec!["a", "b"]));
            assert!(game.members(tokens).is_empty() && game.members(&Matcher::all_of::<Chest>()).is_empty());
            assert!(game.entities_with_cell(&1).is_empty() && game.entity_with_id(&1).is_none());
        });
    }
}

#[test]
fn when_the_first_handler_destroys_the_entity_the_second_sees_it_whole_and_its_edits_are_skipped() {
    let changes: [Edit; 3] = [
        |game, entity| game.replace(entity, Health(0)),
        |game, entity| game.modify(entity, |health: &mut Health| health.0 = 0),
        |game, _| game.query::<&mut Health>().for_each(|health| health.0 = 0),
    ];
    for change in changes {
        on_every_path(|game| {
            let (entity, group, log) = (game.spawn((Health(1), Speed(2))), game.group(healthy()), Log::new());
            let writer = log.clone();
            game.on(On::Updated(group), |_, event, edits| edits.destroy(event.entity()));
            game.on(On::Updated(group), move |game, event, edits| {
                writer.push(debug(game.entity(event.entity())));
                edits.spawn(Speed(7));
                edits.add(entity, Frozen);
                edits.replace(entity, Speed(3));
                edits.modify(entity, |speed: &mut Speed| speed.0 = 4);
                edits.set::<Frozen>(entity, true);
                edits.remove::<Speed>(entity);
                edits.destroy(entity);
            });
            change(game, entity);
            assert_eq!(log.take(), ["Game entity 0 [Health(0), Speed(2)]"]);
            let left: Vec<_> = game.entities().map(|entity| debug(game.entity(entity))).collect();
            assert_eq!(left, ["Game entity 1 [Speed(7)]"]);
        });
    }
}

#[test]
fn edits_run_before_the_call_returns_in_the_order_their_handlers_subscribed() {
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    let [fires_first, fires_last] = [healthy(), Matcher::any_of::<(Health, Speed)>()].map(|it| game.group(it));
    for (group, first, second) in [(fires_last, "a", "b"), (fires_first, "c", "d")] {
        let log = log.clone();
        game.on(On::Added(group), move |_, _, edits| {
            edits.run(log.step(first));
            edits.run(log.step(second));
        });
    }
    game.spawn(Health(1));
    assert_eq!(log.take(), ["a", "b", "c", "d"]);
}

#[test]
fn a_chain_of_edits_runs_to_its_end_before_the_call_returns() {
    on_every_path(|game| {
        let group = game.group(healthy());
        game.on(On::Added(group), |game, event, edits| match game.entity(event.entity()).health() {
            Health(0) => {}
            Health(left) => edits.replace(event.entity(), Health(left - 1)),
        });
        game.spawn(Health(1000));
        assert_eq!(healths(game), [0]);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_refused_edit_ends_the_queue_with_an_error_that_names_the_handler_and_earlier_changes_stand() {
    fn equip(_: &Context<Game>, event: ferritas::Event<Game>, edits: &mut ferritas::Edits<Game>) {
        edits.add(event.entity(), Speed(1));
        edits.add(event.entity(), Speed(2));
        edits.add(event.entity(), Frozen);
    }
    let equipped = || {
        let mut game = Context::<Game>::new();
        game.on(On::Created, equip);
        (game, line!() - 1)
    };
    let (mut game, line) = equipped();
    let error = game.try_spawn(Health(0)).unwrap_err();
    let cause = "cannot add Speed to Game entity 0: it already has one. Use `replace` to overwrite it.";
    let text =
        format!("an edit queued by the handler `equip` (subscribed at {}:{line}:14) was refused: {cause}", file!());
    assert_eq!((error.kind(), error.to_string()), (ErrorKind::QueuedEdit, text.clone()));
    assert_eq!(error.source().unwrap().to_string(), cause);
    assert_eq!(panic_text(|| equipped().0.spawn(Health(0))), text);
    let entity = game.entities().next().unwrap();
    game.add(entity, Cell(1));
    assert_eq!(debug(game.entity(entity)), "Game entity 0 [Health(0), Speed(1), Cell(1)]");
}

#[test]
fn a_query_returns_the_error_of_a_queued_edit_when_it_is_finished_by_hand() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn(Health(1));
    game.on(On::ComponentReplaced(entity), move |_, _, edits| edits.remove::<Speed>(entity));
    let mut query = game.query::<&mut Health>();
    query.for_each(|health| health.0 = 2);
    assert_eq!((query.try_finish().unwrap_err().kind(), healths(&game)), (ErrorKind::QueuedEdit, vec![2]));
}

#[test]
fn a_runaway_chain_ends_with_an_error_that_names_the_handler() {
    fn echo(_: &Context<Game>, event: ferritas::Event<Game>, edits: &mut ferritas::Edits<Game>) {
        edits.replace(event.entity(), Health(1));
    }
    let mut game = Context::<Game>::new();
    let entity = game.spawn(Health(0));
    let echoing = game.on(On::ComponentReplaced(entity), echo);
    let place = format!("{}:{}:24", file!(), line!() - 1);
    let error = game.try_replace(entity, Health(1)).unwrap_err();
    let text = format!(
        "the handlers of Game keep triggering each other: stopped at an edit of `echo` (subscribed at {place}). \
         Make it queue an edit only when that changes something."
    );
    assert_eq!((error.kind(), error.to_string()), (ErrorKind::RunawayChain, text));
    echoing.unsubscribe();
    game.replace(entity, Health(5));
    assert_eq!(healths(&game), [5]);
}

#[test]
fn a_failed_edit_ends_the_chain_and_the_edits_that_never_ran_are_dropped() {
    let (mut game, drops) = (Context::<Game>::new(), Log::new());
    let (entity, tokens) = (game.create(), drops.clone());
    game.on(On::Created, move |_, _, edits| {
        edits.add(entity, Speed(1));
        edits.remove::<Frozen>(entity);
    });
    game.on(On::ComponentAdded(entity), move |_, _, edits| {
        let token = tokens.token("unused");
        edits.run(move |game| game.replace(entity, token));
    });
    assert_eq!(game.try_spawn(Health(1)).unwrap_err().kind(), ErrorKind::QueuedEdit);
    assert_eq!((game.has::<Token>(entity), drops.take()), (false, vec!["unused"]));
}

#[test]
fn very_many_edits_from_one_handler_are_not_a_runaway_chain() {
    const EDITS: usize = 110_000;
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    let (entity, writer) = (game.create(), log.clone());
    game.on(On::Destroyed, move |_, _, edits| {
        (0..EDITS).for_each(|_| edits.run(|_| ()));
        edits.run(writer.step::<Context<Game>>("last"));
    });
    game.destroy(entity);
    assert_eq!(log.take(), ["last"]);
}

#[test]
fn a_chain_is_stopped_exactly_past_the_stated_limit() {
    let mut game = Context::<Game>::new();
    let (entity, group) = (game.spawn_batch([0, 0, 0].map(Health))[0], game.group(healthy()));
    game.on(On::Updated(group), move |_, _, edits| edits.modify(entity, |health: &mut Health| health.0 += 1));
    assert_eq!(game.try_replace(entity, Health(0)).unwrap_err().kind(), ErrorKind::RunawayChain);
    assert_eq!(game.entity(entity).health().0, 100_000 + 16 * (3 + 1));
}
