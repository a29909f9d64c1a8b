//! Finding the entities in a circle or a box, and the nearest ones. Start at [`SpatialIndex`].

mod area;
mod buffer;
mod coordinate;
mod found;
mod index;
mod search;
mod tree;

pub use area::{Area, Ball, Bounds};
pub use coordinate::Coordinate;
pub use found::{Found, IntoIter};
pub use index::SpatialIndex;
pub use search::Search;
