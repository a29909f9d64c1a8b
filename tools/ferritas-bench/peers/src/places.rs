//! The scripts and baselines of `near` and `index_move`.

use std::hint::black_box;

use fastrand::Rng;
use foldhash::HashMap;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::{Run, Way};

pub type Point = [f32; 2];

/// The script of `near`: a tenth of the points move, and then circles are searched around random centres.
pub struct Field {
    side: f32,
    random: Rng,
    circles: usize,
    /// Of how many each circle held.
    pub checksum: u64,
}

impl Field {
    /// With one point in 10 square units, such a circle holds 20.
    pub const RADIUS: f32 = 8.0;

    pub fn circles(points: usize) -> usize {
        points.div_ceil(100)
    }

    /// With its points, and the velocities of the first tenth of those.
    pub fn new(points: usize) -> (Self, Vec<Point>, Vec<Point>) {
        let side = (points as f32 * 10.0).sqrt();
        let mut field = Self { side, random: Rng::with_seed(1), circles: Self::circles(points), checksum: 0 };
        let velocities = (0..points / 10).map(|_| [(); 2].map(|()| field.random.f32() * 2.0 - 1.0)).collect();
        let points = (0..points).map(|_| field.point()).collect();
        (field, points, velocities)
    }

    fn point(&mut self) -> Point {
        [(); 2].map(|()| self.random.f32() * self.side)
    }

    /// Moves a point, which bounces off the edges.
    #[inline]
    pub fn advance(&self, point: &mut Point, velocity: &mut Point) {
        for (at, speed) in point.iter_mut().zip(velocity) {
            *speed = if (0.0..self.side).contains(&(*at + *speed)) { *speed } else { -*speed };
            *at += *speed;
        }
    }

    /// `search` hands each point of a circle to `black_box`, and returns their number.
    #[inline]
    pub fn search(&mut self, mut search: impl FnMut(Point) -> usize) {
        for _ in 0..self.circles {
            let found = search(self.point());
            self.checksum = self.checksum.wrapping_mul(31).wrapping_add(found as u64);
        }
    }
}

/// What a baseline of `near` keeps its points in.
trait Points {
    fn insert(&mut self, id: u32, point: Point);

    fn relocate(&mut self, id: u32, from: Point, to: Point);

    fn each_near(&self, centre: Point, visit: impl FnMut(u32));
}

/// A `Vec` for each cell of a bounded world. It answers in no particular order.
struct Grid {
    cells: Vec<Vec<(Point, u32)>>,
    /// For each point, its position in its cell.
    offsets: Vec<u32>,
    width: usize,
    cells_per_unit: f32,
}

impl Grid {
    fn new(side: f32, cell: f32) -> Self {
        let width = (side / cell) as usize + 1;
        Self { cells: vec![Vec::new(); width * width], offsets: Vec::new(), width, cells_per_unit: cell.recip() }
    }

    fn line(&self, at: f32) -> usize {
        ((at * self.cells_per_unit) as u32 as usize).min(self.width - 1)
    }

    fn cell(&self, [x, y]: Point) -> usize {
        self.line(y) * self.width + self.line(x)
    }
}

impl Points for Grid {
    fn insert(&mut self, id: u32, point: Point) {
        let cell = self.cell(point);
        self.offsets.resize(self.offsets.len().max(id as usize + 1), 0);
        self.offsets[id as usize] = self.cells[cell].len() as u32;
        self.cells[cell].push((point, id));
    }

    fn relocate(&mut self, id: u32, from: Point, to: Point) {
        let (old, new, offset) = (self.cell(from), self.cell(to), self.offsets[id as usize] as usize);
        if old == new {
            self.cells[old][offset].0 = to;
            return;
        }
        self.cells[old].swap_remove(offset);
        if let Some(&(_, moved)) = self.cells[old].get(offset) {
            self.offsets[moved as usize] = offset as u32;
        }
        self.insert(id, to);
    }

    fn each_near(&self, [x, y]: Point, mut visit: impl FnMut(u32)) {
        let (left, right) = (self.line(x - Field::RADIUS), self.line(x + Field::RADIUS));
        for row in self.line(y - Field::RADIUS)..self.line(y + Field::RADIUS) + 1 {
            for cell in &self.cells[row * self.width..][left..=right] {
                for &([px, py], id) in cell {
                    if (px - x) * (px - x) + (py - y) * (py - y) <= Field::RADIUS * Field::RADIUS {
                        visit(id);
                    }
                }
            }
        }
    }
}

impl Points for RTree<GeomWithData<Point, u32>> {
    fn insert(&mut self, id: u32, point: Point) {
        self.insert(GeomWithData::new(point, id));
    }

    fn relocate(&mut self, id: u32, from: Point, to: Point) {
        self.remove(&GeomWithData::new(from, id));
        Points::insert(self, id, to);
    }

    fn each_near(&self, centre: Point, mut visit: impl FnMut(u32)) {
        self.locate_within_distance(centre, Field::RADIUS * Field::RADIUS).for_each(|found| visit(found.data));
    }
}

struct Near<P> {
    field: Field,
    points: Vec<Point>,
    velocities: Vec<Point>,
    index: P,
}

impl<P: Points> Run for Near<P> {
    fn step(&mut self) {
        for (id, (point, velocity)) in (0..).zip(self.points.iter_mut().zip(&mut self.velocities)) {
            let from = *point;
            self.field.advance(point, velocity);
            self.index.relocate(id, from, *point);
        }
        self.field.search(|centre| {
            let mut found = 0;
            self.index.each_near(centre, |id| {
                black_box(id);
                found += 1;
            });
            found
        });
    }

    fn checksum(&mut self) -> u64 {
        self.field.checksum
    }
}

pub fn near_baselines(count: usize) -> [Way; 3] {
    let grid = |name, cell| {
        Way::new(name, move || {
            let (field, points, velocities) = Field::new(count);
            let mut index = Grid::new(field.side, cell);
            (0..).zip(&points).for_each(|(id, &point)| index.insert(id, point));
            Near { field, points, velocities, index }
        })
    };
    let rstar = Way::new("rstar", move || {
        let (field, points, velocities) = Field::new(count);
        let index = RTree::bulk_load((0..).zip(&points).map(|(id, &point)| GeomWithData::new(point, id)).collect());
        Near { field, points, velocities, index }
    });
    [grid("grid of one radius", Field::RADIUS), grid("grid of two radii", 2.0 * Field::RADIUS), rstar]
}

/// The script of `index_move`: a tenth of the entities, drawn at random, each get a random key.
pub struct Moves {
    entities: u32,
    random: Rng,
}

impl Moves {
    pub fn new(entities: usize) -> Self {
        Self { entities: entities as u32, random: Rng::with_seed(2) }
    }

    /// There are eight entities to a key.
    pub fn keys(&self) -> u32 {
        self.entities.div_ceil(8)
    }

    pub fn key(&mut self) -> u32 {
        self.random.u32(..self.keys())
    }

    /// Gives `replace` the number of each entity that moves, and its new key.
    #[inline]
    pub fn step(&mut self, mut replace: impl FnMut(usize, u32)) {
        for _ in 0..self.entities / 10 {
            replace(self.random.u32(..self.entities) as usize, self.key());
        }
    }

    pub fn checksum(&self, entities_with: impl Fn(u32) -> usize) -> u64 {
        (0..self.keys()).fold(0, |sum, key| sum.wrapping_mul(31).wrapping_add(entities_with(key) as u64))
    }
}

struct MapOfVecs {
    moves: Moves,
    keys: Vec<u32>,
    map: HashMap<u32, Vec<u64>>,
}

impl Run for MapOfVecs {
    fn step(&mut self) {
        self.moves.step(|entity, key| {
            let old = self.map.get_mut(&std::mem::replace(&mut self.keys[entity], key)).expect("its key is mapped");
            old.swap_remove(old.iter().position(|&other| other == entity as u64).expect("it is listed"));
            self.map.entry(key).or_default().push(entity as u64);
        });
    }

    fn checksum(&mut self) -> u64 {
        self.moves.checksum(|key| self.map.get(&key).map_or(0, Vec::len))
    }
}

pub fn index_move_baseline(entities: usize) -> Way {
    Way::new("foldhash map of Vecs", move || {
        let (mut moves, mut map) = (Moves::new(entities), HashMap::<_, Vec<_>>::default());
        let keys: Vec<_> = (0..entities).map(|_| moves.key()).collect();
        (0..).zip(&keys).for_each(|(entity, &key)| map.entry(key).or_default().push(entity));
        MapOfVecs { moves, keys, map }
    })
}
