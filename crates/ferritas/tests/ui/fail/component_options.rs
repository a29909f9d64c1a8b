//! Options that cannot be read. Each gives one error, and its component stays usable.

use ferritas::prelude::*;

#[derive(Component)]
#[component(uniqe)]
struct Misspelt(u8);

#[derive(Component)]
#[component]
struct NoOptions(u8);

#[derive(Component)]
#[component("unique")]
struct Quoted(u8);

#[derive(Component)]
#[component(unique, transient, unique)]
struct Repeated(u8);

#[derive(Component)]
#[component(unique = true, transient(yes))]
struct NeedlessValues(u8);

#[derive(Component)]
#[component(name = Bare, alias, accessor = "")]
struct BadNames(u8);

#[derive(Component)]
#[component(cleanup)]
struct NoCleanupMode;

#[derive(Component)]
#[component(cleanup = "destroy")]
struct QuotedCleanupMode;

#[derive(Component, Clone)]
#[component(event(any))]
struct BadEvent(u8);

#[derive(Component, Clone)]
#[component(event(priority))]
struct NoPriority(u8);

#[derive(Component, Clone)]
#[component(event(priority = "first"))]
struct TextPriority(u8);

#[derive(Component, Clone)]
#[component(event, priority = 1)]
struct StrayPriority(u8);

#[derive(Component)]
#[component(crate = "not a path")]
struct BadCrate(u8);

context!(Game: Misspelt, NoOptions, Quoted, Repeated, NeedlessValues, BadNames, NoCleanupMode,
    QuotedCleanupMode, BadEvent, NoPriority, TextPriority, StrayPriority, BadCrate);

fn main() {
    let mut game = Context::<Game>::new();
    game.build().with_misspelt(1).with_bad_names(2).with_no_cleanup_mode().spawn();
    game.set_repeated(1);
    game.listen::<BadEvent>().removed(|_: &mut Context<Game>, _| ());
}
