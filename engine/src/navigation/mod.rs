//! The world that steered agents walk in: its ground, its walls, and the ways through it.
//!
//! Describe it in the simulation's [`Ground`]. Agents with a goal then find their way by themselves. Points on the
//! ground are a `Vec2` of x and z.

mod area;
mod changes;
pub(crate) mod costs;
pub(crate) mod crowding;
mod distance_field;
pub(crate) mod flow;
pub(crate) mod grid;
mod ground;
mod heights;
#[cfg(feature = "import")]
mod image_file;
pub(crate) mod navigator;
pub(crate) mod planes;
mod seeds;
pub(crate) mod step;
mod targets;
mod wall;
mod wall_map;
pub(crate) mod ways;

pub use area::Area;
pub use ground::{Ground, WallId};
pub use heights::HeightMap;
pub use targets::{Destination, Formation};
pub use wall::Wall;
pub use wall_map::WallMap;
