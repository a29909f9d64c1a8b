//! A match-three game. Read [`components`] first, then [`systems`], then [`view`].

pub mod board;
pub mod components;
mod session;
pub mod systems;
pub mod view;

use ferritas::prelude::*;

use components::*;
pub use session::Session;

/// Gives the same numbers on every machine, and can be saved.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

#[derive(Contexts)]
pub struct World {
    pub game: Context<Game>,
    pub input: Context<Input>,
    pub state: Context<State>,
    /// Undone and saved with the contexts, so that the same pieces fall afterwards.
    #[contexts(state)]
    pub random: Random,
    #[contexts(skip)]
    pub view: view::View,
}
