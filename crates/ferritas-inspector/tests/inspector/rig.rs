//! A game with an inspector, and a client for it.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use ferritas::prelude::*;
use ferritas::timeline::Timeline;
use ferritas_inspector::{Inspector, Options};
use serde_json::{Value, json};

use crate::game::{self, Game, World};

pub struct Rig {
    pub world: World,
    pub systems: Feature<World>,
    pub inspector: Inspector,
    pub timeline: Option<Timeline<World>>,
    /// With its port.
    pub host: String,
    pub token: String,
    /// The polls that have asked for a frame. Only `frames` runs one.
    pub frames_granted: usize,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Response {
    fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let (head, body) = text.split_once("\r\n\r\n").expect("a response");
        Self { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    pub fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        // A refusal may be followed by a reset, if the request was not read to its end.
        _ = stream.read_to_end(&mut bytes);
        Self::parse(&bytes)
    }
}

impl Rig {
    pub fn new() -> Self {
        Self::with(Options::new())
    }

    pub fn with(options: Options) -> Self {
        let (world, systems) = game::new();
        let inspector = options.silent().start().unwrap();
        let parts: Vec<_> = inspector.url().split('/').map(str::to_owned).collect();
        let (host, token) = (parts[2].clone(), parts[3].clone());
        Self { world, systems, inspector, timeline: None, host, token, frames_granted: 0 }
    }

    /// One that holds this many frames, and prefabs.
    pub fn with_timeline(mut self, frames: u64) -> Self {
        self.timeline = Some(Timeline::new(&mut self.world).with_frame_limit(frames));
        self.inspector.set_prefabs(&game::prefabs());
        self
    }

    pub fn pause(&mut self, paused: bool) {
        self.ask(json!({ "ask": "pause", "paused": paused }));
    }

    pub fn status(&mut self) -> Value {
        self.ask(json!({ "ask": "status" }))
    }

    pub fn poll(&mut self) -> bool {
        let granted = match &mut self.timeline {
            Some(timeline) => self.inspector.poll_with_timeline(&mut self.systems, &mut self.world, timeline),
            None => self.inspector.poll(&mut self.systems, &mut self.world),
        };
        self.frames_granted += usize::from(granted);
        granted
    }

    pub fn frames(&mut self, count: usize) {
        for _ in 0..count {
            assert!(self.poll());
            self.systems.tick(&mut self.world);
            self.timeline.iter_mut().for_each(|timeline| _ = timeline.commit(&mut self.world));
        }
    }

    pub fn send(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        _ = stream.write_all(text.as_bytes());
        stream
    }

    pub fn get(&self, path: &str) -> Response {
        Response::read(self.send(&format!("GET {path} HTTP/1.1\r\nHost: {}\r\n\r\n", self.host)))
    }

    /// The head of a request to the API, without the empty line that ends it.
    pub fn api_head(&self) -> String {
        format!("POST /{}/api HTTP/1.1\r\nHost: {}\r\n", self.token, self.host)
    }

    pub fn post(&self, body: &str) -> TcpStream {
        self.send(&format!("{}Content-Length: {}\r\n\r\n{body}", self.api_head(), body.len()))
    }

    /// Polls, without running frames, until the answer is there.
    pub fn try_ask(&mut self, request: Value) -> Result<Value, String> {
        let (mut stream, mut bytes) = (self.post(&request.to_string()), Vec::new());
        stream.set_read_timeout(Some(Duration::from_millis(1))).unwrap();
        while let Err(error) = stream.read_to_end(&mut bytes) {
            assert!(matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut), "{error}");
            self.poll();
        }
        match Response::parse(&bytes) {
            Response { status: 200, body, .. } => Ok(serde_json::from_str::<Value>(&body).unwrap()["value"].take()),
            Response { status: 422, body, .. } => Err(body),
            other => panic!("{other:?}"),
        }
    }

    pub fn ask(&mut self, request: Value) -> Value {
        self.try_ask(request).unwrap()
    }

    pub fn try_in_game(&mut self, request: Value) -> Result<Value, String> {
        self.try_ask(in_game(request))
    }

    pub fn in_game(&mut self, request: Value) -> Value {
        self.try_in_game(request).unwrap()
    }

    pub fn set(&mut self, entity: Entity<Game>, component: &str, path: &[&str], json: &str) -> Result<Value, String> {
        self.try_in_game(json!({ "ask": "set", "entity": entity, "component": component, "path": path, "json": json }))
    }

    /// As if `text` had been typed into the field at `path`.
    pub fn type_in(
        &mut self,
        entity: Entity<Game>,
        component: &str,
        path: &[&str],
        text: &str,
    ) -> Result<Value, String> {
        self.revise(entity, component, json!({ "by": "text", "path": path, "text": text }))
    }

    pub fn revise(&mut self, entity: Entity<Game>, component: &str, revision: Value) -> Result<Value, String> {
        self.try_in_game(json!({ "ask": "revise", "entity": entity, "component": component, "revision": revision }))
    }

    pub fn shown(&mut self, entity: Entity<Game>, component: &str) -> Value {
        let entity = self.in_game(json!({ "ask": "entity", "entity": entity }));
        items(&entity["components"]).iter().find(|shown| shown["name"] == component).unwrap().clone()
    }

    pub fn undo(&mut self) -> Result<Value, String> {
        let edit = self.status()["undo"]["edit"].take();
        self.try_ask(json!({ "ask": "undo", "edit": edit }))
    }

    /// Asks nothing until the inspector gives the browser up.
    pub fn stay_away(&mut self) {
        self.pause(true);
        assert!(!self.poll());
        assert!((0..1200).any(|_| {
            std::thread::sleep(Duration::from_millis(50));
            self.poll()
        }));
    }

    pub fn named(&self, name: &str) -> Entity<Game> {
        self.world.game.find_by_name(name).unwrap()
    }

    pub fn system(&mut self, name: &str) -> Value {
        let tree = self.ask(json!({ "ask": "systems" }));
        items(&tree["systems"]).iter().find(|system| system["name"] == name).unwrap().clone()
    }
}

pub fn in_game(request: Value) -> Value {
    json!({ "ask": "in_context", "context": "Game", "request": request })
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("{array} is not an array"))
}

/// One field of each item.
pub fn column(array: &Value, field: &str) -> Value {
    items(array).iter().map(|item| item[field].clone()).collect()
}

/// A request of each kind that changes the game or decides what it runs, for a rig with a timeline.
pub fn interventions(hero: Entity<Game>) -> Vec<Value> {
    let revision = json!({ "by": "text", "path": [], "text": "1" });
    vec![
        json!({ "ask": "revise_state", "field": "weather", "revision": { "by": "text", "path": ["wind"], "text": "1" } }),
        in_game(json!({ "ask": "create" })),
        in_game(json!({ "ask": "spawn", "prefab": "nest" })),
        in_game(json!({ "ask": "rename", "entity": hero, "name": "Villain" })),
        in_game(json!({ "ask": "add", "entity": hero, "component": "Dead", "json": "null" })),
        in_game(json!({ "ask": "set", "entity": hero, "component": "Health", "path": [], "json": "2" })),
        in_game(json!({ "ask": "revise", "entity": hero, "component": "Health", "revision": revision })),
        in_game(json!({ "ask": "remove", "entity": hero, "component": "Health" })),
        in_game(json!({ "ask": "destroy", "entity": hero })),
        json!({ "ask": "undo", "edit": 9 }),
        json!({ "ask": "switch_system", "system": 1, "on": false }),
        json!({ "ask": "seek", "frame": 0 }),
        json!({ "ask": "pause", "paused": true }),
        json!({ "ask": "step" }),
    ]
}

/// The requests that read a timeline, relations, prefabs and messages.
pub fn readings(entity: Entity<Game>) -> Vec<Value> {
    vec![
        json!({ "ask": "messages" }),
        in_game(json!({ "ask": "prefabs" })),
        in_game(json!({ "ask": "changes", "skip": 0 })),
        in_game(json!({ "ask": "past", "entity": entity })),
        in_game(json!({ "ask": "sources", "component": "ChildOf", "entity": entity, "page": 0 })),
        in_game(json!({ "ask": "tree", "component": "ChildOf", "closed": [], "page": 0 })),
    ]
}
