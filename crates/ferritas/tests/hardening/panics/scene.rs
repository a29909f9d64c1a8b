//! A small context with every sort of component and observer, and what must hold of it whatever happens.

use ferritas::prelude::*;
use ferritas::{Index, Snapshot, Subscription};

use crate::ledger::{Label, Token, trip};
use crate::parts::*;
use crate::selector::{Selector, Values, values_of};

pub type Game = Context<Narrow>;
pub type State = Vec<(Entity<Narrow>, Values)>;

const GROUPS: [Selector; 4] = [
    Selector::all(Kind::Heap.bit()),
    Selector { all: Kind::Bulky.bit(), any: 0, none: Kind::Ghost.bit() },
    Selector { all: 0, any: Kind::Team.bit() | Kind::View.bit(), none: 0 },
    Selector { all: 0, any: 0, none: Kind::Hit.bit() },
];

/// Every key in the scene is below this.
const KEYS: u32 = 10;

pub struct Scene {
    pub game: Game,
    /// Has every part.
    pub hero: Entity<Narrow>,
    /// Share a block, and have the parts that may repeat, and a primary key.
    pub twins: [Entity<Narrow>; 2],
    pub empty: Entity<Narrow>,
    /// From before `hero` and `empty` were there, and when one more entity was.
    pub earlier: Snapshot<Game>,
    pub earlier_state: State,
    /// Takes every change of every part.
    pub witness: Option<Collector<Narrow>>,
    pub collectors: Vec<Collector<Narrow>>,
    pub subscriptions: Vec<Subscription>,
    pub index: Option<Index<Narrow, Label>>,
    by_id: Option<ferritas::OrderedIndex<Narrow, Label>>,
}

fn spawn_with(game: &mut Game, number: u32, wanted: impl Fn(Kind) -> bool) -> Entity<Narrow> {
    let kinds = KINDS.into_iter().filter(|&kind| wanted(kind));
    kinds.fold(game.build(), |builder, kind| (kind.calls().with)(builder, number)).spawn()
}

pub fn state(game: &Game) -> State {
    game.entities().map(|entity| (entity, values_of(game, entity))).collect()
}

pub fn without_views(mut state: State) -> State {
    state.iter_mut().for_each(|(_, values)| values[Kind::View as usize] = None);
    state
}

pub fn add_index(game: &mut Game) -> Index<Narrow, Label> {
    game.add_multi_index(Matcher::all_of::<Heap>(), |keys| {
        trip("key function");
        keys.get().map(Team::number).into_iter().chain(keys.get().map(Cell::number)).map(Label::new)
    })
}

impl Scene {
    /// `watchers` is 0 for none, 1 for plain collectors, and 2 for observers of every sort.
    pub fn new(watchers: usize) -> Self {
        let mut game = Game::new();
        let repeatable = |kind| !matches!(kind, Kind::Boss | Kind::Doomed);
        let [first, doomed, second] = [1, 2, 3].map(|number| spawn_with(&mut game, number, repeatable));
        let mut collectors = Vec::new();
        if watchers > 1 {
            let trigger = Matcher::all_of::<Heap>().added_or_removed().keep::<Heap>().keep::<Bulky>().filter(|_| {
                trip("filter");
                true
            });
            collectors.push(Collector::new(&mut game, trigger));
            collectors.push(Collector::new(&mut game, Matcher::all_of::<View>().left().take_over::<View>()));
        }
        game.replace(first, Heap::of(4));
        let (earlier, earlier_state) = (game.snapshot(), without_views(state(&game)));
        game.destroy(doomed);
        let (hero, empty) = (spawn_with(&mut game, 5, |_| true), game.create());
        game.rename(hero, "hero");
        let witness = (watchers > 0).then(|| {
            let triggers = KINDS.map(|kind| Selector::all(kind.bit()).matcher().added_or_removed());
            Collector::new(&mut game, triggers.into_iter().reduce(|all, next| all.or(next)).unwrap().transient())
        });
        let (twins, subscriptions, index) = ([first, second], Vec::new(), None);
        let mut scene = Self {
            game,
            hero,
            twins,
            empty,
            earlier,
            earlier_state,
            witness,
            collectors,
            subscriptions,
            index,
            by_id: None,
        };
        if watchers > 1 {
            scene.subscribe();
            scene.index = Some(add_index(&mut scene.game));
            let id = |keys: ferritas::Keys<Narrow>| Label::new(keys.get().map_or(0, Id::number));
            scene.by_id = Some(ferritas::OrderedIndex::new(&mut scene.game, Matcher::all_of::<Id>(), id));
        }
        scene
    }

    fn subscribe(&mut self) {
        let Self { game, hero, empty, subscriptions, .. } = self;
        let (hero, empty) = (*hero, *empty);
        let [heap, _, _, unhurt] = GROUPS.map(|selector| game.group(selector.matcher()));
        let events = [On::Created, On::Destroying, On::Released, On::GroupCreated, On::Updated(heap), On::Left(heap)];
        for event in events.into_iter().chain([On::Entered(unhurt), On::ComponentRemoved(hero)]) {
            let owned = Token::new();
            subscriptions.push(game.on(event, move |_, _, edits| {
                let _owned = &owned;
                edits.replace(empty, Bulky::of(6));
                edits.run(|_| trip("queued edit"));
                trip("handler");
            }));
        }
        subscriptions.push(game.listen::<Heap>().with_current().added(|_: &mut Game, _, _: &Heap| trip("listener")));
        for entity in [hero, empty] {
            let owned = Token::new();
            subscriptions.push(game.listen::<Heap>().of(entity).removed(move |_: &mut Game, _| {
                let _owned = &owned;
                trip("listener");
            }));
        }
    }

    /// Checks that counts, groups, indices, uniques and names agree with the components.
    pub fn assert_consistent(&self) {
        let (game, state) = (&self.game, state(&self.game));
        let find = |wanted: &dyn Fn(&Values) -> bool| -> Vec<_> {
            state.iter().filter(|(_, values)| wanted(values)).map(|&(entity, _)| entity).collect()
        };
        assert_eq!(game.len(), state.len());
        for (entity, values) in &state {
            assert_eq!(game.components_of(*entity).count(), values.iter().flatten().count());
        }
        for selector in GROUPS.into_iter().chain(KINDS.map(|kind| Selector::all(kind.bit()))) {
            let members: Vec<_> = game.members(&selector.matcher()).iter().collect();
            assert_eq!(members, find(&|values| selector.matches(values)), "{selector:?}");
        }
        for key in (0..KEYS).map(Label::new) {
            let has = |kind: Kind, values: &Values| values[kind as usize] == Some(key.number);
            assert_eq!(game.entities_with::<Team>(&key).collect::<Vec<_>>(), find(&|values| has(Kind::Team, values)));
            assert_eq!(Vec::from_iter(game.entity_with::<Id>(&key)), find(&|values| has(Kind::Id, values)));
            if let Some(index) = self.index {
                let expected = find(&|it| GROUPS[0].matches(it) && (has(Kind::Team, it) || has(Kind::Cell, it)));
                assert_eq!(game.lookup(index, &key).collect::<Vec<_>>(), expected);
            }
        }
        if let Some(by_id) = self.by_id {
            let mut expected = find(&|values| values[Kind::Id as usize].is_some());
            expected.sort_by_key(|&entity| game.get(entity).map(Id::number));
            assert_eq!(by_id.range(game, ..).collect::<Vec<_>>(), expected);
        }
        assert_eq!(Vec::from_iter(game.unique_entity::<Boss>()), find(&|values| values[Kind::Boss as usize].is_some()));
        assert!(game.named_entities().all(|(named, _)| state.iter().any(|&(entity, _)| entity == named)));
    }

    /// Checks that the witness has each entity whose parts are not as they were `before`.
    pub fn assert_no_change_escaped(&mut self, before: &State) {
        let Some(witness) = &mut self.witness else { return };
        let batch = witness.drain(&mut self.game);
        let after = state(&self.game);
        let values =
            |state: &State, entity| state.iter().find(|row| row.0 == entity).map(|row| row.1).unwrap_or_default();
        for &(entity, _) in before.iter().chain(&after) {
            assert!(values(before, entity) == values(&after, entity) || batch.contains(&entity), "{entity} was missed");
        }
    }
}
