//! Particle effects: their description, and the CPU kernels that play them.
//!
//! An [`Effect`] comes from a file or from [`RawEmitter`]s. An entity plays it by having an
//! [`Emitter`](crate::Emitter).

pub(crate) mod check;
pub(crate) mod clock;
mod collider;
pub(crate) mod cpu;
pub(crate) mod dice;
mod effect;
pub(crate) mod file;
mod force;
mod look;
mod raw;
pub(crate) mod read;
pub(crate) mod rules;
mod scalar;
mod schedule;
mod simd;
pub(crate) mod step;
pub(crate) mod store;
pub(crate) mod surface;
pub(crate) mod troupe;
mod vacancies;

pub use collider::{Collider, Solid};
pub use effect::Effect;
pub use force::Force;
pub use look::{Blend, Curve, Draw, Look, Mesh, Sprite, Texture};
pub use raw::{Between, Burst, ParentEmitter, RawEmitter, Shape, Trigger};
pub use read::{Particle, Tally};
