//! Components and state fields as text, and back.

mod blank;
mod capped;
mod contrast;
mod editable;
mod fields;
mod handles;
mod json;
mod merge;
mod revision;
mod typed;
mod walk;

use std::time::Duration;

pub use blank::blank;
pub use contrast::contrast;
pub use editable::{Editable, show};
pub use handles::Homes;
pub use json::{from_json, one_line};
pub use revision::Revision;

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
