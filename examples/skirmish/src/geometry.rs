//! Integer vectors, where glam has only floats or would overflow.

use glam::IVec2;

/// Rounded down.
pub fn length(vector: IVec2) -> i32 {
    let [x, y] = vector.to_array().map(|part| u64::from(part.unsigned_abs()));
    (x * x + y * y).isqrt().try_into().unwrap_or(i32::MAX)
}

/// A vector in the same direction, of about the length `wanted`. Zero stays zero.
pub fn with_length(vector: IVec2, wanted: i32) -> IVec2 {
    (vector.as_i64vec2() * i64::from(wanted) / i64::from(length(vector).max(1))).as_ivec2()
}

pub fn dot(left: IVec2, right: IVec2) -> i64 {
    left.as_i64vec2().dot(right.as_i64vec2())
}

/// Where the `place`th of a group stands, from the first: in square rings, each `spacing` outside the last.
pub fn formation(place: usize, spacing: i32) -> IVec2 {
    let place = place as i32;
    let ring = (place.isqrt() + 1) / 2;
    let along = place - (2 * ring - 1).pow(2);
    let offset = IVec2::new(ring, along / 4 - ring + 1);
    if place == 0 { IVec2::ZERO } else { (0..along % 4).fold(offset, |offset, _| offset.perp()) * spacing }
}
