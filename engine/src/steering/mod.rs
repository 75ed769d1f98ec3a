//! Agents that walk to goals or along routes, and avoid one another and obstacles.
//!
//! Give an entity a [`Steer`] and a [`Transform`](crate::Transform). Steering is in the plane of x and z, and
//! runs on the crowd's path.

mod avoid;
mod avoid_simd;
mod components;
pub(crate) mod flock;
pub(crate) mod grid;
pub(crate) mod records;
mod route;
pub(crate) mod tuning;
pub(crate) mod walk;
mod walk_simd;

pub(crate) use components::Goal;
pub use components::{Obstacle, Steer};
pub use route::Route;
