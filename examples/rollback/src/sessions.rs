//! The two ways to run the game: under GGRS's sync test, and against a peer.

use std::error::Error;
use std::net::SocketAddr;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use ferritas::save::Options;
use ferritas_ggrs::ggrs::{GgrsEvent, P2PSession, PlayerType, SessionBuilder, SessionState};
use ferritas_ggrs::{Config, Socket};

use crate::components::Buttons;
use crate::{App, script};

pub type Outcome = Result<(), Box<dyn Error>>;

pub const FRAME: Duration = Duration::from_micros(16_667);
/// How far a player may run ahead of the other's confirmed buttons.
const WINDOW: usize = 8;
/// How long a player who has finished waits for a sign that the other can finish too.
const FAREWELL: Duration = Duration::from_secs(2);

/// Rolls back `distance` frames on every frame, and fails if a replay has another checksum.
pub fn sync_test(app: &mut App, distance: usize, mut show: impl FnMut(&App) -> Outcome) -> Outcome {
    let mut session = SessionBuilder::new().with_check_distance(distance).start_synctest_session()?;
    for frame in 0..app.last_frame {
        (0..2).try_for_each(|player| session.add_local_input(player, script::buttons(player, frame)))?;
        app.advance(&mut session)?;
        show(app)?;
    }
    Ok(())
}

pub struct Link {
    session: P2PSession<Config<Buttons>>,
    player: usize,
    peer: SocketAddr,
}

impl Link {
    /// Waits up to `timeout` for the peer, which is also the longest silence that the game survives.
    pub fn connect(socket: Socket, player: usize, peer: SocketAddr, timeout: Duration) -> Result<Self, Box<dyn Error>> {
        let mut session = SessionBuilder::new()
            .with_max_prediction_window(WINDOW)
            .with_disconnect_timeout(timeout)
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(peer), 1 - player)?
            .start_p2p_session(socket.with_player(player))?;
        let start = Instant::now();
        while session.current_state() != SessionState::Running {
            if start.elapsed() > timeout {
                let fix = "Start the game there, with the other --player and this address as its --peer";
                return Err(format!("no answer from the peer at {peer} within {timeout:?}. {fix}.").into());
            }
            sleep(FRAME);
            session.poll_remote_clients();
        }
        Ok(Self { session, player, peer })
    }

    /// Plays until the peer is known to have the same last frame. If one differs, it is saved to `desync_file`.
    pub fn play(
        &mut self,
        app: &mut App,
        desync_file: Option<&Path>,
        mut show: impl FnMut(&App) -> Outcome,
    ) -> Outcome {
        while app.host.verified_frame(self.peer) < Some(app.last_frame as u64) {
            let start = Instant::now();
            let pause = self.read_events()?;
            match self.step(app) {
                Err(desync @ ferritas_ggrs::Error::Desync { frame, .. }) => {
                    let saved =
                        desync_file.map_or(Ok(()), |path| app.host.timeline_mut().save(frame, path, &Options::new()));
                    self.take_leave(app);
                    let unsaved = saved.err().map(|error| format!(" Also, {error}")).unwrap_or_default();
                    return Err(format!("{desync}. Give both the same --seed and --frames.{unsaved}").into());
                }
                outcome => outcome?,
            }
            show(app)?;
            sleep((FRAME * (1 + pause)).saturating_sub(start.elapsed()));
        }
        self.take_leave(app);
        Ok(())
    }

    /// The peer may still lack our last buttons and checksums. It cannot get a whole window further without them.
    fn take_leave(&mut self, app: &mut App) {
        let (start, safe) = (Instant::now(), self.session.current_frame() + WINDOW as i32 + 1);
        while self.session.confirmed_frame() < safe && start.elapsed() < FAREWELL && self.step(app).is_ok() {
            sleep(FRAME);
        }
    }

    fn step(&mut self, app: &mut App) -> Result<(), ferritas_ggrs::Error> {
        self.session.add_local_input(self.player, script::buttons(self.player, self.session.current_frame()))?;
        app.advance(&mut self.session)
    }

    /// Returns how many frames to wait, so that the peer can catch up.
    fn read_events(&mut self) -> Result<u32, String> {
        let (peer, mut pause) = (self.peer, 0);
        for event in self.session.events() {
            match event {
                GgrsEvent::WaitRecommendation { skip_frames } => pause = skip_frames,
                GgrsEvent::Disconnected { .. } => {
                    return Err(format!("the peer at {peer} fell silent. Has it ended, or has it fewer --frames?"));
                }
                _ => {}
            }
        }
        Ok(pause)
    }
}
