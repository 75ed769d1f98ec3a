//! What moves particles, as plain data, in metres, seconds and kilograms.

use glam::Vec3;

/// Something that moves particles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Force {
    /// The same acceleration whatever the mass.
    Gravity {
        /// In the world.
        acceleration: Vec3,
    },
    /// `-coefficient * velocity`.
    Drag {
        /// In kg/s.
        coefficient: f32,
    },
    /// Drag against moving air.
    Wind {
        /// The air's, in the world.
        velocity: Vec3,
        /// In kg/s.
        coefficient: f32,
    },
    /// Hooke's law.
    Spring {
        /// Where it pulls to.
        position: Vec3,
        /// In N/m.
        stiffness: f32,
    },
    /// An inverse-square pull with a soft core (Plummer's).
    Attractor {
        /// Where it pulls to.
        position: Vec3,
        /// Newtons at one metre, were there no core. Negative repels.
        strength: f32,
        /// Of the core, inside which the force falls to zero.
        radius: f32,
    },
    /// A push round a line and a pull towards it, both falling as one over the distance.
    Vortex {
        /// A point of the line.
        position: Vec3,
        /// The line's direction.
        axis: Vec3,
        /// Anticlockwise newtons at one metre, were there no core.
        strength: f32,
        /// Inward newtons, likewise.
        pull: f32,
        /// Of the core.
        radius: f32,
    },
    /// Turbulence with no sources or sinks, fixed in the world.
    Curl {
        /// About the mean force, in newtons.
        strength: f32,
        /// The width of the largest eddies.
        size: f32,
        /// Layers of eddies, each half as wide and strong as the last.
        octaves: u32,
        /// The velocity of the pattern.
        drift: Vec3,
    },
}
