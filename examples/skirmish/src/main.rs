//! The program: a window in a browser, and elsewhere a command line that can open one.

#[cfg(not(target_family = "wasm"))]
mod command;
mod window;

#[cfg(not(target_family = "wasm"))]
fn main() {
    command::main();
}

#[cfg(target_family = "wasm")]
fn main() {
    use skirmish::{Battle, Data, UNITS_PER_MAP};
    window::open(Battle::new(&Data::built_in(), 1, UNITS_PER_MAP), |_| true, |_| {});
}
