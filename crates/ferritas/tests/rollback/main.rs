//! What a game that rolls back is built from: messages, views, the sync test and replays.
#![cfg(feature = "serde")]

mod entity_views;
mod inbox;
mod messages;
mod mixed;
mod replays;
mod support;
mod sync_tests;
mod view_events;
