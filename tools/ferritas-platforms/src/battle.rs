//! `skirmish`, with its relations, stages and packing, played with rollbacks.

use skirmish::components::Side;
use skirmish::{Battle, Data, script};

use crate::{Played, SEQUEL, saves};

const FRAMES: usize = 400;
const ROLLBACK_INTERVAL: usize = 25;
const ROLLBACK_DEPTH: usize = 5;

fn step(battle: &mut Battle) -> u64 {
    battle.step(&script::orders(&battle.world, Side::Blue));
    battle.checksum()
}

/// Plays on as if the player had given no orders, and comes back.
fn mispredict(battle: &mut Battle) {
    let frame = battle.timeline.frame();
    (0..ROLLBACK_DEPTH).for_each(|_| battle.step(&[]));
    battle.timeline.seek(&mut battle.world, frame);
}

/// Also returns the replay.
pub fn play() -> (Played, Vec<u8>) {
    let mut battle = Battle::new(&Data::built_in(), 7, skirmish::UNITS_PER_MAP);
    let mut checksums = Vec::new();
    for frame in 0..FRAMES {
        if frame % ROLLBACK_INTERVAL == 0 {
            mispredict(&mut battle);
        }
        checksums.push(step(&mut battle));
    }
    let saves = saves(&battle.world);
    checksums.extend((0..SEQUEL).map(|_| step(&mut battle)));
    (Played { checksums, saves }, battle.to_replay().expect("the battle can be recorded"))
}

pub fn sequel(save: &[u8]) -> Vec<u64> {
    let mut battle = Battle::from_save(&Data::built_in(), save).expect("the save loads");
    (0..SEQUEL).map(|_| step(&mut battle)).collect()
}

/// Plays a replay straight through, which checks each frame's checksum.
pub fn verify(replay: Vec<u8>) {
    let battle = Battle::from_replay(&Data::built_in(), replay, None).expect("the replay plays as it was recorded");
    assert_eq!(battle.timeline.frame(), (FRAMES + SEQUEL) as u64);
}
