//! Selecting squads, and giving them orders.

use std::collections::BTreeSet;

use ferritas::{Entity, Relation};
use macroquad::prelude::*;
use skirmish::World;
use skirmish::components::*;
use skirmish::geometry::formation;
use skirmish::messages::{Order, Task};

use super::camera::Camera;
use super::paint::{self, DANGER, SELECTED};

/// A click or a box also takes the units that are this near to it.
const SLACK: f32 = 150.0;
/// Between the squads of one order.
const SQUAD_SPACING: i32 = 800;

#[derive(Default)]
pub struct Controls {
    selected: BTreeSet<Entity<Game>>,
    /// Where the box was begun.
    anchor: Option<Vec2>,
}

impl Controls {
    pub fn update(&mut self, world: &World, camera: &Camera, orders: &mut Vec<Order>) {
        let shift = is_key_down(KeyCode::LeftShift) || is_key_down(KeyCode::RightShift);
        if is_mouse_button_pressed(MouseButton::Left) && camera.has_pointer() {
            self.anchor = Some(camera.pointer());
        }
        if let Some(anchor) = self.anchor.take_if(|_| !is_mouse_button_down(MouseButton::Left)) {
            self.selected.retain(|_| shift);
            let (least, most) = (anchor.min(camera.pointer()) - SLACK, anchor.max(camera.pointer()) + SLACK);
            let units = world.places.units.in_box(&world.game, least.as_ivec2(), most.as_ivec2()).entities();
            self.selected.extend(units.iter().filter_map(|&unit| MemberOf::target(&world.game, unit)));
        }
        // That also drops the squads that have died, or that a rewind has not yet raised.
        self.selected.retain(|&squad| world.game.get(squad) == Some(&Side::Blue));

        let mut order = |task: &dyn Fn(usize) -> Task| {
            orders.retain(|earlier| !self.selected.contains(&earlier.squad));
            orders.extend(self.selected.iter().enumerate().map(|(place, &squad)| Order { squad, task: task(place) }));
        };
        if is_mouse_button_pressed(MouseButton::Right) && camera.has_pointer() {
            let go = if shift { Task::Move } else { Task::Attack };
            order(&|place| go(camera.pointer().as_ivec2() + formation(place, SQUAD_SPACING)));
        } else if is_key_pressed(KeyCode::B) {
            order(&|_| Task::Board);
        } else if is_key_pressed(KeyCode::X) {
            order(&|_| Task::Dismount);
        }
    }

    pub fn has_selected(&self, squad: Entity<Game>) -> bool {
        self.selected.contains(&squad)
    }

    /// Where each selected squad is going, or will go once the game goes on.
    pub fn draw_under_units(&self, World { game, .. }: &World, orders: &[Order]) {
        for &squad in &self.selected {
            let Some(leader) = MemberOf::sources(game, squad).find(|&unit| game.has::<Position>(unit)) else {
                continue;
            };
            let goal = match orders.iter().find(|order| order.squad == squad).map(|order| order.task) {
                Some(Task::Attack(at)) => Some(Goal { at, stops_to_fight: true }),
                Some(Task::Move(at)) => Some(Goal { at, stops_to_fight: false }),
                _ => game.get(leader).cloned(),
            };
            if let Some(Goal { at, stops_to_fight }) = goal {
                let colour = if stops_to_fight { DANGER } else { SELECTED };
                paint::line(game.entity(leader).position().0.as_vec2(), at.as_vec2(), 10.0, colour.with_alpha(0.18));
                paint::ring(at.as_vec2(), 70.0, 16.0, colour.with_alpha(0.8));
            }
        }
    }

    pub fn draw_box(&self, camera: &Camera) {
        if let Some(anchor) = self.anchor {
            let (corner, size) = (anchor.min(camera.pointer()), (anchor - camera.pointer()).abs());
            draw_rectangle(corner.x, corner.y, size.x, size.y, SELECTED.with_alpha(0.08));
            draw_rectangle_lines(corner.x, corner.y, size.x, size.y, 24.0, SELECTED);
        }
    }
}
