//! A change takes other code depending on who watches it, so a rule has to hold with each kind of watcher.

use ferritas::prelude::*;

use crate::support::Game;

#[derive(Clone, Copy, Debug)]
enum Watchers {
    None,
    Collectors,
    GroupHandlers,
    ContextHandlers,
    EntityHandlers,
    EntityListeners,
    Indices,
    KeptValues,
}

/// Returns the collectors, which watch only while they live.
fn watch(game: &mut Context<Game>, watchers: Watchers) -> Vec<Collector<Game>> {
    use crate::support::{Cargo, Damage, Health, Speed};
    let each_component = (0..Game::components().len()).map(|index| Matcher::from_indices(&[index], &[], &[]));
    match watchers {
        Watchers::None => {}
        Watchers::Collectors => {
            return each_component.map(|matcher| Collector::new(game, matcher.added_or_removed())).collect();
        }
        Watchers::GroupHandlers => each_component.for_each(|matcher| {
            let group = game.group(matcher);
            game.on(On::Removed(group), |_, _, _| ());
        }),
        Watchers::ContextHandlers => _ = game.on(On::Destroying, |_, _, _| ()),
        Watchers::EntityHandlers => {
            game.on(On::Created, |_, event, edits| {
                let entity = event.entity();
                edits.run(move |game| _ = game.try_on(On::ComponentRemoved(entity), |_, _, _| ()));
            });
        }
        Watchers::EntityListeners => {
            game.on(On::Created, |_, event, edits| {
                let entity = event.entity();
                edits.run(move |game| _ = game.listen::<Speed>().of(entity).removed(|_: &mut Context<Game>, _| ()));
            });
        }
        Watchers::Indices => each_component.for_each(|matcher| _ = game.add_index(matcher, |_| 0)),
        Watchers::KeptValues => {
            let trigger = Matcher::all_of::<Health>().removed();
            return vec![Collector::new(
                game,
                trigger.keep::<Health>().keep::<Speed>().keep::<Cargo>().keep::<Damage>(),
            )];
        }
    }
    Vec::new()
}

/// Runs `test` on an empty context once for each kind of watcher, none of which may make a difference.
pub fn on_every_path(mut test: impl FnMut(&mut Context<Game>)) {
    use Watchers::*;
    for watchers in
        [None, Collectors, GroupHandlers, ContextHandlers, EntityHandlers, EntityListeners, Indices, KeptValues]
    {
        println!("watchers: {watchers:?}");
        let mut game = Context::new();
        let _collectors = watch(&mut game, watchers);
        test(&mut game);
    }
}
