//! Particle effects: their description, and the CPU kernels that play them.
//!
//! An [`Effect`] comes from a file or from [`RawEmitter`]s. An entity plays it by having an
//! [`Emitter`](crate::Emitter).

pub(crate) mod clock;
pub(crate) mod effect;
pub(crate) mod formula;
pub(crate) mod runtime;
mod scalar;
mod simd;
pub(crate) mod state;

pub use effect::Effect;
pub use effect::collider::{Collider, Solid};
pub use effect::force::Force;
pub use effect::look::{Blend, Curve, Draw, Look, Mesh, ParticleLight, Sprite, Texture};
pub use effect::parameter::Parameter;
pub use effect::raw::{Between, Burst, EventBirths, Formulas, ParentEmitter, RawEmitter, Shape, Trigger};
pub use runtime::hit::Hit;
pub use runtime::read::Particle;
pub use runtime::tally::Tally;
