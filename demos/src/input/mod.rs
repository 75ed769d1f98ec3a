//! The keys that are down, and the two cameras that a user can move.

mod fly_camera;
mod keys;
mod orbit_camera;

pub(crate) use self::fly_camera::Fly;
pub use self::keys::{Key, Keys};
pub use self::orbit_camera::Orbit;
