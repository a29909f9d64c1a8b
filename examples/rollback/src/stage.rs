//! The views: a service that stands in for an engine's scene, and what keeps it in step with the entities.

use std::collections::BTreeMap;
use std::fmt;

use ferritas::prelude::*;

use crate::World;
use crate::components::*;
use crate::systems::{HEIGHT, WIDTH};

const FADE_FRAMES: u8 = 12;

/// Owns one sprite of the [`Stage`]. It cannot be cloned, and no snapshot has it.
#[derive(Component, Debug)]
#[component(transient)]
pub struct View(u64);

#[derive(PartialEq)]
struct Sprite {
    kind: Kind,
    position: Position,
}

#[derive(Default)]
pub struct Stage {
    sprites: BTreeMap<u64, Sprite>,
    /// Each with the number of frames that it has left.
    fading: Vec<(Sprite, u8)>,
    pub score: [u32; 2],
    /// How many sprites were ever made, and how many have faded away.
    pub made: u64,
    pub faded: u64,
}

impl Stage {
    fn make(&mut self, kind: Kind, position: Position) -> View {
        self.made += 1;
        self.sprites.insert(self.made, Sprite { kind, position });
        View(self.made)
    }

    fn fade_out(&mut self, view: View) {
        self.fading.extend(self.sprites.remove(&view.0).map(|sprite| (sprite, FADE_FRAMES)));
    }

    /// Runs once for each frame that is shown, however many were simulated.
    pub fn animate(&mut self) {
        self.fading.iter_mut().for_each(|(_, left)| *left -= 1);
        self.faded += self.fading.extract_if(.., |(_, left)| *left == 0).count() as u64;
    }

    /// The number of sprites that are not fading.
    pub fn shown(&self) -> usize {
        self.sprites.len()
    }

    /// Whether every entity has a sprite of its kind in its place, no sprite is left over, and the score is right.
    pub fn matches(&self, game: &Context<Game>) -> bool {
        let all_shown = game.read::<(&Kind, &Position, Option<&View>)>().all(|(&kind, &position, view)| {
            view.and_then(|view| self.sprites.get(&view.0)) == Some(&Sprite { kind, position })
        });
        all_shown && game.read::<&Kind>().count() == self.shown() && game.score().0 == self.score
    }
}

/// Subscribes the stage's listeners, and returns the systems that bring it up to date.
pub fn systems(World { game, .. }: &mut World) -> Feature<World> {
    game.listen::<Kind>().added(make_view);
    game.listen::<Position>().added(move_view);
    game.listen::<Score>().added(|World { stage, .. }, _, score| stage.score = score.0);
    Feature::new("stage")
        .with(Reactive::new(game, Matcher::all_of::<View>().left().take_over::<View>(), take_over_views))
        .with(World::notify_listeners)
}

/// After a rollback, listeners also hear of entities that only may have changed.
fn make_view(World { game, stage, .. }: &mut World, entity: Entity<Game>, &kind: &Kind) {
    let mut entity = game.entity_mut(entity);
    if !entity.has_view() {
        entity.add(stage.make(kind, *entity.position()));
    }
}

fn move_view(World { game, stage, .. }: &mut World, entity: Entity<Game>, &position: &Position) {
    if let Some(sprite) = game.get::<View>(entity).and_then(|view| stage.sprites.get_mut(&view.0)) {
        sprite.position = position;
    }
}

/// An entity that a rollback took away is usually born again in the replay. Then it gets its view back.
fn take_over_views(World { game, stage, .. }: &mut World, mut gone: Batch<Game>) {
    for (entity, view) in gone.take::<View>() {
        if game.get(entity) == Some(&stage.sprites[&view.0].kind) && !game.has::<View>(entity) {
            game.add(entity, view);
        } else {
            stage.fade_out(view);
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = [[' '; WIDTH as usize]; HEIGHT as usize];
        let fading = self.fading.iter().filter(|(sprite, _)| sprite.kind != Kind::Bullet);
        let fading = fading.map(|(sprite, left)| (sprite, if *left > FADE_FRAMES / 2 { "***" } else { ". ." }));
        let shown = self.sprites.values().map(|sprite| (sprite, ["/A\\", " | ", "<W>"][sprite.kind as usize]));
        for (Sprite { position, .. }, art) in fading.chain(shown) {
            for (x, mark) in (position.x - 1..).zip(art.chars()).filter(|&(_, mark)| mark != ' ') {
                if let Some(cell) = rows.get_mut(position.y as usize).and_then(|row| row.get_mut(x as usize)) {
                    *cell = mark;
                }
            }
        }
        let width = WIDTH as usize;
        writeln!(f, "+{:-^width$}+", format!(" {} : {} ", self.score[0], self.score[1]))?;
        rows.iter().try_for_each(|row| writeln!(f, "|{}|", String::from_iter(row)))?;
        write!(f, "+{:-^width$}+", "")
    }
}
