//! Prefabs and scenes, through the public API.
#![cfg(feature = "serde")]

mod bundles;
mod code;
mod copies;
mod errors;
mod extends;
mod fuzz;
mod limits;
mod loading;
mod parts;
mod scenes;
mod spawning;
mod support;
mod syntax;
