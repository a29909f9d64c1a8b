//! What relations promise, tested through the public API.

mod cascades;
mod links;
mod order;
#[cfg(feature = "serde")]
mod saves;
mod support;
mod walks;
