//! The contexts that the workloads run in.

use ferritas::prelude::*;
use ferritas_bench_peers::{Part, Shape, Vec3, World, components, with_flag, with_part, with_shape};

components!(#[derive(Component)] #[component(no_accessors)]);

#[derive(Component, Clone, Copy)]
#[expect(dead_code, reason = "it is only ever stored")]
pub struct Large(pub [u8; 256]);

#[derive(Component, Clone, Copy)]
pub struct Key(#[component(primary_index)] pub u64);

#[derive(Component)]
#[component(no_accessors)]
#[expect(dead_code, reason = "it is only ever declared")]
pub struct Filler<const N: usize>(u32);

component_set!(Others:
    F0, F1, F2, F3, F4, F5, F6, F7,
    D0, D1, D2, D3, D4, D5, D6, D7, D8, D9, D10, D11, D12, D13, D14, D15, D16, D17,
);
context!(pub Game: Position, Velocity, Health, Extra, ..Others, Large, Key);
include!(concat!(env!("OUT_DIR"), "/wide.rs"));

/// What the steps that run in both contexts need.
pub trait Bench: Has<Position> + Has<Velocity> + Has<Health> + Has<Extra> {}

/// A context, as the harness sees it.
pub struct Stage<C: Schema>(pub Context<C>);

pub type Step<'a, C = Game> = ferritas_bench_peers::Step<'a, Entity<C>>;

/// `$d` is a dollar sign, for the inner macro.
macro_rules! stage {
    ($d:tt $schema:ty) => {
        impl Bench for $schema {}

        impl World for Stage<$schema> {
            type Entity = Entity<$schema>;

            fn spawn(&mut self, shape: Shape, slot: u32) -> Self::Entity {
                macro_rules! spawn {
                    ($d($d component:expr),*) => { self.0.spawn(($d($d component,)*)) };
                }
                with_shape!(shape, slot, spawn)
            }

            fn add(&mut self, entity: Self::Entity, part: Part, slot: u32) {
                with_part!(part, slot, |component| self.0.add(entity, component));
            }

            fn destroy(&mut self, entity: Self::Entity) {
                self.0.destroy(entity);
            }

            fn position(&self, entity: Self::Entity) -> Option<Vec3> {
                Some(self.0.get::<Position>(entity)?.0)
            }

            fn health(&self, entity: Self::Entity) -> Option<i32> {
                Some(self.0.get::<Health>(entity)?.0)
            }

            fn has_flag(&self, entity: Self::Entity, flag: u8) -> bool {
                with_flag!(flag, F => self.0.has::<F>(entity))
            }

            fn count(&mut self) -> usize {
                self.0.read::<&Position>().count()
            }
        }
    };
}
stage!($ Game);
stage!($ Wide);
