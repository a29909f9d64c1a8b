//! Why a frame failed.

use std::fmt;
use std::net::SocketAddr;

use ggrs::GgrsError;

/// Why [`Host::advance`](crate::Host::advance) failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The session did not advance, as when it is not yet synchronized or a spectator waits for its host.
    Session(GgrsError),
    /// A peer has another state. This is reported once, and the frame has been played all the same.
    #[non_exhaustive]
    Desync {
        /// The first frame that differs. Both sides name the same one, and their timelines can still save it.
        frame: u64,
        /// The peer's address.
        peer: SocketAddr,
    },
    /// The timeline could not go back to the frame that the session asked for. The game cannot go on.
    Rollback(ferritas::Error),
    /// The session is in another frame than the timeline. Each session needs a host of its own.
    #[non_exhaustive]
    OutOfStep {
        /// The session's frame.
        session: u64,
        /// The timeline's frame.
        timeline: u64,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Session(error) => error.fmt(f),
            Self::Desync { frame, peer } => write!(f, "the peer at {peer} has another game at frame {frame}"),
            Self::Rollback(error) => error.fmt(f),
            Self::OutOfStep { session, timeline } => write!(
                f,
                "the session is in frame {session}, and the timeline in frame {timeline}. Give each session a new \
                 host, and let only the host advance it, commit and seek."
            ),
        }
    }
}

impl std::error::Error for Error {}

impl From<GgrsError> for Error {
    fn from(error: GgrsError) -> Self {
        Self::Session(error)
    }
}
