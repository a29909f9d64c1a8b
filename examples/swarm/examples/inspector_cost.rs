//! Measures what the inspector costs a swarm of 1,000,000 entities:
//! `cargo run --release -p swarm --example inspector_cost [-- PART OF A ROW'S NAME...]`
//!
//! Each frame times `poll` and then `tick`, so `poll` meets the caches as a frame leaves them. With a view
//! open, the requests of one refresh are waiting in every frame; the page sends them five times a second.
//! The swarm has no relations, messages or prefabs, so a forest of as many entities stands in for those rows.

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use ferritas::Messages;
use ferritas::prefab::{Prefab, Prefabs};
use ferritas::prelude::*;
use ferritas::timeline::Timeline;
use ferritas_inspector::{Inspector, Options};
use serde::{Deserialize, Serialize};
use swarm::components::Position;
use swarm::{World, systems};

const ENTITIES: usize = 1_000_000;
const FRAMES: usize = 400;
/// For the server's thread to queue the requests.
const DELIVERY: Duration = Duration::from_millis(1);

struct Game<W> {
    world: W,
    systems: Feature<W>,
    timeline: Option<Timeline<W>>,
    inspector: Inspector,
    /// Gives what stands for `HANDLE` in a request. It is asked in every frame, since entities keep dying.
    subject: fn(&W) -> Option<String>,
}

impl<W: Contexts> Game<W> {
    fn new(world: W, systems: Feature<W>, subject: fn(&W) -> Option<String>) -> Result<Self, Box<dyn Error>> {
        let mut game = Self { world, systems, timeline: None, inspector: Options::new().silent().start()?, subject };
        for _ in 0..FRAMES {
            game.frame(&[])?;
        }
        Ok(game)
    }

    fn send(&self, body: &str) -> io::Result<TcpStream> {
        let url: Vec<_> = self.inspector.url().split('/').collect();
        let (host, token, length) = (url[2], url[3], body.len());
        let mut stream = TcpStream::connect(host)?;
        let request = format!("POST /{token}/api HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes())?;
        stream.set_read_timeout(Some(DELIVERY))?;
        Ok(stream)
    }

    fn poll(&mut self) -> Duration {
        let start = Instant::now();
        let run = match &mut self.timeline {
            Some(timeline) => self.inspector.poll_with_timeline(&mut self.systems, &mut self.world, timeline),
            None => self.inspector.poll(&mut self.systems, &mut self.world),
        };
        assert!(run, "nobody pauses the game");
        start.elapsed()
    }

    /// Returns the time of all the polls that it took to answer `requests`, and that of the tick.
    fn frame(&mut self, requests: &[String]) -> Result<[Duration; 2], Box<dyn Error>> {
        let streams = requests.iter().map(|request| self.send(request)).collect::<io::Result<Vec<_>>>()?;
        std::thread::sleep(DELIVERY);
        let mut polls = self.poll();
        for mut stream in streams {
            let mut response = Vec::new();
            while let Err(error) = stream.read_to_end(&mut response) {
                if !matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) {
                    return Err(error.into());
                }
                polls += self.poll();
            }
            if !response.starts_with(b"HTTP/1.1 200") {
                return Err(String::from_utf8_lossy(&response).into());
            }
        }
        let start = Instant::now();
        self.systems.tick(&mut self.world);
        self.timeline.iter_mut().for_each(|timeline| _ = timeline.commit(&mut self.world));
        Ok([polls, start.elapsed()])
    }

    /// Prints a row for each case that the command line asks for.
    fn measure(&mut self, cases: Vec<(&str, Vec<String>)>) -> Result<(), Box<dyn Error>> {
        let wanted: Vec<_> = std::env::args().skip(1).collect();
        let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|part| name.contains(part));
        for (name, mut requests) in cases.into_iter().filter(|case| is_wanted(case.0)) {
            requests.extend((!requests.is_empty()).then(|| ask("status")));
            let mut frames = Vec::new();
            for _ in 0..FRAMES {
                let subject = (self.subject)(&self.world).ok_or("no entities")?;
                let requests: Vec<_> = requests.iter().map(|request| request.replace("HANDLE", &subject)).collect();
                frames.push(self.frame(&requests)?);
            }
            let percentile = |part: usize, percent: usize| {
                let mut times: Vec<_> = frames.iter().map(|frame| frame[part]).collect();
                times.sort_unstable();
                times[(FRAMES - 1) * percent / 100].as_secs_f64() * 1e6
            };
            let (poll, slow_poll, tick) = (percentile(0, 50), percentile(0, 99), percentile(1, 50));
            println!("{name:<28} {poll:>9.2} µs {slow_poll:>9.2} µs {tick:>9.0} µs {:>10.3} %", poll / tick * 100.0);
        }
        Ok(())
    }
}

fn ask(name: &str) -> String {
    format!(r#"{{"ask":"{name}"}}"#)
}

fn ask_in(context: &str, request: &str) -> String {
    format!(r#"{{"ask":"in_context","context":"{context}","request":{{{request}}}}}"#)
}

fn measure_swarm() -> Result<(), Box<dyn Error>> {
    let mut world = World::new(ENTITIES, 1);
    let systems = systems(&mut world);
    let mut game = Game::new(world, systems, |world| Some(world.drones.entities().next()?.to_string()))?;
    let drones = |request: &str| ask_in("Drones", request);
    let list = |filter: &str| drones(&format!(r#""ask":"entities",{filter}"#));
    let filter = r#""matcher":"Position Velocity Health|Seat !Dead""#;
    let (deepest, entity) = (list(&format!(r#"{filter},"page":99999"#)), drones(r#""ask":"entity","entity":"HANDLE""#));
    let record = r#"{"ask":"record_why","on":true}"#.to_owned();
    game.measure(vec![
        ("no browser", vec![]),
        ("list, first page", vec![list(r#""page":0"#)]),
        ("list, last page", vec![list(r#""page":99999"#)]),
        ("filtered list, first page", vec![list(filter)]),
        ("filtered list, last page", vec![deepest.clone()]),
        ("the same, and an entity", vec![deepest, entity.clone()]),
        ("search for a creation index", vec![drones(r#""ask":"find","index":"99999999999""#)]),
        ("overview", vec![drones(r#""ask":"overview""#)]),
        ("systems", vec![ask("systems")]),
        ("pointing at the chart", vec![ask("systems"), ask("frames")]),
        ("systems, all recorded", vec![ask("systems"), record]),
        ("recordings", vec![ask("recordings")]),
    ])?;

    game.inspector = Options::new().silent().start()?;
    game.timeline = Some(Timeline::new(&mut game.world).with_frame_limit(30));
    let changes = drones(r#""ask":"changes","skip":0"#);
    let past = |only: &str| drones(&format!(r#""ask":"past","entity":"HANDLE","component":{only}"#));
    game.measure(vec![
        ("timeline, changes", vec![changes.clone()]),
        ("timeline, changes of Health", vec![drones(r#""ask":"changes","component":"Health","skip":0"#)]),
        ("timeline, history", vec![entity.clone(), past("null")]),
        ("timeline, history of Health", vec![entity.clone(), past(r#""Health""#)]),
        ("timeline, both", vec![changes, entity, past("null")]),
    ])
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(acyclic, on_target_destroyed = destroy))]
struct ChildOf(Entity<Trees>);
context!(Trees: Position, ChildOf);

#[derive(Contexts, Default)]
struct Forest {
    trees: Context<Trees>,
    #[contexts(state)]
    rustles: Messages<Entity<Trees>>,
}

fn measure_forest() -> Result<(), Box<dyn Error>> {
    let (mut forest, origin) = (Forest::default(), Position { x: 0.0, y: 0.0 });
    for root in forest.trees.spawn_batch((0..ENTITIES / 100).map(|_| origin)) {
        forest.trees.spawn_batch((1..100).map(|_| (origin, ChildOf(root))));
    }
    let systems = Feature::<Forest>::new("forest").with_fn("sway", |forest| {
        forest.trees.query::<&mut Position>().for_each(|position| position.x += 0.1);
        forest.rustles.extend(forest.trees.entities().take(100));
    });
    let mut game = Game::new(forest, systems, |forest| Some(forest.trees.entities().next()?.to_string()))?;
    let mut prefabs = Prefabs::<Trees>::new().with_children(ChildOf);
    prefabs.insert("sapling", Prefab::new().with(origin).with_child("leaf", Prefab::new().with(origin)))?;
    game.inspector.set_prefabs(&prefabs);
    let trees = |request: &str| ask_in("Trees", request);
    let tree = trees(r#""ask":"tree","component":"ChildOf","closed":[],"page":0"#);
    game.measure(vec![
        ("forest, tree and an entity", vec![tree, trees(r#""ask":"entity","entity":"HANDLE""#)]),
        ("forest, sources", vec![trees(r#""ask":"sources","component":"ChildOf","entity":"HANDLE","page":0"#)]),
        ("forest, 100 messages", vec![ask("messages")]),
        ("forest, spawning a prefab", vec![trees(r#""ask":"prefabs""#), trees(r#""ask":"spawn","prefab":"sapling""#)]),
    ])
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:<28} {:>12} {:>12} {:>12} {:>12}", "", "poll, median", "poll, 99th", "tick, median", "poll / tick");
    measure_swarm()?;
    measure_forest()
}
