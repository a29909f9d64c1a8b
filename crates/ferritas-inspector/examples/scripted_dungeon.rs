//! `dungeon` for the browser tests: it does what each line of its input says, and then prints `done`.
//!
//! It takes the arguments `timeline` and `read-only`.

#[path = "../tests/inspector/game.rs"]
mod game;

use std::sync::mpsc;
use std::time::Duration;

use ferritas::prelude::*;
use ferritas::timeline::Timeline;
use ferritas_inspector::Options;
use game::*;

fn main() -> std::io::Result<()> {
    let (mut world, mut systems) = game::new();
    let has = |name: &str| std::env::args().any(|argument| argument == name);
    let mut timeline = has("timeline").then(|| Timeline::new(&mut world));
    let mut inspector = if has("read-only") { Options::new().read_only() } else { Options::new() }.start()?;
    inspector.set_prefabs(&prefabs());
    let (sender, commands) = mpsc::channel();
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut polling = true;
    loop {
        for command in commands.try_iter() {
            match &*command {
                "stop polling" => polling = false,
                "poll again" => polling = true,
                other => obey(other, &mut world, &mut systems),
            }
            println!("done");
        }
        let run = match &mut timeline {
            _ if !polling => false,
            Some(timeline) => inspector.poll_with_timeline(&mut systems, &mut world, timeline),
            None => inspector.poll(&mut systems, &mut world),
        };
        if run {
            systems.tick(&mut world);
            timeline.iter_mut().for_each(|timeline| _ = timeline.commit(&mut world));
        }
        std::thread::sleep(Duration::from_millis(16));
    }
}

fn obey(command: &str, world: &mut World, systems: &mut Feature<World>) {
    let game = &mut world.game;
    let hero = game.find_by_name("Hero").unwrap_or(Entity::DANGLING);
    match command {
        "add a slow system" => {
            systems.add((|_: &mut World| std::thread::sleep(Duration::from_millis(3))).named("slow"))
        }
        "add a deep tree" => {
            let leaf = Feature::<World>::new("level 40").with_fn("leaf", |_| ());
            systems.add((1..40).rev().fold(leaf, |inner, level| Feature::new(format!("level {level}")).with(inner)));
        }
        "add a stage" => systems.add(ambush()),
        "hang a chain of 5,000 on the hero" => _ = (0..5000).fold(hero, |parent, _| game.spawn(ChildOf(parent))),
        "give the hero 70 followers" => _ = game.spawn_batch((0..70).map(|_| Follows(vec![hero]))),
        "scatter purses among a crowd" => {
            let purse = game.get::<Purse>(hero).expect("a purse").clone();
            let crowd = game.spawn_batch((0..6400).map(|_| Health(1)));
            crowd.into_iter().step_by(64).for_each(|entity| game.add(entity, purse.clone()));
        }
        "pack" => _ = ferritas::pack(game),
        "remove wander" => systems.remove("wander"),
        "remove die" => systems.remove("die"),
        "poison the hero for long" => {
            game.replace(hero, Health(100_000));
            game.add(hero, Poisoned);
        }
        "hurt the hero" => game.replace(hero, Health(20)),
        "destroy the hero" => game.destroy(hero),
        "kill the goblin" => game.replace(game.find_by_name("Goblin").expect("a goblin"), Health(0)),
        "frighten the hero by mail" => {
            game.listen::<Mood>()
                .added(|game: &mut Context<Game>, entity, _| game.replace(entity, Sign("Help".into())));
            game.inbox().replace(hero, Mood::Afraid);
        }
        "spawn a crowd whose last dies" => spawn_hurt(game, (0..500).rev()),
        "retain 60 ghosts" => {
            for (number, ghost) in game.spawn_batch((0..60).map(|_| Health(1))).into_iter().enumerate() {
                game.rename(ghost, &format!("Ghost {number}"));
                game.retain(ghost, "crypt");
                game.destroy(ghost);
            }
        }
        _ => panic!("unknown command `{command}`"),
    }
}
