//! An emitter baked into the plain numbers that the kernels of all three paths read.

mod bake;
mod codes;
pub(crate) mod column;
mod frame;
mod kinds;
mod values;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec2, Vec3};

pub(crate) use self::codes::*;
pub(crate) use self::frame::Frame;
pub(crate) use self::kinds::{FieldKind, ShapeKind, SolidKind};
use crate::particles::Trigger;
use crate::particles::clock::TICKS_PER_SECOND;

pub(crate) const MOST_FIELDS: usize = 8;
pub(crate) const MOST_OBSTACLES: usize = 8;
/// Each entity's slots start at a multiple of this, so no vector or workgroup spans two entities.
pub(crate) const SLOT_GROUP: u32 = 64;
/// An emitter of [`MANY_SLOTS`] or more is padded to a multiple of this, for the GPU's larger workgroups.
pub(crate) const LARGE_SLOT_GROUP: u32 = 256;
const MANY_SLOTS: u32 = 1 << 14;
/// The noise repeats after this many cells, which keeps a drifting pattern's offset small.
pub(crate) const NOISE_PERIOD: u32 = 256;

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

impl Obstacle {
    /// Marks the plane that stands for the ground. Each particle meets the plane of the triangle under it instead.
    const TERRAIN_RADIUS: f32 = -1.0;
    /// These mark the obstacles that stand for two walls and for an agent. Where there is none, they stay far away.
    pub const WALL_RADII: [f32; 2] = [-2.0, -3.0];
    pub const AGENT_RADIUS: f32 = -4.0;

    #[inline(always)]
    pub fn is_terrain(&self) -> bool {
        self.radius == Self::TERRAIN_RADIUS
    }

    /// Its own move, near a particle where what follows the entity moves by `drift`.
    #[inline(always)]
    pub fn drift(&self, drift: Vec3) -> Vec3 {
        if self.attached != 0 { drift } else { Vec3::ZERO }
    }
}

/// Ranges are the least value and the width.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct EmitterRules {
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
    pub births_per_event: u32,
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
    /// The words of one entity's values, and how many of them precede its forces.
    pub value_words: u32,
    pub first_force: u32,
    /// The word of the device's table at which the values of the step in hand start, after its runs.
    pub first_value: u32,
    /// The columns that formulas fill. Each is zero if there is no such formula.
    pub color_column: u32,
    pub opacity_column: u32,
    pub scale_column: u32,
    pub size_column: u32,
    /// How many those are.
    pub look_columns: u32,
    pub wall_height: f32,
    pub agent_height: f32,
    /// A bit for each team that particles meet.
    pub teams: u32,
    /// The low bits of the batch's count of steps, which tell the step that a hit is from.
    pub serial: u32,
    pub unused: [u32; 3],
}

impl EmitterRules {
    /// The rules for a step of `ticks` over `members` entities, that starts at the tick `time`.
    pub fn for_step(mut self, time: u64, ticks: u32, members: usize) -> Self {
        let middle = (time as f64 + f64::from(ticks) / 2.0) / f64::from(TICKS_PER_SECOND);
        let fields = &mut self.fields[..self.field_count as usize];
        for field in fields.iter_mut().filter(|field| field.kind() == FieldKind::Curl) {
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

    /// The largest group of slots that no entity's slots start inside.
    pub fn slot_group(&self) -> u32 {
        if self.stride.is_multiple_of(LARGE_SLOT_GROUP) { LARGE_SLOT_GROUP } else { SLOT_GROUP }
    }

    /// A bit for each axis along which no particle's velocity ever changes.
    pub fn steady_axes(&self) -> u32 {
        let only_gravity = self.drag == 0.0
            && !self.has(HAS_SPRING | HAS_FORMULAS | HAS_VARYING_FORCES)
            && self.field_count + self.obstacle_count == 0;
        if only_gravity { self.gravity.cmpeq(Vec3::ZERO).bitmask() } else { 0 }
    }

    /// Whether an obstacle or a formula may end a life early.
    pub fn kills(&self) -> bool {
        self.has(HAS_KILL_FORMULA) || self.obstacles().iter().any(|obstacle| obstacle.kill != 0)
    }

    /// How many events of each trigger a slot can have in one step. A particle has one in the step of its birth only by
    /// an obstacle or a formula, and the one that left the slot in that step may have had one too.
    pub fn events_per_slot(&self) -> u32 {
        if self.obstacles().is_empty() && !self.has(HAS_KILL_FORMULA) { 1 } else { 2 }
    }

    /// Where a ribbon's links are, if it has them: after the columns that say where a particle is.
    pub fn link_column(&self) -> usize {
        if self.has(HAS_BODY) { column::AFTER_BODY } else { column::ORIENTATION }
    }

    /// The first of those that formulas fill.
    pub fn look_column(&self) -> usize {
        self.link_column() + usize::from(self.has(HAS_LINKS))
    }

    /// All that drawing reads.
    pub fn visible_columns(&self) -> usize {
        self.look_column() + self.look_columns as usize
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
            match field.kind() {
                FieldKind::Attractor | FieldKind::Vortex => {
                    placed.position = frame.point(field.position);
                    placed.axis = frame.rotation * field.axis;
                }
                FieldKind::Curl => {}
            }
        }
        for (placed, obstacle) in self.obstacles.iter_mut().zip(local.obstacles()) {
            if obstacle.attached != 0 {
                placed.position = frame.point(obstacle.position);
                placed.radius = obstacle.radius * frame.scale;
                placed.rotation = frame.rotation * obstacle.rotation;
                placed.extent = match obstacle.kind() {
                    SolidKind::Plane => frame.rotation * obstacle.extent,
                    SolidKind::Capsule => frame.rotation * obstacle.extent * frame.scale,
                    SolidKind::Box => obstacle.extent * frame.scale,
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
