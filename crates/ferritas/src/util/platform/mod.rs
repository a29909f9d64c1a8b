//! All that differs by platform: locks, unwinding, threads, the clock and the processor.

#[cfg(not(feature = "std"))]
mod bare;
#[cfg(feature = "std")]
mod hosted;
mod vectors;

use core::any::Any;
use core::time::Duration;

#[cfg(not(feature = "std"))]
pub(crate) use bare::*;
#[cfg(feature = "std")]
pub(crate) use hosted::*;
pub(crate) use vectors::Vectors;

use super::prelude::*;

/// What a panic carries.
pub(crate) type Payload = Box<dyn Any + Send>;

/// Runs `work`, and returns how long it took: no time, where there is no clock.
pub(crate) fn timed(work: &mut dyn FnMut()) -> Duration {
    // In a browser, the clock of `std` panics.
    #[cfg(all(feature = "std", not(all(target_family = "wasm", target_os = "unknown"))))]
    {
        let start = std::time::Instant::now();
        work();
        start.elapsed()
    }
    #[cfg(not(all(feature = "std", not(all(target_family = "wasm", target_os = "unknown")))))]
    {
        work();
        Duration::ZERO
    }
}
