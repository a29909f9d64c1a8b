//! ferritas inside an engine's loop: input becomes entities, the simulation runs in fixed steps, and a view draws it.

mod clock;
mod simulation;
mod view;

use macroquad::prelude::*;

use clock::Clock;
use simulation::{Click, HEIGHT, Position, WIDTH, World};
use view::View;

fn window() -> Conf {
    Conf {
        window_title: "ferritas with macroquad".into(),
        window_width: WIDTH as i32,
        window_height: HEIGHT as i32,
        window_resizable: false,
        ..Conf::default()
    }
}

#[macroquad::main(window)]
async fn main() {
    let mut world = World::new(1);
    let mut systems = simulation::systems(&mut world);
    let (mut clock, mut view) = (Clock::default(), View::default());
    world.input.spawn(Click(Position { x: WIDTH / 2.0, y: HEIGHT / 2.0 }));

    while !is_key_pressed(KeyCode::Escape) {
        // A click waits in the input context until a step consumes it, so it counts exactly once.
        if is_mouse_button_pressed(MouseButton::Left) {
            let (x, y) = mouse_position();
            world.input.spawn(Click(Position { x, y }));
        }
        clock.paused ^= is_key_pressed(KeyCode::Space);
        let single_step = clock.paused && is_key_pressed(KeyCode::Right);

        let delta = get_frame_time();
        for _ in 0..clock.advance(delta) + u32::from(single_step) {
            systems.tick(&mut world);
        }
        view.draw(&world.game, &clock, delta);
        next_frame().await;
    }
}
