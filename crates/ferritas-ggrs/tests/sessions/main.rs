//! A small game under each kind of session, on loopback.

mod desyncs;
mod game;
mod network;
mod sync_tests;
