//! The bars above and below the field: the armies, the keys, and the slider that rewinds.

use macroquad::prelude::*;
use skirmish::components::{Outpost, Side, Speed};
use skirmish::{Battle, FRAMES_PER_SECOND};

use super::effects::Effects;
use super::paint::*;
use super::playback::Playback;
use super::replay_file;

const TOP: f32 = 36.0;
const BOTTOM: f32 = 64.0;
const FONT_SIZE: u16 = 16;
/// The slider grows by this many frames at a time.
const SLIDER_GROWTH: u64 = 30 * FRAMES_PER_SECOND as u64;
const KEYS: &str = "drag: select   right click: attack, with shift: move   B: board   X: dismount   \
                    wheel, WASD: look   space: pause   arrows: step   R: save a replay";

#[derive(Default)]
pub struct Hud {
    is_dragging: bool,
    /// What became of the last replay that was saved.
    notice: String,
}

/// The track of the slider, and the frames that it stands for.
struct Slider {
    track: Rect,
    first: u64,
    frames: u64,
}

impl Slider {
    fn of(Battle { timeline, .. }: &Battle) -> Self {
        let (first, last) = (timeline.confirmed_frame(), *timeline.frames().end());
        let track = Rect::new(64.0, screen_height() - BOTTOM + 8.0, (screen_width() - 160.0).max(1.0), 28.0);
        Self { track, first, frames: (last - first + 1).next_multiple_of(SLIDER_GROWTH) }
    }

    fn point(&self, frame: u64) -> Vec2 {
        let part = frame.saturating_sub(self.first) as f32 / self.frames as f32;
        vec2(self.track.x + self.track.w * part, self.track.center().y)
    }

    fn frame_at(&self, x: f32) -> u64 {
        self.first + ((x - self.track.x) / self.track.w * self.frames as f32).round() as u64
    }
}

impl Hud {
    pub fn field_area() -> Rect {
        Rect::new(0.0, TOP, screen_width(), screen_height() - TOP - BOTTOM)
    }

    pub fn update(&mut self, battle: &mut Battle, playback: &mut Playback) {
        let (slider, mouse) = (Slider::of(battle), Vec2::from(mouse_position()));
        let is_clicked = is_mouse_button_pressed(MouseButton::Left) && mouse.y > Self::field_area().bottom();
        let is_on_button = mouse.x < slider.track.x - 16.0;

        self.is_dragging |= is_clicked && !is_on_button;
        if self.is_dragging {
            playback.seek(battle, slider.frame_at(mouse.x));
            self.is_dragging = is_mouse_button_down(MouseButton::Left);
            if !self.is_dragging {
                playback.set_paused(battle, true);
            }
        } else if is_key_pressed(KeyCode::Space) || is_clicked {
            playback.set_paused(battle, !playback.is_paused());
            self.notice.clear();
        } else if is_key_pressed(KeyCode::Left) {
            playback.seek(battle, battle.timeline.frame().saturating_sub(1));
            playback.set_paused(battle, true);
        } else if is_key_pressed(KeyCode::Right) {
            playback.step(battle);
            playback.set_paused(battle, true);
        } else if is_key_pressed(KeyCode::R) {
            self.notice = replay_file::offer(battle).unwrap_or_else(|error| error.to_string());
        }
    }

    pub fn draw(&self, battle: &Battle, playback: &Playback, effects: &Effects) {
        let (width, area) = (screen_width(), Self::field_area());
        draw_rectangle(0.0, 0.0, width, TOP, VOID);
        draw_rectangle(0.0, area.bottom(), width, BOTTOM, VOID);
        draw_armies(battle);
        draw_slider(battle, playback, effects);
        text(KEYS, vec2(width / 2.0, screen_height() - 14.0), 0.5, DIM);

        let is_in_the_past = battle.timeline.frame() < *battle.timeline.frames().end();
        let banner = match battle.world.winner() {
            _ if !self.notice.is_empty() => &self.notice,
            Some(Side::Blue) => "You have won",
            Some(Side::Red) => "You have lost. Drag the slider back, and try again",
            None if playback.is_paused() && is_in_the_past => "Press space to play on from here",
            None if playback.is_paused() => "Lead Blue, and destroy the red base. Press space to play",
            None => return,
        };
        let size = measure_text(banner, None, FONT_SIZE, 1.0).width + 32.0;
        draw_rectangle((width - size) / 2.0, area.bottom() - 44.0, size, 30.0, VOID.with_alpha(0.85));
        text(banner, vec2(width / 2.0, area.bottom() - 29.0), 0.5, TEXT);
    }
}

/// `anchor` is 0 for a text that begins at `at`, and 1 for one that ends there.
fn text(text: &str, at: Vec2, anchor: f32, colour: Color) {
    let width = measure_text(text, None, FONT_SIZE, 1.0).width;
    draw_text(text, (at.x - width * anchor).round(), at.y.round() + 4.0, FONT_SIZE.into(), colour);
}

fn draw_armies(Battle { world, .. }: &Battle) {
    let [blue, red] = [(Side::Blue, 16.0, 0.0), (Side::Red, screen_width() - 16.0, 1.0)].map(|(side, x, anchor)| {
        let (units, outposts) = (world.count::<Speed>(side), world.count::<Outpost>(side));
        text(&format!("{side:?}   units {units}   outposts {outposts}"), vec2(x, TOP / 2.0), anchor, colour_of(side));
        units as f32
    });
    let (left, right) = (vec2(screen_width() * 0.3, TOP / 2.0), vec2(screen_width() * 0.7, TOP / 2.0));
    let front = left.lerp(right, if blue + red > 0.0 { blue / (blue + red) } else { 0.5 });
    line(left, front - Vec2::X, 6.0, colour_of(Side::Blue));
    line(front + Vec2::X, right, 6.0, colour_of(Side::Red));
}

fn draw_slider(battle: &Battle, playback: &Playback, effects: &Effects) {
    let (slider, frame) = (Slider::of(battle), battle.timeline.frame());
    let (start, end) = (slider.point(slider.first), slider.point(slider.first + slider.frames));
    line(start, end, 4.0, mix(VOID, DIM, 0.2));
    line(start, slider.point(*battle.timeline.frames().end()), 4.0, mix(VOID, DIM, 0.7));
    line(start, slider.point(frame), 4.0, TEXT);
    // Blue's losses are marked above the track, and Red's below.
    for (frame, side) in effects.deaths().filter(|&(frame, _)| frame >= slider.first) {
        let away = if side == Side::Blue { Vec2::NEG_Y } else { Vec2::Y };
        line(slider.point(frame) + away * 4.0, slider.point(frame) + away * 11.0, 2.0, colour_of(side).with_alpha(0.7));
    }
    disc(slider.point(frame), 10.0, VOID);
    disc(slider.point(frame), 8.0, TEXT);

    let button = vec2(28.0, start.y);
    if playback.is_paused() {
        draw_triangle(button + vec2(9.0, 0.0), button + vec2(-6.0, 9.0), button + vec2(-6.0, -9.0), TEXT);
    } else {
        [-4.0, 4.0].into_iter().for_each(|x| line(button + vec2(x, -8.0), button + vec2(x, 8.0), 4.0, TEXT));
    }
    let tenths = frame * 10 / u64::from(FRAMES_PER_SECOND);
    text(&format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10), end + vec2(24.0, 0.0), 0.0, TEXT);
}
