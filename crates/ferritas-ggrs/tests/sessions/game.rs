//! A game in which players fire shots, and a machine that runs it.

use std::net::SocketAddr;
use std::time::Duration;

use ferritas::Messages;
use ferritas::prelude::*;
use ferritas::view::{Status, ViewEvent, ViewEvents};
use ferritas_ggrs::ggrs::{GgrsError, Message, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder};
use ferritas_ggrs::{Config, Error, Host, Session, Socket};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(event)]
pub struct Fuel(pub u32);

context!(pub Game: Fuel);

/// A player, and the frame in which they fired.
pub type Shot = (usize, u32);

#[derive(Contexts, Default)]
pub struct World {
    pub game: Context<Game>,
    #[contexts(state)]
    pub shots: Messages<Shot>,
    #[contexts(state)]
    pub frame: u32,
    #[contexts(state)]
    pub disconnected: u32,
    #[contexts(skip)]
    pub listener_calls: u32,
}

pub fn fires(player: usize, frame: u32) -> bool {
    (frame / 3 + player as u32).is_multiple_of(3 + player as u32)
}

/// Every shot of the first `frames`.
pub fn shots(frames: u32) -> Vec<Shot> {
    (0..frames).flat_map(|frame| [(0, frame), (1, frame)]).filter(|&(player, frame)| fires(player, frame)).collect()
}

pub fn enter(world: &mut World, inputs: &[Option<bool>]) {
    for (player, &input) in inputs.iter().enumerate() {
        world.disconnected += u32::from(input.is_none());
        if input == Some(true) {
            world.game.spawn(Fuel(5));
            world.shots.send((player, world.frame));
        }
    }
}

pub fn systems() -> Feature<World> {
    Feature::<World>::new("game").with_fn("burn", |World { game, frame, .. }| {
        game.walk(&Matcher::all_of::<Fuel>(), |game, shot| match game.entity(shot).fuel().0 {
            0 => game.destroy(shot),
            fuel => game.replace(shot, Fuel(fuel - 1)),
        });
        *frame += 1;
    })
}

pub struct Machine {
    pub world: World,
    pub host: Host<World, bool>,
    events: ViewEvents<Shot>,
    pub heard: Vec<ViewEvent<Shot>>,
    pub confirmed: Vec<(Vec<Option<bool>>, u64)>,
    pub desyncs: Vec<(u64, SocketAddr)>,
}

impl Machine {
    pub fn new(systems: Feature<World>, last_frame: u32) -> Self {
        let mut world = World::default();
        let mut host = Host::new(&mut world, systems, enter).with_last_frame(last_frame.into());
        let events = ViewEvents::new(&world, host.timeline_mut(), |world| &world.shots);
        Self { world, host, events, heard: Vec::new(), confirmed: Vec::new(), desyncs: Vec::new() }
    }

    pub fn advance(&mut self, session: &mut impl Session<Config<bool>>) {
        match self.host.advance(session, &mut self.world) {
            Ok(()) | Err(Error::Session(GgrsError::PredictionThreshold | GgrsError::NotSynchronized)) => {}
            Err(Error::Desync { frame, peer, .. }) => self.desyncs.push((frame, peer)),
            Err(error) => panic!("{error}"),
        }
        self.heard.extend_from_slice(self.events.update(self.host.timeline()));
        self.confirmed.extend(self.host.newly_confirmed().map(|(inputs, checksum)| (inputs.to_vec(), checksum)));
    }

    pub fn heard(&self, status: Status) -> impl Iterator<Item = &ViewEvent<Shot>> {
        self.heard.iter().filter(move |event| event.status() == status)
    }

    pub fn bind(&self) -> Socket {
        self.host.bind("127.0.0.1:0".parse().unwrap()).unwrap()
    }
}

/// Holds each packet back for four polls, and loses one in five.
pub struct BadLine {
    socket: Socket,
    clock: u32,
    sent: u32,
    under_way: Vec<(u32, Message, SocketAddr)>,
}

impl NonBlockingSocket<SocketAddr> for BadLine {
    fn send_to(&mut self, message: &Message, peer: &SocketAddr) {
        self.sent += 1;
        if !self.sent.is_multiple_of(5) {
            self.under_way.push((self.clock + 4, message.clone(), *peer));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        self.clock += 1;
        for (_, message, peer) in self.under_way.extract_if(.., |(due, ..)| *due <= self.clock) {
            self.socket.send_to(&message, &peer);
        }
        self.socket.receive_all_messages()
    }
}

pub type Builder = SessionBuilder<Config<bool>>;

/// Two players on a bad line.
pub struct Duel {
    pub machines: [Machine; 2],
    pub sessions: [P2PSession<Config<bool>>; 2],
    pub addresses: [SocketAddr; 2],
}

impl Duel {
    pub fn new(machines: [Machine; 2], configure: impl Fn(usize, Builder) -> Builder) -> Self {
        let sockets = machines.each_ref().map(Machine::bind);
        let addresses = sockets.each_ref().map(|socket| socket.local_addr().unwrap());
        let mut players = 0..2;
        let sessions = sockets.map(|socket| {
            let player = players.next().unwrap();
            let builder = Builder::new().with_disconnect_timeout(Duration::from_secs(600));
            let builder = builder.add_player(PlayerType::Local, player).unwrap();
            let builder = builder.add_player(PlayerType::Remote(addresses[1 - player]), 1 - player).unwrap();
            let line = BadLine { socket, clock: 0, sent: 0, under_way: Vec::new() };
            configure(player, builder).start_p2p_session(line).unwrap()
        });
        Self { machines, sessions, addresses }
    }

    pub fn step(&mut self, player: usize) {
        let session = &mut self.sessions[player];
        session.add_local_input(player, fires(player, session.current_frame() as u32)).unwrap();
        self.machines[player].advance(session);
    }

    pub fn play_until(&mut self, mut done: impl FnMut(&Self) -> bool) {
        for _ in 0..120_000 {
            if done(self) {
                return;
            }
            (0..2).for_each(|player| self.step(player));
            // GGRS sends a lost packet again by the clock.
            std::thread::sleep(Duration::from_millis(1));
        }
        panic!("the game does not end");
    }

    pub fn has_verified(&self, frame: u64) -> bool {
        (0..2).all(|player| self.machines[player].host.verified_frame(self.addresses[1 - player]) >= Some(frame))
    }
}

/// The checksum after each of `frames`, without GGRS.
pub fn straight_run(frames: u32) -> Vec<u64> {
    let (mut world, mut systems) = (World::default(), systems());
    let play = |frame| {
        enter(&mut world, &[0, 1].map(|player| Some(fires(player, frame))));
        systems.tick(&mut world);
        world.checksum()
    };
    (0..frames).map(play).collect()
}
