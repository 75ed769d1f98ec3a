//! Interpolation, keyframes and paths.
//!
//! Two components here move an entity in every [`Simulation::step`](crate::Simulation::step): a
//! [`Follower`] travels along a [`Spline`], and [`Tracks`] play [`Keyframes`]. The rest is plain
//! arithmetic, for any use.

mod clock;
mod easing;
mod follower;
mod interpolate;
mod keyframes;
mod outline;
mod rotation;
mod speed;
mod spline;
mod stretch;
mod system;
mod tracks;

pub use clock::{Clock, Repeat};
pub use easing::Easing;
pub use follower::Follower;
pub use interpolate::{Interpolate, lerp, nlerp, slerp};
pub use keyframes::Keyframes;
pub use outline::OutlineTween;
pub use rotation::{facing, from_axes, from_euler, to_axes, to_euler};
pub use speed::SpeedProfile;
pub use spline::{Ends, Facing, Spline};
pub use stretch::{stretch_along, stretch_scale};
pub(crate) use system::advance;
pub use tracks::Tracks;
