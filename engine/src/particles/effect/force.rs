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
    /// An acceleration that a formula works out for each particle, whatever its mass.
    Formula {
        /// A vector in the world.
        acceleration: String,
    },
    /// One of the forces from `Gravity` to `Curl`, with some of its numbers taken from formulas in each step.
    Varying {
        /// It gives the other numbers.
        force: Box<Force>,
        /// Each names a field of that force, and has a formula of the parameters and the time.
        formulas: Vec<(String, String)>,
    },
}

/// A field of a force that a formula can give.
pub(super) enum Key<'a> {
    /// With the least that it may be.
    Float(&'a mut f32, f32),
    Vector(&'a mut Vec3),
}

impl Force {
    /// Itself, or for one that varies the force inside.
    pub(super) fn base(&self) -> &Self {
        match self {
            Self::Varying { force, .. } => force,
            _ => self,
        }
    }

    pub(super) fn key_mut(&mut self, key: &str) -> Option<Key<'_>> {
        use Force::*;
        Some(match (self, key) {
            (Gravity { acceleration: vector }, "acceleration")
            | (Wind { velocity: vector, .. }, "velocity")
            | (Spring { position: vector, .. }, "position")
            | (Attractor { position: vector, .. } | Vortex { position: vector, .. }, "position")
            | (Vortex { axis: vector, .. }, "axis")
            | (Curl { drift: vector, .. }, "drift") => Key::Vector(vector),
            (Drag { coefficient: float } | Wind { coefficient: float, .. }, "coefficient")
            | (Spring { stiffness: float, .. }, "stiffness") => Key::Float(float, 0.0),
            (Attractor { radius: float, .. } | Vortex { radius: float, .. }, "radius")
            | (Curl { size: float, .. }, "size") => Key::Float(float, 0.001),
            (Attractor { strength: float, .. } | Vortex { strength: float, .. }, "strength")
            | (Curl { strength: float, .. }, "strength")
            | (Vortex { pull: float, .. }, "pull") => Key::Float(float, f32::MIN),
            _ => return None,
        })
    }
}
