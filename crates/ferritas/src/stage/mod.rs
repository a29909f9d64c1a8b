//! Systems that run side by side, with the result of running them one by one.
//!
//! A [`Stage`] is one [`System`](crate::System). Its *members* are functions, whose [parameters](Param) say what they
//! read and write.
//!
//! ```
//! use ferritas::prelude::*;
//! use ferritas::stage::{Commands, Query, Stage};
//!
//! #[derive(Component)]
//! struct Position(f32);
//! #[derive(Component)]
//! struct Velocity(f32);
//! #[derive(Component)]
//! struct Fuse(u32);
//! context!(Game: Position, Velocity, Fuse);
//!
//! fn fly(mut bodies: Query<Game, (&mut Position, &Velocity)>) {
//!     bodies.for_each(|(position, velocity)| position.0 += velocity.0);
//! }
//!
//! fn burn(mut fuses: Query<Game, (Entity<Game>, &mut Fuse)>, mut commands: Commands<Game>) {
//!     fuses.for_each(|(entity, fuse)| match fuse.0 {
//!         0 => commands.destroy(entity),
//!         _ => fuse.0 -= 1,
//!     });
//! }
//!
//! let mut game = Context::<Game>::new();
//! game.spawn((Position(0.0), Velocity(1.0), Fuse(0)));
//! let stage = Stage::<Context<Game>>::new("rockets").with(fly).with(burn);
//! Feature::<Context<Game>>::new("game").with(stage).tick(&mut game);
//! assert!(game.is_empty());
//! ```

mod commands;
mod declaration;
mod function;
mod member;
mod monitor;
mod param;
mod query;
mod sender;
mod system;
mod usage;
mod waves;

pub use commands::Commands;
pub use function::{IntoMember, named};
pub use param::Param;
pub use query::Query;
pub use sender::Sender;
pub use system::Stage;
