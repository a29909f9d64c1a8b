//! How an inspector starts.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};

use crate::server::Server;

/// Starts an [`Inspector`](crate::Inspector) in another way than [`Inspector::start`](crate::Inspector::start) does.
#[derive(Clone, Debug)]
#[must_use = "options do nothing until `start` is called"]
pub struct Options {
    address: SocketAddr,
    hosts: Vec<String>,
    silent: bool,
    pub(crate) read_only: bool,
}

impl Options {
    /// A free port on the loopback interface, and a printed URL.
    pub fn new() -> Self {
        Self { address: (Ipv4Addr::LOCALHOST, 0).into(), hosts: Vec::new(), silent: false, read_only: false }
    }

    /// Listens on `address`, such as `([127, 0, 0, 1], 7878)`. Port 0 takes any free port.
    ///
    /// The traffic is not encrypted, and whoever reads the URL can edit the game. Beyond a network
    /// that you trust, stay on loopback and use an SSH tunnel.
    pub fn address(mut self, address: impl Into<SocketAddr>) -> Self {
        self.address = address.into();
        self
    }

    /// Also answers to this host name, given without a port. Otherwise a browser must use `localhost`,
    /// a loopback address or the address that it connects to.
    pub fn allow_host(mut self, name: impl Into<String>) -> Self {
        self.hosts.push(name.into());
        self
    }

    /// Prints nothing, for a game that draws in the terminal. Show [`Inspector::url`](crate::Inspector::url) instead.
    pub fn silent(mut self) -> Self {
        self.silent = true;
        self
    }

    /// Lets the page only watch, for a game whose peers must stay in step with it. Every edit, undo, seek and pause
    /// is refused, and so is switching a system. A poll then always returns true.
    pub fn read_only(mut self) -> Self {
        self.read_only = true;
        self
    }

    pub(crate) fn listen(self) -> io::Result<Server> {
        let server = Server::start(self.address, self.hosts).map_err(|error| {
            let fix = match error.kind() {
                io::ErrorKind::AddrInUse => " Stop the program that has the port, or use port 0 for a free one.",
                _ => "",
            };
            io::Error::new(error.kind(), format!("cannot start the inspector on {}: {error}.{fix}", self.address))
        })?;
        if !self.silent {
            // A game without a console should run all the same.
            _ = writeln!(io::stdout(), "inspector: {}", server.url);
        }
        Ok(server)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
