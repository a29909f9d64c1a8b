//! The two ways to run the game: under GGRS's sync test, and against a peer.

use std::error::Error;
use std::net::SocketAddr;
use std::thread::sleep;
use std::time::{Duration, Instant};

use ggrs::{DesyncDetection, GgrsEvent, P2PSession, PlayerType, SessionBuilder, SessionState};

use crate::{Host, Setup, Socket, script};

pub type Outcome = Result<(), Box<dyn Error>>;

pub const FRAME: Duration = Duration::from_micros(16_667);
/// How far a player may run ahead of the other's confirmed buttons.
const WINDOW: usize = 8;
const CHECKSUM_INTERVAL: u32 = 10;
/// How long a player who has finished waits for a sign that the other can finish too.
const FAREWELL: Duration = Duration::from_secs(2);

/// Rolls back `distance` frames on every frame, and fails if a replay has another checksum.
pub fn sync_test(host: &mut Host, distance: usize, mut show: impl FnMut(&Host) -> Outcome) -> Outcome {
    let mut session = SessionBuilder::new().with_check_distance(distance).start_synctest_session()?;
    for frame in 0..host.last_frame {
        (0..2).try_for_each(|player| session.add_local_input(player, script::buttons(player, frame)))?;
        host.fulfil(session.advance_frame()?);
        show(host)?;
    }
    Ok(())
}

pub struct Link {
    session: P2PSession<Setup>,
    player: usize,
    peer: SocketAddr,
}

impl Link {
    /// Waits up to `timeout` for the peer, which is also the longest silence that the game survives.
    pub fn connect(socket: Socket, peer: SocketAddr, timeout: Duration) -> Result<Self, Box<dyn Error>> {
        let player = socket.player;
        let mut session = SessionBuilder::new()
            .with_max_prediction_window(WINDOW)
            .with_desync_detection_mode(DesyncDetection::On { interval: CHECKSUM_INTERVAL })
            .with_disconnect_timeout(timeout)
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(peer), 1 - player)?
            .start_p2p_session(socket)?;
        let start = Instant::now();
        while session.current_state() != SessionState::Running {
            if start.elapsed() > timeout {
                let cure = "Start the game there, with the other --player and this address as its --peer";
                return Err(format!("no answer from the peer at {peer} within {timeout:?}. {cure}.").into());
            }
            sleep(FRAME);
            session.poll_remote_clients();
        }
        Ok(Self { session, player, peer })
    }

    /// Plays until the last frame has been simulated with both players' true buttons.
    pub fn play(&mut self, host: &mut Host, mut show: impl FnMut(&Host) -> Outcome) -> Outcome {
        let mut finished = false;
        while !finished {
            let start = Instant::now();
            let pause = self.read_events()?;
            // This step corrects every frame that is confirmed before it.
            finished = self.session.confirmed_frame() >= host.last_frame - 1;
            self.step(host)?;
            show(host)?;
            sleep((FRAME * (1 + pause)).saturating_sub(start.elapsed()));
        }
        // The peer may still lack our last buttons. It cannot get a whole window further without them.
        let (start, safe) = (Instant::now(), host.last_frame + WINDOW as i32);
        while self.session.confirmed_frame() < safe && start.elapsed() < FAREWELL {
            self.step(host)?;
            sleep(FRAME);
        }
        Ok(())
    }

    fn step(&mut self, host: &mut Host) -> Outcome {
        self.session.add_local_input(self.player, script::buttons(self.player, self.session.current_frame()))?;
        host.fulfil(self.session.advance_frame()?);
        Ok(())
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
                GgrsEvent::DesyncDetected { frame, .. } => {
                    let cure = "Give both the same --seed and --frames";
                    return Err(format!("the peer at {peer} has another game at frame {frame}. {cure}."));
                }
                _ => {}
            }
        }
        Ok(pause)
    }
}
