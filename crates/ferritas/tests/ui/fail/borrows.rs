//! Borrows that would outlive what makes them safe.

use ferritas::prelude::*;

#[derive(Component)]
struct Health(u8);

context!(Game: Health);

fn edit_structure_in_a_query(game: &mut Context<Game>) {
    for (entity, _) in &mut game.query::<(Entity<Game>, &mut Health)>() {
        game.destroy(entity);
    }
}

fn keep_an_item_past_its_query(game: &mut Context<Game>) {
    let mut query = game.query::<&mut Health>();
    let health = query.iter().next().unwrap();
    drop(query);
    health.0 = 0;
}

fn edit_from_a_handler(game: &mut Context<Game>) {
    game.on(On::Created, |game, event, _| game.destroy(event.entity()));
}

fn main() {}
