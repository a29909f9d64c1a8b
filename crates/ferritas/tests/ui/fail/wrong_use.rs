//! Calls that a component's attributes, or a context's mode, do not allow.

use ferritas::prelude::*;

#[derive(Component, Clone)]
struct Cell(#[component(index)] u8);

#[derive(Component, Clone)]
struct Health(u8);

context!(Game: Cell, Health);
context!(local Scene: Health);

fn borrow_a_key(game: &mut Context<Game>) {
    let _ = game.query::<&mut Cell>();
    let _ = game.query::<(&Health, Tracked<Cell>)>();
    game.modify_many::<&mut Cell, 0, _>([], |_| ());
}

fn lack_an_attribute(game: &mut Context<Game>, entity: Entity<Game>) {
    game.add_index(Matcher::all_of::<Health>(), |entity| entity.get::<Health>().is_some());
    game.unique::<Health>();
    game.listen::<Health>();
    game.set::<Health>(entity, true);
}

fn write_through_a_reader(game: &Context<Game>, entity: Entity<Game>) {
    game.read::<&mut Health>();
    game.entity(entity).replace_health(0);
}

fn cross_threads(game: &mut Context<Game>) {
    game.on_local(On::Created, |_, _, _| ());
}

#[derive(Component, Clone)]
#[component(key)]
struct Row(u8);

#[derive(Component, Clone)]
struct Ticket(u8);

impl ferritas::Writable for Row {}
impl ferritas::Key for Ticket {}
impl ferritas::Unique for Ticket {}
impl ferritas::Listenable for Ticket {}

context!(Shop: Ticket);

impl ferritas::ReadOnly<Shop> for &mut Ticket {}

struct World;

impl Contexts for World {
    fn visit(_: &mut impl ferritas::Visitor<Self>) {}
}

fn list_one(game: &Context<Game>, entity: Entity<Game>) {
    game.read_each::<Entity<Game>>(&entity).count();
}

fn main() {}
