//! Agents that walk to goals or along routes, and avoid one another and obstacles. Queries find them by place.
//!
//! Give an entity a [`Steer`] and a [`Transform`](crate::Transform). Steering is in the plane of x and z, and
//! runs on the crowd's path.

mod avoid;
mod avoid_simd;
pub(crate) mod chase;
mod components;
pub(crate) mod flock;
pub(crate) mod grid;
pub(crate) mod query;
pub(crate) mod records;
mod route;
mod search;
mod surroundings;
pub(crate) mod traits;
pub(crate) mod tuning;
pub(crate) mod walk;
mod walk_simd;
pub(crate) mod wish;

pub(crate) use components::Goal;
pub use components::{Obstacle, Steer};
pub use query::{Answer, Found, Query, QueryId};
pub use route::Route;
