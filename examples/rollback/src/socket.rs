//! A UDP socket for GGRS on an address of our choice. Its own listens on every interface.

use std::io;
use std::net::{SocketAddr, UdpSocket};

use ggrs::{Message, NonBlockingSocket};

pub struct Socket {
    udp: UdpSocket,
    /// Sent with each message, since GGRS would let two processes both be the first player.
    pub(crate) player: usize,
}

impl Socket {
    pub fn bind(address: SocketAddr, player: usize) -> io::Result<Self> {
        let udp = UdpSocket::bind(address)?;
        udp.set_nonblocking(true)?;
        Ok(Self { udp, player })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }
}

/// A packet that fails is a lost packet: GGRS sends it again, and notices a lasting silence.
impl NonBlockingSocket<SocketAddr> for Socket {
    fn send_to(&mut self, message: &Message, peer: &SocketAddr) {
        if let Ok(packet) = bincode::serialize(&(self.player, message)) {
            _ = self.udp.send_to(&packet, peer);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let (mut messages, mut packet) = (Vec::new(), [0; 4096]);
        while let Ok((length, sender)) = self.udp.recv_from(&mut packet) {
            match bincode::deserialize::<(usize, Message)>(&packet[..length]) {
                Ok((player, message)) if player != self.player => messages.push((sender, message)),
                _ => {}
            }
        }
        messages
    }
}
