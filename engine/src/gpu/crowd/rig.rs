//! A character's joints and clips on the device, as `pose.wgsl` reads them.

use std::sync::OnceLock;

use bytemuck::Zeroable;
use glam::{Affine3A, Vec3};
use wgpu::BufferUsages;

use super::joint::JointRecord;
use super::traversal::Traversal;
use crate::character::clips::{Block, Clips, Storage};
use crate::character::rig::Source;
use crate::character::{Baked, Mask, rig};
use crate::gpu::Binding::{self, Read, Uniform, Write};
use crate::gpu::{Context, Kernel, bind_group, bind_group_layout};
use crate::math::packed::unpack;
use crate::math::wide::LANES;
use crate::pose::staged::PoseStage;
use crate::{Error, Result};

/// Threads in a workgroup, and so the most joints whose transforms stay in workgroup memory.
pub(super) const POSE_THREADS: usize = 256;

/// A local pose for each layer, and one for their blend.
const STAGE_PLANES: usize = crate::Layers::MAX + 1;

const FIXED: u32 = u32::MAX;

/// How a clip stores a track; `pose.wgsl` explains them.
const STILL: u32 = 0;
const FLOATS: u32 = 1;
const PACKED: u32 = 2;

const BINDINGS: [Binding; 10] = [Uniform, Read, Read, Read, Read, Read, Read, Write, Write, Uniform];

pub(crate) struct RigBuffers {
    /// `None` if the rig does not suit that kernel, or if the stages run apart.
    pub(super) by_agent: Option<Kernel>,
    /// For each of [`passes`](Self::passes), its entry point and its kernels: for plain blends without
    /// edits, and for any input. Each is compiled when it is first needed.
    by_joint: Vec<(&'static str, [OnceLock<Kernel>; 2])>,
    constants: [(&'static str, f64); 3],
    layout: wgpu::BindGroupLayout,
    /// As [`spilled_joints`](Self::spilled_joints).
    pub(super) spilled: usize,
    /// The joints and then every level's bindings; the tables; the values.
    pub(super) buffers: [wgpu::Buffer; 3],
    /// By level.
    pub(super) traversals: Vec<wgpu::Buffer>,
    /// Where the timelines, keys, cells and masks start in the tables.
    pub(super) table_starts: [u32; 4],
}

impl RigBuffers {
    pub fn new(context: &Context, baked: &Baked, staged: bool) -> Result<Self> {
        let clips = &baked.clips;
        let joints = baked.joints.iter().map(|joint| pack_joint(joint, clips));
        let bindings = baked.levels.iter().flat_map(|level| &level.bindings).map(|binding| JointRecord {
            offset: binding.transform.affine.into(),
            parent: binding.anchor,
            ..Zeroable::zeroed()
        });
        let joints: Vec<_> = joints.chain(bindings).collect();

        let (mut tables, values) = pack_tracks(clips, baked.clip_infos.len());
        let fits = context.binding_bytes() / size_of::<[f32; 4]>() as u64;
        Error::check_fit("keys of the baked clips", "one GPU buffer", values.len() as u64, fits)?;
        let timelines = bytemuck::cast_slice(&clips.timelines.all);
        let keys = bytemuck::cast_slice(&clips.timelines.keys);
        let table_starts =
            [timelines, keys, &*clips.timelines.cells, &pack_masks(baked, &joints)].map(|table| {
                tables.extend_from_slice(table);
                (tables.len() - table.len()) as u32
            });
        let constants = [
            ("LARGE", f64::from(baked.joints.len() > POSE_THREADS)),
            ("STAGED_JOINTS", if staged { baked.joints.len() as f64 } else { 0.0 }),
            ("MANY_TIMELINES", f64::from(has_many_timelines(clips, baked.clip_infos.len()))),
        ];
        let traversals: Vec<_> = baked.levels.iter().map(|level| Traversal::new(&joints, level)).collect();
        let by_agent = !staged && traversals.iter().all(Option::is_some);
        let upload = |traversal: Option<Box<Traversal>>| {
            let traversal = traversal.unwrap_or_else(bytemuck::zeroed_box);
            context.buffer_with("traversal", std::slice::from_ref(&*traversal), BufferUsages::UNIFORM)
        };
        let entries = &["sample_stage", "blend_stage", "pose_by_joint"][if staged { 0 } else { 2 }..];
        Ok(Self {
            by_agent: by_agent
                .then(|| Kernel::new(context, throng_shaders::POSE, "pose_by_agent", &BINDINGS, &constants)),
            by_joint: entries.iter().map(|entry| (*entry, Default::default())).collect(),
            constants,
            layout: bind_group_layout(context, wgpu::ShaderStages::COMPUTE, &BINDINGS),
            traversals: traversals.into_iter().map(upload).collect(),
            spilled: Self::spilled_joints(baked, staged),
            buffers: [
                context.buffer_with("joints", &joints, BufferUsages::STORAGE),
                context.buffer_with("clip tables", &tables, BufferUsages::STORAGE),
                context.buffer_with("clip values", &values, BufferUsages::STORAGE),
            ],
            table_starts,
        })
    }

    /// Whether plain agents are posed with a thread each.
    pub fn poses_by_agent(&self) -> bool {
        self.by_agent.is_some()
    }

    /// Without `general` the kernel has no code for masks, modes and edits.
    pub(super) fn by_joint(&self, context: &Context, step: usize, general: bool) -> &Kernel {
        let (entry, kernels) = &self.by_joint[step];
        kernels[usize::from(general)].get_or_init(|| {
            let constants = [&self.constants[..], &[("GENERAL", f64::from(general))]].concat();
            Kernel::new(context, throng_shaders::POSE, entry, &BINDINGS, &constants)
        })
    }

    /// A bind group for all its kernels.
    pub(super) fn bind(&self, context: &Context, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        bind_group(context, &self.layout, buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }

    /// In the tables: one for the clip itself, and one for each track.
    pub(super) fn entries_per_clip(clips: &Clips) -> usize {
        1 + (clips.rotation_blocks + clips.vector_blocks) * LANES
    }

    /// The joints an agent keeps in a storage buffer: its local poses between stages; else none, or
    /// all if they are too many for a workgroup.
    pub fn spilled_joints(baked: &Baked, staged: bool) -> usize {
        let joints = baked.joints.len();
        joints * if staged { STAGE_PLANES } else { usize::from(joints > POSE_THREADS) }
    }

    /// The names of the passes that posing takes, in order.
    pub fn passes(staged: bool) -> impl Iterator<Item = &'static str> {
        PoseStage::ALL
            .map(PoseStage::name)
            .into_iter()
            .filter(move |_| staged)
            .chain((!staged).then_some("pose"))
    }
}

fn pack_joint(joint: &rig::Joint, clips: &Clips) -> JointRecord {
    fn split<T: Default>(source: Source<T>, first_track: usize) -> (T, u32) {
        match source {
            Source::Fixed(value) => (value, FIXED),
            Source::Track(track) => (T::default(), first_track as u32 + track),
        }
    }
    let (translation, moves) = split(joint.translation, clips.rotation_blocks * LANES);
    let (rotation, turns) = split(joint.rotation, 0);
    let (scale, grows) = split(joint.scale, clips.rotation_blocks * LANES);
    let offset = joint.offset.map_or(Affine3A::IDENTITY, |offset| offset.affine).into();
    JointRecord {
        offset,
        rotation,
        translation,
        parent: joint.parent,
        scale,
        has_offset: joint.offset.is_some().into(),
        tracks: [moves, turns, grows, 0],
    }
}

/// A thread blends one joint, so here a mask has a weight for each of those: joint by joint, mask by mask.
fn pack_masks(baked: &Baked, joints: &[JointRecord]) -> Vec<[u32; 2]> {
    let weights = joints[..baked.joints.len()].iter().flat_map(|joint| {
        let track = joint.tracks[..3].iter().find(|track| **track != FIXED).map(|track| *track as usize);
        (0..=baked.mask_names.len() as u8).map(move |mask| {
            track.map_or(1.0, |track| baked.clips.mask_of(Mask(mask), track / LANES).0[track % LANES])
        })
    });
    weights.map(|weight| [weight.to_bits(), 0]).collect()
}

/// The timelines of the blocks that move in a clip.
fn timelines_of(clips: &Clips, clip: usize) -> impl Iterator<Item = u32> {
    clips.blocks_of(clip as u16).iter().filter(|block| !block.is_still()).map(|block| block.timeline)
}

fn has_many_timelines(clips: &Clips, count: usize) -> bool {
    (0..count).any(|clip| timelines_of(clips, clip).min() != timelines_of(clips, clip).max())
}

/// The entries of `count` clips, and the values that they point to.
fn pack_tracks(clips: &Clips, count: usize) -> (Vec<[u32; 2]>, Vec<[u32; 4]>) {
    let mut entries = Vec::new();
    let mut values = Vec::new();
    for clip in 0..count {
        entries.push([timelines_of(clips, clip).next().unwrap_or(FIXED), 0]);
        for (index, block) in clips.blocks_of(clip as u16).iter().enumerate() {
            for lane in 0..LANES {
                let first = values.len() as u32;
                let storage = pack_track(clips, block, lane, index < clips.rotation_blocks, &mut values);
                entries.push([block.timeline, first.wrapping_mul(4) + storage]);
            }
        }
    }
    (entries, values)
}

/// Appends the keys of one track, and returns how they are stored. Threads at one track are at
/// different times, so its keys lie together.
fn pack_track(clips: &Clips, block: &Block, lane: usize, rotation: bool, values: &mut Vec<[u32; 4]>) -> u32 {
    if block.is_still() {
        let vector = || Vec3::from(clips.still_track(block, lane)).extend(0.0).into();
        let floats: [f32; 4] = if rotation { clips.still_track(block, lane) } else { vector() };
        values.push(floats.map(f32::to_bits));
        return STILL;
    }
    let last = clips.timelines.all[block.timeline as usize].last_key as usize;
    let bytes = |key: usize| clips.key(block.timeline, key);
    if block.storage == Storage::Packed {
        let words = |key: usize| clips.words_at::<2>(block, bytes(key), lane);
        if clips.is_constant::<2>(block, lane) {
            values.push(unpack(words(0)).to_array().map(f32::to_bits));
            return STILL;
        }
        let pair = |key: usize| bytemuck::cast::<_, [u32; 4]>([words(key), words(last.min(key + 1))]);
        values.extend((0..=last).map(pair));
        return PACKED;
    }
    let floats = |key: usize| match rotation {
        true => clips.words_at(block, bytes(key), lane),
        false => {
            let [x, y, z] = clips.words_at(block, bytes(key), lane);
            [x, y, z, 0]
        }
    };
    let constant =
        if rotation { clips.is_constant::<4>(block, lane) } else { clips.is_constant::<3>(block, lane) };
    if constant {
        values.push(floats(0));
        return STILL;
    }
    // The last key comes twice, so that every key has a next.
    values.extend((0..=last).chain([last]).map(floats));
    FLOATS
}

#[cfg(test)]
mod tests {
    use throng_shaders::POSE;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(
            POSE,
            JointRecord { offset, rotation, translation, parent, scale, has_offset, tracks }
        );
        assert_eq!(wgsl_constant(POSE, "POSE_THREADS") as usize, POSE_THREADS);
        assert_eq!(wgsl_constant(POSE, "STAGE_PLANES") as usize, STAGE_PLANES);
        assert_eq!(wgsl_constant(POSE, "FIXED"), FIXED);
        for (name, value) in [("STILL", STILL), ("FLOATS", FLOATS), ("PACKED", PACKED)] {
            assert_eq!(wgsl_constant(POSE, name), value, "{name}");
        }
        assert_eq!(wgsl_constant(POSE, "GRID_WIDTH"), Kernel::GRID_WIDTH);
    }
}
