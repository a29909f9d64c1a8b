use ferritas::prelude::*;
use rollback::Host;
use rollback::components::*;
use rollback::sessions::sync_test;

const FRAMES: i32 = 450;

fn played(seed: u64, distance: usize) -> Host {
    let mut host = Host::new(seed, FRAMES);
    let check_views = |Host { world, .. }: &Host| {
        assert!(world.stage.matches(&world.game), "at frame {}", world.frame);
        Ok(())
    };
    sync_test(&mut host, distance, check_views).unwrap();
    host
}

#[test]
fn rolling_back_on_every_frame_changes_neither_the_game_nor_what_is_shown() {
    for seed in 0..3 {
        let (straight, rewound) = (played(seed, 0), played(seed, 7));
        assert_eq!((straight.tally.rollbacks, rewound.tally.rollbacks), (0, FRAMES as u64 - 8));
        assert_eq!(rewound.world.checksum(), straight.world.checksum());
        assert_eq!((rewound.tally.mispredicted_spawns, rewound.tally.mispredicted_deaths), (0, 0));
        // No sprite is made twice, and no explosion shown twice.
        let [straight, rewound] = [straight, rewound].map(|host| host.world.stage);
        assert!(straight.faded > 50);
        assert_eq!((rewound.made, rewound.faded), (straight.made, straight.faded));
        assert_eq!(rewound.to_string(), straight.to_string());
    }
}

#[test]
fn state_that_a_system_keeps_to_itself_fails_the_sync_test() {
    let (mut host, mut calls) = (Host::new(1, 30), 0);
    host.simulation.add(move |game: &mut Context<Game>| {
        calls += 1;
        game.replace_score([calls, 0]);
    });
    let error = sync_test(&mut host, 7, |_| Ok(())).unwrap_err();
    assert!(matches!(error.downcast_ref(), Some(ggrs::GgrsError::MismatchedChecksum { .. })));
}

#[test]
fn both_players_score_and_a_restart_clears_the_score() {
    let mut scores = Vec::new();
    let note_score = |host: &Host| {
        scores.push(host.world.stage.score);
        Ok(())
    };
    sync_test(&mut Host::new(1, 171), 0, note_score).unwrap();
    assert!(scores[169].iter().all(|&score| score > 0));
    assert_eq!(scores[170], [0, 0]);
}

#[test]
fn a_bullet_never_passes_through_an_invader() {
    for y in [4, 5] {
        let mut host = Host::new(1, 3);
        let game = &mut host.world.game;
        let invader = game.spawn((Kind::Invader, Position { x: 2, y: 1 }, Velocity { y: 1, period: 1 }, Hull));
        let bullet = game.spawn((Kind::Bullet, Position { x: 3, y }, Velocity { y: -1, period: 1 }, Owner(1)));
        sync_test(&mut host, 0, |_| Ok(())).unwrap();
        assert!(!host.world.game.contains(invader) && !host.world.game.contains(bullet));
        assert_eq!(host.world.game.score().0, [0, 1]);
    }
}

#[test]
fn a_view_that_is_missing_or_in_the_wrong_place_does_not_match() {
    let mut world = played(1, 0).world;
    let (entity, &position) = world.game.read::<(Entity<Game>, &Position)>().next().unwrap();
    world.game.entity_mut(entity).modify_position(|position| position.x += 1);
    assert!(!world.stage.matches(&world.game));
    world.game.replace(entity, position);
    assert!(world.stage.matches(&world.game));
    world.game.destroy(entity);
    assert!(!world.stage.matches(&world.game));
}
