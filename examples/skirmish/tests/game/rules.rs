//! What units do.

use std::collections::HashSet;

use ferritas::{Entity, Relation};
use glam::{IVec2, ivec2};
use skirmish::components::{Side::*, *};
use skirmish::geometry::{formation, length};
use skirmish::messages::{Order, Task};
use skirmish::{Battle, Data, UNITS_PER_MAP};

/// A field with nothing on it.
struct Arena(Battle);

impl Arena {
    fn new() -> Self {
        let mut battle = Battle::new(&Data::built_in(), 1, 0);
        battle.world.game.destroy_all();
        Self(battle)
    }

    fn game(&mut self) -> &mut ferritas::Context<Game> {
        &mut self.0.world.game
    }

    fn place(&mut self, prefab: &str, side: impl Into<Option<Side>>, x: i32, y: i32) -> Entity<Game> {
        let world = &mut self.0.world;
        world.prefabs.build(&mut world.game, prefab).with((side.into(), Position(ivec2(x, y)))).spawn()
    }

    fn squad(&mut self, members: &[Entity<Game>]) -> Entity<Game> {
        let squad = self.game().spawn((Squad, Blue));
        members.iter().for_each(|&member| self.game().add(member, MemberOf(squad)));
        squad
    }

    fn order(&mut self, squad: Entity<Game>, task: Task) -> &mut Self {
        self.0.step(&[Order { squad, task }]);
        self
    }

    fn wait(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.0.step(&[]));
    }

    fn at(&mut self, entity: Entity<Game>) -> IVec2 {
        self.game().entity(entity).position().0
    }

    fn is_hurt(&mut self, entity: Entity<Game>) -> bool {
        self.game().get::<Health>(entity).is_none_or(|health| health.now < health.max)
    }

    /// A carrier with five soldiers, who have had time to board it.
    fn mounted_squad(&mut self) -> (Entity<Game>, Entity<Game>) {
        let mut members = vec![self.place("carrier", Blue, 1_000, 1_000)];
        members.extend((0..5).map(|number| self.place("rifleman", Blue, 1_600, 600 + 200 * number)));
        let squad = self.squad(&members);
        self.order(squad, Task::Board).wait(60);
        (squad, members[0])
    }
}

#[test]
fn a_battle_starts_with_the_units_asked_for_shared_evenly_and_a_map_for_each_few() {
    for (units, maps) in [(0, 1), (1, 1), (7, 1), (UNITS_PER_MAP, 1), (2 * UNITS_PER_MAP + 1, 3)] {
        let world = Battle::new(&Data::built_in(), 3, units).world;
        let [blue, red] = [Blue, Red].map(|side| world.count::<Speed>(side));
        assert_eq!(blue + red, units as usize);
        assert!(blue.abs_diff(red) <= maps, "{blue} against {red}");
        assert_eq!(world.game.read::<&Map>().count(), maps);
        assert!(world.game.read::<&Position>().any(|at| at.0.y > world.field.y - 2_000));
    }
}

#[test]
fn a_formation_has_a_place_for_each_and_no_gaps() {
    let places: HashSet<_> = (0..49).map(|place| formation(place, 1)).collect();
    assert_eq!(places.len(), 49);
    assert!(places.iter().all(|place| place.abs().max_element() <= 3));
}

#[test]
fn a_turret_has_the_side_of_its_tank_rides_on_it_and_dies_with_it() {
    let mut arena = Arena::new();
    let tank = arena.place("tank", Red, 500, 500);
    let turret = ChildOf::sources(arena.game(), tank).next().unwrap();
    assert_eq!(arena.game().get(turret), Some(&Red));

    arena.game().add(tank, Goal { at: ivec2(2_000, 500), stops_to_fight: false });
    arena.wait(10);
    assert_eq!([arena.at(tank), arena.at(turret)], [ivec2(700, 500); 2]);

    arena.game().modify(tank, |health: &mut Health| health.now = 0);
    arena.wait(1);
    assert!(arena.game().is_empty());
}

#[test]
fn a_gun_fires_at_the_nearest_foe_in_range_and_at_nobody_else() {
    let mut arena = Arena::new();
    let rifleman = arena.place("rifleman", Blue, 0, 0);
    let others =
        [(Blue, 0, 300), (Red, 1_200, 0), (Red, 0, -1_250)].map(|(side, x, y)| arena.place("rifleman", side, x, y));
    others.into_iter().for_each(|other| arena.game().remove::<Gun>(other));
    arena.wait(12);
    assert_eq!(others.map(|other| arena.is_hurt(other)), [false, true, false]);

    arena.game().replace(others[1], Position(ivec2(1_301, 0)));
    arena.game().destroy(others[2]);
    arena.wait(40);
    assert!(!arena.game().has::<Target>(rifleman));
}

#[test]
fn a_gun_fires_once_for_each_reload() {
    let mut arena = Arena::new();
    let (tank, foe) = (arena.place("tank", Blue, 0, 0), arena.place("base", Red, 1_700, 0));
    arena.game().remove::<Factory>(foe);
    let turret = ChildOf::sources(arena.game(), tank).next().unwrap();
    let mut due = Vec::new();
    for _ in 0..125 {
        arena.wait(1);
        due.extend(arena.game().get::<Timer>(turret).map(|timer| timer.0));
    }
    due.dedup();
    assert!(due.ends_with(&[due[due.len() - 1] - 55, due[due.len() - 1]]), "{due:?}");
}

#[test]
fn a_shell_takes_its_time_and_hurts_the_foes_in_its_blast() {
    let mut arena = Arena::new();
    arena.place("artillery", Blue, 0, 0);
    let places = [(Red, 3_000, 0), (Red, 3_000, 450), (Red, 3_000, 700), (Blue, 3_000, -200)];
    let others = places.map(|(side, x, y)| arena.place("rifleman", side, x, y));
    others.into_iter().for_each(|other| arena.game().remove::<Gun>(other));
    arena.wait(45);
    assert_eq!(arena.game().read::<&Shell>().count(), 1);
    assert_eq!(others.map(|other| arena.is_hurt(other)), [false; 4]);
    arena.wait(20);
    assert_eq!(others.map(|other| arena.is_hurt(other)), [true, true, false, false]);
}

#[test]
fn an_attack_stops_for_a_foe_and_a_move_does_not() {
    for (task, arrives) in [(Task::Attack(ivec2(2_000, 0)), false), (Task::Move(ivec2(2_000, 0)), true)] {
        let mut arena = Arena::new();
        let tank = arena.place("tank", Blue, 0, 0);
        arena.place("carrier", Red, 1_000, 1_000);
        let squad = arena.squad(&[tank]);
        arena.order(squad, task).wait(100);
        assert_eq!(arena.at(tank).x > 1_800, arrives, "{task:?}");
        assert_eq!(arena.game().has::<Goal>(tank), !arrives);
    }
}

#[test]
fn units_go_around_a_rock_and_do_not_stay_on_one_spot() {
    let mut arena = Arena::new();
    let rock = arena.place("rock", None, 1_000, 1_040);
    let tanks = [(); 2].map(|()| arena.place("tank", Blue, 0, 1_000));
    let squad = arena.squad(&tanks);
    arena.order(squad, Task::Move(ivec2(2_500, 1_000)));
    for _ in 0..170 {
        arena.wait(1);
        assert!(tanks.into_iter().all(|tank| length(arena.at(tank) - arena.at(rock)) > 320));
    }
    assert!(tanks.into_iter().all(|tank| arena.at(tank).x > 1_900));
    assert!(length(arena.at(tanks[0]) - arena.at(tanks[1])) > 320);
}

#[test]
fn a_transport_takes_as_many_as_it_has_seats_and_sets_them_down_where_it_is() {
    let mut arena = Arena::new();
    let (squad, carrier) = arena.mounted_squad();
    let passengers: Vec<_> = Aboard::sources(arena.game(), carrier).collect();
    assert_eq!(passengers.len(), 4);

    arena.order(squad, Task::Move(ivec2(4_000, 1_000))).wait(110);
    arena.order(squad, Task::Dismount);
    assert!(passengers.into_iter().all(|soldier| length(arena.at(soldier) - ivec2(4_000, 1_000)) < 700));
}

#[test]
fn passengers_leave_a_transport_that_is_hit_and_die_with_one_that_is_destroyed() {
    for (health, survivors) in [(1, 5), (0, 1)] {
        let mut arena = Arena::new();
        let (_, carrier) = arena.mounted_squad();
        arena.game().modify(carrier, |it: &mut Health| it.now = health);
        arena.wait(1);
        assert_eq!(arena.game().read::<&Position>().with::<Infantry>().count(), survivors);
        assert_eq!(arena.0.world.count::<Infantry>(Blue), survivors);
    }
}

#[test]
fn a_squad_ends_with_its_last_member_and_then_ignores_orders() {
    let mut arena = Arena::new();
    let members = [0, 500].map(|x| arena.place("rifleman", Blue, x, 0));
    let squad = arena.squad(&members);
    for (member, lives_on) in members.into_iter().zip([true, false]) {
        arena.game().destroy(member);
        arena.wait(1);
        assert_eq!(arena.game().contains(squad), lives_on);
    }
    arena.order(squad, Task::Attack(IVec2::MAX));
    assert!(arena.game().is_empty());
}

#[test]
fn an_outpost_goes_to_the_only_side_near_it_and_raises_squads_up_to_its_limit() {
    let mut arena = Arena::new();
    let outpost = arena.place("outpost", None, 3_000, 3_000);
    arena.game().modify(outpost, |factory: &mut Factory| factory.every = 5);
    let [_, red] = [(Blue, 2_500), (Red, 3_500)].map(|(side, x)| arena.place("tank", side, x, 3_000));
    arena.wait(20);
    assert!(!arena.game().has::<Side>(outpost));

    arena.game().destroy(red);
    arena.wait(40);
    assert_eq!(arena.game().get(outpost), Some(&Blue));
    assert_eq!(arena.0.world.count::<Squad>(Blue), 2);
}

#[test]
fn the_enemy_marches_on_a_base_and_wins_when_it_falls() {
    let mut arena = Arena::new();
    let base = arena.place("base", Blue, 1_000, 1_000);
    arena.place("base", Red, 5_500, 1_000);
    arena.game().modify(base, |factory: &mut Factory| factory.limit = 0);
    arena.game().modify(base, |health: &mut Health| health.now = 1);
    assert_eq!(arena.0.world.winner(), None);
    arena.wait(400);
    assert_eq!(arena.0.world.winner(), Some(Red));
}
