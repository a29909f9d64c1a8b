//! The rows of stages, of small frames, of handlers and of loop bodies.

use ferritas::prelude::*;
use ferritas::stage::{Query, Stage};
use ferritas_bench_peers::bodies::{self, Looping};
use ferritas_bench_peers::frames::{self, Calls, THREADS, orbit};
use ferritas_bench_peers::{BASELINE, Entrants, Library, Scale, Spec, Vec3, Way, Workload, loop_bodies, values};

const OURS: &str = "ferritas";

#[derive(Component, Clone)]
#[component(no_accessors, event)]
struct Position<const N: usize>(Vec3);

#[derive(Component)]
#[component(no_accessors)]
struct Velocity(Vec3);

context!(Game: Velocity, Position<0> as "P0", Position<1> as "P1", Position<2> as "P2", Position<3> as "P3",
    Position<4> as "P4", Position<5> as "P5", Position<6> as "P6");

type Systems = Feature<Context<Game>>;

struct Row(Spec, fn(usize) -> Vec<Entrants>);

impl Workload for Row {
    fn spec(&self) -> Spec {
        self.0
    }

    fn entrants(&self, scale: Scale, libraries: &[Box<dyn Library>]) -> Entrants {
        let mut cases = self.cases(scale, libraries).into_iter();
        let mut all = cases.next().expect("a row has a case");
        all.ways.extend(cases.flat_map(|case| case.ways));
        all
    }

    fn cases(&self, scale: Scale, _: &[Box<dyn Library>]) -> Vec<Entrants> {
        self.1(scale.entities)
    }
}

pub fn all() -> Vec<Box<dyn Workload>> {
    [
        Row(Spec::new("stage", "move", 100_000, 2, 1.7), stage),
        Row(Spec::new("stage_bevy", "move", 100_000, 2, 1.0), stage_bevy),
        Row(Spec::new("stage_light", "move", 1_000, 200, 0.8), stage_light),
        Row(Spec::new("frame_small", "frame", 16, 200, 1.0), frame_small),
        Row(Spec::new("handler_replace", "change", 10_000, 4, 1.5), handler_replace),
        Row(Spec::new("watch_one", "move", 1_000_000, 4, 0.8), watch_one),
        Row(Spec::new("iterate_bodies", "entity", 10_000, 100, 1.0), iterate_bodies),
    ]
    .map(|row| Box::new(row) as Box<dyn Workload>)
    .into()
}

/// Entities with a velocity and these positions.
macro_rules! populated {
    ($entities:expr, $($n:literal)*) => {{
        let mut game = Context::<Game>::new();
        game.spawn_batch((0..$entities as u32).map(|slot| {
            (Velocity(values::velocity(slot)), $(Position::<$n>(values::position(slot))),*)
        }));
        game
    }};
}

fn digest(game: &Context<Game>) -> u64 {
    macro_rules! sum {
        ($($n:literal)*) => { 0 $(+ game.read::<&Position<$n>>().map(|position| position.0.digest()).sum::<u64>())* };
    }
    sum!(0 1 2 3 4 5 6)
}

fn ticking(game: Context<Game>, systems: Systems) -> Looping<(Context<Game>, Systems)> {
    Looping((game, systems), |(game, systems)| systems.tick(game), Box::new(|(game, _)| digest(game)))
}

fn move_system<const N: usize>(game: &mut Context<Game>)
where
    Game: Has<Position<N>>,
{
    game.query::<(&mut Position<N>, &Velocity)>().for_each(|(position, velocity)| position.0 += velocity.0);
}

fn move_member<const N: usize>(mut bodies: Query<Game, (&mut Position<N>, &Velocity)>)
where
    Game: Has<Position<N>>,
{
    bodies.for_each(|(position, velocity)| position.0 += velocity.0);
}

fn orbit_member<const N: usize>(mut bodies: Query<Game, (&mut Position<N>, &Velocity)>)
where
    Game: Has<Position<N>>,
{
    bodies.for_each(|(position, velocity)| orbit(&mut position.0, velocity.0));
}

fn orbiting(name: &'static str, entities: usize, threads: usize) -> Way {
    Way::new(name, move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("the threads can be started");
        let stage = Stage::new("orbits").with(orbit_member::<0>).with(orbit_member::<1>);
        let stage: Stage<Context<Game>> = stage.with(orbit_member::<2>).with(orbit_member::<3>);
        Looping(
            (populated!(entities, 0 1 2 3), stage, pool),
            |(game, stage, pool)| pool.install(|| stage.execute(game)),
            Box::new(|(game, ..)| digest(game)),
        )
    })
}

fn stage(entities: usize) -> Vec<Entrants> {
    let ways =
        vec![(OURS, orbiting("two threads", entities, THREADS)), (BASELINE, orbiting("one thread", entities, 1))];
    vec![Entrants { units: 4 * entities, ways }]
}

fn stage_bevy(entities: usize) -> Vec<Entrants> {
    let mut ways = vec![(OURS, orbiting("stage", entities, THREADS))];
    ways.extend(frames::stage_with_bevy(entities).map(|way| ("bevy_ecs", way)));
    vec![Entrants { units: 4 * entities, ways }]
}

fn stage_light(entities: usize) -> Vec<Entrants> {
    let staged = move || {
        let stage = Stage::<Context<Game>>::new("moves").with(move_member::<0>).with(move_member::<1>);
        let stage = stage.with(move_member::<2>).with(move_member::<3>);
        ticking(populated!(entities, 0 1 2 3), Systems::new("game").with(stage))
    };
    let plain = move || {
        let systems = Systems::new("game").with(move_system::<0>).with(move_system::<1>);
        ticking(populated!(entities, 0 1 2 3), systems.with(move_system::<2>).with(move_system::<3>))
    };
    vec![Entrants {
        units: 4 * entities,
        ways: vec![(OURS, Way::new("stage", staged)), (BASELINE, Way::new("feature", plain))],
    }]
}

fn frame_small(entities: usize) -> Vec<Entrants> {
    let ours = Way::new("feature", move || {
        let systems = Systems::new("game").with(move_system::<0>).with(move_system::<1>).with(move_system::<2>);
        let systems =
            systems.with(move_system::<3>).with(move_system::<4>).with(move_system::<5>).with(move_system::<6>);
        ticking(populated!(entities, 0 1 2 3 4 5 6), systems)
    });
    vec![Entrants { units: 1, ways: vec![(OURS, ours), ("hecs", frames::frame_small_with_hecs(entities))] }]
}

fn handler_replace(entities: usize) -> Vec<Entrants> {
    let ours = Way::new("replace", move || {
        let (mut game, calls) = (Context::<Game>::new(), Calls::default());
        let handles: Vec<_> =
            (0..entities as u32).map(|slot| game.spawn(Position::<0>(values::position(slot)))).collect();
        let (placed, counted) = (game.group(Matcher::all_of::<Position<0>>()), calls.clone());
        game.on(On::Updated(placed), move |_, _, _| counted.add());
        Looping(
            (game, handles),
            |(game, handles)| {
                for (pick, &entity) in handles.iter().enumerate() {
                    game.replace(entity, Position::<0>(values::replacement(0, pick)));
                }
            },
            Box::new(move |(game, _)| calls.count() + digest(game)),
        )
    });
    let mut ways = vec![(OURS, ours), ("flecs_ecs", frames::handler_replace_with_flecs(entities))];
    ways.extend(frames::handler_replace_with_bevy(entities).map(|way| ("bevy_ecs", way)));
    vec![Entrants { units: entities, ways }]
}

fn watch_one(entities: usize) -> Vec<Entrants> {
    let way = |name, watched: bool| {
        Way::new(name, move || {
            let (mut game, calls) = (populated!(entities, 0), Calls::default());
            let (listened, handled, counted) = (calls.clone(), calls.clone(), calls.clone());
            let mut systems = Systems::new("game").with(move_system::<0>);
            if watched {
                let one = game.entities().nth(entities / 2).expect("there are entities");
                game.listen::<Position<0>>().of(one).added(move |_: &mut Context<Game>, _, _| listened.add());
                game.on(On::ComponentReplaced(one), move |_, _, _| handled.add());
            } else {
                // The checksums agree only if both watchers are called once in each frame.
                systems = systems.with_fn("count", move |_| (0..2).for_each(|_| counted.add()));
            }
            Looping(
                (game, systems),
                |(game, systems)| systems.tick(game),
                Box::new(move |(game, _)| calls.count() + digest(game)),
            )
        })
    };
    vec![Entrants { units: entities, ways: vec![(OURS, way("watched", true)), (BASELINE, way("unwatched", false))] }]
}

fn iterate_bodies(entities: usize) -> Vec<Entrants> {
    macro_rules! way {
        ($name:literal, $own:ty, $other:ty, $values:expr, |$left:ident, $right:ident| $body:expr, $digest:expr) => {{
            #[derive(Component)]
            #[component(no_accessors)]
            struct Own($own);
            #[derive(Component)]
            #[component(no_accessors)]
            struct Other($other);
            context!(Pair: Own, Other);
            Way::new($name, move || {
                let mut game = Context::<Pair>::new();
                game.spawn_batch((0..entities as u32).map($values).map(|(own, other)| (Own(own), Other(other))));
                let step = |game: &mut Context<Pair>| {
                    game.query::<(&mut Own, &Other)>().for_each(|(Own($left), Other($right))| $body);
                };
                let checksum = move |game: &mut Context<Pair>| game.read::<&Own>().map(|own| own.0).map($digest).sum();
                Looping(game, step, Box::new(checksum))
            })
        }};
    }
    let pairs = loop_bodies!(way).into_iter().zip(bodies::with_hecs(entities));
    pairs.map(|(ours, hecs)| Entrants { units: entities, ways: vec![(OURS, ours), ("hecs", hecs)] }).collect()
}
