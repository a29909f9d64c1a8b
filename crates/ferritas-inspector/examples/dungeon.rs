//! A small game to try the inspector on. It runs until stopped.

#[path = "../tests/inspector/game.rs"]
mod game;

use std::time::Duration;

fn main() -> std::io::Result<()> {
    let (mut world, mut systems) = game::new();
    let mut inspector = ferritas_inspector::Inspector::start()?;
    loop {
        if inspector.poll(&mut systems, &mut world) {
            systems.tick(&mut world);
        }
        std::thread::sleep(Duration::from_millis(16));
    }
}
