//! All that differs by platform: locks, unwinding, threads, the clock and the processor.

#[cfg(not(feature = "std"))]
mod bare;
#[cfg(feature = "std")]
mod hosted;

use core::any::Any;
use core::time::Duration;

#[cfg(not(feature = "std"))]
pub(crate) use bare::*;
#[cfg(feature = "std")]
pub(crate) use hosted::*;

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

/// Whether the processor has the features that the loops of queries are also compiled for.
pub(crate) fn has_avx2() -> bool {
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    return std::is_x86_feature_detected!("avx2")
        && std::is_x86_feature_detected!("bmi1")
        && std::is_x86_feature_detected!("bmi2")
        && std::is_x86_feature_detected!("popcnt");
    // Without an operating system to ask, the portable loops have whatever features the program is built with.
    #[cfg(not(all(target_arch = "x86_64", feature = "std")))]
    false
}
