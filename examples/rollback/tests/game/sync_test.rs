use ferritas::prelude::*;
use ferritas_ggrs::Error;
use ferritas_ggrs::ggrs::GgrsError;
use rollback::App;
use rollback::components::*;
use rollback::sessions::sync_test;

const FRAMES: i32 = 450;

fn played(seed: u64, distance: usize) -> App {
    let mut app = App::new(seed, FRAMES);
    let check_views = |App { world, stage, .. }: &App| {
        assert!(stage.matches(&world.game), "at frame {}", world.frame);
        Ok(())
    };
    sync_test(&mut app, distance, check_views).unwrap();
    app
}

#[test]
fn rolling_back_on_every_frame_changes_neither_the_game_nor_what_is_shown() {
    for seed in 0..3 {
        let (straight, rewound) = (played(seed, 0), played(seed, 7));
        assert_eq!((straight.host.rollbacks(), rewound.host.rollbacks()), (0, FRAMES as u64 - 8));
        assert_eq!(rewound.world.checksum(), straight.world.checksum());
        assert_eq!((rewound.world.tally.mispredicted_spawns, rewound.world.tally.mispredicted_deaths), (0, 0));
        // No sprite is made twice, and no explosion shown twice.
        let [straight, rewound] = [straight, rewound].map(|app| app.stage);
        assert!(straight.made > 100 && straight.explosions.shown > 5);
        assert_eq!((rewound.made, rewound.explosions.shown), (straight.made, straight.explosions.shown));
        assert_eq!(rewound.explosions.cancelled, 0);
        assert_eq!(rewound.to_string(), straight.to_string());
    }
}

#[test]
fn state_that_a_system_keeps_to_itself_fails_the_sync_test() {
    let (mut app, mut calls) = (App::new(1, 30), 0);
    app.host.systems_mut().add(move |game: &mut Context<Game>| {
        calls += 1;
        game.replace_score([calls, 0]);
    });
    let error = sync_test(&mut app, 7, |_| Ok(())).unwrap_err();
    assert!(matches!(error.downcast_ref(), Some(Error::Session(GgrsError::MismatchedChecksum { .. }))));
}

#[test]
fn both_players_score_and_a_restart_clears_the_score() {
    let mut scores = Vec::new();
    let note_score = |app: &App| {
        scores.push(app.stage.score);
        Ok(())
    };
    sync_test(&mut App::new(1, 171), 0, note_score).unwrap();
    assert!(scores[169].iter().all(|&score| score > 0));
    assert_eq!(scores[170], [0, 0]);
}

#[test]
fn a_bullet_never_passes_through_an_invader() {
    for y in [4, 5] {
        let mut app = App::new(1, 3);
        let game = &mut app.world.game;
        let invader = game.spawn((Kind::Invader, Position { x: 2, y: 1 }, Velocity { y: 1, period: 1 }, Hull));
        let bullet = game.spawn((Kind::Bullet, Position { x: 3, y }, Velocity { y: -1, period: 1 }, Owner(1)));
        sync_test(&mut app, 0, |_| Ok(())).unwrap();
        assert!(!app.world.game.contains(invader) && !app.world.game.contains(bullet));
        assert_eq!(app.world.game.score().0, [0, 1]);
    }
}

#[test]
fn a_view_that_is_missing_or_in_the_wrong_place_does_not_match() {
    let App { mut world, stage, .. } = played(1, 0);
    let (entity, &position) = world.game.read::<(Entity<Game>, &Position)>().next().unwrap();
    world.game.entity_mut(entity).modify_position(|position| position.x += 1);
    assert!(!stage.matches(&world.game));
    world.game.replace(entity, position);
    assert!(stage.matches(&world.game));
    world.game.destroy(entity);
    assert!(!stage.matches(&world.game));
}
