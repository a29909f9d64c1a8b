//! The game in a window, with macroquad. It changes the battle only by orders and seeks.

mod camera;
mod controls;
mod effects;
mod hud;
mod paint;
mod playback;
mod replay_file;
mod shapes;
mod sprites;

use macroquad::prelude::*;
use skirmish::Battle;

use camera::Camera;
use controls::Controls;
use effects::Effects;
use hud::Hud;
use playback::Playback;
use sprites::Sprites;

/// Plays until the window is closed. `may_step` is asked before each frame, and also while the game is paused.
pub fn open(
    mut battle: Battle,
    may_step: impl FnMut(&mut Battle) -> bool + 'static,
    on_close: impl FnOnce(&Battle) + 'static,
) {
    let window = Conf {
        window_title: "Skirmish".into(),
        window_width: 1280,
        window_height: 820,
        high_dpi: true,
        sample_count: 4,
        ..Conf::default()
    };
    macroquad::Window::from_config(window, async move {
        play(&mut battle, may_step).await;
        on_close(&battle);
    });
}

async fn play(battle: &mut Battle, mut may_step: impl FnMut(&mut Battle) -> bool) {
    let mut playback = Playback::new(battle);
    let (mut sprites, mut effects) = (Sprites::new(battle), Effects::new(battle));
    let (mut camera, mut controls, mut hud) = (Camera::default(), Controls::default(), Hud::default());

    #[cfg(not(target_family = "wasm"))]
    prevent_quit();
    while !is_quit_requested() {
        camera.update(Hud::field_area(), battle.world.field.as_vec2());
        hud.update(battle, &mut playback);
        controls.update(&battle.world, &camera, &mut playback.orders);

        if playback.is_paused() {
            may_step(battle);
        }
        for _ in 0..playback.steps_due(get_frame_time()) {
            if may_step(battle) {
                playback.step(battle);
            }
        }
        sprites.update(battle);
        effects.update(battle);

        let (frame, between) = (battle.timeline.frame(), playback.between_frames());
        clear_background(paint::VOID);
        camera.apply();
        shapes::draw_ground(battle.world.field.as_vec2(), camera.visible());
        effects.draw_scorches(frame, camera.visible());
        controls.draw_under_units(&battle.world, &playback.orders);
        sprites.draw(&battle.world.game, camera.visible(), between, |squad| controls.has_selected(squad));
        effects.draw(frame, between, camera.visible());
        controls.draw_box(&camera);
        set_default_camera();
        hud.draw(battle, &playback, &effects);
        next_frame().await;
    }
}
