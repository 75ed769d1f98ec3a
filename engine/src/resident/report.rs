//! What comes back from residents: reports and events.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3};
use hecs::Entity;

use super::command::transform_from;
use super::state::ResidentState;
use crate::animation::program::MOST_REGIONS;
use crate::animation::{Event, StateMachine};
use crate::character::layers::LayerRecord;
use crate::ik::Ik;
use crate::navigation::HeightMap;
use crate::pose::probe::{Locals, Probe};
use crate::steering::records::Body;
use crate::{Character, JointId, Layers, Result, Transform};

/// What a [watched](super::Resident::watch) resident was doing at the end of one step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// That step, as [`Simulation::steps`](crate::Simulation::steps) counts them.
    pub step: u64,
    /// Where it was in the world.
    pub transform: Transform,
    /// In units a second. Zero unless it is steered.
    pub velocity: Vec3,
    /// As [`Steer::arrived`](crate::steering::Steer::arrived).
    pub arrived: bool,
    /// As [`Steer::goal_is_unreachable`](crate::steering::Steer::goal_is_unreachable).
    pub goal_is_unreachable: bool,
    /// What it played.
    pub layers: Layers,
    states: [u32; MOST_REGIONS],
    pub(super) inputs: ReportInputs,
}

/// What a report needs besides the kernel's record, as of the same step.
#[derive(Clone, Debug)]
pub(crate) struct ReportInputs {
    pub(super) id: u32,
    pub(super) generation: u32,
    has_goal: bool,
    character: Character,
    machine: Option<StateMachine>,
    ik: Option<Arc<Ik>>,
    heights: Option<HeightMap>,
}

impl ReportInputs {
    pub(super) fn of(state: &ResidentState, character: &Character, heights: Option<&HeightMap>) -> Self {
        Self {
            id: state.id,
            generation: state.generation,
            has_goal: state.steering.is_some_and(|steering| steering.has_goal),
            character: character.clone(),
            machine: state.animator.as_ref().map(|animator| animator.machine().clone()),
            ik: state.goals.as_ref().map(|goals| Arc::clone(&goals.ik)),
            heights: heights.cloned(),
        }
    }
}

/// As `report.wgsl` writes it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ReportRecord {
    place: [f32; 4],
    rotation: [f32; 4],
    velocity: Vec2,
    flags: u32,
    padding: u32,
    states: [u32; MOST_REGIONS],
    layers: [LayerRecord; Layers::MAX],
}

impl Report {
    pub(super) fn of(
        step: u64,
        state: &ResidentState,
        inputs: ReportInputs,
        layers: Layers,
        body: Body,
    ) -> Self {
        let mut states = [0; MOST_REGIONS];
        for (reported, current) in
            states.iter_mut().zip(state.animator.iter().flat_map(|animator| animator.current()))
        {
            *reported = current as u32;
        }
        Self {
            step,
            transform: state.transform,
            velocity: Vec3::new(body.velocity.x, 0.0, body.velocity.y),
            arrived: inputs.has_goal && body.is(Body::ARRIVED),
            goal_is_unreachable: body.is(Body::UNREACHABLE),
            layers,
            states,
            inputs,
        }
    }

    pub(crate) fn from_record(step: u64, record: &ReportRecord, inputs: ReportInputs) -> Result<Self> {
        Ok(Self {
            step,
            transform: transform_from(record.place, record.rotation),
            velocity: Vec3::new(record.velocity.x, 0.0, record.velocity.y),
            arrived: inputs.has_goal && record.flags & Body::ARRIVED != 0,
            goal_is_unreachable: record.flags & Body::UNREACHABLE != 0,
            layers: LayerRecord::to_layers(&record.layers)?,
            states: record.states,
            inputs,
        })
    }

    /// The resident's character.
    pub fn character(&self) -> &Character {
        &self.inputs.character
    }

    /// The name of each region's current state. There are none without an animator.
    pub fn states(&self) -> impl Iterator<Item = &str> {
        self.inputs
            .machine
            .iter()
            .flat_map(|machine| machine.names(self.states.iter().map(|state| *state as usize)))
    }

    /// The transform from one of its joints to the world, in its final pose.
    ///
    /// # Errors
    /// If its character has no such joint.
    pub fn joint(&self, joint: JointId) -> Result<Affine3A> {
        let bone = self.inputs.character.bone(joint)?;
        self.probe(|probe| self.transform.to_affine() * probe.bone(bone))
    }

    /// The same for all its [joints](Character::joints).
    ///
    /// # Errors
    /// If a goal's target is too far from it for a float.
    pub fn joints(&self) -> Result<Vec<Affine3A>> {
        let bones = self.inputs.character.baked().bones.iter();
        self.probe(|probe| bones.map(|bone| self.transform.to_affine() * probe.bone(bone)).collect())
    }

    fn probe<T>(&self, read: impl FnOnce(&mut Probe<'_>) -> T) -> Result<T> {
        let ReportInputs { character, ik, heights, .. } = &self.inputs;
        Locals::with(|locals, edits| {
            ik.iter()
                .try_for_each(|ik| ik.append_edits(character, &self.transform, heights.as_ref(), edits))?;
            Ok(read(&mut Probe::new(character, &self.layers, edits, locals)?))
        })
    }
}

/// A clip event that a [listening](super::Resident::listen) resident passed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResidentEvent {
    /// The step that passed it, as [`Simulation::steps`](crate::Simulation::steps) counts them.
    pub step: u64,
    /// The entity that the resident was listening under. It may have been despawned since.
    pub entity: Entity,
    /// What was passed, and when in that step.
    pub event: Event,
}

/// As `events.wgsl` writes it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct EventRecord {
    entity_low: u32,
    entity_high: u32,
    clip: u32,
    index: u32,
    weight: f32,
    passes: u32,
    at: f32,
    pub origin: u32,
}

impl ResidentEvent {
    pub(crate) fn from_record(step: u64, character: &Character, record: &EventRecord) -> Option<Self> {
        let EventRecord { weight, passes, at, .. } = *record;
        let entity = Entity::from_bits(u64::from(record.entity_high) << 32 | u64::from(record.entity_low))?;
        let name =
            character.clips().get(record.clip as usize)?.events.get(record.index as usize)?.name.clone();
        Some(Self { step, entity, event: Event { name, clip: record.clip as u16, weight, passes, at } })
    }

    /// By step, entity and time. Those at one time stay in the order passed, whatever the sign of a zero.
    pub(crate) fn sort(events: &mut [Self]) {
        events.sort_by(|a, b| {
            (a.step, a.entity.id())
                .cmp(&(b.step, b.entity.id()))
                .then(a.event.at.abs().total_cmp(&b.event.at.abs()))
        });
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use throng_shaders::{RESIDENT_CONTROL, RESIDENT_REPORT};

    use super::*;
    use crate::gpu::layout_check::{assert_floats, assert_layout};
    use crate::resident::state::STRIKING_WEIGHT;

    #[test]
    fn layouts_match_the_shader() {
        assert_floats!(RESIDENT_CONTROL, STRIKING_WEIGHT);
        assert_layout!(
            RESIDENT_REPORT,
            ReportRecord { place, rotation, velocity, flags, padding, states, layers }
        );
        assert_layout!(
            RESIDENT_CONTROL,
            EventRecord { entity_low, entity_high, clip, index, weight, passes, at, origin }
        );
    }
}
