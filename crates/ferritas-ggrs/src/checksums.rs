//! Comparing the checksum of every confirmed frame with each peer.
//!
//! GGRS compares only frames that both sides have saved, which with sparse saving is next to none, and it cannot tell
//! which frame differed first. So each packet also carries the checksums that its receiver has yet to compare.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

/// More frames than a spectator may lag behind.
const KEPT: usize = 4096;
const PER_PACKET: usize = 32;

/// Shared by a host and its sockets.
#[derive(Clone, Default)]
pub(crate) struct Shared(Arc<Mutex<Checksums>>);

impl Shared {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Checksums> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub(crate) struct Checksums {
    /// The frame of the first of `own`.
    first: u64,
    own: VecDeque<u64>,
    /// Those that the session sends to. Packets from other addresses leave no trace.
    peers: BTreeMap<SocketAddr, Peer>,
}

#[derive(Default)]
struct Peer {
    /// The next frame that we will compare.
    next: u64,
    /// The next frame that it will compare, as far as we have heard.
    wants: u64,
    verdict: Verdict,
}

#[derive(Default, PartialEq)]
enum Verdict {
    #[default]
    Agrees,
    Differs,
    Reported,
}

/// What one side tells the other.
#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    wants: u64,
    first: u64,
    checksums: Vec<u64>,
}

impl Checksums {
    /// Adds the checksum of the next confirmed frame.
    pub(crate) fn push(&mut self, checksum: u64) {
        if self.own.len() == KEPT {
            self.own.pop_front();
            self.first += 1;
        }
        self.own.push_back(checksum);
    }

    pub(crate) fn report_for(&mut self, address: SocketAddr) -> Report {
        let peer = self.peers.entry(address).or_default();
        let first = peer.wants.clamp(self.first, self.first + self.own.len() as u64);
        let checksums = self.own.range((first - self.first) as usize..).take(PER_PACKET).copied().collect();
        Report { wants: peer.next, first, checksums }
    }

    pub(crate) fn compare(&mut self, address: SocketAddr, report: &Report) {
        let Some(peer) = self.peers.get_mut(&address) else { return };
        peer.wants = peer.wants.max(report.wants);
        // Frames that either side no longer has are passed over.
        let frames = peer.next.max(self.first).max(report.first)..self.first + self.own.len() as u64;
        for frame in frames {
            match report.checksums.get((frame - report.first) as usize).filter(|_| peer.verdict == Verdict::Agrees) {
                None => return,
                Some(&theirs) if theirs == self.own[(frame - self.first) as usize] => peer.next = frame + 1,
                Some(_) => (peer.next, peer.verdict) = (frame, Verdict::Differs),
            }
        }
    }

    pub(crate) fn verified_frame(&self, address: SocketAddr) -> Option<u64> {
        self.peers.get(&address)?.next.checked_sub(1)
    }

    /// A peer that differs, with the first frame that does. Each is returned once.
    pub(crate) fn take_desync(&mut self) -> Option<(SocketAddr, u64)> {
        let (&address, peer) = self.peers.iter_mut().find(|(_, peer)| peer.verdict == Verdict::Differs)?;
        peer.verdict = Verdict::Reported;
        Some((address, peer.next))
    }
}
