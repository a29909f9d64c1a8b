//! Names in a list that do not resolve.

use ferritas::prelude::*;

#[derive(Component)]
struct Position(u8);

context!(Misspelt: Positoin);
context!(NotASet: ..Position);

fn main() {}
