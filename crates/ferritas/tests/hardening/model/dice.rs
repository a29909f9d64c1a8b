//! The random choices of one run.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::parts::{Edit, KINDS, Kind};
use crate::selector::Selector;

pub const TEAMS: u32 = 5;
pub const IDS: u32 = 600;

pub struct Dice {
    seed: u64,
    throws: u64,
    /// The parts that this run favours. With few, whole blocks stay on the shortest paths.
    palette: Vec<Kind>,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut dice = Self { seed, throws: 0, palette: Vec::new() };
        let rarity = 1 + dice.below(4);
        dice.palette = KINDS.into_iter().filter(|&kind| kind == Kind::Small || dice.one_in(rarity)).collect();
        dice
    }

    pub fn below(&mut self, end: usize) -> usize {
        let mut hasher = DefaultHasher::new();
        self.throws += 1;
        (self.seed, self.throws).hash(&mut hasher);
        (hasher.finish() % end as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn kind(&mut self) -> Kind {
        let position = self.below(self.palette.len());
        if self.one_in(30) { self.pick(&KINDS) } else { self.palette[position] }
    }

    pub fn number(&mut self, kind: Kind) -> u32 {
        let end = match kind {
            Kind::Marked | Kind::Ghost | Kind::Doomed => 1,
            Kind::Team | Kind::Cell => TEAMS,
            Kind::Id if self.one_in(4) => 4,
            Kind::Id => IDS,
            _ => 1_000_000,
        };
        self.below(end as usize) as u32
    }

    pub fn part(&mut self) -> (Kind, u32) {
        let kind = self.kind();
        (kind, self.number(kind))
    }

    /// It may be empty, none-only or a contradiction.
    pub fn selector(&mut self) -> Selector {
        let [all, any, none] = [[0, 1, 1, 2], [0, 0, 0, 2], [0, 0, 1, 2]]
            .map(|sizes| (0..self.pick(&sizes)).fold(0, |set, _| set | self.kind().bit()));
        Selector { all, any, none }
    }

    pub fn edit(&mut self) -> Edit {
        let (kind, number) = self.part();
        match self.below(12) {
            0..2 => Edit::Add(kind, number),
            2..5 => Edit::Replace(kind, number),
            5..7 => Edit::Modify(kind, number),
            7..10 => Edit::Remove(kind),
            10 => Edit::Mark(self.one_in(2)),
            _ => Edit::Destroy,
        }
    }

    pub fn queued_edit(&mut self) -> Edit {
        let (number, id, on) = (self.number(Kind::Small), self.number(Kind::Id), self.one_in(2));
        self.pick(&[
            Edit::Add(Kind::Id, id),
            Edit::Replace(Kind::Heap, number),
            Edit::Modify(Kind::Small, number),
            Edit::Remove(Kind::Small),
            Edit::Mark(on),
            Edit::Destroy,
            Edit::SpawnSmall(number),
        ])
    }
}
