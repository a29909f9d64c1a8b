//! What the ground and each sprite look like.

use std::f32::consts::TAU;

use macroquad::prelude::*;
use skirmish::components::Shape;

use super::paint::*;
use super::sprites::Sprite;

const TILE: f32 = 800.0;
/// The light comes from the top left.
const SHADOW: Vec2 = vec2(0.2, 0.28);

pub fn draw_ground(field: Vec2, visible: Rect) {
    let Some(area) = visible.intersect(Rect::new(0.0, 0.0, field.x, field.y)) else { return };
    draw_rectangle(area.x, area.y, area.w, area.h, GROUND);
    let steps = |from: f32, to: f32| ((from / TILE) as i32..(to / TILE).ceil() as i32).map(|step| step as f32 * TILE);
    for tile in steps(area.y, area.bottom()).flat_map(|y| steps(area.x, area.right()).map(move |x| vec2(x, y))) {
        let spot = |salt| tile + vec2(noise(tile, salt), noise(tile, salt + 1)) * TILE;
        glow(spot(0), 500.0 + 700.0 * noise(tile, 2), GRASS.with_alpha(0.45 * noise(tile, 3).powi(2)));
        for tuft in 2..5 {
            disc(spot(2 * tuft), 10.0 + 14.0 * noise(tile, 20 + tuft), GRASS.with_alpha(0.6));
        }
    }
    let grid = WHITE.with_alpha(0.025);
    steps(area.x, area.right()).for_each(|x| draw_line(x, area.y, x, area.bottom(), 10.0, grid));
    steps(area.y, area.bottom()).for_each(|y| draw_line(area.x, y, area.right(), y, 10.0, grid));
}

/// What lies on the ground beneath a sprite.
pub fn draw_footprint(&Sprite { shape, at, side, radius, capture_range, .. }: &Sprite, is_selected: bool) {
    match shape {
        Shape::Outpost => {
            disc(at, capture_range, colour_of(side).with_alpha(0.06));
            ring(at, capture_range, 14.0, colour_of(side).with_alpha(0.35));
        }
        Shape::Base => glow(at, radius * 3.0, colour_of(side).with_alpha(0.25)),
        _ => {}
    }
    if radius > 0.0 {
        glow(at + SHADOW * radius, radius * 1.7, BLACK.with_alpha(0.7));
    }
    if is_selected {
        ring(at, radius * 1.15 + 20.0, 13.0, SELECTED.with_alpha(0.85));
    }
}

pub fn draw(&Sprite { shape, at, side, forward, radius, .. }: &Sprite, passengers: usize) {
    let colour = colour_of(side);
    let (dark, light) = (mix(colour, STEEL, 0.45), mix(colour, WHITE, 0.4));
    // Parts are placed along the heading and across it. A turret has no body, and is drawn for one of this radius.
    let size = if radius > 0.0 { radius } else { 170.0 };
    let point = |along: f32, across: f32| at + forward.rotate(vec2(along, across)) * size;
    let bar = |from: f32, to: f32, across: f32, width: f32, colour| {
        line(point(from, across), point(to, across), width * size, colour);
    };
    let turret = |length: f32, width: f32, dome: f32| {
        bar(0.0, length + 0.05, 0.0, width + 0.12, STEEL);
        bar(0.0, length, 0.0, width, light);
        disc(at, (dome + 0.07) * size, STEEL);
        disc(at, dome * size, colour);
        disc(at - SHADOW * dome * size, dome * 0.45 * size, light);
    };
    match shape {
        Shape::Rock => draw_rock(at, radius),
        Shape::Outpost => {
            for (part, colour) in [(1.1, STEEL), (0.95, dark), (0.6, STEEL), (0.42, colour)] {
                polygon(at, 6, radius * part, colour);
            }
        }
        Shape::Base => {
            for (part, colour) in [(1.1, STEEL), (1.02, colour), (0.93, STEEL), (0.85, dark)] {
                polygon(at, 8, radius * part, colour);
            }
            bar(-0.62, 0.62, 0.0, 0.42, STEEL);
            [-0.4, 0.0, 0.4].into_iter().for_each(|along| bar(along - 0.14, along + 0.14, 0.0, 0.26, light));
        }
        Shape::Soldier => {
            bar(0.0, 1.6, 0.35, 0.3, light);
            disc(at, radius * 0.95, STEEL);
            disc(at, radius * 0.78, colour);
        }
        Shape::Grenadier => {
            draw_triangle(point(1.7, 0.0), point(-1.0, 1.25), point(-1.0, -1.25), STEEL);
            draw_triangle(point(1.3, 0.0), point(-0.8, 0.95), point(-0.8, -0.95), colour);
        }
        Shape::Tank | Shape::Artillery => {
            let length = if shape == Shape::Tank { 0.95 } else { 0.75 };
            for across in [-0.6, 0.6] {
                bar(-length - 0.05, length + 0.05, across, 0.42, STEEL);
                bar(-length, length, across, 0.22, STONE);
            }
            bar(-length + 0.08, length - 0.05, 0.0, 0.98, dark);
            bar(length - 0.25, length - 0.05, 0.0, 0.98, colour);
        }
        Shape::Carrier => {
            [-0.75, -0.15, 0.45].into_iter().for_each(|along| bar(along - 0.2, along + 0.2, 0.0, 1.5, STEEL));
            bar(-1.1, 0.6, 0.0, 1.15, dark);
            draw_triangle(point(1.2, 0.0), point(0.6, 0.575), point(0.6, -0.575), colour);
            for seat in 0..passengers.min(4) {
                disc(point(-0.85 + 0.3 * (seat / 2) as f32, -0.25 + 0.5 * (seat % 2) as f32), 0.12 * size, TEXT);
            }
        }
        Shape::Cannon => turret(1.35, 0.17, 0.42),
        Shape::Howitzer => turret(1.9, 0.26, 0.34),
        Shape::MachineGun => turret(0.75, 0.1, 0.26),
        Shape::Shell => {
            draw_triangle(
                point(-1.6, 0.0),
                point(0.0, 0.12),
                point(0.0, -0.12),
                mix(colour, FIRE, 0.6).with_alpha(0.6),
            );
            glow(at, 90.0, FIRE.with_alpha(0.6));
            disc(at, 24.0, FLASH);
        }
    }
}

/// Facets around a peak, each as bright as it faces the light.
fn draw_rock(at: Vec2, radius: f32) {
    const FACETS: u32 = 8;
    let corner = |number: u32| {
        let angle = ((number % FACETS) as f32 + 0.5 * noise(at, number % FACETS)) * TAU / FACETS as f32;
        Vec2::from_angle(angle) * radius * (0.9 + 0.25 * noise(at, FACETS + number % FACETS))
    };
    let top = |corner: Vec2| at + corner * 0.5 - SHADOW * radius * 0.3;
    for (left, right) in (0..FACETS).map(|number| (corner(number), corner(number + 1))) {
        let shade = mix(mix(STONE, TEXT, 0.15), STEEL, 0.35 + (left + right).normalize_or_zero().dot(SHADOW));
        draw_triangle(at + left, at + right, top(right), shade);
        draw_triangle(at + left, top(left), top(right), shade);
        draw_triangle(top(Vec2::ZERO), top(left), top(right), STONE);
    }
}

pub fn draw_health(&Sprite { at, radius, health, .. }: &Sprite) {
    if health < 1.0 {
        let (width, left) = (radius * 1.6 + 40.0, at - vec2(radius * 0.8 + 20.0, radius * 1.15 + 60.0));
        line(left, left + Vec2::X * width, 34.0, STEEL);
        line(left, left + Vec2::X * width * health, 22.0, mix(DANGER, SELECTED, health));
    }
}
