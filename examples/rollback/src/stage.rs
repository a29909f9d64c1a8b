//! The views: a stand-in for an engine's scene.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::Hash;

use ferritas::prelude::*;
use ferritas::view::{Change, EventId, Presenter, Status, ViewEvent};

use crate::components::*;
use crate::systems::{HEIGHT, WIDTH};

const BLAST_FRAMES: u8 = 12;

struct Sprite {
    kind: Kind,
    position: Position,
    visible: bool,
}

#[derive(Default)]
pub struct Stage {
    sprites: BTreeMap<u64, Sprite>,
    /// Each with the number of frames that it has left.
    blasts: BTreeMap<EventId, (Position, u8)>,
    pub score: [u32; 2],
    /// How many sprites were ever made, and how many freed.
    pub made: u64,
    pub freed: u64,
    pub explosions: Explosions,
}

/// How many explosions the stage has heard of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Explosions {
    pub shown: u64,
    pub cancelled: u64,
    pub confirmed: u64,
    /// The sum of the cells of those that were shown and not cancelled.
    pub trace: i64,
}

impl Presenter<Game> for Stage {
    type Components = (Kind, Position, Born, Option<Owner>);
    type View = u64;

    fn make(&mut self, _: Entity<Game>, &(kind, position, ..): &Self::Components) -> u64 {
        self.made += 1;
        self.sprites.insert(self.made, Sprite { kind, position, visible: true });
        self.made
    }

    fn update(&mut self, id: &mut u64, change: Change<'_, Game, Self::Components>) {
        self.sprites.entry(*id).and_modify(|sprite| sprite.position = change.current().1);
    }

    fn set_visible(&mut self, id: &mut u64, visible: bool) {
        self.sprites.entry(*id).and_modify(|sprite| sprite.visible = visible);
    }

    fn free(&mut self, id: u64) {
        self.sprites.remove(&id);
        self.freed += 1;
    }

    fn identity(&(kind, _, born, owner): &Self::Components) -> Option<impl Hash> {
        Some((kind, born, owner))
    }
}

impl Stage {
    pub fn hear(&mut self, event: &ViewEvent<Explosion>) {
        let (&Explosion(position), count) = (event.message(), &mut self.explosions);
        let cell = i64::from(position.y * WIDTH + position.x);
        match event.status() {
            Status::Predicted => {
                self.blasts.insert(event.id(), (position, BLAST_FRAMES));
                (count.shown, count.trace) = (count.shown + 1, count.trace + cell);
            }
            Status::Cancelled => {
                self.blasts.remove(&event.id());
                (count.cancelled, count.trace) = (count.cancelled + 1, count.trace - cell);
            }
            Status::Confirmed => count.confirmed += 1,
            _ => {}
        }
    }

    /// Runs once for each frame that is shown, however many were simulated.
    pub fn animate(&mut self) {
        self.blasts.values_mut().for_each(|(_, left)| *left -= 1);
        self.blasts.retain(|_, (_, left)| *left > 0);
    }

    fn visible(&self) -> impl Iterator<Item = &Sprite> {
        self.sprites.values().filter(|sprite| sprite.visible)
    }

    /// The number of sprites that are visible.
    pub fn shown(&self) -> usize {
        self.visible().count()
    }

    /// Whether every entity has a sprite of its kind in its place, and no sprite is left over.
    pub fn matches(&self, game: &Context<Game>) -> bool {
        let key = |kind: Kind, position: Position| (kind as u8, position.x, position.y);
        let mut shown: Vec<_> = self.visible().map(|sprite| key(sprite.kind, sprite.position)).collect();
        let mut real: Vec<_> =
            game.read::<(&Kind, &Position)>().map(|(&kind, &position)| key(kind, position)).collect();
        shown.sort_unstable();
        real.sort_unstable();
        shown == real
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = [[' '; WIDTH as usize]; HEIGHT as usize];
        let art = |left| if left > BLAST_FRAMES / 2 { "***" } else { ". ." };
        let blasts = self.blasts.values().map(|&(position, left)| (position, art(left)));
        let sprites = self.visible().map(|sprite| (sprite.position, ["/A\\", " | ", "<W>"][sprite.kind as usize]));
        for (position, art) in blasts.chain(sprites) {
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
