//! The peers and the baselines.

mod baseline;
mod bevy;
mod flecs;
mod hecs;
mod inbox;
mod shipyard;
mod sparsey;

use std::marker::PhantomData;

use crate::Library;

/// Every library but ferritas.
pub fn all() -> Vec<Box<dyn Library>> {
    vec![
        Box::new(bevy::Bevy),
        Box::new(hecs::Hecs),
        Box::new(shipyard::Shipyard),
        Box::new(sparsey::Sparsey { grouped: false }),
        Box::new(sparsey::Sparsey { grouped: true }),
        Box::new(flecs::Flecs),
        Box::new(baseline::Baseline),
    ]
}

/// The marker component that a writer adds by hand to tell a system about `T`.
#[derive(Default)]
struct Mark<T>(PhantomData<T>);

const fn mark<T>() -> Mark<T> {
    Mark(PhantomData)
}
