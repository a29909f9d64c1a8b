//! The game's side.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;
use std::{fmt, io};

use ferritas::prefab::Prefabs;
use ferritas::timeline::Timeline;
use ferritas::{Contexts, Feature, Schema};
use serde_json::json;

use crate::game::{Game, PrefabSets, Travel};
use crate::server::Server;
use crate::session::{Kept, Session};
use crate::value::milliseconds;
use crate::{Options, limits};

/// Serves a page that shows and edits a running game. See the [crate's example](crate).
///
/// Dropping it closes the port, switches debugging off and ends every recording.
pub struct Inspector {
    server: Server,
    /// There is one while a browser is attached.
    session: Option<Session>,
    /// The session has it meanwhile.
    kept: Kept,
    prefabs: PrefabSets,
    read_only: bool,
    /// The frames that were allowed to run.
    frame: u64,
}

impl Options {
    /// Starts serving the page, on a thread of its own.
    ///
    /// # Errors
    ///
    /// If it cannot listen. The error names the address, and keeps its kind, such as
    /// [`AddrInUse`](io::ErrorKind::AddrInUse).
    pub fn start(self) -> io::Result<Inspector> {
        let (read_only, kept, prefabs) = (self.read_only, Kept::default(), PrefabSets::default());
        Ok(Inspector { server: self.listen()?, session: None, kept, prefabs, read_only, frame: 0 })
    }
}

impl Inspector {
    /// Listens on a free loopback port, and prints a line `inspector: URL`. [`Options`] has other ways.
    ///
    /// # Errors
    ///
    /// If it cannot listen.
    pub fn start() -> io::Result<Self> {
        Options::new().start()
    }

    /// The address of the page. It contains the token, so whoever has it can edit the game.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Lets the page spawn these prefabs, in place of any that their kind of context had. It keeps a clone, so call it
    /// again after loading more.
    pub fn set_prefabs<C: Schema>(&mut self, prefabs: &Prefabs<C>)
    where
        Prefabs<C>: Send + Sync,
    {
        self.prefabs.set(prefabs.clone());
    }

    /// Answers the browser and makes its edits. Returns whether the game should run a frame now, which
    /// is false while the page has paused it.
    ///
    /// Call it before every frame, and go on calling it while the game is paused or idle: the page is
    /// answered only here. It never waits, and with no browser attached it reads one atomic number.
    #[must_use = "run the frame only if it is true, or pause and step will not work"]
    pub fn poll<W: Contexts>(&mut self, systems: &mut Feature<W>, world: &mut W) -> bool {
        self.poll_game(Game { feature: systems, world, travel: None })
    }

    /// Like [`poll`](Self::poll), and lets the page read `timeline` and seek it.
    ///
    /// The game goes on committing, after each frame that it runs; the inspector never does. After a seek the world is
    /// at another [`frame`](Timeline::frame), and what was not committed is gone.
    #[must_use = "run the frame only if it is true, or pause and step will not work"]
    pub fn poll_with_timeline<W: Contexts>(
        &mut self,
        systems: &mut Feature<W>,
        world: &mut W,
        timeline: &mut Timeline<W>,
    ) -> bool {
        self.poll_game(Game { feature: systems, world, travel: Some(Travel::new(timeline)) })
    }

    #[inline]
    fn poll_game<W: Contexts>(&mut self, mut game: Game<'_, W>) -> bool {
        // The first frame is always timed, since no browser could be in time for `initialize`.
        let run = if self.server.has_browser() || self.frame == 0 {
            self.serve(&mut game)
        } else {
            if self.session.is_some() {
                self.end_session();
            }
            true
        };
        self.frame += u64::from(run);
        run
    }

    #[cold]
    fn end_session(&mut self) {
        if let Some(session) = self.session.take() {
            self.kept = session.end();
        }
    }

    #[cold]
    fn serve<W: Contexts>(&mut self, game: &mut Game<'_, W>) -> bool {
        let start = Instant::now();
        let session = self
            .session
            .get_or_insert_with(|| Session::new(self.frame, std::mem::take(&mut self.kept), self.read_only));
        session.end_frame(game);
        while let Some(job) = self.server.next_job() {
            let begun = Instant::now();
            // The context stays usable after a panic in the game's handlers or serde code.
            let answer = catch_unwind(AssertUnwindSafe(|| session.answer(job.request, game, &self.prefabs)))
                .unwrap_or_else(|_| Err("the game's code panicked. Its output says where.".to_owned()));
            let cost = milliseconds(begun.elapsed());
            _ = job.reply.send(answer.map(|value| {
                let mut reply = json!({ "cost": cost });
                reply["value"] = value;
                reply
            }));
            if start.elapsed() >= limits::POLL_TIME {
                break;
            }
        }
        session.begin_frame()
    }
}

/// Leaves out the URL, which is a secret.
impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").field("frame", &self.frame).finish_non_exhaustive()
    }
}
