//! Misuses of `#[derive(Contexts)]`.

use ferritas::prelude::*;

context!(Game:);

struct Audio;

#[derive(Contexts)]
struct BadOptions {
    game: Context<Game>,
    #[contexts(service)]
    unknown: Audio,
    #[contexts(skip = true)]
    needless_value: Audio,
    #[contexts(state, skip)]
    both: u8,
    #[contexts]
    no_options: Audio,
}

#[derive(Contexts)]
#[contexts(skip)]
struct MarkedStruct(Context<Game>);

#[derive(Contexts)]
struct Unmarked {
    game: Context<Game>,
    audio: Audio,
}

#[derive(Contexts)]
struct StateWithoutClone {
    game: Context<Game>,
    #[contexts(state)]
    audio: Audio,
}

#[derive(Contexts)]
struct TwoOfAKind {
    live: Context<Game>,
    preview: Context<Game>,
}

#[derive(Contexts)]
struct NoContext(#[contexts(skip)] Audio);

#[derive(Contexts)]
enum NotAStruct {}

fn run<W: Contexts>() {}

fn main() {
    run::<BadOptions>();
    run::<MarkedStruct>();
    run::<Unmarked>();
    run::<TwoOfAKind>();
    run::<NoContext>();
    run::<NotAStruct>();
}
