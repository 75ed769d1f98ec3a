//! An emitter baked into the plain numbers that the kernels of all three paths read.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec2, Vec3};

use super::clock::{TICKS_PER_SECOND, ticks};
use super::step::Frame;
use super::store::column;
use super::{Between, Collider, Force, RawEmitter, Shape, Solid, Trigger};
use crate::math::random::hash;

pub(crate) const MOST_FIELDS: usize = 8;
pub(crate) const MOST_OBSTACLES: usize = 8;
/// Each entity's slots start at a multiple of this, so no vector or workgroup spans two entities.
pub(crate) const SLOT_GROUP: u32 = 64;
/// The noise repeats after this many cells, which keeps a drifting pattern's offset small.
pub(crate) const NOISE_PERIOD: u32 = 256;

/// Declares constants that the shaders share, and lists them for the test that compares the two.
macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)+) => {
        $($(#[$doc])* pub(crate) const $name: u32 = $value;)+
        #[cfg(all(test, feature = "gpu"))]
        pub(crate) const CODES: &[(&str, u32)] = &[$((stringify!($name), $name)),+];
    };
}

codes! {
    SHAPE_SPHERE = 0;
    SHAPE_CONE = 1;
    SHAPE_BOX = 2;
    SHAPE_DISC = 3;
    SHAPE_SURFACE = 4;

    FIELD_ATTRACTOR = 1;
    FIELD_VORTEX = 2;
    FIELD_CURL = 4;

    SOLID_PLANE = 1;
    SOLID_CAPSULE = 2;
    SOLID_BOX = 4;

    HAS_BODY = 1;
    HAS_MASS_RANGE = 2;
    HAS_SPRING = 4;
    /// A sub-emitter waits for this one's deaths.
    HAS_DEATH_EVENTS = 8;
    /// A sub-emitter waits for this one's collisions.
    HAS_HIT_EVENTS = 16;
    HAS_PARENT = 32;

    // Each of a particle's random numbers. Those that are vectors take three in a row.
    ROLL_LIFE = 0;
    ROLL_MASS = 1;
    ROLL_SIZE = 2;
    ROLL_SPEED = 3;
    ROLL_SPIN = 4;
    ROLL_PLACE = 5;
    ROLL_HEADING = 8;
    ROLL_ATTITUDE = 11;
    ROLL_SPIN_AXIS = 14;

    /// The step between the numbers of a sequence: 2^32 over the golden ratio.
    GOLDEN = 0x9e37_79b9;
    /// A slot considers only the last so many births that come to it in one step, and drops the
    /// rest, so that no shader loops without bound.
    MOST_LAPS = 256;
    /// Newton steps towards a curved obstacle. A plane needs one.
    SWEEP_STEPS = 3;
    /// The longest part of a step for a rigid body: 1/240 s.
    BODY_TICKS = TICKS_PER_SECOND / 240;
    /// Deaths or collisions of one emitter in one step that can have children: 128 MiB of them.
    MOST_EVENTS = 1 << 22;
}

/// A force that varies from place to place.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Field {
    /// For noise, the offset of the pattern in cells.
    pub position: Vec3,
    pub kind: u32,
    /// For noise, the pattern's velocity in cells a second.
    pub axis: Vec3,
    pub strength: f32,
    /// The core's radius, squared.
    pub core: f32,
    pub pull: f32,
    /// Cells a metre.
    pub frequency: f32,
    pub salt: u32,
}

/// A collider. A sphere is a capsule of no length.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Obstacle {
    pub position: Vec3,
    pub kind: u32,
    /// A plane's normal, a capsule's segment from `position`, or a box's half edges.
    pub extent: Vec3,
    pub radius: f32,
    pub rotation: Quat,
    pub bounce: f32,
    pub friction: f32,
    pub kill: u32,
    pub attached: u32,
}

/// Ranges are the least value and the width.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rules {
    pub position: Vec3,
    pub shape: u32,
    pub velocity: Vec3,
    pub inherit: f32,
    /// A box's edges; a sphere's radius and its hollow's share of the volume; a disc's likewise; a
    /// cone's radius and the fall of the cosine from axis to side.
    pub extent: Vec3,
    pub swirl: f32,
    /// Turns +Y to the emitter's axis.
    pub axis: Quat,
    pub gravity: Vec3,
    /// Of all drags and winds.
    pub drag: f32,
    /// The winds' force on a particle at rest.
    pub push: Vec3,
    /// Of all springs, which together pull to `anchor`.
    pub stiffness: f32,
    pub anchor: Vec3,
    pub features: u32,
    pub half_box: Vec3,
    /// Births for each event of the parent.
    pub litter: u32,
    pub speed: Vec2,
    pub mass: Vec2,
    pub size: Vec2,
    pub spin: Vec2,
    /// In ticks.
    pub least_life: u32,
    /// How many different lifetimes there are.
    pub life_choices: u32,
    pub capacity: u32,
    /// Slots from one entity's first to the next's.
    pub stride: u32,
    pub field_count: u32,
    pub obstacle_count: u32,
    /// The length of the step in hand.
    pub ticks: u32,
    /// The entities that the step in hand covers.
    pub members: u32,
    pub fields: [Field; MOST_FIELDS],
    pub obstacles: [Obstacle; MOST_OBSTACLES],
    /// The most slots of one entity that births can come to in the step in hand.
    pub birth_width: u32,
    pub unused: [u32; 3],
}

impl Rules {
    /// Bakes a checked emitter, whose sub-emitters wait for `triggers`.
    pub fn new(emitter: &RawEmitter, triggers: impl Iterator<Item = Trigger>) -> Self {
        let range = |value: Between| Vec2::new(value.min, value.max - value.min);
        let share = |inner: f32, outer: f32| if outer > 0.0 { inner / outer } else { 0.0 };
        let (shape, extent) = match emitter.shape {
            Shape::Point => (SHAPE_SPHERE, Vec3::ZERO),
            Shape::Sphere { radius, inner_radius } => {
                (SHAPE_SPHERE, Vec3::new(radius, share(inner_radius, radius).powi(3), 0.0))
            }
            Shape::Cone { angle, radius } => {
                (SHAPE_CONE, Vec3::new(radius, 2.0 * (angle / 2.0).sin().powi(2), 0.0))
            }
            Shape::Box { size } => (SHAPE_BOX, size),
            Shape::Disc { radius, inner_radius } => {
                (SHAPE_DISC, Vec3::new(radius, share(inner_radius, radius).powi(2), 0.0))
            }
            Shape::Surface => (SHAPE_SURFACE, Vec3::ZERO),
        };
        let least_life = ticks(emitter.lifetime.min) as u32;
        let mut rules = Self {
            position: emitter.position,
            shape,
            velocity: emitter.velocity,
            inherit: emitter.inherit,
            extent,
            swirl: emitter.swirl,
            axis: Quat::from_rotation_arc(Vec3::Y, emitter.axis.normalize()),
            half_box: emitter.body.unwrap_or(Vec3::splat(1.0)) / 2.0,
            litter: emitter.parent.as_ref().map_or(0, |parent| parent.count),
            speed: range(emitter.speed),
            mass: range(emitter.mass),
            size: range(emitter.size),
            spin: range(emitter.spin),
            least_life,
            life_choices: ticks(emitter.lifetime.max) as u32 - least_life + 1,
            capacity: emitter.capacity,
            stride: emitter.capacity.next_multiple_of(SLOT_GROUP),
            obstacle_count: emitter.colliders.len() as u32,
            ..Self::default()
        };
        for force in &emitter.forces {
            rules.add_force(force);
        }
        for (obstacle, collider) in rules.obstacles.iter_mut().zip(&emitter.colliders) {
            *obstacle = Obstacle::new(collider);
        }
        let own = [
            (HAS_BODY, emitter.body.is_some()),
            (HAS_MASS_RANGE, rules.mass.y > 0.0),
            (HAS_SPRING, rules.stiffness > 0.0),
            (HAS_PARENT, emitter.parent.is_some()),
        ];
        let features = own.into_iter().filter(|(_, has)| *has).map(|(feature, _)| feature);
        rules.features = features.chain(triggers.map(Trigger::feature)).fold(0, |all, one| all | one);
        rules
    }

    fn add_force(&mut self, force: &Force) {
        match *force {
            Force::Gravity { acceleration } => self.gravity += acceleration,
            Force::Drag { coefficient } => self.drag += coefficient,
            Force::Wind { velocity, coefficient } => {
                self.drag += coefficient;
                self.push += velocity * coefficient;
            }
            Force::Spring { position, stiffness } => {
                self.stiffness += stiffness;
                self.anchor = self.anchor.lerp(position, stiffness / self.stiffness.max(f32::MIN_POSITIVE));
            }
            Force::Attractor { position, strength, radius } => {
                let core = radius * radius;
                self.add_field(Field { position, kind: FIELD_ATTRACTOR, strength, core, ..Field::default() });
            }
            Force::Vortex { position, axis, strength, pull, radius } => {
                let (axis, core, kind) = (axis.normalize(), radius * radius, FIELD_VORTEX);
                self.add_field(Field { position, kind, axis, strength, core, pull, ..Field::default() });
            }
            Force::Curl { strength, size, octaves, drift } => {
                for octave in 0..octaves {
                    let fineness = (1 << octave) as f32;
                    self.add_field(Field {
                        // The noise is still at the corners of its cells, so those of two octaves
                        // must not coincide, nor lie at the origin.
                        position: Vec3::new(0.37, 0.61, 0.29) * (octave + 1) as f32,
                        kind: FIELD_CURL,
                        axis: drift * fineness / size,
                        strength: strength / fineness,
                        frequency: fineness / size,
                        salt: hash(self.field_count + 1),
                        ..Field::default()
                    });
                }
            }
        }
    }

    fn add_field(&mut self, field: Field) {
        self.fields[self.field_count as usize] = field;
        self.field_count += 1;
    }

    /// The rules for a step of `ticks` over `members` entities, that starts at the tick `time`.
    pub fn for_step(mut self, time: u64, ticks: u32, members: usize) -> Self {
        let middle = (time as f64 + f64::from(ticks) / 2.0) / f64::from(TICKS_PER_SECOND);
        for field in self.fields.iter_mut().filter(|field| field.kind == FIELD_CURL) {
            field.position -= (field.axis.as_dvec3() * middle % f64::from(NOISE_PERIOD)).as_vec3();
        }
        Self { ticks, members: members as u32, ..self }
    }

    /// Whether it has any of `features`.
    #[inline(always)]
    pub fn has(&self, features: u32) -> bool {
        self.features & features != 0
    }

    #[inline(always)]
    pub fn fields(&self) -> &[Field] {
        &self.fields[..self.field_count as usize]
    }

    #[inline(always)]
    pub fn obstacles(&self) -> &[Obstacle] {
        &self.obstacles[..self.obstacle_count as usize]
    }

    /// The lifetime, in ticks, that a particle's random `bits` choose.
    #[inline(always)]
    pub fn life(&self, bits: u32) -> u32 {
        self.least_life + ((u64::from(bits) * u64::from(self.life_choices)) >> 32) as u32
    }

    pub fn longest_life(&self) -> u32 {
        self.least_life + self.life_choices - 1
    }

    /// The columns that say where a particle is: all that drawing reads.
    pub fn visible_columns(&self) -> usize {
        if self.has(HAS_BODY) { column::AFTER_BODY } else { column::ORIENTATION }
    }

    /// All that last from step to step. A count of collisions may follow the visible ones.
    pub fn columns(&self) -> usize {
        self.visible_columns() + usize::from(self.has(HAS_HIT_EVENTS))
    }

    /// Becomes `local`, with all that follows an entity moved to its `frame`. Everything else in the
    /// two must be equal already.
    pub fn place(&mut self, local: &Self, frame: &Frame) {
        if local.has(HAS_SPRING) {
            self.anchor = frame.point(local.anchor);
        }
        for (placed, field) in self.fields.iter_mut().zip(local.fields()) {
            if field.kind != FIELD_CURL {
                placed.position = frame.point(field.position);
                placed.axis = frame.rotation * field.axis;
            }
        }
        for (placed, obstacle) in self.obstacles.iter_mut().zip(local.obstacles()) {
            if obstacle.attached != 0 {
                placed.position = frame.point(obstacle.position);
                placed.radius = obstacle.radius * frame.scale;
                placed.rotation = frame.rotation * obstacle.rotation;
                placed.extent = match obstacle.kind {
                    SOLID_PLANE => frame.rotation * obstacle.extent,
                    SOLID_CAPSULE => frame.rotation * obstacle.extent * frame.scale,
                    _ => obstacle.extent * frame.scale,
                };
            }
        }
    }
}

impl Trigger {
    pub(crate) const ALL: [Self; 2] = [Self::Death, Self::Collision];

    /// What the emitter that it happens to must have.
    pub(crate) fn feature(self) -> u32 {
        match self {
            Self::Death => HAS_DEATH_EVENTS,
            Self::Collision => HAS_HIT_EVENTS,
        }
    }
}

impl Obstacle {
    fn new(collider: &Collider) -> Self {
        let level = Quat::IDENTITY;
        let (kind, position, extent, radius, rotation) = match collider.solid {
            Solid::Plane { position, normal } => (SOLID_PLANE, position, normal.normalize(), 0.0, level),
            Solid::Sphere { position, radius } => (SOLID_CAPSULE, position, Vec3::ZERO, radius, level),
            Solid::Capsule { from, to, radius } => (SOLID_CAPSULE, from, to - from, radius, level),
            Solid::Box { position, size, rotation } => {
                (SOLID_BOX, position, size / 2.0, 0.0, rotation.normalize())
            }
        };
        let Collider { bounce, friction, kill, attached, .. } = *collider;
        let (kill, attached) = (kill.into(), attached.into());
        Self { position, kind, extent, radius, rotation, bounce, friction, kill, attached }
    }
}
