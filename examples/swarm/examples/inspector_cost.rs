//! Measures what the inspector costs a swarm of 1,000,000 entities:
//! `cargo run --release -p swarm --example inspector_cost [-- PART OF A ROW'S NAME...]`
//!
//! Each frame times `poll` and then `tick`, so `poll` meets the caches as a frame leaves them. With a view
//! open, the requests of one refresh are waiting in every frame; the page sends them five times a second.

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use ferritas::prelude::*;
use ferritas_inspector::{Inspector, Options};
use swarm::{World, systems};

const ENTITIES: usize = 1_000_000;
const FRAMES: usize = 400;
/// For the server's thread to queue the requests.
const DELIVERY: Duration = Duration::from_millis(1);

struct Game {
    world: World,
    systems: Feature<World>,
    inspector: Inspector,
}

impl Game {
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
        assert!(self.inspector.poll(&mut self.systems, &mut self.world), "nobody pauses the game");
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
        Ok([polls, start.elapsed()])
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::new(ENTITIES, 1);
    let systems = systems(&mut world);
    let mut game = Game { world, systems, inspector: Options::new().silent().start()? };
    for _ in 0..FRAMES {
        game.frame(&[])?;
    }

    let ask = |name: &str| format!(r#"{{"ask":"{name}"}}"#);
    let drones = |request: &str| format!(r#"{{"ask":"in_context","context":"Drones","request":{{{request}}}}}"#);
    let list = |filter: &str| drones(&format!(r#""ask":"entities",{filter}"#));
    let filter = r#""matcher":"Position Velocity Health|Seat !Dead""#;
    let (deepest, entity) = (list(&format!(r#"{filter},"page":99999"#)), drones(r#""ask":"entity","entity":"HANDLE""#));
    let record = r#"{"ask":"record_why","on":true}"#.to_owned();
    let cases = [
        ("no browser", vec![]),
        ("list, first page", vec![list(r#""page":0"#)]),
        ("list, last page", vec![list(r#""page":99999"#)]),
        ("filtered list, first page", vec![list(filter)]),
        ("filtered list, last page", vec![deepest.clone()]),
        ("the same, and an entity", vec![deepest, entity]),
        ("search for a creation index", vec![drones(r#""ask":"find","index":"99999999999""#)]),
        ("overview", vec![drones(r#""ask":"overview""#)]),
        ("systems", vec![ask("systems")]),
        ("pointing at the chart", vec![ask("systems"), ask("frames")]),
        ("systems, all recorded", vec![ask("systems"), record]),
        ("recordings", vec![ask("recordings")]),
    ];
    println!("{:<28} {:>12} {:>12} {:>12} {:>12}", "", "poll, median", "poll, 99th", "tick, median", "poll / tick");
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|part| name.contains(part));
    for (name, mut requests) in cases.into_iter().filter(|case| is_wanted(case.0)) {
        requests.extend((!requests.is_empty()).then(|| ask("status")));
        let mut frames = Vec::new();
        for _ in 0..FRAMES {
            // Chosen afresh, since entities keep dying.
            let alive = game.world.drones.entities().next().ok_or("no drones")?.to_string();
            let requests: Vec<_> = requests.iter().map(|request| request.replace("HANDLE", &alive)).collect();
            frames.push(game.frame(&requests)?);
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
