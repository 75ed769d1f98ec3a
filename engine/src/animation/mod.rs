//! Controllers: components that set an [`Agent`](crate::Agent)'s layers in every step.
//!
//! | Component | Plays |
//! |---|---|
//! | [`Playback`](crate::Playback) | One clip, or two in step |
//! | [`Locomotion`] | Standing, walking or running, by speed |
//! | [`Mixer`] | Any [`Motion`]s, on channels with masks and cross-fades |
//! | [`Animator`] | The same, as a [`StateMachine`] decides |
//!
//! A mixer or an animator plays on top of a locomotion; otherwise an agent needs one at most. They run on the CPU and
//! end in [`Layers`](crate::Layers), so each works on every path. A [resident](crate::resident) runs them on
//! the device. Add [`Events`] or [`RootMotion`] beside one
//! to hear of its clips' events or to move with their travel.

mod animator;
mod blend_space;
mod dormant;
mod events;
mod locomotion;
mod mixer;
mod motion;
pub(crate) mod planes;
pub(crate) mod playback;
pub(crate) mod program;
mod root_motion;
mod span;
mod state_machine;
mod step;

pub use animator::Animator;
pub use events::{Event, Events};
pub use locomotion::{Gaits, Locomotion};
pub use mixer::{Channel, Fade, Mixer};
pub use motion::Motion;
pub use root_motion::RootMotion;
pub use state_machine::{Condition, Region, State, StateMachine, Transition};
pub(crate) use step::{Controller, Step};
