//! A group of agents at a time: as many as the CPU's registers have lanes.
//!
//! Sampling and blending put a *track* in each lane, so each agent may play its own clips and any
//! number of layers. The [hierarchy](super::group) then has an *agent* in each lane.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::group::{Group, Outputs, Scratch};
use super::two_layers::Pair;
use super::{Job, any_layers};
use crate::character::rig::Rig;
use crate::math::stream::Writer;
use crate::math::wide::align_stack;
use crate::math::width::{Lanes, at_native_width};

#[simd]
pub(super) fn pose<'a, S: Simd>(
    simd: S,
    rig: &Rig<'_>,
    scratch: &mut Scratch,
    writer: &Writer<'a>,
    jobs: &mut dyn Iterator<Item = Job<'a>>,
) {
    align_stack();
    at_native_width!(S, pose_in_groups(simd, rig, scratch, writer, jobs));
}

#[inline(always)]
fn pose_in_groups<'a, S: Simd, W: Lanes<S, N>, const N: usize>(
    simd: S,
    rig: &Rig<'_>,
    scratch: &mut Scratch,
    writer: &Writer<'a>,
    jobs: &mut dyn Iterator<Item = Job<'a>>,
) {
    let mut group = Group::<N>::new(rig, scratch);
    loop {
        // An idle lane computes on whatever the scratch holds, and has nowhere to write.
        let mut outputs = Outputs::new();
        let mut members = [None; N];
        for (agent, job) in jobs.take(N).enumerate() {
            // A seek is a long chain of loads that wait for one another. Side by side, the group's overlap.
            members[agent] = Some((job.0.layers, Pair::new(rig, job.0.layers)));
            outputs.set(agent, job);
        }
        if members[0].is_none() {
            return;
        }
        for (agent, member) in members.iter().enumerate() {
            match member {
                Some((_, Some(pair))) => pair.sample(simd, rig, agent, &mut group.tiles),
                Some((layers, None)) => any_layers::sample(simd, rig, layers, agent, &mut group.tiles),
                None => {}
            }
        }
        group.finish::<S, W>(simd, rig, writer, outputs);
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use bytemuck::Zeroable;
    use glam::{Quat, Vec3};

    use super::*;
    use crate::asset::{BakeOptions, RawCharacter, RawClip, RawJoint, RawTrack, RawValues};
    use crate::character::{Layer, Layers, MatrixBlock};
    use crate::math::stream;
    use crate::math::width::{Four, Sixteen};
    use crate::pose::edit::Edit;
    use crate::pose::inputs::PoseInput;

    /// A chain of eleven joints, which all turn and slide in both its clips.
    fn chain() -> RawCharacter {
        let mut raw = RawCharacter::default();
        raw.joints.extend((0..11_usize).map(|joint| RawJoint::new("", joint.checked_sub(1), Vec3::Y)));
        for axis in [Vec3::X, Vec3::Z] {
            let tracks = (0..11).flat_map(|joint| {
                let amount = 0.1 + 0.03 * joint as f32;
                let turns = RawValues::Rotation(vec![Quat::IDENTITY, Quat::from_axis_angle(axis, amount)]);
                let slides = RawValues::Translation(vec![Vec3::Y, Vec3::Y + axis * amount]);
                [turns, slides].map(|values| RawTrack::new(joint, vec![0.0, 1.0], values))
            });
            raw.clips.push(RawClip { tracks: tracks.collect(), ..Default::default() });
        }
        raw
    }

    /// Other tests reach sixteen lanes only on a CPU with AVX-512.
    #[test]
    fn sixteen_lanes_give_the_matrices_of_four() {
        let character = chain().bake(&BakeOptions { joint_matrices: true, ..Default::default() }).unwrap();
        let rig = character.baked().rig(0);
        let stride = character.baked().palette_stride();
        let agents = Vec::from_iter((0..37_usize).map(|agent| {
            let layers = [0, 1, 0].map(|clip| Layer::new(clip, agent as f32 / 37.0, 1.0));
            let turn = Edit::turn(agent as u32 % 11, Quat::from_rotation_y(0.5));
            // The first sixteen have no edits.
            (Layers::new(&layers[..=agent % 3]).unwrap(), Vec::from_iter((agent > 20).then_some(turn)))
        }));
        let simd = fearless_simd::Level::new().as_sse2().unwrap();
        let [four, sixteen] = [false, true].map(|wide| {
            let mut blocks = vec![MatrixBlock::zeroed(); agents.len() * stride];
            let inputs = agents.iter().map(|(layers, edits)| PoseInput { layers, edits });
            let mut jobs = inputs.zip(blocks.chunks_exact_mut(stride));
            let scratch = &mut Scratch::default();
            stream::scope(true, |writer| match wide {
                true => pose_in_groups::<_, Sixteen, 16>(simd, &rig, scratch, writer, &mut jobs),
                false => pose_in_groups::<_, Four, 4>(simd, &rig, scratch, writer, &mut jobs),
            });
            bytemuck::cast_slice::<_, f32>(&blocks).to_vec()
        });
        assert!(four.chunks(four.len() / agents.len()).all(|agent| agent.iter().any(|value| *value > 5.0)));
        assert_eq!(four, sixteen);
    }
}
