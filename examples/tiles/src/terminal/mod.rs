//! The game in a terminal.

mod controls;
mod draw;
mod screen;

use std::io::{self, IsTerminal};
use std::time::Instant;

use ferritas_inspector::Inspector;
use tiles::{Session, view};

use crate::{FRAME, Options, Outcome};
use controls::Controls;
use screen::Screen;

pub fn play(session: &mut Session, options: &Options) -> Outcome {
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Err("tiles needs a terminal for its input and output. Without one, use --headless.".into());
    }
    view::listen(&mut session.world);
    let inspector = options.inspect.then(Inspector::start).transpose()?;
    let mut screen = Screen::open().map_err(|error| format!("cannot set up the terminal: {error}"))?;
    let played = run_frames(&mut screen, session, inspector, options);
    // Also after a signal, or when the terminal has gone.
    options.save(session)?;
    Ok(played.map_err(|error| format!("cannot use the terminal: {error}"))?)
}

fn run_frames(
    screen: &mut Screen,
    session: &mut Session,
    mut inspector: Option<Inspector>,
    options: &Options,
) -> io::Result<()> {
    let (mut controls, mut last_frame) = (Controls::default(), Instant::now());
    while !controls.quit && !screen.is_interrupted() {
        let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed();
        // The rules wait for the animation, and while the inspector has paused them.
        if !session.world.view.animate(elapsed.as_secs_f32())
            && inspector.as_mut().is_none_or(|inspector| inspector.poll(&mut session.systems, &mut session.world))
        {
            session.tick();
        }
        let url = inspector.as_ref().map(Inspector::url);
        let area = screen.terminal.draw(|frame| draw::draw(frame, &session.world.view, &controls, url))?.area;
        for event in screen.events(FRAME) {
            controls.handle(event?, area, session, options);
        }
    }
    Ok(())
}
