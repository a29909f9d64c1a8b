//! Misuses of `context!` and `component_set!`.

use ferritas::prelude::*;

#[derive(Component)]
struct Position(u8);

#[derive(Component)]
struct Sprite(std::rc::Rc<str>);

#[derive(Component)]
#[component(alias = "Position")]
struct Place(u8);

#[derive(Component)]
struct Health(u8);

struct Plain;

mod screen {
    #[derive(ferritas::Component)]
    pub struct Position(u8);

    ferritas::component_set!(pub Screen: Position);
}

context!();
context!(NoColon, Position);
context!(NoComma: Position Health);
context!(BareName: Position as Place);
context!(EmptyName: Position as "");
context!(Attribute: #[cfg(test)] Position);
context!(local pub Reversed: Position);
component_set!(local LocalSet: Position);

context!(ListedTwice:
    Position,
    Position,
);

context!(OneNameTwice:
    Position,
    screen::Position,
);

context!(NameInASet:
    Position,
    ..screen::Screen,
);

context!(NameAndAlias:
    Position,
    Place,
);

context!(SetAndMember:
    screen::Position,
    ..screen::Screen,
);

context!(NotAComponent:
    Position,
    Plain,
);

context!(SetWithoutDots:
    Position,
    screen::Screen,
);

context!(NotSend:
    Position,
    Sprite,
);

fn main() {
    Context::<NoColon>::new().spawn(Position(0));
    Context::<NoComma>::new().spawn(Position(0));
    Context::<ListedTwice>::new().spawn(Position(0));
}
