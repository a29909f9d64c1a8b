//! Snapshots, views, checksums, diffs and saves.
#![cfg(feature = "serde")]

mod checksums;
mod data_model;
mod detours;
mod diffs;
mod editing;
mod evolution;
mod failures;
mod files;
mod fixtures;
mod fuzz;
mod migrations;
mod packing;
mod retains;
mod script;
mod seeks;
mod snapshots;
mod support;
mod timeline;
mod timeline_changes;
mod timeline_views;
mod values;
mod views;
