//! Tracers, explosions and what they leave, from view events.
//!
//! Each is drawn from its age in frames, so they stand still in a pause and run backwards in a rewind.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use ferritas::view::{EventId, Status, ViewEvents};
use macroquad::prelude::*;
use skirmish::Battle;
use skirmish::components::Side;
use skirmish::messages::Effect;

use super::paint::*;

/// In frames.
const TRACER_LIFE: f32 = 4.0;
const BLAST_LIFE: f32 = 14.0;
const DEATH_LIFE: f32 = 30.0;
const SCORCH_LIFE: f32 = 600.0;

pub struct Effects {
    events: ViewEvents<Effect>,
    by_frame: BTreeMap<u64, Vec<(EventId, Effect)>>,
}

impl Effects {
    pub fn new(Battle { world, timeline, .. }: &mut Battle) -> Self {
        let events = ViewEvents::new(&*world, timeline, |world| &world.effects).with_tolerance(0);
        Self { events, by_frame: BTreeMap::new() }
    }

    pub fn update(&mut self, Battle { timeline, .. }: &Battle) {
        for event in self.events.update(timeline) {
            let effects = self.by_frame.entry(event.frame()).or_default();
            match event.status() {
                Status::Predicted => effects.push((event.id(), *event.message())),
                Status::Cancelled => effects.retain(|&(id, _)| id != event.id()),
                _ => {}
            }
        }
        self.by_frame = self.by_frame.split_off(&timeline.confirmed_frame().saturating_sub(SCORCH_LIFE as u64));
    }

    /// Those of the last `life` frames, each with its age.
    fn recent(&self, frame: u64, life: f32) -> impl Iterator<Item = (f32, Effect)> {
        let frames = self.by_frame.range(frame.saturating_sub(life as u64)..=frame);
        frames.flat_map(move |(sent, effects)| effects.iter().map(move |&(_, effect)| ((frame - sent) as f32, effect)))
    }

    /// The frame and the side of each death so far.
    pub fn deaths(&self) -> impl Iterator<Item = (u64, Side)> {
        self.by_frame.iter().flat_map(|(&frame, effects)| {
            effects.iter().filter_map(move |(_, effect)| match *effect {
                Effect::Death { side, .. } => Some((frame, side)),
                _ => None,
            })
        })
    }

    pub fn draw_scorches(&self, frame: u64, visible: Rect) {
        for (age, effect) in self.recent(frame, SCORCH_LIFE) {
            let (at, radius, darkness) = match effect {
                Effect::Tracer { .. } => continue,
                Effect::Blast { at, radius } => (at.as_vec2(), f32::from(radius) * 0.8, 0.3),
                Effect::Death { at, radius, .. } => (at.as_vec2(), f32::from(radius) * 2.2, 0.7),
            };
            if visible.contains(at) {
                glow(at, radius, BLACK.with_alpha(darkness * (1.0 - age / SCORCH_LIFE)));
            }
        }
    }

    pub fn draw(&self, frame: u64, between: f32, visible: Rect) {
        for (age, effect) in self.recent(frame, DEATH_LIFE) {
            let age = age + between;
            match effect {
                Effect::Tracer { from, to, side } if age < TRACER_LIFE && visible.contains(to.as_vec2()) => {
                    draw_tracer(from.as_vec2(), to.as_vec2(), age / TRACER_LIFE, colour_of(side));
                }
                Effect::Blast { at, radius } if age < BLAST_LIFE && visible.contains(at.as_vec2()) => {
                    draw_explosion(at.as_vec2(), radius.into(), age / BLAST_LIFE, FLASH);
                }
                Effect::Death { at, radius, side } if age < DEATH_LIFE && visible.contains(at.as_vec2()) => {
                    draw_explosion(at.as_vec2(), f32::from(radius) * 2.8, age / DEATH_LIFE, colour_of(side));
                }
                _ => {}
            }
        }
    }
}

/// `progress` goes from 0 to 1.
fn draw_tracer(from: Vec2, to: Vec2, progress: f32, colour: Color) {
    let (tail, head) = (from.lerp(to, 0.1 + 0.8 * progress), from.lerp(to, (0.4 + 0.8 * progress).min(1.0)));
    line(from.lerp(to, 0.1), tail, 8.0, colour.with_alpha(0.25 * (1.0 - progress)));
    line(tail, head, 13.0, mix(colour, WHITE, 0.55).with_alpha(1.0 - 0.5 * progress));
}

fn draw_explosion(at: Vec2, radius: f32, progress: f32, debris: Color) {
    let (left, spread) = (1.0 - progress, 1.0 - (1.0 - progress).powi(3));
    glow(at, radius * 2.2, FIRE.with_alpha(0.4 * left));
    ring(at, radius * spread, 14.0, FLASH.with_alpha(0.5 * left * left));
    for piece in 0..7 {
        let way = Vec2::from_angle((piece as f32 + noise(at, piece)) * TAU / 7.0) * radius * spread;
        let reach = 0.6 + 0.8 * noise(at, 10 + piece);
        let flame = mix(FIRE, STONE, progress * progress).with_alpha(left.sqrt() * 0.85);
        disc(at + way * reach * 0.35, radius * 0.3 * reach * left.sqrt(), flame);
        line(at + way * reach, at + way * (reach + 0.25 * left), 16.0, debris.with_alpha(left));
    }
    disc(at, radius * 0.42 * left * left, FLASH);
}
