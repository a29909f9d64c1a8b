//! What the library promises, tested through its public API.

mod accessors;
mod cleanups;
mod collectors;
mod contexts;
mod copies;
mod declarations;
mod determinism;
mod edits;
mod entities;
mod features;
mod groups;
mod handlers;
mod inbox;
mod indices;
mod kept_values;
mod listeners;
mod panics;
mod paths;
mod queries;
mod queued_edits;
mod reactive;
mod retains;
mod support;
mod threads;
mod uniques;
mod writes;
