//! Clips and state machines as the entries that the control kernel reads.
//!
//! Every number is a float. An offset counts from the first entry of its run, so that a run may move.

use super::Motion;
use super::blend_space::Space;
use super::mixer::Channel;
use super::motion::Kind;
use super::state_machine::{Edge, Graph, StateMachine, Test};
use crate::base::error::ensure;
use crate::base::shared_table::Entry;
use crate::character::Baked;
use crate::curves::Repeat;
use crate::{ClipEvent, ClipInfo, Layer, LayerMode, Result};

/// The kinds of motion and of test, as `motion.wgsl` and `machine.wgsl` have them.
const NOTHING_MOTION: u8 = 0;
const CLIP_MOTION: u8 = 1;
const SPACE_MOTION: u8 = 2;
const GAITS_MOTION: u8 = 3;
const ABOVE_TEST: u8 = 0;
const BELOW_TEST: u8 = 1;
const TRIGGERED_TEST: u8 = 2;
const PLAYED_TEST: u8 = 3;
const CHANCE_TEST: u8 = 4;
const ARRIVED_TEST: u8 = 5;
const STRUCK_TEST: u8 = 6;

/// Stands for infinite passes, which a shader need not represent.
pub(super) const ENDLESS: f32 = 1e30;

/// A resident's triggers are the bits of one word, and its report has a state for so many regions.
const MOST_PARAMETERS: usize = 32;
pub(crate) const MOST_REGIONS: usize = 8;

/// The largest rate, speed or parameter of a resident, which keeps the kernel's arithmetic finite.
pub(crate) const LARGEST_INPUT: f32 = 1e6;

/// What the device knows an event's name by: a hash that a float holds exactly, and that is not zero.
pub(crate) fn name_code(name: &str) -> f32 {
    (1 + twox_hash::XxHash3_64::oneshot(name.as_bytes()) % (1 << 24)) as f32
}

/// Two entries for each clip: its duration and its events, then its root keys. Each list is an offset and a
/// count. An event is its phase, whether it is a strike, and its name's code. A root key is its time and then its position and yaw.
pub(crate) fn clip_entries(clips: &[ClipInfo]) -> Vec<Entry> {
    let mut entries = vec![Entry::default(); 2 * clips.len()];
    for (index, clip) in clips.iter().enumerate() {
        entries[2 * index] = [clip.duration, entries.len() as f32, clip.events.len() as f32, 0.0];
        entries.extend(clip.events.iter().map(|event| {
            [clip.phase_of(event), (*event.name == *ClipEvent::STRIKE).into(), name_code(&event.name), 0.0]
        }));
        entries[2 * index + 1] = [entries.len() as f32, clip.root.len() as f32, 0.0, 0.0];
        for key in &clip.root {
            entries.push([key.time, 0.0, 0.0, 0.0]);
            entries.push(key.position.extend(key.yaw).into());
        }
    }
    entries
}

impl StateMachine {
    /// Refuses a machine that a resident of this character could fail to play. With `walks`, gaits lie under it.
    pub(crate) fn check_for_resident(&self, baked: &Baked, walks: bool) -> Result<()> {
        let sizes = [
            ("parameters", self.parameters.len(), MOST_PARAMETERS),
            ("regions", self.graphs.len(), MOST_REGIONS),
        ];
        for (what, count, most) in sizes {
            ensure!(count <= most, "a resident's state machine has at most {most} {what}, not {count}");
        }
        let mut always_blends = walks;
        for region in self.graphs.iter().map(|graph| &graph.region) {
            for state in &region.states {
                let rate = state.motion.rate;
                ensure!(rate.abs() <= LARGEST_INPUT, "the state {:?} has the rate {rate}", state.name);
                state.motion.try_for_each_clip(|clip| {
                    baked.check_layer(
                        &Layer::new(clip, 0.0, 1.0).with_mode(region.mode).with_mask(region.mask),
                    )
                })?;
            }
            let always_plays = region.states.iter().all(|state| state.motion.kind != Kind::Nothing);
            always_blends |= always_plays && region.mode == LayerMode::Blend;
        }
        ensure!(
            always_blends,
            "a resident without gaits needs a blended region in which every state plays something"
        );
        Ok(())
    }

    /// The planes of a resident's state that hold the parameters, and then those of each region.
    pub(crate) fn planes(&self) -> usize {
        self.parameter_planes() + self.graphs.iter().map(Graph::planes).sum::<usize>()
    }

    pub(super) fn parameter_planes(&self) -> usize {
        self.parameters.len().div_ceil(4)
    }

    /// The number of regions, then two entries for each: its mode, mask, states and transitions; then the number
    /// of those, and its first plane. It has passed [`check_for_resident`](Self::check_for_resident).
    pub(crate) fn entries(&self, clips: &[ClipInfo]) -> Vec<Entry> {
        let mut entries = vec![Entry::default(); 1 + 2 * self.graphs.len()];
        entries[0][0] = self.graphs.len() as f32;
        let mut plane = self.parameter_planes();
        for (index, graph) in self.graphs.iter().enumerate() {
            let states = append_states(graph, clips, &mut entries);
            let transitions = append_transitions(&graph.edges, &mut entries);
            let mode = f32::from(graph.region.mode as u8);
            entries[1 + 2 * index] = [mode, graph.region.mask.0.into(), states as f32, transitions as f32];
            entries[2 + 2 * index] = [graph.edges.len() as f32, plane as f32, 0.0, 0.0];
            plane += graph.planes();
        }
        entries
    }
}

impl Graph {
    /// One for the fade, and one for each voice. Only a motion that plays once can have several voices.
    pub(super) fn planes(&self) -> usize {
        let states = &self.region.states;
        let restarts = states.iter().any(|state| state.motion.repeat == Repeat::Once);
        1 + if restarts { Channel::MOST_VOICES } else { states.len().min(Channel::MOST_VOICES) }
    }
}

impl Motion {
    fn try_for_each_clip(&self, mut visit: impl FnMut(u16) -> Result<()>) -> Result<()> {
        match &self.kind {
            Kind::Nothing => Ok(()),
            Kind::Clip(clip) => visit(*clip),
            Kind::Space(space) => space.clips.iter().try_for_each(|(clip, _)| visit(*clip)),
            Kind::Gaits(gaits) => gaits.clips().try_for_each(visit),
        }
    }
}

/// Two entries for each state: its motion's kind, repeat, rate, and clip or offset; then one more than the index
/// of each of its parameters, whether it halts, and whether it withdraws. Returns their offset.
fn append_states(graph: &Graph, clips: &[ClipInfo], entries: &mut Vec<Entry>) -> usize {
    let first = entries.len();
    entries.resize(first + 2 * graph.region.states.len(), Entry::default());
    for (index, (state, axes)) in graph.region.states.iter().zip(&graph.axes).enumerate() {
        let offset = entries.len() as f32;
        let (kind, data) = match &state.motion.kind {
            Kind::Nothing => (NOTHING_MOTION, 0.0),
            Kind::Clip(clip) => (CLIP_MOTION, f32::from(*clip)),
            Kind::Space(space) => {
                append_space(space, entries);
                (SPACE_MOTION, offset)
            }
            Kind::Gaits(gaits) => {
                entries.extend(gaits.entries(clips).into_iter().flatten());
                (GAITS_MOTION, offset)
            }
        };
        let [x, y] = axes.map(|axis| axis.map_or(0.0, |axis| axis as f32 + 1.0));
        entries[first + 2 * index] =
            [kind.into(), f32::from(state.motion.repeat as u8), state.motion.rate, data];
        entries[first + 2 * index + 1] =
            [x, y, (state.halts || state.withdraws).into(), state.withdraws.into()];
    }
    first
}

/// The numbers of triangles and edges and the first clip, then each corner and each end as a point and a clip.
fn append_space(space: &Space, entries: &mut Vec<Entry>) {
    entries.push([space.triangles.len() as f32, space.edges.len() as f32, space.clips[0].0.into(), 0.0]);
    for corner in space.triangles.as_flattened().iter().chain(space.edges.as_flattened()) {
        let (clip, point) = space.clips[*corner];
        entries.push([point.x, point.y, clip.into(), 0.0]);
    }
}

/// Two entries for each transition: one more than the state that it leaves, the state that it enters, and its
/// tests; then its fade. A test is its kind, its parameter and its value. Returns their offset.
fn append_transitions(edges: &[Edge], entries: &mut Vec<Entry>) -> usize {
    let first = entries.len();
    entries.resize(first + 2 * edges.len(), Entry::default());
    for (index, Edge { from, to, fade, tests }) in edges.iter().enumerate() {
        let from = from.map_or(0.0, |from| from as f32 + 1.0);
        entries[first + 2 * index] = [from, *to as f32, entries.len() as f32, tests.len() as f32];
        entries[first + 2 * index + 1] =
            [fade.seconds, f32::from(fade.easing as u8), fade.keep_phase.into(), 0.0];
        entries.extend(tests.iter().map(|test| match *test {
            Test::Above(parameter, value) => [ABOVE_TEST.into(), parameter as f32, value, 0.0],
            Test::Below(parameter, value) => [BELOW_TEST.into(), parameter as f32, value, 0.0],
            Test::Triggered(parameter) => [TRIGGERED_TEST.into(), parameter as f32, 0.0, 0.0],
            Test::Played(passes) => [PLAYED_TEST.into(), 0.0, passes.min(ENDLESS), 0.0],
            Test::Chance(rate) => [CHANCE_TEST.into(), 0.0, rate, 0.0],
            Test::Arrived(arrived) => [ARRIVED_TEST.into(), 0.0, arrived.into(), 0.0],
            Test::Struck(times) => [STRUCK_TEST.into(), 0.0, times.max(1).into(), 0.0],
        }));
    }
    first
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use throng_shaders::{RESIDENT_CONTROL, RESIDENT_REPORT};

    use super::*;
    use crate::animation::Animator;
    use crate::curves::Easing;
    use crate::gpu::layout_check::{wgsl_constant, wgsl_float};

    #[test]
    fn constants_match_the_shader() {
        let codes = [
            ("NOTHING_MOTION", NOTHING_MOTION),
            ("CLIP_MOTION", CLIP_MOTION),
            ("SPACE_MOTION", SPACE_MOTION),
            ("GAITS_MOTION", GAITS_MOTION),
            ("ABOVE_TEST", ABOVE_TEST),
            ("BELOW_TEST", BELOW_TEST),
            ("TRIGGERED_TEST", TRIGGERED_TEST),
            ("PLAYED_TEST", PLAYED_TEST),
            ("CHANCE_TEST", CHANCE_TEST),
            ("ARRIVED_TEST", ARRIVED_TEST),
            ("STRUCK_TEST", STRUCK_TEST),
            ("ONCE", Repeat::Once as u8),
            ("LOOP", Repeat::Loop as u8),
            ("PING_PONG", Repeat::PingPong as u8),
            ("LINEAR_EASING", Easing::Linear as u8),
            ("STEP_EASING", Easing::Step as u8),
            ("IN_EASING", Easing::In as u8),
            ("OUT_EASING", Easing::Out as u8),
            ("SMOOTH_EASING", Easing::Smooth as u8),
            ("SMOOTHER_EASING", Easing::Smoother as u8),
            ("SINE_EASING", Easing::Sine as u8),
            ("MOST_VOICES", Channel::MOST_VOICES as u8),
        ];
        for (name, code) in codes {
            assert_eq!(wgsl_constant(RESIDENT_CONTROL, name), u32::from(code), "{name}");
        }
        assert_eq!(wgsl_constant(RESIDENT_CONTROL, "CHANCE_STRIDE"), Animator::CHANCE_STRIDE);
        assert_eq!(wgsl_constant(RESIDENT_REPORT, "MOST_REGIONS") as usize, MOST_REGIONS);
        assert_eq!(wgsl_float(RESIDENT_CONTROL, "ENDLESS"), ENDLESS);
        assert_eq!(wgsl_float(RESIDENT_CONTROL, "SILENT"), Channel::SILENT);
    }
}
