//! A frame in the steady state allocates nothing, and capacity can be reserved and given back.

use std::hint::black_box;

use ferritas::prelude::*;

fn allocations(action: impl FnOnce()) -> u64 {
    allocation_counter::measure(action).count_total
}

/// The bytes that `action` allocates, less those that it frees.
fn growth(action: impl FnOnce()) -> i64 {
    allocation_counter::measure(action).bytes_current
}

#[derive(Component, Clone)]
#[component(event)]
struct Health(i32);

#[derive(Component, Clone)]
struct Speed(i32);

#[derive(Component)]
struct Frozen;

/// Large enough to be stored packed.
#[derive(Component, Clone)]
struct Cargo([i32; 32]);

#[derive(Component, Clone)]
struct Tile(#[component(index)] i32);

#[derive(Component, Clone)]
struct Id(#[component(primary_index)] i32);

#[derive(Component)]
#[component(unique)]
struct Score(i32);

#[derive(Component)]
#[component(cleanup = remove)]
struct Damage(i32);

#[derive(Component)]
#[component(cleanup = destroy)]
struct Dead;

context!(Game: Health, Speed, Frozen, Cargo, Tile, Id, Score, Damage, Dead);

const POPULATION: i32 = 300;

fn healthy() -> Matcher<Game> {
    Matcher::all_of::<Health>()
}

fn populated() -> Context<Game> {
    let mut game = Context::new();
    game.spawn_batch((0..POPULATION).map(|n| (Health(n), Speed(1))));
    game
}

fn write_all(game: &mut Context<Game>) {
    game.query::<&mut Health>().for_each(|health| health.0 += 1);
}

/// `frame` is given the number of the frame.
#[track_caller]
fn assert_steady(game: &mut Context<Game>, mut frame: impl FnMut(&mut Context<Game>, i32)) {
    // Buffers that take turns have all been used after these.
    (0..6).for_each(|number| frame(game, number));
    assert_eq!(allocations(|| (6..40).for_each(|number| frame(game, number))), 0);
}

#[test]
fn the_counter_sees_allocations_and_growth() {
    assert_eq!(allocations(|| black_box(vec![0u8]).reserve(1000)), 2);
}

#[test]
fn moving_in_a_spatial_index_and_searching_it_allocate_nothing() {
    let mut game = populated();
    let places = ferritas::spatial::SpatialIndex::new(&mut game, |health: &Health| [health.0 % 20, health.0 / 20]);
    assert_steady(&mut game, |game, _| {
        game.query::<&mut Health>().for_each(|health| health.0 = (health.0 + POPULATION / 2) % POPULATION);
        let all = places.within(game, [0, 0], 99).matching(&healthy()).entities();
        assert_eq!((all.len(), places.around(game, [5, 5]).nearest_k(100).len()), (POPULATION as usize, 100));
    });
}

#[test]
fn keys_that_come_and_go_in_an_ordered_index_allocate_nothing() {
    let mut game = Context::<Game>::new();
    game.spawn_batch((0..POPULATION).map(Tile));
    let timers = ferritas::OrderedIndex::new(&mut game, Matcher::all_of::<Tile>(), |keys| keys.tile().0);
    assert_steady(&mut game, |game, frame| {
        while let Some(due) = timers.range(game, ..frame * 100).least() {
            game.modify(due, |tile: &mut Tile| tile.0 += POPULATION);
        }
    });
}

#[test]
fn spawning_and_destroying_allocate_nothing() {
    assert_steady(&mut populated(), |game, _| {
        for n in 0..POPULATION {
            game.spawn((Speed(n), Frozen));
            game.spawn((Cargo([n; 32]), Frozen));
            let bare = game.create();
            game.entity_mut(bare).add_cargo([n; 32]).set_frozen(true);
        }
        game.destroy_members(&Matcher::all_of::<Frozen>());
    });
}

#[test]
fn the_builder_copies_and_resets_allocate_nothing() {
    assert_steady(&mut Context::new(), |game, _| {
        for n in 0..POPULATION {
            let built = game.build().with_health(n).with_cargo([n; 32]).with_frozen().spawn();
            game.copy_of(built).except::<Frozen>().spawn();
        }
        game.reset();
    });
}

#[test]
fn walks_that_edit_spawn_and_destroy_allocate_nothing() {
    assert_steady(&mut populated(), |game, frame| {
        game.walk(&healthy().none_of::<Frozen>(), |game, entity| {
            game.walk(&Matcher::all_of::<Score>(), |game, _| _ = game.modify_score(|score| score.0 += 1));
            game.entity_mut(entity).replace_health(frame).add_cargo([0; 32]).remove_cargo().destroy();
            game.spawn((Health(0), Speed(1)));
            game.replace_score(frame);
        });
    });
}

#[test]
fn queries_allocate_nothing_even_when_they_are_watched() {
    let mut game = populated();
    let group = game.group(healthy().and_any_of::<(Speed, Frozen)>().none_of::<Dead>());
    let mut written = Collector::new(&mut game, group.updated());
    let pair = [0, 1].map(|index| game.find_by_creation_index(index).unwrap());
    assert_steady(&mut game, |game, _| {
        game.query::<(&mut Health, &Speed)>().for_each(|(health, speed)| health.0 += speed.0);
        for (mut health, cargo) in &mut game.query_in::<(Tracked<Health>, Option<&Cargo>)>(group) {
            health.0 += cargo.map_or(0, |cargo| cargo.0[0]);
        }
        game.modify_many::<&mut Health, 2, _>(pair, |[left, right]| std::mem::swap(left, right));
        assert_eq!(game.read::<&Health>().without::<Frozen>().count(), game.members(group).len());
        let batch = written.drain(game);
        assert_eq!(game.read_each::<&Health>(&batch).count(), POPULATION as usize);
        game.modify_each::<(&mut Health, &Speed)>(&batch, |(health, speed)| health.0 -= speed.0);
        written.clear(game);
    });
}

#[test]
fn a_tick_of_reactive_systems_with_filters_and_kept_values_allocates_nothing() {
    let mut game = populated();
    let trigger = healthy().updated().if_alive().filter(|entity| entity.has_speed()).keep::<Health>();
    let respawn = Reactive::new(&mut game, trigger, |game: &mut Context<Game>, batch| {
        for entity in &batch {
            let health = batch.previous::<Health>(entity).map_or(0, |health| health.0);
            game.destroy(entity);
            game.spawn((Health(health), Speed(1)));
        }
    });
    let trigger = Matcher::all_of::<Speed>().left().take_over::<Speed>();
    let recycle = Reactive::new(&mut game, trigger, |_: &mut Context<Game>, mut batch| {
        assert_eq!(batch.take::<Speed>().count(), POPULATION as usize);
    });
    let each = for_each_member(healthy(), |game: &mut Context<Game>, entity| game.replace(entity, Health(0)));
    let inner = Feature::<Context<Game>>::new("inner").with(respawn).with(recycle);
    let mut systems = Feature::new("game").with(each).with(inner);
    assert_steady(&mut game, |game, _| systems.tick(game));
    assert!(game.find_by_creation_index(0).is_none());
}

#[test]
fn handlers_that_queue_edits_allocate_nothing() {
    let mut game = populated();
    let [group, frozen] = [healthy(), Matcher::all_of::<Frozen>()].map(|matcher| game.group(matcher));
    game.on(On::Updated(group), |_, event, edits| {
        edits.modify(event.entity(), |speed: &mut Speed| speed.0 += 1);
        edits.spawn((Frozen, Cargo([0; 32])));
    });
    game.on(On::Entered(frozen), |_, event, edits| edits.destroy(event.entity()));
    game.on(On::Destroyed, |_, _, edits| edits.run(|game| _ = game.modify_score(|score| score.0 += 1)));
    game.set_score(0);
    assert_steady(&mut game, |game, _| write_all(game));
    assert_eq!(game.score().0, 40 * POPULATION);
}

#[test]
fn telling_listeners_allocates_nothing() {
    let mut game = populated();
    let count = |game: &mut Context<Game>| _ = game.modify_score(|score| score.0 += 1);
    game.set_score(0).walk(&healthy(), |game, entity| {
        game.listen::<Health>().of(entity).with_priority(1).added(move |game, _, _| count(game));
    });
    game.listen::<Health>().removed(move |game, _| count(game));
    assert_steady(&mut game, |game, _| {
        write_all(game);
        game.spawn((Health(0), Dead));
        game.run_cleanups();
        game.notify_listeners();
    });
    assert_eq!(game.score().0, 40 * (POPULATION + 1));
}

#[test]
fn moving_entities_between_the_keys_of_indices_allocates_nothing() {
    let mut game = Context::<Game>::new();
    let entities = game.spawn_batch((0..POPULATION).map(|n| (Tile(n), Id(n))));
    let near = game.add_multi_index(Matcher::all_of::<Tile>(), |entity| [entity.tile().0, entity.tile().0 + 1]);
    assert_steady(&mut game, |game, frame| {
        for (n, &entity) in (0..).zip(&entities) {
            game.entity_mut(entity).replace_tile((n + frame) % 10).modify_id(|id| id.0 = n + frame % 2 * POPULATION);
        }
        assert_eq!((game.entities_with_tile(&3).len(), game.lookup(near, &3).count()), (30, 60));
    });
}

#[test]
fn indexed_entities_with_ever_new_keys_allocate_nothing() {
    assert_steady(&mut Context::new(), |game, frame| {
        game.destroy_all();
        for n in (0..POPULATION).map(|n| frame * POPULATION + n) {
            game.spawn((Id(n), Tile(n / 100)));
        }
        assert!(game.entity_with_id(&(frame * POPULATION)).is_some());
    });
}

#[test]
fn the_inbox_and_declared_cleanups_allocate_nothing() {
    let mut game = populated();
    let (inbox, mut systems) = (
        game.inbox(),
        Feature::new("game").with_fn("hurt", |game: &mut Context<Game>| {
            game.query::<(&mut Health, &Damage)>().for_each(|(health, damage)| health.0 -= damage.0);
        }),
    );
    assert_steady(&mut game, |game, _| {
        for entity in game.entities() {
            inbox.add(entity, Damage(1));
            inbox.spawn(Dead);
        }
        systems.tick(game);
    });
    assert_eq!((game.len(), game.read::<&Health>().next().unwrap().0), (POPULATION as usize, -40));
}

#[test]
fn after_reserve_that_many_entities_are_spawned_without_allocating() {
    for count in [1, 64, 65, 10_000] {
        let mut game = Context::<Game>::new();
        // The first entity of a shape registers that shape.
        game.spawn((Health(0), Frozen, Cargo([0; 32])));
        game.reserve::<(Health, Frozen, Cargo)>(count);
        let spawning = allocations(|| (0..count).for_each(|_| _ = game.spawn((Health(0), Frozen, Cargo([0; 32])))));
        assert_eq!(spawning, 0, "for {count} entities");
    }
}

#[test]
fn shrink_to_fit_gives_back_all_but_a_few_bytes_a_slot() {
    const COUNT: i32 = 20_000;
    let mut game = Context::<Game>::new();
    let mut changes = Collector::new(&mut game, healthy().added_or_removed().keep::<Health>());
    let mut survivor = Entity::DANGLING;
    let pooled = growth(|| {
        game.spawn_batch((0..COUNT).map(|n| (Health(n), Cargo([n; 32]), Id(n), Tile(n % 7))));
        survivor = game.spawn((Speed(1), Cargo([5; 32])));
        game.destroy_members(&healthy());
        changes.drain(&mut game);
        drop(changes);
    });
    let [pooled, left] = [pooled, pooled + growth(|| game.shrink_to_fit())].map(|bytes| bytes / i64::from(COUNT));
    assert!(pooled > 128, "the pools hold {pooled} bytes a slot");
    assert!(left <= 16, "{left} bytes a slot are left");
    assert_eq!(game.entity(survivor).cargo().0, [5; 32]);
}

#[test]
fn the_bytes_that_tools_are_shown_for_components_are_those_allocated() {
    let mut game = Context::<Game>::new();
    let entities = game.spawn_batch((0..5_000).map(|_| ()));
    let allocated = growth(|| {
        for entity in &entities {
            game.entity_mut(*entity).add_speed(0).add_cargo([0; 32]).set_frozen(true);
        }
        game.query::<Tracked<Speed>>().for_each(|_| ());
    });
    // The lists of free pages are not counted.
    let uncounted = allocated - game.inspect().component_bytes().sum::<usize>() as i64;
    assert!((0..512).contains(&uncounted), "{uncounted} bytes are not counted");
}

#[test]
fn a_dropped_context_gives_back_all_its_memory() {
    // The first use sets up what hashing shares.
    drop(populated());
    assert_eq!(growth(|| drop(populated())), 0);
}

#[test]
fn a_component_that_wanders_from_block_to_block_reuses_its_pages() {
    let mut game = Context::<Game>::new();
    let entities = game.spawn_batch((0..64 * 200).map(|_| ()));
    for &entity in entities.iter().step_by(64) {
        game.entity_mut(entity).add_speed(0).remove_speed();
    }
    let bytes: usize = game.inspect().component_bytes().sum();
    assert!(bytes < 200 * 64 * size_of::<Speed>() / 10, "{bytes} bytes hold no value");
}

#[test]
fn shrink_to_fit_empties_the_list_of_a_collector_that_lives_on() {
    let mut game = Context::<Game>::new();
    game.spawn_batch((0..10_000).map(Health));
    let written = Collector::new(&mut game, healthy().updated());
    game.shrink_to_fit();
    let left = growth(|| {
        game.query::<&mut Health>().for_each(|_| ());
        written.clear(&mut game);
        game.shrink_to_fit();
    });
    assert!(left < 10_000, "{left} bytes are left");
}

#[test]
fn a_large_component_on_few_entities_takes_little_more_than_its_values() {
    let mut game = Context::<Game>::new();
    let entities = game.spawn_batch((0..64 * 200).map(|_| ()));
    entities.iter().step_by(64).for_each(|&entity| game.add(entity, Cargo([0; 32])));
    let bytes: usize = game.inspect().component_bytes().sum();
    assert!(bytes < 2 * 200 * size_of::<Cargo>(), "200 values take {bytes} bytes");
}
