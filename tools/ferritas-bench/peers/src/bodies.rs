//! The ten loop bodies of `iterate_bodies`, and hecs' side of that row.
//!
//! Each writes one component and reads another. They are a macro, so that each side compiles them as its own code.

pub use glam;

use crate::{Run, Way};

/// Calls `$each` with every body: its name, the two values as functions of an entity's number, the loop's closure, and
/// a function from the written value to a number.
#[macro_export]
macro_rules! loop_bodies {
    ($each:ident) => {{
        use $crate::bodies::glam::{Quat, Vec2, Vec3, Vec3A};

        const STEP: f32 = 1.0 / 60.0;

        /// Not marked `inline`, as a game would write it.
        fn steer(velocity: &mut Vec2, goal: &Vec2) {
            let wanted = goal.normalize_or_zero() * 5.0;
            *velocity = (*velocity + (wanted - *velocity) * STEP).clamp_length_max(4.0);
        }

        #[inline(never)]
        fn scramble(seed: &mut u64, salt: &u64) {
            *seed = (*seed ^ salt).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
        }

        let plane = |number: u32| Vec2::new((number % 97) as f32, (number % 13) as f32 - 6.0);
        let space = move |number: u32| plane(number).extend(1.0);
        let bits = |value: f32| u64::from(value.to_bits());
        [
            $each!("one float", f32, f32, |number| (number as f32, 0.5), |age, rate| *age += rate * STEP, bits),
            $each!(
                "integers",
                i32,
                i32,
                |number| (number as i32, number as i32 % 7),
                |health, regrowth| *health = (*health + regrowth).min(1 << 20),
                |health| health as u64
            ),
            $each!(
                "Vec2",
                Vec2,
                Vec2,
                move |number| (plane(number), plane(number + 1)),
                |position, velocity| *position += *velocity * STEP,
                move |position: Vec2| bits(position.x + position.y)
            ),
            $each!(
                "Vec3",
                Vec3,
                Vec3,
                move |number| (space(number), space(number + 1)),
                |position, velocity| *position += *velocity * STEP,
                move |position: Vec3| bits(position.x + position.z)
            ),
            $each!(
                "Vec3A",
                Vec3A,
                Vec3A,
                move |number| (space(number).into(), space(number + 1).into()),
                |position, velocity| *position += *velocity * STEP,
                move |position: Vec3A| bits(position.x + position.z)
            ),
            $each!(
                "a branch",
                f32,
                f32,
                |number| ((number % 5) as f32, (number % 3) as f32),
                |cooldown, period| if *cooldown > 0.0 {
                    *cooldown -= STEP
                } else if *period > 0.0 {
                    *cooldown = *period
                },
                bits
            ),
            $each!(
                "Vec2 with a branch",
                Vec2,
                Vec2,
                move |number| (plane(number), plane(number + 1)),
                |position, velocity| {
                    *position += *velocity * STEP;
                    if position.x > 1000.0 {
                        *position = Vec2::ZERO;
                    }
                },
                move |position: Vec2| bits(position.x + position.y)
            ),
            $each!(
                "Quat",
                Quat,
                Quat,
                |_| (Quat::IDENTITY, Quat::from_xyzw(0.0, 0.6, 0.0, 0.8)),
                |rotation, spin| *rotation = (*rotation * *spin).normalize(),
                move |rotation: Quat| bits(rotation.y)
            ),
            $each!(
                "a function",
                Vec2,
                Vec2,
                move |number| (plane(number), plane(number + 1)),
                |velocity, goal| steer(velocity, goal),
                move |velocity: Vec2| bits(velocity.x)
            ),
            $each!(
                "a call",
                u64,
                u64,
                |number| (number.into(), 7),
                |seed, salt| scramble(seed, salt),
                |seed: u64| seed >> 32
            ),
        ]
    }};
}

/// A world, the step to repeat on it, and its checksum.
pub struct Looping<W>(pub W, pub fn(&mut W), pub Box<dyn Fn(&mut W) -> u64>);

impl<W> Run for Looping<W> {
    fn step(&mut self) {
        self.1(&mut self.0);
    }

    fn checksum(&mut self) -> u64 {
        self.2(&mut self.0)
    }
}

/// One way for each body.
pub fn with_hecs(entities: usize) -> [Way; 10] {
    macro_rules! way {
        ($name:literal, $own:ty, $other:ty, $values:expr, |$left:ident, $right:ident| $body:expr, $digest:expr) => {{
            struct Own($own);
            struct Other($other);
            Way::new($name, move || {
                let mut world = hecs::World::new();
                world.spawn_batch((0..entities as u32).map($values).map(|(own, other)| (Own(own), Other(other))));
                let step = |world: &mut hecs::World| {
                    world.query_mut::<(&mut Own, &Other)>().into_iter().for_each(|(Own($left), Other($right))| $body);
                };
                let checksum = move |world: &mut hecs::World| {
                    world.query_mut::<&Own>().into_iter().map(|own| own.0).map($digest).sum()
                };
                Looping(world, step, Box::new(checksum))
            })
        }};
    }
    loop_bodies!(way)
}
