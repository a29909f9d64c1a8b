//! A bad network between two processes on loopback.

use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_millis(60);
/// One packet in this many is lost, in each direction.
const LOSS_RARITY: usize = 5;

/// Each player takes one end for its peer. An end learns its player's port from the first packet, so
/// that all four sockets can ask the system for a free one.
pub struct Relay([End; 2]);

struct End {
    socket: UdpSocket,
    player: Option<SocketAddr>,
    received: usize,
    /// From its player, each with when it is due at the other.
    under_way: VecDeque<(Instant, Vec<u8>)>,
}

impl Relay {
    pub fn new() -> Self {
        Self([(); 2].map(|()| {
            let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
            socket.set_nonblocking(true).unwrap();
            End { socket, player: None, received: 0, under_way: VecDeque::new() }
        }))
    }

    pub fn address(&self, end: usize) -> SocketAddr {
        self.0[end].socket.local_addr().unwrap()
    }

    pub fn lost(&self) -> usize {
        self.0.iter().map(|end| end.received / LOSS_RARITY).sum()
    }

    pub fn pump(&mut self) {
        let [first, second] = &mut self.0;
        first.forward(second);
        second.forward(first);
    }
}

impl End {
    fn forward(&mut self, other: &End) {
        let mut packet = [0; 4096];
        while let Ok((length, player)) = self.socket.recv_from(&mut packet) {
            self.player = Some(player);
            self.received += 1;
            if !self.received.is_multiple_of(LOSS_RARITY) {
                self.under_way.push_back((Instant::now() + DELAY, packet[..length].to_vec()));
            }
        }
        let due = self.under_way.partition_point(|(due, _)| *due <= Instant::now());
        for (_, packet) in self.under_way.drain(..due) {
            if let Some(player) = other.player {
                _ = other.socket.send_to(&packet, player);
            }
        }
    }
}
