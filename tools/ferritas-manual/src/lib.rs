//! Has no code of its own: its doctests are the Rust blocks of `README.md` and `docs/*.md`, which `build.rs` finds.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
