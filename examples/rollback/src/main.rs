//! Runs the shoot-'em-up with scripted players, and prints how it ended.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgGroup, Parser, value_parser};
use ferritas::prelude::*;
use rollback::App;
use rollback::components::Kind;
use rollback::sessions::{FRAME, Link, Outcome, sync_test};
use rollback::stage::Explosions;

const SYNC_TEST_DISTANCE: usize = 7;

/// A two-player shoot-'em-up with scripted players, kept in step by rollback.
#[derive(Parser)]
#[command(group = ArgGroup::new("mode").args(["synctest", "peer"]).required(true), arg_required_else_help = true)]
struct Options {
    /// Play both sides here, roll back 7 frames on every frame, and compare the checksums.
    #[arg(long, conflicts_with_all = ["player", "port"])]
    synctest: bool,
    /// Play against the process at this address, such as 127.0.0.1:7002.
    #[arg(long, value_name = "ADDRESS", requires_all = ["player", "port"])]
    peer: Option<SocketAddr>,
    /// Which player this process is: 1 or 2.
    #[arg(long, value_parser = value_parser!(u8).range(1..=2))]
    player: Option<u8>,
    /// The UDP port to listen on.
    #[arg(long)]
    port: Option<u16>,
    /// The address to listen on. The default can be reached from this machine only.
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// How long to wait for a silent peer.
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = value_parser!(u64).range(1..=3600))]
    timeout: u64,
    /// The number of frames to play, of 60 a second.
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(i32).range(0..=1_000_000_000))]
    frames: i32,
    /// The seed of the invaders.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// If the peer turns out to have another game, save the first frame that differs here.
    #[arg(long, value_name = "FILE", requires = "peer")]
    save_desync: Option<PathBuf>,
    /// Draw every frame.
    #[arg(long)]
    watch: bool,
}

fn run(options: &Options, out: &mut impl Write) -> Outcome {
    let mut app = App::new(options.seed, options.frames);
    let show = |App { world, stage, .. }: &App| {
        if !stage.matches(&world.game) {
            return Err(format!("the views differ from the entities at frame {}.", world.frame).into());
        }
        if options.watch {
            writeln!(io::stdout(), "\x1b[H\x1b[J{}", stage)?;
            // Against a peer, the session sets the pace.
            std::thread::sleep(FRAME * options.synctest.into());
        }
        Ok(())
    };
    if let (Some(peer), Some(player), Some(port)) = (options.peer, options.player, options.port) {
        let address = SocketAddr::new(options.bind, port);
        let socket = app.host.bind(address).map_err(|error| format!("cannot listen on {address}: {error}"))?;
        let address = socket.local_addr()?;
        if peer == address {
            return Err(format!("the peer {peer} is this process. Give --peer the other player's port.").into());
        }
        if address.ip().is_loopback() && !peer.ip().is_loopback() || address.is_ipv4() != peer.is_ipv4() {
            return Err(format!("cannot reach {peer} from {address}. Give --bind an address that can.").into());
        }
        writeln!(out, "player {player} listens on {address} and waits for {peer}")?;
        let mut link = Link::connect(socket, usize::from(player - 1), peer, Duration::from_secs(options.timeout))?;
        link.play(&mut app, options.save_desync.as_deref(), show)?;
    } else {
        sync_test(&mut app, SYNC_TEST_DISTANCE, show)?;
    }
    if options.watch {
        write!(out, "\x1b[H\x1b[J")?;
    }
    Ok(report(&app, out)?)
}

fn report(App { world, host, stage, .. }: &App, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", stage)?;
    writeln!(out, "frames: {}\nrollbacks: {}", world.frame, host.rollbacks())?;
    writeln!(out, "mispredicted spawns: {}", world.tally.mispredicted_spawns)?;
    writeln!(out, "mispredicted deaths: {}", world.tally.mispredicted_deaths)?;
    writeln!(out, "entities: {}\nviews: {}", world.game.read::<&Kind>().count(), stage.shown())?;
    writeln!(out, "views made: {}\nviews faded out: {}", stage.made, stage.freed)?;
    let Explosions { shown, cancelled, confirmed, trace } = stage.explosions;
    writeln!(out, "explosions shown: {shown}\nexplosions cancelled: {cancelled}")?;
    writeln!(out, "explosions confirmed: {confirmed}\nexplosions traced: {trace}")?;
    writeln!(out, "checksum: {:016x}", world.checksum())
}

fn main() -> ExitCode {
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match run(&Options::parse(), &mut io::stdout()) {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
