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
mod script;
mod snapshots;
mod support;
mod values;
mod views;
