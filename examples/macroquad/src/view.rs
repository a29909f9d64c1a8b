//! Draws the world, once for each frame of the screen. It never writes to it.

use ferritas::prelude::*;
use macroquad::prelude::*;

use crate::clock::Clock;
use crate::simulation::{Game, Position, Previous, RADIUS, SecondsLeft};

const BANNER_FADE_SECONDS: f32 = 0.2;

#[derive(Default)]
pub struct View {
    /// Only for show, so it follows the real delta time, and moves while the game is paused.
    banner_opacity: f32,
}

impl View {
    pub fn draw(&mut self, game: &Context<Game>, clock: &Clock, delta: f32) {
        clear_background(Color::from_hex(0x1b1f2a));
        for (now, Previous(before), left) in game.read::<(&Position, &Previous, &SecondsLeft)>() {
            let at = vec2(before.x, before.y).lerp(vec2(now.x, now.y), clock.fraction());
            draw_circle(at.x, at.y, RADIUS, ORANGE.with_alpha(left.0.min(1.0)));
        }
        let help = format!("{} balls   click: throw   space: pause   right arrow: one step", game.len());
        draw_text(&help, 12.0, 24.0, 20.0, LIGHTGRAY);

        let change = if clock.paused { delta } else { -delta } / BANNER_FADE_SECONDS;
        self.banner_opacity = (self.banner_opacity + change).clamp(0.0, 1.0);
        draw_text("Paused", 12.0, 64.0, 40.0, WHITE.with_alpha(self.banner_opacity));
    }
}
