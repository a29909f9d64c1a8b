//! The part of the field that is on the screen.

use macroquad::prelude::*;

/// In pixels a second.
const PAN_SPEED: f32 = 900.0;
const ZOOM_STEP: f32 = 1.15;
const MOST_ZOOM: f32 = 5.0;
/// At first it shows the whole width of the field, and at least this part of that width in height.
const ASPECT: f32 = 9.0 / 16.0;

pub struct Camera {
    centre: Vec2,
    zoom: f32,
    /// Pixels for each unit of the field.
    scale: f32,
    /// Of the screen.
    area: Rect,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: Vec2::ZERO, zoom: 1.0, scale: 1.0, area: Rect::default() }
    }
}

impl Camera {
    /// The wheel zooms around the pointer, and W, A, S and D pan.
    pub fn update(&mut self, area: Rect, field: Vec2) {
        let pointed_at = self.pointer();
        let wheel = mouse_wheel().1;
        if wheel != 0.0 {
            self.zoom = (self.zoom * ZOOM_STEP.powf(wheel.signum())).clamp(1.0, MOST_ZOOM);
        }
        self.area = area;
        self.scale = self.zoom * area.w.min(area.h / ASPECT).max(1.0) / field.x.max(1.0);
        if wheel != 0.0 {
            self.centre += pointed_at - self.pointer();
        }

        let axis = |less, more| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
        let pan = vec2(axis(KeyCode::A, KeyCode::D), axis(KeyCode::W, KeyCode::S));
        let margin = (area.size() / self.scale).min(field) / 2.0;
        self.centre = (self.centre + pan * PAN_SPEED * get_frame_time() / self.scale).max(margin).min(field - margin);
    }

    /// Where on the field the mouse is.
    pub fn pointer(&self) -> Vec2 {
        self.to_field(mouse_position().into())
    }

    pub fn has_pointer(&self) -> bool {
        self.area.contains(mouse_position().into())
    }

    /// With a margin for what is centred outside and reaches in.
    pub fn visible(&self) -> Rect {
        let size = self.area.size() / self.scale + 3_000.0;
        Rect::new(self.centre.x - size.x / 2.0, self.centre.y - size.y / 2.0, size.x, size.y)
    }

    /// From now on, drawing is in the units of the field.
    pub fn apply(&self) {
        let screen = vec2(screen_width(), screen_height());
        set_camera(&Camera2D {
            target: self.to_field(screen / 2.0),
            zoom: 2.0 * self.scale / screen,
            ..Camera2D::default()
        });
    }

    fn to_field(&self, pixel: Vec2) -> Vec2 {
        self.centre + (pixel - self.area.center()) / self.scale
    }
}
