//! Rewinding, replays and saves.

use ferritas::prelude::*;
use ferritas::save::Options;
use glam::ivec2;
use skirmish::components::*;
use skirmish::messages::{Order, Task};
use skirmish::{Battle, Data};

use crate::play;

fn battle_after(frames: u32) -> Battle {
    let mut battle = Battle::new(&Data::built_in(), 5, 40);
    play(&mut battle, frames);
    battle
}

fn rewind(battle: &mut Battle, frame: u64) {
    battle.timeline.seek(&mut battle.world, frame);
    assert_eq!(battle.world.checksum(), battle.checksum());
}

#[test]
fn a_battle_that_is_rewound_again_and_again_ends_as_one_that_is_not() {
    let (straight, mut rewound) = (battle_after(300), battle_after(0));
    for frame in (20..=300).step_by(20) {
        play(&mut rewound, 27);
        rewind(&mut rewound, frame);
    }
    assert_eq!(rewound.checksum(), straight.checksum());
    assert_eq!(rewound.to_replay().unwrap(), straight.to_replay().unwrap());
    assert!(straight.world.game.read::<&Health>().any(|health| health.now < health.max), "there was no fight");
}

#[test]
fn the_replay_of_a_rewound_battle_has_the_orders_given_since_and_not_those_undone() {
    let mut battle = battle_after(50);
    let first_time = battle.checksum();
    rewind(&mut battle, 20);
    let squads = battle.world.game.read::<(Entity<Game>, &Side)>().with::<Squad>().filter(|it| *it.1 == Side::Blue);
    let retreat: Vec<_> = squads.map(|(squad, _)| Order { squad, task: Task::Move(ivec2(0, 0)) }).collect();
    battle.step(&retreat);
    (21..50).for_each(|_| battle.step(&[]));
    assert_ne!(battle.checksum(), first_time);

    let replayed = Battle::from_replay(&Data::built_in(), battle.to_replay().unwrap(), None).unwrap();
    assert_eq!((replayed.timeline.frame(), replayed.checksum()), (50, battle.checksum()));
}

#[test]
fn a_loaded_battle_plays_on_alike_and_can_be_recorded_from_there() {
    let (data, mut battle) = (Data::built_in(), battle_after(180));
    let mut loaded = Battle::from_save(&data, &Options::new().to_bytes(&battle.world).unwrap()).unwrap();
    play(&mut battle, 40);
    play(&mut loaded, 40);
    let replayed = Battle::from_replay(&data, loaded.to_replay().unwrap(), None).unwrap();
    assert_eq!([loaded.checksum(), replayed.checksum()], [battle.checksum(); 2]);
    assert_eq!(replayed.timeline.frames(), 180..=220);
}
