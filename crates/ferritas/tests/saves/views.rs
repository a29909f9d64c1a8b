//! What transient components, transient collectors and listeners make of a restore or a load.

use ferritas::prelude::*;

use crate::support::*;

#[derive(Contexts)]
struct Screen {
    game: Context<Game>,
    #[contexts(skip)]
    heard: Vec<String>,
}

impl Screen {
    fn new() -> Self {
        let mut game = Context::<Game>::new();
        game.listen::<Health>().added(|screen: &mut Self, entity, health| {
            screen.heard.push(format!("{entity} has {}", health.0));
        });
        game.listen::<Health>().removed(|screen: &mut Self, entity| screen.heard.push(format!("{entity} is gone")));
        Self { game, heard: Vec::new() }
    }

    fn hear(&mut self) -> Vec<String> {
        self.notify_listeners();
        std::mem::take(&mut self.heard)
    }
}

/// Calls `test` with each way to mark a moment, which gives a function that goes back to it.
fn each_way(test: impl Fn(&dyn Fn(&Screen) -> Box<dyn Fn(&mut Screen)>)) {
    test(&|screen| {
        let snapshot = screen.snapshot();
        Box::new(move |screen| screen.restore(&snapshot))
    });
    for format in FORMATS {
        test(&|screen| {
            let save = saved(screen, format);
            Box::new(move |screen| load(screen, &save).unwrap())
        });
    }
}

#[test]
fn a_transient_component_stays_only_on_an_entity_that_is_alive_at_both_moments() {
    each_way(|mark| {
        let mut screen = Screen::new();
        let [stays, returns] = [1, 2].map(|number| screen.game.spawn((Health(1), Sprite(number))));
        let go_back = mark(&screen);
        screen.game.replace(stays, Sprite(10));
        screen.game.destroy(returns);
        screen.game.spawn((Health(1), Sprite(3)));
        go_back(&mut screen);
        assert!(screen.game.contains(returns));
        assert_eq!(screen.game.read::<(Entity<Game>, &Sprite)>().collect::<Vec<_>>(), [(stays, &Sprite(10))]);

        screen.game.destroy(stays);
        assert_eq!(screen.game.read::<&Sprite>().count(), 0);
    });
}

#[test]
fn listeners_hear_what_appeared_vanished_or_may_have_changed() {
    each_way(|mark| {
        let mut screen = Screen::new();
        let [changed, returns] = [1, 2].map(|health| screen.game.spawn(Health(health)));
        let go_back = mark(&screen);
        screen.game.spawn(Health(3));
        screen.game.replace(changed, Health(9));
        screen.game.destroy(returns);
        screen.hear();
        go_back(&mut screen);
        assert_eq!(screen.hear(), ["0v1 has 1", "1v1 has 2", "2v1 is gone"]);
        assert_eq!(screen.hear(), [""; 0]);
    });
}

#[test]
fn withheld_listeners_hear_nothing_of_what_came_and_went_in_replayed_frames() {
    each_way(|mark| {
        let mut screen = Screen::new();
        let go_back = mark(&screen);
        let play = |screen: &mut Screen| {
            let explosion = screen.game.spawn(Health(0));
            let mut heard = screen.hear();
            screen.game.destroy(explosion);
            heard.extend(screen.hear());
            heard
        };
        assert_eq!(play(&mut screen), ["0v1 has 0", "0v1 is gone"]);

        go_back(&mut screen);
        screen.withhold_listeners(true);
        assert_eq!(play(&mut screen), [""; 0]);
        screen.game.spawn(Health(5));
        screen.withhold_listeners(false);
        assert_eq!(screen.hear(), ["0v2 has 5"]);
    });
}

#[test]
fn a_rewound_handle_that_names_another_entity_is_heard_to_go_and_then_to_come() {
    each_way(|mark| {
        let mut screen = Screen::new();
        let go_back = mark(&screen);
        let first = screen.game.spawn((Health(1), Sprite(1)));
        screen.hear();
        go_back(&mut screen);
        assert_eq!(screen.game.spawn(Health(2)), first);
        assert_eq!(screen.hear(), ["0v1 is gone", "0v1 has 2"]);
        assert_eq!(screen.game.get::<Sprite>(first), None);
    });
}

#[test]
fn a_jump_to_another_branch_takes_the_view_from_a_handle_that_names_another_entity() {
    each_way(|mark| {
        let mut screen = Screen::new();
        let to_the_start = mark(&screen);
        let orc = screen.game.spawn((Health(1), Team(1)));
        let to_the_orc = mark(&screen);
        to_the_start(&mut screen);
        assert_eq!(screen.game.spawn((Health(2), Sprite(2))), orc);
        screen.hear();
        to_the_orc(&mut screen);
        assert_eq!(screen.hear(), ["0v1 is gone", "0v1 has 1"]);
        assert_eq!(screen.game.get::<Sprite>(orc), None);
    });
}

#[test]
fn a_snapshot_tells_apart_even_entities_of_one_handle_and_one_shape() {
    let mut game = Context::<Game>::new();
    let start = game.snapshot();
    let first = game.spawn(Health(1));
    let branch = game.snapshot();
    game.restore(&start);
    assert_eq!(game.spawn((Health(1), Sprite(2))), first);
    game.restore(&branch);
    assert_eq!(game.get::<Sprite>(first), None);
}

#[test]
fn a_transient_collector_keeps_what_it_had_pending_and_marks_a_reborn_handle() {
    each_way(|mark| {
        let mut screen = Screen::new();
        let stays = screen.game.spawn(Team(1));
        let mut view = Collector::new(&mut screen.game, Matcher::all_of::<Stunned>().entered().transient());
        screen.game.set::<Stunned>(stays, true);
        let go_back = mark(&screen);
        let first = screen.game.spawn(Stunned);
        go_back(&mut screen);
        screen.game.spawn(Stunned);
        let batch = view.drain(&mut screen.game);
        assert_eq!((&*batch, batch.is_reborn(stays), batch.is_reborn(first)), ([stays, first].as_slice(), false, true));
    });
}

#[test]
fn the_views_of_vanished_entities_go_to_the_collector_that_takes_them_over() {
    each_way(|mark| {
        let mut screen = Screen::new();
        let mut fading = Collector::new(&mut screen.game, Matcher::all_of::<Sprite>().left().take_over::<Sprite>());
        screen.game.spawn((Health(1), Sprite(1)));
        let go_back = mark(&screen);
        let vanishes = screen.game.spawn((Health(1), Sprite(2)));
        go_back(&mut screen);
        let mut batch = fading.drain(&mut screen.game);
        assert_eq!(*batch, [vanishes]);
        assert_eq!(batch.take::<Sprite>().collect::<Vec<_>>(), [(vanishes, Sprite(2))]);
    });
}

#[test]
fn the_listener_of_one_entity_ends_if_that_vanishes_and_stays_if_it_stays() {
    each_way(|mark| {
        let mut screen = Screen::new();
        let stays = screen.game.spawn(Health(1));
        let go_back = mark(&screen);
        let vanishes = screen.game.spawn(Health(1));
        let tokens =
            [stays, vanishes].map(|one| screen.game.listen::<Health>().of(one).added(|_: &mut Screen, _, _| ()));
        go_back(&mut screen);
        assert_eq!(tokens.map(|token| token.is_active()), [true, false]);
    });
}

#[test]
fn an_index_over_a_transient_component_lists_the_entities_that_keep_theirs() {
    each_way(|mark| {
        let mut screen = Screen::new();
        let visible = screen.game.add_index(Matcher::all_of::<(Team, Sprite)>(), |keys| keys.get::<Team>().unwrap().0);
        let [stays, returns] = [1, 2].map(|number| screen.game.spawn((Team(1), Sprite(number))));
        let go_back = mark(&screen);
        screen.game.destroy(returns);
        screen.game.replace(stays, Team(2));
        go_back(&mut screen);
        assert_eq!(screen.game.lookup(visible, &1).collect::<Vec<_>>(), [stays]);
    });
}

#[test]
fn a_view_stays_through_a_load_and_a_later_restore_only_if_its_entity_did() {
    let mut game = Context::<Game>::new();
    let start = game.snapshot();
    game.restore(&start);
    let stays = game.spawn((Health(1), Sprite(1)));
    let (older, save) = (game.snapshot(), json(&game));
    load(&mut game, &save).unwrap();
    game.restore(&older);
    assert_eq!(game.get::<Sprite>(stays), Some(&Sprite(1)));

    // This time the load brings another entity under that handle.
    let mut other = Context::<Game>::new();
    assert_eq!(other.spawn(Team(1)), stays);
    load(&mut game, json(&other)).unwrap();
    game.add(stays, Sprite(2));
    game.restore(&older);
    assert_eq!(game.get::<Sprite>(stays), None);
}

#[test]
fn a_trigger_is_transient_if_either_side_of_or_is() {
    let [plain, view] = [|trigger| trigger, ferritas::Trigger::transient];
    for (left, right) in [(plain, view), (view, plain)] {
        let (mut game, stunned) = (Context::<Game>::new(), || Matcher::all_of::<Stunned>().entered());
        let mut collector = Collector::new(&mut game, left(stunned()).or(right(stunned())));
        let start = game.snapshot();
        let entity = game.spawn(Stunned);
        game.restore(&start);
        assert_eq!(*collector.drain(&mut game), [entity]);
    }
}

#[test]
fn the_handler_of_one_entity_stays_through_a_restore_in_a_context_without_views() {
    let mut game = Context::<Game>::new();
    let entity = game.create();
    let (start, token) = (game.snapshot(), game.on(On::EntityDestroyed(entity), |_, _, _| ()));
    game.restore(&start);
    assert!(token.is_active());
}
