//! A small game to try the inspector on. It runs until stopped.

#[path = "../tests/inspector/game.rs"]
mod game;

use std::time::Duration;

use ferritas::timeline::Timeline;

fn main() -> std::io::Result<()> {
    let (mut world, mut systems) = game::new();
    systems.add(game::ambush());
    let mut timeline = Timeline::new(&mut world).with_frame_limit(1800);
    let mut inspector = ferritas_inspector::Inspector::start()?;
    inspector.set_prefabs(&game::prefabs());
    loop {
        if inspector.poll_with_timeline(&mut systems, &mut world, &mut timeline) {
            systems.tick(&mut world);
            timeline.commit(&mut world);
        }
        std::thread::sleep(Duration::from_millis(16));
    }
}
