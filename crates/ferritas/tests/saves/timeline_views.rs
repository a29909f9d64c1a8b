//! What listeners, transient collectors and transient components notice of a seek.

use std::sync::{Arc, Mutex};

use ferritas::prelude::*;
use ferritas::timeline::Timeline;

use crate::support::*;

type Heard = Arc<Mutex<Vec<(Entity<Game>, Option<i32>)>>>;

fn listen(world: &mut World) -> Heard {
    let heard = Heard::default();
    let [added, removed] = [(); 2].map(|()| Arc::clone(&heard));
    let game = &mut world.game;
    game.listen::<Health>()
        .added(move |_: &mut World, entity, health| added.lock().unwrap().push((entity, Some(health.0))));
    game.listen::<Health>().removed(move |_: &mut World, entity| removed.lock().unwrap().push((entity, None)));
    heard
}

fn hear(world: &mut World, heard: &Heard) -> Vec<(Entity<Game>, Option<i32>)> {
    world.notify_listeners();
    std::mem::take(&mut heard.lock().unwrap())
}

#[test]
fn listeners_hear_only_of_the_entities_that_a_seek_changed() {
    let mut world = World::default();
    let all = world.game.spawn_batch(vec![Health(1); 10_000]);
    let (heard, mut timeline) = (listen(&mut world), Timeline::new(&mut world));
    world.seed += 1;
    timeline.commit(&mut world);
    timeline.seek(&mut world, 0);
    assert_eq!(hear(&mut world, &heard), []);

    world.game.replace(all[3], Health(2));
    world.game.destroy(all[70]);
    world.game.add(all[9], Team(1));
    let young = world.game.spawn((Health(7), Stunned));
    timeline.commit(&mut world);
    hear(&mut world, &heard);
    timeline.seek(&mut world, 0);
    let mut heard = hear(&mut world, &heard);
    heard.sort_unstable();
    assert_eq!(heard, [(all[3], Some(1)), (all[70], Some(1)), (young, None)]);
}

#[test]
fn listeners_hear_nothing_of_a_value_that_the_replay_has_made_what_they_last_saw() {
    let mut world = World::default();
    let [same, other] = [world.game.spawn(Health(1)), world.game.spawn(Health(1))];
    let (heard, mut timeline) = (listen(&mut world), Timeline::new(&mut world));
    let mut frame = |world: &mut World, health| {
        timeline.seek(world, 0);
        world.game.replace(same, Health(2));
        world.game.replace(other, Health(health));
        timeline.commit(world);
    };
    frame(&mut world, 2);
    assert_eq!(hear(&mut world, &heard), [(same, Some(2)), (other, Some(2))]);
    frame(&mut world, 4);
    frame(&mut world, 3);
    assert_eq!(hear(&mut world, &heard), [(other, Some(3))]);

    world.game.replace(same, Health(2));
    assert_eq!(hear(&mut world, &heard), [(same, Some(2))], "without a seek, an equal value counts");
}

#[test]
fn an_undone_death_brings_the_sprite_back_and_no_view_is_asked_for() {
    let mut world = World::default();
    let hero = world.game.spawn((Health(1), Sprite(7)));
    let mut bare =
        Collector::new(&mut world.game, Matcher::all_of::<Health>().none_of::<Sprite>().entered().transient());
    let mut timeline = Timeline::new(&mut world);
    world.game.destroy(hero);
    timeline.commit(&mut world);
    for (frame, sprite) in [(0, Some(&Sprite(7))), (1, None), (0, Some(&Sprite(7)))] {
        timeline.seek(&mut world, frame);
        assert_eq!(world.game.get::<Sprite>(hero), sprite);
    }
    assert_eq!(*bare.drain(&mut world.game), []);
}

#[test]
fn a_sprite_never_goes_to_another_entity_with_the_same_handle() {
    let mut world = World::default();
    let mut timeline = Timeline::new(&mut world);
    let first = world.game.spawn((Health(1), Sprite(7)));
    timeline.commit(&mut world);
    timeline.seek(&mut world, 0);
    assert_eq!(world.game.spawn(Health(2)), first);
    timeline.commit(&mut world);
    timeline.seek(&mut world, 0);
    timeline.seek(&mut world, 1);
    assert_eq!(world.game.get::<Sprite>(first), None);
}

#[test]
fn a_collector_that_takes_sprites_over_gets_them_at_once() {
    let mut world = World::default();
    let hero = world.game.spawn((Health(1), Sprite(7)));
    let mut returns = Collector::new(&mut world.game, Matcher::all_of::<Sprite>().left().take_over::<Sprite>());
    let mut timeline = Timeline::new(&mut world);
    world.game.destroy(hero);
    assert_eq!(returns.drain(&mut world.game).take().collect::<Vec<_>>(), [(hero, Sprite(7))]);
    timeline.seek(&mut world, 0);
    assert!(world.game.contains(hero) && !world.game.has::<Sprite>(hero));
}

#[derive(Component)]
#[component(transient)]
struct Texture(#[allow(dead_code)] Arc<()>);

context!(Scene: Texture);

#[test]
fn the_transient_values_of_the_dead_are_dropped_once_no_timeline_can_bring_them_back() {
    let (mut scene, texture) = (Context::<Scene>::new(), Arc::new(()));
    let [first, second] = [(); 2].map(|()| scene.spawn(Texture(Arc::clone(&texture))));
    let mut timeline = Timeline::new(&mut scene).with_frame_limit(2);
    scene.destroy(first);
    let alive = [(); 3].map(|()| (timeline.commit(&mut scene), Arc::strong_count(&texture) - 1));
    assert_eq!(alive, [(1, 2), (2, 2), (3, 1)]);

    scene.destroy(second);
    drop(timeline);
    scene.create();
    assert_eq!(Arc::strong_count(&texture), 1);
}
