//! The game in a terminal.

mod controls;
mod draw;
mod screen;

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use tiles::{Session, view};

use crate::{Options, Outcome};
use controls::Controls;
use screen::Screen;

const FRAME: Duration = Duration::from_millis(25);

pub fn play(session: &mut Session, options: &Options) -> Outcome {
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Err("tiles needs a terminal for its input and output. Without one, use --headless.".into());
    }
    view::listen(&mut session.world);
    let mut screen = Screen::open().map_err(|error| format!("cannot set up the terminal: {error}"))?;
    let played = run_frames(&mut screen, session, options);
    // Also after a signal, or when the terminal has gone.
    options.save(session)?;
    Ok(played.map_err(|error| format!("cannot use the terminal: {error}"))?)
}

fn run_frames(screen: &mut Screen, session: &mut Session, options: &Options) -> io::Result<()> {
    let (mut controls, mut last_frame) = (Controls::default(), Instant::now());
    while !controls.quit && !screen.is_interrupted() {
        let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed();
        // The rules wait for the animation.
        if !session.world.view.animate(elapsed.as_secs_f32()) {
            session.tick();
        }
        let area = screen.terminal.draw(|frame| draw::draw(frame, &session.world.view, &controls))?.area;
        for event in screen.events(FRAME) {
            controls.handle(event?, area, session, options);
        }
    }
    Ok(())
}
