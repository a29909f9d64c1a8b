//! A sprite for each entity that can be seen, kept by entity views.

use ferritas::view::{Change, EntityViews, Presenter};
use ferritas::{Context, Entity, Relation};
use macroquad::prelude::*;
use skirmish::Battle;
use skirmish::components::*;

use super::shapes;

type Shown = (Shape, Position, Option<Side>, Option<Heading>, Option<Body>, Option<Health>, Option<Outpost>);

#[derive(Clone, Copy)]
pub struct Sprite {
    pub shape: Shape,
    pub at: Vec2,
    pub side: Option<Side>,
    /// Of length 1.
    pub forward: Vec2,
    pub radius: f32,
    /// From 0 to 1.
    pub health: f32,
    pub capture_range: f32,
    /// How far it has moved in the frame `updated`.
    stride: Vec2,
    updated: u64,
}

struct Animator {
    frame: u64,
    /// The frames since the last update, or 0 after a rewind.
    elapsed: u64,
}

impl Presenter<Game> for Animator {
    type Components = Shown;
    type View = Sprite;

    fn make(&mut self, _: Entity<Game>, (shape, at, side, heading, body, health, outpost): &Shown) -> Sprite {
        Sprite {
            shape: *shape,
            at: at.0.as_vec2(),
            side: *side,
            forward: heading.as_ref().and_then(|heading| heading.0.as_vec2().try_normalize()).unwrap_or(Vec2::X),
            radius: body.as_ref().map_or(0.0, |body| body.radius.into()),
            health: health.as_ref().map_or(1.0, |health| f32::from(health.now) / f32::from(health.max.max(1))),
            capture_range: outpost.as_ref().map_or(0.0, |outpost| outpost.range.into()),
            stride: Vec2::ZERO,
            updated: self.frame,
        }
    }

    fn update(&mut self, sprite: &mut Sprite, change: Change<Game, Shown>) {
        let from = sprite.at;
        *sprite = self.make(change.entity(), change.current());
        if self.elapsed > 0 {
            sprite.stride = (sprite.at - from) / self.elapsed as f32;
        }
    }

    // A sprite is plain data, and only the visible ones are listed.
    fn set_visible(&mut self, _: &mut Sprite, _: bool) {}

    fn free(&mut self, _: Sprite) {}
}

pub struct Sprites {
    views: EntityViews<Game, Animator>,
    frame: u64,
}

impl Sprites {
    pub fn new(Battle { world, timeline, .. }: &mut Battle) -> Self {
        Self { views: EntityViews::new(world, timeline), frame: timeline.frame() }
    }

    pub fn update(&mut self, Battle { world, timeline, .. }: &mut Battle) {
        let frame = timeline.frame();
        self.views.update(
            &mut world.game,
            timeline,
            &mut Animator { frame, elapsed: frame.saturating_sub(self.frame) },
        );
        self.frame = frame;
    }

    pub fn draw(&self, game: &Context<Game>, visible: Rect, between: f32, is_selected: impl Fn(Entity<Game>) -> bool) {
        let glide = |(entity, sprite): (Entity<Game>, &Sprite)| {
            let behind = if sprite.updated == self.frame { 1.0 - between } else { 0.0 };
            (entity, Sprite { at: sprite.at - sprite.stride * behind, ..*sprite })
        };
        let mut shown: Vec<_> =
            self.views.iter().filter(|(_, sprite)| visible.contains(sprite.at)).map(glide).collect();
        shown.sort_unstable_by_key(|&(entity, sprite)| (sprite.shape, entity));

        for (entity, sprite) in &shown {
            shapes::draw_footprint(sprite, MemberOf::target(game, *entity).is_some_and(&is_selected));
        }
        shown.iter().for_each(|(entity, sprite)| shapes::draw(sprite, Aboard::sources(game, *entity).len()));
        shown.iter().for_each(|(_, sprite)| shapes::draw_health(sprite));
    }
}
