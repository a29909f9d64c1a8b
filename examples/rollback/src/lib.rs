//! A two-player shoot-'em-up under GGRS. [`Host`] is all that joins the two libraries.

pub mod components;
mod host;
pub mod script;
pub mod sessions;
mod socket;
pub mod stage;
mod systems;
mod tally;

use ferritas::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use components::*;
pub use host::{Host, Setup};
pub use socket::Socket;

#[derive(Contexts)]
pub struct World {
    pub game: Context<Game>,
    pub input: Context<Input>,
    #[contexts(state)]
    pub random: Xoshiro256PlusPlus,
    /// The number of frames simulated.
    #[contexts(state)]
    pub frame: i32,
    #[contexts(skip)]
    pub stage: stage::Stage,
}
