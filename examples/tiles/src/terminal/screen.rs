//! Taking over the terminal, and giving it back however the game ends.

use std::io::{self, stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event};
use ratatui::crossterm::{cursor, execute};
use signal_hook::consts::TERM_SIGNALS;

pub struct Screen {
    /// Its destructor panics if the terminal has gone, so ours does that work.
    pub terminal: ManuallyDrop<DefaultTerminal>,
    events: mpsc::Receiver<io::Result<Event>>,
    interrupted: Arc<AtomicBool>,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        let interrupted = Arc::default();
        for &signal in TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::clone(&interrupted))?;

        let terminal = ManuallyDrop::new(ratatui::try_init().inspect_err(|_| ratatui::restore())?);
        // A read from a terminal that has hung up never returns, so it gets a thread of its own.
        let (sender, events) = mpsc::channel();
        std::thread::spawn(move || while sender.send(event::read()).is_ok() {});
        let screen = Self { terminal, events, interrupted };
        execute!(stdout(), EnableMouseCapture)?;
        Ok(screen)
    }

    /// Whether a signal has asked the program to end.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// The events that have come in, after waiting up to `patience` for the first.
    pub fn events(&self, patience: Duration) -> impl Iterator<Item = io::Result<Event>> {
        self.events.recv_timeout(patience).into_iter().chain(self.events.try_iter())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        _ = execute!(stdout(), DisableMouseCapture, cursor::Show);
        // In a panic, ratatui's hook has done the rest, before the message was printed.
        if !std::thread::panicking() {
            _ = ratatui::try_restore();
        }
    }
}
