//! What the library promises, tested through its public API.

mod accessors;
mod declarations;
mod support;
