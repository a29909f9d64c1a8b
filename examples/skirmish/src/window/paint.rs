//! The palette, and macroquad's shapes for vectors.

use macroquad::prelude::*;
use skirmish::components::Side;

pub const VOID: Color = Color::from_hex(0x0d1117);
pub const GROUND: Color = Color::from_hex(0x222d2b);
pub const GRASS: Color = Color::from_hex(0x3a5240);
pub const STONE: Color = Color::from_hex(0x4a5558);
pub const STEEL: Color = Color::from_hex(0x151b22);
pub const TEXT: Color = Color::from_hex(0xdbe4ec);
pub const DIM: Color = Color::from_hex(0x7f8c99);
pub const SELECTED: Color = Color::from_hex(0x8cf0b0);
pub const DANGER: Color = Color::from_hex(0xf2d479);
pub const FIRE: Color = Color::from_hex(0xff9d2e);
pub const FLASH: Color = Color::from_hex(0xfff3c4);

pub fn colour_of(side: impl Into<Option<Side>>) -> Color {
    match side.into() {
        Some(Side::Blue) => Color::from_hex(0x4aa8ff),
        Some(Side::Red) => Color::from_hex(0xf5566a),
        None => Color::from_hex(0xa9b4bd),
    }
}

pub fn mix(from: Color, to: Color, part: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), part))
}

/// A number from 0 to 1 that looks random, and is the same whenever a frame is drawn.
pub fn noise(at: Vec2, salt: u32) -> f32 {
    let seed = [at.x as i32 as u32, at.y as i32 as u32, salt, 0];
    let hash = seed.iter().fold(0x9e37_79b9_u32, |hash, part| (hash ^ hash >> 15 ^ part).wrapping_mul(0x85eb_ca6b));
    (hash >> 8) as f32 / (1 << 24) as f32
}

pub fn line(from: Vec2, to: Vec2, width: f32, colour: Color) {
    draw_line(from.x, from.y, to.x, to.y, width, colour);
}

pub fn polygon(at: Vec2, sides: u8, radius: f32, colour: Color) {
    draw_poly(at.x, at.y, sides, radius, 180.0 / f32::from(sides), colour);
}

pub fn disc(at: Vec2, radius: f32, colour: Color) {
    polygon(at, if radius > 150.0 { 40 } else { 16 }, radius, colour);
}

pub fn ring(at: Vec2, radius: f32, width: f32, colour: Color) {
    draw_poly_lines(at.x, at.y, if radius > 150.0 { 64 } else { 20 }, radius, 0.0, width, colour);
}

/// A disc that is `colour` in the middle, and fades to nothing at its edge.
pub fn glow(at: Vec2, radius: f32, colour: Color) {
    const SIDES: u16 = 24;
    let vertex = |at: Vec2, colour| Vertex::new(at.x, at.y, 0.0, 0.0, 0.0, colour);
    let edge = (0..SIDES)
        .map(|side| at + Vec2::from_angle(f32::from(side) * std::f32::consts::TAU / f32::from(SIDES)) * radius);
    draw_mesh(&Mesh {
        vertices: edge.map(|point| vertex(point, colour.with_alpha(0.0))).chain([vertex(at, colour)]).collect(),
        indices: (0..SIDES).flat_map(|side| [SIDES, side, (side + 1) % SIDES]).collect(),
        texture: None,
    });
}
