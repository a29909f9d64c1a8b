use std::collections::BTreeMap;

use ferritas::Messages;
use ferritas::prelude::*;
use ferritas::save::Options;
use ferritas::sync_test::SyncTest;
use ferritas::timeline::Timeline;
use ferritas::view::Status::{self, Cancelled, Confirmed, Predicted};
use ferritas::view::{EventId, ViewEvents};

use crate::support::*;

struct Rig {
    world: World,
    timeline: Timeline<World>,
    events: ViewEvents<u32>,
}

impl Rig {
    fn new() -> Self {
        Self::with(|world, timeline| ViewEvents::new(world, timeline, |world| &world.hits))
    }

    fn with(events: impl FnOnce(&World, &mut Timeline<World>) -> ViewEvents<u32>) -> Self {
        let mut world = World::default();
        let mut timeline = Timeline::new(&mut world);
        Self { events: events(&world, &mut timeline), world, timeline }
    }

    /// Goes to the frame `from`, and plays a frame for each list of messages.
    fn play(&mut self, from: u64, frames: &[&[u32]]) -> &mut Self {
        self.timeline.seek(&mut self.world, from);
        self.play_on(frames)
    }

    fn play_on(&mut self, frames: &[&[u32]]) -> &mut Self {
        for &messages in frames {
            self.world.hits.extend(messages.iter().copied());
            feature().tick(&mut self.world);
            self.timeline.commit(&mut self.world);
        }
        self
    }

    fn confirm(&mut self, frame: u64) -> &mut Self {
        self.timeline.confirm(frame);
        self
    }

    fn news(&mut self) -> Vec<(Status, u32)> {
        self.events.update(&self.timeline).iter().map(|event| (event.status(), *event.message())).collect()
    }

    fn ids(&mut self) -> Vec<(Status, EventId)> {
        self.events.update(&self.timeline).iter().map(|event| (event.status(), event.id())).collect()
    }
}

#[test]
fn a_message_is_predicted_once_and_confirmed_with_its_frame() {
    let mut rig = Rig::new();
    assert_eq!(rig.play(0, &[&[1], &[2]]).news(), [(Predicted, 1), (Predicted, 2)]);
    assert_eq!(rig.news(), []);
    assert_eq!(rig.confirm(1).news(), [(Confirmed, 1)]);
    assert_eq!(rig.confirm(2).news(), [(Confirmed, 2)]);
}

#[test]
fn frames_that_were_confirmed_and_forgotten_between_two_updates_are_still_heard() {
    let mut rig = Rig::new();
    rig.play(0, &[&[1], &[], &[], &[], &[]]).confirm(5);
    assert_eq!(rig.news(), [(Predicted, 1), (Confirmed, 1)]);
}

#[test]
fn a_message_that_first_happens_in_a_replay_is_heard_and_one_that_was_undone_is_cancelled() {
    let mut rig = Rig::new();
    rig.play(0, &[&[1], &[2], &[], &[]]).news();
    assert_eq!(rig.play(0, &[&[3], &[2], &[], &[]]).news(), [(Cancelled, 1), (Predicted, 3)]);
}

#[test]
fn a_message_that_came_and_went_between_two_updates_is_not_heard() {
    let mut rig = Rig::new();
    assert_eq!(rig.play(0, &[&[1]]).play(0, &[&[]]).confirm(1).news(), []);
}

#[test]
fn a_replay_may_move_a_message_by_two_frames_but_not_by_three() {
    for moved_to in 0..7_usize {
        let mut rig = Rig::new();
        rig.play(0, &[&[], &[], &[], &[1], &[], &[], &[]]).news();
        let replay: Vec<&[u32]> = (0..7).map(|frame| if frame == moved_to { &[1][..] } else { &[] }).collect();
        let expected = if moved_to.abs_diff(3) <= 2 { vec![] } else { vec![(Cancelled, 1), (Predicted, 1)] };
        assert_eq!(rig.play(0, &replay).news(), expected);
    }
}

#[test]
fn a_message_that_a_replay_puts_off_past_the_present_is_not_heard_again() {
    let mut rig = Rig::new();
    let [(_, id)] = rig.play(0, &[&[1]]).ids()[..] else { panic!() };
    assert_eq!(rig.play(0, &[&[], &[]]).confirm(2).ids(), []);
    assert_eq!(rig.play(2, &[&[1]]).confirm(3).ids(), [(Confirmed, id)]);
}

#[test]
fn two_equal_messages_are_two() {
    let mut rig = Rig::new();
    assert_eq!(rig.play(0, &[&[1, 1], &[], &[]]).news(), [(Predicted, 1); 2]);
    assert_eq!(rig.play(0, &[&[1, 1], &[1], &[]]).news(), [(Predicted, 1)]);
    assert_eq!(rig.play(0, &[&[1], &[], &[], &[]]).news(), [(Cancelled, 1); 2]);
}

#[test]
fn of_equal_messages_the_one_in_the_frame_that_lost_it_is_cancelled() {
    let mut rig = Rig::new();
    let heard = rig.play(0, &[&[1], &[], &[1], &[], &[]]).ids();
    assert_eq!(rig.play(0, &[&[], &[], &[1], &[], &[]]).ids(), [(Cancelled, heard[0].1)]);
}

#[test]
fn a_series_of_equal_messages_may_shift_as_a_whole() {
    let mut rig = Rig::new();
    rig.play(0, &[&[1], &[], &[1], &[], &[1], &[], &[]]).news();
    assert_eq!(rig.play(0, &[&[], &[], &[1], &[], &[1], &[], &[1]]).news(), []);
}

#[test]
fn an_undo_cancels_a_message_and_a_redo_predicts_it_anew() {
    let mut rig = Rig::new();
    rig.play(0, &[&[1]]).news();
    assert_eq!(rig.play(0, &[]).news(), [(Cancelled, 1)]);
    assert_eq!(rig.play(1, &[]).news(), [(Predicted, 1)]);
}

#[test]
fn a_view_that_is_built_late_hears_nothing_old_but_follows_a_seek_to_before_that() {
    let mut rig = Rig::new();
    rig.play(0, &[&[], &[], &[1]]);
    rig.events = ViewEvents::new(&rig.world, &mut rig.timeline, |world| &world.hits);
    assert_eq!(rig.play(3, &[&[2]]).news(), [(Predicted, 2)]);
    assert_eq!(rig.play(1, &[&[3]]).news(), [(Cancelled, 2), (Predicted, 3)]);
}

#[test]
fn a_hundred_thousand_messages_are_paired_with_their_replay_in_any_order() {
    let (mut rig, mut messages) = (Rig::new(), (0..100_000).map(|n| n / 2).collect::<Vec<_>>());
    assert_eq!(rig.play(0, &[&messages]).news().len(), 100_000);
    fastrand::Rng::with_seed(1).shuffle(&mut messages);
    let lost = messages.pop().unwrap();
    assert_eq!(rig.play(0, &[&[], &messages, &[]]).news(), [(Cancelled, lost)]);
}

#[test]
fn a_view_can_ask_for_confirmed_messages_only() {
    let mut rig = Rig::with(|world, timeline| ViewEvents::new(world, timeline, |world| &world.hits).confirmed_only());
    assert_eq!(rig.play(0, &[&[1], &[], &[]]).news(), []);
    assert_eq!(rig.play(0, &[&[2], &[], &[3]]).confirm(2).news(), [(Confirmed, 2)]);
}

#[test]
fn a_key_says_which_differences_do_not_make_another_message() {
    let mut rig = Rig::with(|world, timeline| {
        ViewEvents::with_key(world, timeline, |world| &world.hits, |hit| hit / 10).with_tolerance(0)
    });
    rig.play(0, &[&[11, 21]]).news();
    assert_eq!(rig.play(0, &[&[12]]).confirm(1).news(), [(Cancelled, 21), (Confirmed, 12)]);
}

#[test]
fn a_view_leaves_the_checksum_alone() {
    let (mut rig, mut blind) = (Rig::new(), World::default());
    rig.play(0, &[&[1]]).confirm(1).news();
    blind.hits.send(1);
    feature().tick(&mut blind);
    assert_eq!(rig.world.checksum(), blind.checksum());
}

#[test]
fn a_death_by_a_cleanup_flag_is_shown_once_also_from_a_replay_and_an_undone_one_is_cancelled() {
    let mut world = World::default();
    let announce = |World { game, hits, .. }: &mut World, dead: Batch<Game>| {
        hits.extend(game.read_each::<&Tag>(&dead).map(|tag| tag.0));
    };
    let mut systems = feature().with(Reactive::new(&mut world.game, Matcher::all_of::<Dead>().added(), announce));
    let units = world.game.spawn_batch((0..3).map(Tag));
    let mut timeline = Timeline::new(&mut world);
    let mut deaths = ViewEvents::new(&world, &mut timeline, |world| &world.hits);

    let mut news = Vec::new();
    for victims in [[0, 1], [1, 2], [1, 2]] {
        timeline.seek(&mut world, 0);
        victims.iter().for_each(|&victim| world.game.set::<Dead>(units[victim], true));
        for _ in 0..3 {
            systems.tick(&mut world);
            timeline.commit(&mut world);
        }
        news.extend(deaths.update(&timeline).iter().map(|event| (event.status(), *event.message())));
    }
    assert_eq!(news, [(Predicted, 0), (Predicted, 1), (Cancelled, 0), (Predicted, 2)]);
}

#[test]
fn under_random_rollbacks_each_message_ends_once_and_the_confirmed_ones_are_those_of_the_true_game() {
    for seed in 0..30 {
        let (mut dice, mut rig) = (fastrand::Rng::with_seed(seed), Rig::new());
        let (mut history, mut confirmed) = (Vec::<Vec<u32>>::new(), 0);
        let (mut open, mut heard) = (BTreeMap::new(), Vec::new());
        for round in 0..=100 {
            let from = dice.usize(confirmed..=history.len());
            let length = history.len() + if round == 100 { 3 } else { dice.usize(..3) };
            history.truncate(from);
            history.resize_with(length, || (0..dice.usize(..3)).map(|_| dice.u32(..3)).collect());
            confirmed = if round == 100 { length } else { dice.usize(confirmed..=confirmed.midpoint(length)) };
            let frames: Vec<_> = history[from..].iter().map(Vec::as_slice).collect();
            rig.play(from as u64, &frames).confirm(confirmed as u64);
            if round < 100 && dice.bool() {
                continue;
            }
            for event in rig.events.update(&rig.timeline) {
                match event.status() {
                    Predicted => assert_eq!(open.insert(event.id(), *event.message()), None, "seed {seed}"),
                    _ => assert_eq!(open.remove(&event.id()), Some(*event.message()), "seed {seed}"),
                }
                heard.extend((event.status() == Confirmed).then_some(*event.message()));
            }
        }
        assert_eq!((heard, open.len()), (history.concat(), 0), "seed {seed}");
    }
}

#[test]
fn the_messages_of_the_frame_after_a_restore_or_a_load_are_heard_and_none_from_before() {
    for by_load in [false, true] {
        let mut rig = Rig::new();
        rig.play(0, &[&[1]]);
        let (snapshot, save) = (rig.world.snapshot(), Options::new().to_bytes(&rig.world).unwrap());
        rig.play(1, &[&[2, 3]]).news();
        for messages in [&[4][..], &[5, 6, 7]] {
            match by_load {
                true => Options::new().load_bytes(&mut rig.world, &save).unwrap(),
                false => rig.world.restore(&snapshot),
            }
            rig.play_on(&[messages]);
            assert_eq!(rig.news(), messages.iter().map(|&message| (Predicted, message)).collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_queue_that_is_replaced_by_an_empty_one_is_still_followed() {
    let mut rig = Rig::new();
    rig.play(0, &[&[1]]).news();
    rig.world.hits = Messages::new();
    assert_eq!(rig.play_on(&[&[2, 3]]).news(), [(Predicted, 2), (Predicted, 3)]);
}

#[test]
fn a_view_that_is_built_late_hears_nothing_old_after_a_seek_either_way() {
    for frame in [1, 3] {
        let mut rig = Rig::new();
        rig.play(0, &[&[1], &[2], &[3]]).play(2, &[]);
        rig.events = ViewEvents::new(&rig.world, &mut rig.timeline, |world| &world.hits);
        assert_eq!(rig.play(frame, &[&[9]]).news(), [(Predicted, 9)]);
    }
}

#[test]
fn under_a_sync_test_each_message_is_heard_once_also_one_that_came_with_the_inputs() {
    let (mut rig, mut systems) = (Rig::new(), feature().with_fn("send", |world| world.hits.send(2)));
    let mut test = SyncTest::new(&mut rig.world);
    for _ in 0..3 {
        rig.world.hits.send(1);
        test.tick(&mut systems, &mut rig.world).unwrap();
        rig.timeline.commit(&mut rig.world);
        assert_eq!(rig.news(), [(Predicted, 1), (Predicted, 2)]);
    }
}

#[test]
fn a_frame_that_a_limit_drops_confirms_its_messages() {
    let mut rig = Rig::new();
    rig.timeline = rig.timeline.with_frame_limit(1);
    assert_eq!(rig.play(0, &[&[1], &[2]]).news(), [(Predicted, 1), (Predicted, 2), (Confirmed, 1)]);
}

#[test]
#[should_panic = "cannot update `ViewEvents` from another timeline"]
fn another_timeline_is_refused() {
    let mut rig = Rig::new();
    rig.timeline = Timeline::new(&mut rig.world);
    rig.news();
}
