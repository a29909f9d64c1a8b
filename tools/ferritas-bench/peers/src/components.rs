//! The components, their values and the shapes of entities, the same for every library.

use std::ops::AddAssign;

/// The number of flags, `F0` to `F7`.
pub const FLAGS: usize = 8;

/// The value of a `Position` or a `Velocity`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vec3 {
    /// What reading a position adds to a step's result: cheap, and under 2^32 so that sums are exact.
    #[inline]
    pub fn digest(self) -> u64 {
        u64::from(self.x.to_bits() ^ self.y.to_bits() ^ self.z.to_bits())
    }
}

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.x += other.x;
        self.y += other.y;
        self.z += other.z;
    }
}

/// A set of components that an entity is spawned with, in one call. `with_shape!` lists them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Empty,
    P,
    PV,
    PHealth,
    PVExtra,
    /// One of the six kinds of actor in [`Task::Frame`](crate::Task::Frame).
    Actor(u8),
}

/// A component that a history adds to a living entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Position,
    Velocity,
    Health,
    Extra,
    Flag(u8),
}

/// The values that components start with. A slot is an entity's number, the same in every library.
pub mod values {
    use super::Vec3;

    pub const HEALTH: i32 = 1000;
    pub const EXTRA: [f32; 4] = [1.0, 2.0, 3.0, 4.0];
    pub const LARGE: [u8; 256] = [7; 256];

    #[inline]
    pub fn position(slot: u32) -> Vec3 {
        Vec3 { x: slot as f32, y: 2.0, z: 3.0 }
    }

    #[inline]
    pub fn velocity(slot: u32) -> Vec3 {
        Vec3 { x: 1.0, y: 0.5, z: (slot & 7) as f32 }
    }

    /// The position that a step writes to its `pick`th entity; it never equals the one it replaces.
    #[inline]
    pub fn replacement(step: usize, pick: usize) -> Vec3 {
        Vec3 { x: pick as u32 as f32, y: step as u32 as f32, z: -1.0 }
    }
}

/// Declares every component type in the calling module, each with the given attributes.
///
/// They are `Position`, `Velocity`, `Health`, `Extra`, the flags `F0` to `F7`, and `D0` to `D17`,
/// which actors carry but no system reads.
#[macro_export]
macro_rules! components {
    ($(#[$attribute:meta])*) => {
        $crate::components!(@each [$(#[$attribute])*]
            {Position(pub $crate::Vec3)} {Velocity(pub $crate::Vec3)}
            {Health(pub i32)} {Extra(pub [f32; 4])}
            {F0} {F1} {F2} {F3} {F4} {F5} {F6} {F7}
            {D0(pub u32)} {D1(pub u64)} {D2(pub [f32; 4])}
            {D3(pub u32)} {D4(pub u64)} {D5(pub [f32; 4])}
            {D6(pub u32)} {D7(pub u64)} {D8(pub [f32; 4])}
            {D9(pub u32)} {D10(pub u64)} {D11(pub [f32; 4])}
            {D12(pub u32)} {D13(pub u64)} {D14(pub [f32; 4])}
            {D15(pub u32)} {D16(pub u64)} {D17(pub [f32; 4])}
        );
    };
    (@each $attributes:tt $($item:tt)*) => { $($crate::components!(@one $attributes $item);)* };
    (@one [$($attributes:tt)*] {$($item:tt)*}) => {
        #[derive(Clone, Copy, Default, PartialEq)]
        #[allow(dead_code, reason = "some are only ever stored")]
        $($attributes)*
        pub struct $($item)*;
    };
}

/// Calls the macro `$spawn` with the components of a [`Shape`] as its arguments.
#[macro_export]
macro_rules! with_shape {
    ($shape:expr, $slot:expr, $spawn:ident) => {{
        use $crate::{Shape, values};
        let (p, v) = (Position(values::position($slot)), Velocity(values::velocity($slot)));
        let (h, x) = (Health(values::HEALTH), values::EXTRA);
        match $shape {
            Shape::Empty => $spawn!(),
            Shape::P => $spawn!(p),
            Shape::PV => $spawn!(p, v),
            Shape::PHealth => $spawn!(p, h),
            Shape::PVExtra => $spawn!(p, v, Extra(x)),
            Shape::Actor(0) => $spawn!(p, v, h, Extra(x), D0(0), D1(0), D2(x)),
            Shape::Actor(1) => $spawn!(p, v, h, D3(0), D4(0), D5(x)),
            Shape::Actor(2) => $spawn!(p, v, h, D6(0), D7(0), D8(x)),
            Shape::Actor(3) => $spawn!(p, v, h, D9(0), D10(0), D11(x)),
            Shape::Actor(4) => $spawn!(p, h, Extra(x), D12(0), D13(0), D14(x)),
            Shape::Actor(_) => $spawn!(p, h, D15(0), D16(0), D17(x)),
        }
    }};
}

/// Evaluates `$body` with `$value` bound to the component that a [`Part`] names.
/// `$flag`, if given, wraps the flags.
#[macro_export]
macro_rules! with_part {
    ($part:expr, $slot:expr, $($flag:path,)? |$value:ident| $body:expr) => {{
        use $crate::{Part, values};
        match $part {
            Part::Position => { let $value = Position(values::position($slot)); $body }
            Part::Velocity => { let $value = Velocity(values::velocity($slot)); $body }
            Part::Health => { let $value = Health(values::HEALTH); $body }
            Part::Extra => { let $value = Extra(values::EXTRA); $body }
            Part::Flag(flag) => $crate::with_flag!(flag, F => {
                let $value = $($flag)?(<F as Default>::default());
                $body
            }),
        }
    }};
}

/// Evaluates `$body` with `$name` as the type of the flag numbered `$flag`.
#[macro_export]
macro_rules! with_flag {
    ($flag:expr, $name:ident => $body:expr) => {
        $crate::with_flag!(@match $flag, $name, $body, 0 F0 1 F1 2 F2 3 F3 4 F4 5 F5 6 F6 7 F7)
    };
    (@match $flag:expr, $name:ident, $body:expr, $($number:literal $type:ident)*) => {
        match $flag {
            $($number => { type $name = $type; $body })*
            other => panic!("there is no flag F{other}"),
        }
    };
}

/// Declares `advance`, a move over two slices. As parameters they cannot alias, so it vectorises.
macro_rules! advance_slices {
    ($position:ty) => {
        #[inline(never)]
        fn advance(positions: &mut [$position], velocities: &[Velocity]) {
            for (position, velocity) in positions.iter_mut().zip(velocities) {
                position.0 += velocity.0;
            }
        }
    };
}
