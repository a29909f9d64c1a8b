//! A UDP socket for GGRS that also carries checksums.

use std::net::{SocketAddr, UdpSocket};
use std::{fmt, io};

use ggrs::{Message, NonBlockingSocket, PlayerHandle};

use crate::checksums::{Report, Shared};

/// The most that a UDP packet holds.
const PACKET_BYTES: usize = 65_535;

/// A UDP socket for a GGRS session, over which hosts also compare the checksum of every confirmed frame.
///
/// Get one from [`Host::bind`](crate::Host::bind). All peers and spectators must use this kind of socket.
pub struct Socket {
    udp: UdpSocket,
    player: Option<PlayerHandle>,
    checksums: Shared,
    buffer: Vec<u8>,
}

impl Socket {
    pub(crate) fn bind(address: SocketAddr, checksums: Shared) -> io::Result<Self> {
        let udp = UdpSocket::bind(address)?;
        udp.set_nonblocking(true)?;
        Ok(Self { udp, player: None, checksums, buffer: vec![0; PACKET_BYTES] })
    }

    /// Says which player this machine is, and ignores any peer that says the same. GGRS would let the two connect.
    #[must_use]
    pub fn with_player(self, player: PlayerHandle) -> Self {
        Self { player: Some(player), ..self }
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }
}

/// A packet that fails is a lost packet: GGRS sends it again, and notices a lasting silence.
impl NonBlockingSocket<SocketAddr> for Socket {
    fn send_to(&mut self, message: &Message, peer: &SocketAddr) {
        let report = self.checksums.lock().report_for(*peer);
        if let Ok(packet) = bincode::serialize(&(self.player, report, message)) {
            _ = self.udp.send_to(&packet, peer);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut messages = Vec::new();
        while let Some((length, sender)) = next_packet(|| self.udp.recv_from(&mut self.buffer)) {
            match bincode::deserialize::<(Option<PlayerHandle>, Report, Message)>(&self.buffer[..length]) {
                Ok((player, report, message)) if player.is_none() || player != self.player => {
                    self.checksums.lock().compare(sender, &report);
                    messages.push((sender, message));
                }
                _ => {}
            }
        }
        messages
    }
}

fn next_packet<T>(mut receive: impl FnMut() -> io::Result<T>) -> Option<T> {
    loop {
        match receive() {
            // Windows reports here that an earlier packet found nobody listening. Others may wait behind that.
            Err(error) if matches!(error.kind(), io::ErrorKind::ConnectionReset | io::ErrorKind::Interrupted) => {}
            outcome => return outcome.ok(),
        }
    }
}

impl fmt::Debug for Socket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Socket").field("udp", &self.udp).field("player", &self.player).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind::{ConnectionReset, WouldBlock};

    #[test]
    fn a_packet_behind_a_connection_reset_is_received() {
        let mut outcomes = [Err(ConnectionReset), Err(ConnectionReset), Ok(7), Err(WouldBlock)].into_iter();
        let mut next = || super::next_packet(|| Ok(outcomes.next().unwrap()?));
        assert_eq!([next(), next()], [Some(7), None]);
    }
}
