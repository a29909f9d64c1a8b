//! GGRS's three kinds of session, as one.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::net::SocketAddr;

use ggrs::{Frame, GgrsError, GgrsRequest, InputPredictor, P2PSession, SpectatorSession, SyncTestSession};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The types of a GGRS session: each player's input `I`, a peer's address `A`, and the predictor `P`.
///
/// A [`Host`](crate::Host) also works with a [`ggrs::Config`] of your own, and leaves its `State` unused.
#[derive(Debug)]
pub struct Config<I, A = SocketAddr, P = ggrs::PredictRepeatLast>(Unused<(I, A, P)>);

type Unused<T> = PhantomData<fn() -> T>;

// The bounds are those of GGRS's `sync-send` feature, so that another crate can turn that on.
impl<I, A, P> ggrs::Config for Config<I, A, P>
where
    I: Copy + PartialEq + Default + Serialize + DeserializeOwned + Send + Sync + 'static,
    A: Clone + Eq + Hash + Debug + Send + Sync + 'static,
    P: InputPredictor<I> + 'static,
{
    type Input = I;
    type InputPredictor = P;
    type State = ();
    type Address = A;
}

/// A [`P2PSession`], a [`SpectatorSession`] or a [`SyncTestSession`].
pub trait Session<T: ggrs::Config>: Driven<T> {}

impl<T: ggrs::Config, S: Driven<T>> Session<T> for S {}

/// A frame is a state here: frame `n` is the one after `n` inputs.
pub trait Driven<T: ggrs::Config> {
    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError>;

    fn frame(&self) -> Frame;

    /// The last frame that no rollback will change, once the last requests are fulfilled.
    fn final_frame(&self) -> Frame;
}

impl<T: ggrs::Config> Driven<T> for P2PSession<T> {
    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        self.advance_frame()
    }

    fn frame(&self) -> Frame {
        self.current_frame()
    }

    fn final_frame(&self) -> Frame {
        self.current_frame().min(self.confirmed_frame() + 1)
    }
}

impl<T: ggrs::Config> Driven<T> for SpectatorSession<T> {
    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        self.advance_frame()
    }

    fn frame(&self) -> Frame {
        // A spectator counts the last input that it has played.
        self.current_frame() + 1
    }

    fn final_frame(&self) -> Frame {
        self.frame()
    }
}

impl<T: ggrs::Config> Driven<T> for SyncTestSession<T> {
    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        self.advance_frame()
    }

    fn frame(&self) -> Frame {
        self.current_frame()
    }

    fn final_frame(&self) -> Frame {
        self.current_frame() - self.check_distance() as Frame
    }
}
