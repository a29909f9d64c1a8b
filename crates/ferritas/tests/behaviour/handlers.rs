//! What handlers hear, and in which order.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

/// Logs each event as its label, its old value and its new one.
fn transcript(game: &mut Context<Game>, events: &[(&'static str, On<Game>)]) -> Log<String> {
    let log = Log::new();
    for &(label, on) in events {
        let log = log.clone();
        game.on(on, move |_, event, _| {
            let show = |value: Option<_>| value.map_or("-".to_owned(), debug);
            log.push(format!("{label} {} {}", show(event.previous()), show(event.current())));
        });
    }
    log
}

fn group_transcript(game: &mut Context<Game>) -> Log<String> {
    let group = game.group(healthy());
    let exact = [("entered", On::Entered(group)), ("updated", On::Updated(group)), ("left", On::Left(group))];
    transcript(game, &[&exact[..], &[("added", On::Added(group)), ("removed", On::Removed(group))]].concat())
}

#[test]
fn replacing_a_members_component_fires_updated_and_neither_entered_nor_left() {
    on_every_path(|game| {
        let entity = game.spawn(Health(1));
        let log = group_transcript(game);
        game.replace(entity, Health(2));
        assert_eq!(log.take(), ["removed", "added", "updated"].map(|label| format!("{label} Health(1) Health(2)")));
    });
}

#[test]
fn entering_and_leaving_a_group_fire_with_the_value() {
    on_every_path(|game| {
        let log = group_transcript(game);
        let entity = game.spawn(Health(1));
        game.remove::<Health>(entity);
        assert_eq!(log.take(), ["added - Health(1)", "entered - Health(1)", "removed Health(1) -", "left Health(1) -"]);
    });
}

#[test]
fn groups_fire_in_the_order_created_and_the_entity_last() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn(Speed(0));
    let [older, newer] = [Matcher::all_of::<(Health, Speed)>(), healthy()].map(|matcher| game.group(matcher));
    let events = [("entity", On::ComponentAdded(entity)), ("newer", On::Added(newer)), ("older", On::Added(older))];
    let log = transcript(&mut game, &events);
    game.add(entity, Health(1));
    assert_eq!(log.take(), ["older - Health(1)", "newer - Health(1)", "entity - Health(1)"]);
}

#[test]
fn destroying_announces_itself_then_removes_in_declared_order_then_announces_the_end() {
    on_every_path(|game| {
        let entity = game.spawn((Speed(2), Health(1)));
        let own = [("lost", On::ComponentRemoved(entity)), ("gone", On::EntityDestroyed(entity))];
        let log = transcript(game, &[own, [("destroyed", On::Destroyed), ("destroying", On::Destroying)]].concat());
        game.destroy(entity);
        assert_eq!(log.take(), ["destroying - -", "lost Health(1) -", "lost Speed(2) -", "destroyed - -", "gone - -"]);
    });
}

#[test]
fn an_entity_is_whole_when_it_is_created_and_when_it_is_about_to_be_destroyed() {
    on_every_path(|game| {
        let log = Log::new();
        for on in [On::Created, On::Destroying, On::Destroyed] {
            let log = log.clone();
            game.on(on, move |game, event, _| log.push(debug(game.entity(event.entity()))));
        }
        let entity = game.spawn((Health(1), Frozen));
        game.destroy(entity);
        let whole = "Game entity 0 [Health(1), Frozen]";
        assert_eq!(log.take(), [whole, whole, "Game entity 0 (destroyed)"]);
    });
}

#[test]
fn a_handler_finds_every_group_and_index_current() {
    on_every_path(|game| {
        let [first, later] = [Matcher::all_of::<Cell>(), Matcher::all_of::<(Cell, Health)>()].map(|it| game.group(it));
        let log = Log::new();
        for on in [On::Entered(first), On::Left(first)] {
            let log = log.clone();
            game.on(on, move |game, _, _| log.push((game.members(later).len(), game.entities_with_cell(&1).len())));
        }
        let entity = game.spawn((Health(1), Cell(1)));
        game.entity_mut(entity).remove_cell().add_cell(1).destroy();
        assert_eq!(log.take(), [(1, 1), (0, 0), (1, 1), (0, 0)]);
    });
}

#[test]
fn a_new_group_is_announced() {
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    let writer = log.clone();
    game.on(On::GroupCreated, move |_, event, _| writer.push(event.group()));
    let group = game.group(healthy());
    assert_eq!(log.take(), [Some(group)]);
}

#[test]
fn the_handlers_of_an_entity_hear_no_other_and_end_with_it() {
    on_every_path(|game| {
        let (drops, [entity, other]) = (Log::new(), [1, 2].map(|n| game.spawn(Health(n))));
        let (log, captured) = (record(game, On::ComponentReplaced(entity)), drops.token("handler"));
        let subscription = game.on(On::ComponentAdded(entity), move |_, _, _| unreachable!("{}", captured.name()));
        game.replace(other, Health(0));
        game.destroy(entity);
        assert_eq!((subscription.is_active(), drops.take()), (false, vec!["handler"]));
        let successor = game.spawn(Health(3));
        game.entity_mut(successor).replace_health(4).add_speed(1);
        assert_eq!(log.take(), []);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn subscribing_to_a_dead_entity_is_refused() {
    let mut game = Context::<Game>::new();
    let on = On::ComponentAdded(game.create());
    game.destroy_all();
    let text = "cannot subscribe to Game entity 0: it has been destroyed. Check with `contains` first.";
    assert_refused!(game, game.on(on, |_, _, _| ()), game.try_on(on, |_, _, _| ()), DeadEntity, text);
}

#[test]
fn when_the_first_of_three_handlers_unsubscribes_itself_the_others_are_each_called_once() {
    on_every_path(|game| {
        let log = Log::new();
        for number in 1..=3 {
            let log = log.clone();
            game.on(On::Created, move |_, _, edits| {
                log.push(number);
                if number == 1 {
                    edits.unsubscribe();
                }
            });
        }
        game.spawn_batch([(), ()]);
        assert_eq!(log.take(), [1, 2, 3, 2, 3]);
    });
}

#[test]
fn a_token_unsubscribes_at_once_even_in_the_middle_of_an_event() {
    let mut game = Context::<Game>::new();
    let tokens: Log<ferritas::Subscription> = Log::new();
    let pending = tokens.clone();
    game.on(On::Created, move |_, _, _| pending.take().iter().for_each(|token| token.unsubscribe()));
    let doomed = game.on(On::Created, |_, _, _| panic!("it was unsubscribed"));
    tokens.push(doomed.clone());
    let last = record(&mut game, On::Created);
    let entity = game.create();
    assert_eq!((doomed.is_active(), last.take()), (false, vec![entity]));
}

#[test]
fn an_event_names_the_component_that_came_or_went() {
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    let entity = game.spawn(Speed(1));
    for event in [On::ComponentAdded(entity), On::ComponentRemoved(entity)] {
        let log = log.clone();
        game.on(event, move |_, event, _| log.push(event.component().map(|info| info.name())));
    }
    game.add(entity, Health(1));
    game.remove::<Speed>(entity);
    assert_eq!(log.take(), [Some("Health"), Some("Speed")]);
}

#[test]
fn the_event_of_a_group_names_that_group() {
    let (mut game, log) = (Context::<Game>::new(), Log::new());
    let (group, writer) = (game.group(healthy()), log.clone());
    game.on(On::Entered(group), move |_, event, _| writer.push(event.group()));
    game.spawn(Health(1));
    assert_eq!(log.take(), [Some(group)]);
}
