//! The unit types and the map.

use ferritas::Relation;
use ferritas::prefab::Prefabs;
use ferritas::prelude::*;
use glam::IVec2;

use crate::Error;
use crate::components::*;
use crate::world::Places;

/// The name of the scene that a battle starts with.
pub const MAP: &str = "map";

/// Prefabs that a battle can be fought with.
#[derive(Clone)]
pub struct Data {
    pub(crate) prefabs: Prefabs<Game>,
}

fn no_prefabs() -> Prefabs<Game> {
    Prefabs::new().with_children(ChildOf).with_scenes(InScene)
}

impl Data {
    /// The folder `data/`, as it was when the game was built.
    pub fn built_in() -> Self {
        let mut prefabs = no_prefabs();
        prefabs.load_bytes("units.json5", include_str!("../data/units.json5")).unwrap();
        prefabs.load_bytes("map.json5", include_str!("../data/map.json5")).unwrap();
        Self { prefabs }
    }

    /// Reads the `.json5` files of a folder.
    #[cfg(not(target_family = "wasm"))]
    pub fn load(folder: &std::path::Path) -> Result<Self, Error> {
        let mut prefabs = no_prefabs();
        prefabs.load(folder)?;
        Self::new(prefabs).map_err(|error| format!("cannot play with {}: {error}", folder.display()).into())
    }

    /// Loading has checked the spelling and the types. This checks what only the game knows.
    pub fn new(prefabs: Prefabs<Game>) -> Result<Self, Error> {
        let mut game = Context::new();
        let root = prefabs.try_spawn(&mut game, MAP)?;
        let map = *game.get::<Map>(root).ok_or("`map` needs a Map, with its width and height.")?;
        for side in [Side::Blue, Side::Red] {
            let is_base = |site| game.has_all::<(Factory, Position, Health)>(site) && game.get(site) == Some(&side);
            if !InScene::sources(&game, root).any(is_base) {
                return Err(format!("`map` needs a base for {side:?}: a Factory with a Position and Health.").into());
            }
        }
        for name in prefabs.names() {
            game.destroy_all();
            prefabs.try_spawn(&mut game, name)?;
            check(&game, &prefabs, map).map_err(|fault| format!("in `{name}`, {fault}"))?;
        }
        Ok(Self { prefabs })
    }
}

fn check(instance: &Context<Game>, prefabs: &Prefabs<Game>, Map { width, height }: Map) -> Result<(), String> {
    for &Position(at) in instance.read::<&Position>() {
        if at != at.clamp(IVec2::ZERO, IVec2::new(width.into(), height.into())) {
            return Err(format!("the position {at} is outside the map, which is {width} by {height}."));
        }
    }
    for (&Body { radius }, speed) in instance.read::<(&Body, Option<&Speed>)>() {
        let largest = if speed.is_some() { Places::LARGEST_UNIT } else { Places::LARGEST_STRUCTURE };
        if radius > largest {
            return Err(format!("a Body has the radius {radius}, and may have {largest} at most."));
        }
    }
    for Factory { squads, .. } in instance.read::<&Factory>() {
        if squads.is_empty() || squads.iter().any(Vec::is_empty) {
            return Err("a Factory needs squads, and each of those needs members.".into());
        }
        if let Some(member) = squads.iter().flatten().find(|member| prefabs.component::<Speed>(member).is_none()) {
            return Err(format!("a Factory raises `{member}`, but there is no prefab of that name with a Speed."));
        }
    }
    Ok(())
}
