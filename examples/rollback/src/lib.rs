//! A two-player shoot-'em-up under GGRS. [`App`] joins the simulation to the network and to the views.

pub mod components;
pub mod script;
pub mod sessions;
pub mod stage;
mod systems;
mod tally;

use ferritas::Messages;
use ferritas::prelude::*;
use ferritas::view::{EntityViews, ViewEvents};
use ferritas_ggrs::{Config, Error, Host, Session};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use components::*;
use stage::Stage;
use tally::Tally;

#[derive(Contexts)]
pub struct World {
    pub game: Context<Game>,
    pub input: Context<Input>,
    #[contexts(state)]
    pub explosions: Messages<Explosion>,
    #[contexts(state)]
    pub random: Xoshiro256PlusPlus,
    /// The number of frames simulated.
    #[contexts(state)]
    pub frame: i32,
    #[contexts(skip)]
    pub tally: Tally,
}

pub struct App {
    pub world: World,
    pub host: Host<World, Buttons>,
    pub stage: Stage,
    /// The game stands still from this frame on, so that both players end on the same one.
    pub last_frame: i32,
    views: EntityViews<Game, Stage>,
    explosions: ViewEvents<Explosion>,
}

impl App {
    pub fn new(seed: u64, last_frame: i32) -> Self {
        let mut game = Context::new();
        let (tally, random) = (Tally::new(&mut game), SeedableRng::seed_from_u64(seed));
        let mut world = World { game, input: Context::new(), explosions: Messages::new(), random, frame: 0, tally };
        let systems =
            systems::systems(&mut world).with_fn("tally", |World { game, frame, tally, .. }| tally.count(game, *frame));

        let mut host = Host::new(&mut world, systems, systems::enter).with_last_frame(last_frame as u64);
        let views = EntityViews::new(&mut world, host.timeline_mut());
        let explosions = ViewEvents::new(&world, host.timeline_mut(), |world| &world.explosions);
        let mut app = Self { world, host, stage: Stage::default(), last_frame, views, explosions };
        app.draw();
        app
    }

    /// Simulates whatever `session` asks for, and draws one frame.
    pub fn advance(&mut self, session: &mut impl Session<Config<Buttons>>) -> Result<(), Error> {
        self.host.advance(session, &mut self.world)?;
        self.draw();
        Ok(())
    }

    fn draw(&mut self) {
        let Self { world, host, stage, .. } = self;
        self.views.update(&mut world.game, host.timeline(), stage);
        self.explosions.update(host.timeline()).iter().for_each(|event| stage.hear(event));
        stage.score = world.game.score().0;
        stage.animate();
    }
}
