use std::collections::BTreeSet;
use std::hash::Hash;

use ferritas::prelude::*;
use ferritas::save::Options;
use ferritas::timeline::Timeline;
use ferritas::view::{Change, EntityViews, Presenter};

use crate::support::*;

/// Notes what it is asked to do. With `TAGGED`, tags are identities.
#[derive(Default)]
struct Stage<const TAGGED: bool> {
    calls: Vec<String>,
    made: usize,
    freed: usize,
}

struct Sprite {
    number: usize,
    shows: (Tag, Position, Option<Shield>),
    visible: bool,
}

impl<const TAGGED: bool> Presenter<Game> for Stage<TAGGED> {
    type Components = (Tag, Position, Option<Shield>);
    type View = Sprite;

    fn make(&mut self, _: Entity<Game>, &shows: &Self::Components) -> Sprite {
        self.made += 1;
        self.calls.push(format!("make {}", self.made));
        Sprite { number: self.made, shows, visible: true }
    }

    fn update(&mut self, sprite: &mut Sprite, change: Change<'_, Game, Self::Components>) {
        assert!(*change.previous() == sprite.shows && *change.current() != sprite.shows);
        sprite.shows = *change.current();
        let correction = change.correction().map(|right| format!(", was really at {}", right.1.0));
        self.calls.push(format!("move {} to {}{}", sprite.number, sprite.shows.1.0, correction.unwrap_or_default()));
    }

    fn set_visible(&mut self, sprite: &mut Sprite, visible: bool) {
        assert_ne!(std::mem::replace(&mut sprite.visible, visible), visible);
        self.calls.push(format!("{} {}", if visible { "show" } else { "hide" }, sprite.number));
    }

    fn free(&mut self, sprite: Sprite) {
        assert!(!sprite.visible);
        self.freed += 1;
        self.calls.push(format!("free {}", sprite.number));
    }

    fn matcher() -> Matcher<Game> {
        Matcher::all_of::<Tag>().none_of::<Health>()
    }

    fn identity(components: &Self::Components) -> Option<impl Hash> {
        TAGGED.then_some(components.0)
    }
}

struct Rig<const TAGGED: bool> {
    game: Context<Game>,
    timeline: Timeline<Context<Game>>,
    views: EntityViews<Game, Stage<TAGGED>>,
    stage: Stage<TAGGED>,
}

impl<const TAGGED: bool> Rig<TAGGED> {
    /// Starts with entities whose views have been made.
    fn new(count: u32) -> (Self, Vec<Entity<Game>>) {
        let mut game = Context::new();
        let entities = game.spawn_batch((0..count).map(|tag| (Tag(tag), Position(0))));
        let mut timeline = Timeline::new(&mut game);
        let mut rig =
            Self { views: EntityViews::new(&mut game, &mut timeline), game, timeline, stage: Stage::default() };
        assert_eq!(rig.draw().len(), count as usize);
        (rig, entities)
    }

    fn frame<R>(&mut self, play: impl FnOnce(&mut Context<Game>) -> R) -> R {
        let result = play(&mut self.game);
        self.timeline.commit(&mut self.game);
        result
    }

    fn seek(&mut self, frame: u64) {
        self.timeline.seek(&mut self.game, frame);
    }

    fn draw(&mut self) -> Vec<String> {
        self.views.update(&mut self.game, &self.timeline, &mut self.stage);
        std::mem::take(&mut self.stage.calls)
    }
}

const NOTHING: [&str; 0] = [];

#[test]
fn a_view_is_made_updated_hidden_and_freed_once_the_death_is_confirmed() {
    let (mut rig, _) = Rig::<false>::new(0);
    let hero = rig.frame(|game| game.spawn((Tag(0), Position(0))));
    assert_eq!(rig.draw(), ["make 1"]);
    rig.frame(|game| game.replace(hero, Position(1)));
    assert_eq!(rig.draw(), ["move 1 to 1"]);
    rig.frame(|game| game.destroy(hero));
    assert_eq!(rig.draw(), ["hide 1"]);
    rig.timeline.confirm(2);
    assert_eq!(rig.draw(), NOTHING);
    rig.timeline.confirm(3);
    assert_eq!(rig.draw(), ["free 1"]);
}

#[test]
fn optional_components_and_the_matcher_are_followed() {
    let (mut rig, entities) = Rig::<false>::new(1);
    for shielded in [true, false] {
        rig.frame(|game| game.set::<Shield>(entities[0], shielded));
        rig.draw();
        assert_eq!(rig.views.get(entities[0]).unwrap().shows.2.is_some(), shielded);
    }
    rig.frame(|game| game.add(entities[0], Health(1)));
    assert_eq!(rig.draw(), ["hide 1"]);
}

#[test]
fn a_replay_that_ends_where_the_views_stand_tells_them_nothing() {
    let (mut rig, entities) = Rig::<false>::new(100);
    for _ in 0..2 {
        rig.draw();
        rig.seek(0);
        rig.frame(|game| game.query::<&mut Position>().for_each(|position| position.0 += 1));
        rig.frame(|game| (game.destroy(entities[0]), game.spawn((Tag(100), Position(0)))));
    }
    assert_eq!(rig.draw(), NOTHING);
}

#[test]
fn an_undone_death_gets_its_own_view_back() {
    let (mut rig, entities) = Rig::<false>::new(1);
    rig.frame(|game| game.destroy(entities[0]));
    assert_eq!(rig.draw(), ["hide 1"]);
    rig.seek(0);
    rig.frame(|_| ());
    assert_eq!(rig.draw(), ["show 1"]);
}

#[test]
fn a_view_is_kept_until_the_death_that_a_replay_has_put_off_is_confirmed() {
    let (mut rig, entities) = Rig::<false>::new(1);
    rig.frame(|game| game.destroy(entities[0]));
    rig.draw();
    rig.seek(0);
    rig.frame(|_| ());
    rig.frame(|game| game.destroy(entities[0]));
    rig.timeline.confirm(1);
    assert_eq!(rig.draw(), NOTHING);
    rig.seek(1);
    assert_eq!(rig.draw(), ["show 1"]);
}

#[test]
fn a_view_learns_by_how_much_it_was_wrong_apart_from_ordinary_motion() {
    let (mut rig, entities) = Rig::<false>::new(2);
    let walk = |speeds: [i32; 2]| {
        let entities = &entities;
        move |game: &mut Context<Game>| {
            (0..2).for_each(|n| game.modify(entities[n], |at: &mut Position| at.0 += speeds[n]))
        }
    };
    rig.frame(walk([1, 1]));
    rig.draw();
    rig.seek(0);
    (0..2).for_each(|_| rig.frame(walk([1, 5])));
    assert_eq!(rig.draw(), ["move 1 to 2", "move 2 to 10, was really at 5"]);
    rig.frame(walk([0, 5]));
    assert_eq!(rig.draw(), ["move 2 to 15"]);
}

/// The replay spawns another entity first, which takes the handle of the one that was shown.
fn handles_shifted<const TAGGED: bool>() -> Vec<String> {
    let (mut rig, _) = Rig::<TAGGED>::new(0);
    let first = rig.frame(|game| game.spawn((Tag(1), Position(10))));
    rig.draw();
    rig.seek(0);
    let both = rig.frame(|game| game.spawn_batch([(Tag(2), Position(20)), (Tag(1), Position(10))]));
    assert_eq!(both[0], first);
    rig.draw()
}

#[test]
fn a_young_view_stays_with_its_handle_or_follows_its_identity() {
    assert_eq!(handles_shifted::<false>(), ["move 1 to 20, was really at 20", "make 2"]);
    assert_eq!(handles_shifted::<true>(), ["make 2"]);
}

#[test]
fn the_view_of_an_entity_that_really_died_goes_to_no_other_with_its_identity() {
    let (mut rig, _) = Rig::<true>::new(0);
    rig.frame(|game| game.spawn((Tag(1), Position(0))));
    rig.draw();
    rig.seek(0);
    let first = rig.frame(|game| game.spawn((Tag(1), Position(0))));
    rig.frame(|game| (game.destroy(first), game.spawn((Tag(1), Position(9)))));
    assert_eq!(rig.draw(), ["make 2", "hide 1"]);
}

#[test]
fn an_entity_that_takes_another_identity_gets_another_view_and_the_old_one_is_freed() {
    let (mut rig, entities) = Rig::<true>::new(1);
    rig.frame(|game| game.replace(entities[0], Tag(7)));
    assert_eq!(rig.draw(), ["make 2", "hide 1"]);
    rig.frame(|game| game.replace(entities[0], Position(1)));
    rig.timeline.confirm(1);
    assert_eq!(rig.draw(), ["move 2 to 1", "free 1"]);
}

/// Two players fire shots that fly for six frames. The second player's inputs are often guessed wrongly.
fn play_with_wrong_guesses<const TAGGED: bool>(seed: u64) -> (usize, usize) {
    let (mut dice, (mut rig, _)) = (fastrand::Rng::with_seed(seed), Rig::<TAGGED>::new(0));
    let (mut inputs, mut ever_shown) = (Vec::<[bool; 2]>::new(), BTreeSet::new());
    for present in 1..=120_usize {
        let from = dice.usize(present.saturating_sub(5)..present);
        inputs.push([present < 100 && dice.bool(), false]);
        inputs[from][1] = present < 100 && dice.bool();
        rig.seek(from as u64);
        for (frame, fire) in inputs.iter().enumerate().skip(from) {
            rig.frame(|game| {
                game.walk(&Matcher::all_of::<Position>(), |game, shot| match game.entity(shot).position().0 {
                    5 => game.destroy(shot),
                    at => game.replace(shot, Position(at + 1)),
                });
                let shots = [1, 0].into_iter().filter(|&player| fire[player]);
                game.spawn_batch(shots.map(|player| (Tag((frame * 2 + player) as u32), Position(0))));
            });
        }
        rig.timeline.confirm(present.saturating_sub(4) as u64);
        rig.draw();
        for (entity, &tag, &position) in rig.game.read::<(Entity<Game>, &Tag, &Position)>() {
            let sprite = rig.views.get(entity).unwrap();
            assert!(sprite.visible && sprite.shows == (tag, position, None), "seed {seed}");
            ever_shown.insert(tag.0);
        }
        assert_eq!(rig.views.iter().len(), rig.game.len());
    }
    assert_eq!(rig.stage.freed, rig.stage.made, "seed {seed}");
    (rig.stage.made, ever_shown.len())
}

#[test]
fn under_wrong_guesses_the_views_match_the_world_and_each_entity_needs_only_one() {
    for seed in 0..20 {
        let (made, needed) = play_with_wrong_guesses::<true>(seed);
        assert_eq!(made, needed, "seed {seed}");
        let (made, needed) = play_with_wrong_guesses::<false>(seed);
        assert!(made < needed * 3 / 2, "seed {seed}: {made} views for {needed} entities");
    }
}

#[test]
#[should_panic = "cannot update `EntityViews` from another timeline"]
fn another_timeline_is_refused() {
    let (mut rig, _) = Rig::<false>::new(0);
    rig.timeline = Timeline::new(&mut rig.game);
    rig.draw();
}

#[test]
fn a_restore_or_a_load_tells_the_views_only_of_what_differs() {
    let (mut rig, entities) = Rig::<false>::new(100);
    let (snapshot, save) = (rig.game.snapshot(), Options::new().to_bytes(&rig.game).unwrap());
    for by_load in [false, true] {
        rig.frame(|game| (game.replace(entities[0], Position(1)), game.destroy(entities[1])));
        rig.draw();
        match by_load {
            true => Options::new().load_bytes(&mut rig.game, &save).unwrap(),
            false => rig.game.restore(&snapshot),
        }
        assert_eq!(rig.draw(), ["move 1 to 0", "show 2"]);
    }
}

#[test]
fn the_view_of_an_undone_spawn_waits_for_a_redo_until_a_commit_drops_that() {
    let (mut rig, _) = Rig::<false>::new(0);
    rig.frame(|_| ());
    rig.frame(|game| game.spawn((Tag(0), Position(0))));
    rig.draw();
    for (frame, call) in [(0, "hide 1"), (2, "show 1"), (0, "hide 1")] {
        rig.seek(frame);
        assert_eq!(rig.draw(), [call]);
    }
    rig.frame(|_| ());
    rig.timeline.confirm(1);
    assert_eq!(rig.draw(), ["free 1"]);
}
