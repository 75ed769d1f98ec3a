//! An emitter as plain, editable data, in metres, seconds, kilograms and radians. Nothing here is
//! checked until [`Effect::new`](crate::particles::Effect::new).
//!
//! The structs may gain fields, so make them with `new` and assign the rest.

use glam::Vec3;

use crate::particles::{Collider, Force, Look};

/// A value that each particle draws uniformly, once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Between {
    /// The least.
    pub min: f32,
    /// The most.
    pub max: f32,
}

impl From<f32> for Between {
    fn from(value: f32) -> Self {
        Self { min: value, max: value }
    }
}

impl From<[f32; 2]> for Between {
    fn from([min, max]: [f32; 2]) -> Self {
        Self { min, max }
    }
}

/// One kind of particle of an effect: how it is born, moves and looks.
///
/// Places and directions are in the frame of the entity that plays the effect, unless they say otherwise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RawEmitter {
    /// For sub-emitters to refer to. Unique in the effect, or empty.
    pub name: String,
    /// The most particles that each entity has alive. A birth is dropped only if there are so many.
    pub capacity: u32,
    /// Births a second.
    pub rate: f64,
    /// When `rate` sets in.
    pub delay: f32,
    /// How long `rate` lasts; `None` is for ever.
    pub duration: Option<f32>,
    /// Births at one instant, besides `rate`.
    pub bursts: Vec<Burst>,
    /// Makes this a sub-emitter, which has neither `rate` nor `bursts`.
    pub parent: Option<ParentEmitter>,
    /// Above zero, it has neither `rate` nor `bursts`, but so many births at the feet of each agent that is
    /// [struck](crate::ClipEvent::STRIKE). The velocity that they can inherit is the strike's direction.
    pub per_strike: u32,
    /// The same for the residents that pass an event of their clips.
    pub on_event: Option<EventBirths>,
    /// From birth to death.
    pub lifetime: Between,
    /// The centre of `shape`.
    pub position: Vec3,
    /// Where particles start, and which way `speed` points.
    pub shape: Shape,
    /// Which way a cone points and a disc faces, and what `swirl` goes round.
    pub axis: Vec3,
    /// What every particle starts with.
    pub velocity: Vec3,
    /// Added in the shape's direction.
    pub speed: Between,
    /// A speed added anticlockwise round `axis`.
    pub swirl: f32,
    /// The share of the entity's velocity, or of the parent particle's, that is added.
    pub inherit: f32,
    /// Divides every force but gravity.
    pub mass: Between,
    /// The width of a sprite, point or ribbon, or the scale of a mesh and its body.
    pub size: Between,
    /// The rate of turning: a sprite's in the picture, a mesh's about a random axis.
    pub spin: Between,
    /// They add up.
    pub forces: Vec<Force>,
    /// At most eight, of which the walls count as two.
    pub colliders: Vec<Collider>,
    /// Whether its collisions come back as [`Simulation::hits`](crate::Simulation::hits).
    pub report_hits: bool,
    /// Makes each particle a rigid box with these edges, times its `size`.
    pub body: Option<Vec3>,
    /// How it is drawn.
    pub look: Look,
    /// What formulas work out.
    pub formulas: Formulas,
}

/// An emitter's formulas, in the language that `docs/formulas.md` describes. Its forces have their own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Formulas {
    /// A float of the parameters and the time, which multiplies the emitter's `rate`.
    pub rate: Option<String>,
    /// A vector that is added to the emitter's `position` at each birth.
    pub position: Option<String>,
    /// A vector that is added to its `velocity` then.
    pub velocity: Option<String>,
    /// A condition. A particle dies if it holds at the end of a step.
    pub kill: Option<String>,
    /// A float that multiplies a particle's `size`. This and the rest are worked out at the end of each step.
    pub size: Option<String>,
    /// A vector that multiplies the look's `color`.
    pub color: Option<String>,
    /// A float that multiplies the look's `opacity`.
    pub opacity: Option<String>,
    /// A float that multiplies the look's `scale`.
    pub scale: Option<String>,
}

impl RawEmitter {
    /// A point at the origin, with nothing random and no forces.
    pub fn new(capacity: u32, rate: f64, lifetime: impl Into<Between>) -> Self {
        Self {
            name: String::new(),
            capacity,
            rate,
            delay: 0.0,
            duration: None,
            bursts: Vec::new(),
            parent: None,
            per_strike: 0,
            on_event: None,
            lifetime: lifetime.into(),
            position: Vec3::ZERO,
            shape: Shape::Point,
            axis: Vec3::Y,
            velocity: Vec3::ZERO,
            speed: 0.0.into(),
            swirl: 0.0,
            inherit: 0.0,
            mass: 1.0.into(),
            size: 0.05.into(),
            spin: 0.0.into(),
            forces: Vec::new(),
            colliders: Vec::new(),
            report_hits: false,
            body: None,
            look: Look::default(),
            formulas: Formulas::default(),
        }
    }

    /// Zero unless its births follow a parent's particles or the crowd.
    pub(crate) fn births_per_event(&self) -> u32 {
        let of_crowd = self.on_event.as_ref().map_or(self.per_strike, |births| births.count);
        self.parent.as_ref().map_or(of_crowd, |parent| parent.count)
    }

    /// Whether it has its births at strikes or at clip events.
    pub(crate) fn follows_crowd(&self) -> bool {
        self.per_strike > 0 || self.on_event.is_some()
    }
}

/// Births at the feet of each [resident](crate::Resident) that passes a [`ClipEvent`](crate::ClipEvent). The velocity
/// that they can inherit is the unit vector along which it faces.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventBirths {
    /// The event's name.
    pub name: String,
    /// Births each time.
    pub count: u32,
}

impl EventBirths {
    /// `count` births whenever a resident passes the event `name`.
    pub fn new(name: impl Into<String>, count: u32) -> Self {
        Self { name: name.into(), count }
    }
}

/// Many births at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Burst {
    /// Counted while the effect plays.
    pub time: f32,
    /// How many.
    pub count: u32,
    /// Repeats it at this interval.
    pub every: Option<f32>,
}

impl Burst {
    /// A burst that happens once.
    pub fn new(time: f32, count: u32) -> Self {
        Self { time, count, every: None }
    }
}

/// What a sub-emitter's particles are born from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParentEmitter {
    /// The name of an earlier emitter of the effect.
    pub name: String,
    /// What must happen to its particles.
    pub on: Trigger,
    /// Births each time.
    pub count: u32,
}

impl ParentEmitter {
    /// `count` births whenever `on` happens to a particle of the emitter `name`.
    pub fn new(name: impl Into<String>, on: Trigger, count: u32) -> Self {
        Self { name: name.into(), on, count }
    }
}

/// Something that happens to a particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trigger {
    /// Of age, or on a collider that kills.
    Death,
    /// With a collider that kills, or with any other at more than 0.25 m/s.
    Collision,
}

/// Where particles start, spread evenly, and the direction of their `speed`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// In any direction.
    Point,
    /// Outwards.
    Sphere {
        /// The outer radius.
        radius: f32,
        /// The radius of a hollow. Equal to `radius`, it leaves the surface.
        inner_radius: f32,
    },
    /// Fanning out along the emitter's axis.
    Cone {
        /// From the axis to the side.
        angle: f32,
        /// Of the mouth that particles start in.
        radius: f32,
    },
    /// In any direction.
    Box {
        /// The edges.
        size: Vec3,
    },
    /// Across the emitter's axis; outwards in that plane.
    Disc {
        /// The outer radius.
        radius: f32,
        /// The radius of a hole.
        inner_radius: f32,
    },
    /// The posed skin of the entity's character, by its area at rest; along the normal.
    Surface,
}
