//! A character's joints and clips on the device, as `pose.wgsl` reads them.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec3};
use wgpu::BufferUsages;

use crate::anim::clips::Clips;
use crate::anim::pose::staged::PoseStage;
use crate::anim::rig::{self, Source};
use crate::anim::{Baked, Mask, SkinMatrix};
use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::{Context, Kernel};
use crate::math::packed;
use crate::math::wide::{LANES, column};
use crate::{Error, Result};

/// Threads in a workgroup, and so the most joints whose transforms stay in workgroup memory.
pub(super) const POSE_THREADS: usize = 256;

/// A local pose for each layer, and one for their blend.
const STAGE_PLANES: usize = crate::Layers::MAX + 1;

const FIXED: u32 = u32::MAX;
const MOVES: u32 = 1 << 31;

/// A binding is stored as one too, with only `offset` and `parent`: bindings are scarce, and it is a still joint.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Joint {
    offset: SkinMatrix,
    rotation: Quat,
    translation: Vec3,
    parent: u32,
    scale: Vec3,
    has_offset: u32,
    tracks: [u32; 4],
}

pub(crate) struct RigBuffers {
    /// For each of [`passes`](Self::passes): for plain blends without edits, and for any stance.
    pub(super) kernels: Vec<[Kernel; 2]>,
    /// As [`spilled_joints`](Self::spilled_joints).
    pub(super) spilled: usize,
    /// The joints and then every level's bindings; the tables; the values.
    pub(super) buffers: [wgpu::Buffer; 3],
    /// Where the timelines, keys, cells and masks start in the tables.
    pub(super) table_starts: [u32; 4],
}

impl RigBuffers {
    pub fn new(context: &Context, baked: &Baked, staged: bool) -> Result<Self> {
        let clips = &baked.clips;
        let joints = baked.joints.iter().map(|joint| pack_joint(joint, clips));
        let bindings = baked.levels.iter().flat_map(|level| &level.bindings).map(|binding| Joint {
            offset: binding.transform.affine.into(),
            parent: binding.anchor,
            ..Zeroable::zeroed()
        });
        let joints: Vec<_> = joints.chain(bindings).collect();

        let (mut tables, values) = pack_blocks(clips);
        let fits = context.binding_bytes() / size_of::<[f32; 4]>() as u64;
        Error::check_fit("keys of the baked clips", "one GPU buffer", values.len() as u64, fits)?;
        let (timelines, keys) = (bytemuck::cast_slice(&clips.timelines), bytemuck::cast_slice(&clips.keys));
        let table_starts = [timelines, keys, &*clips.cells, &pack_masks(baked, &joints)].map(|table| {
            tables.extend_from_slice(table);
            (tables.len() - table.len()) as u32
        });
        let layout = [Uniform, Read, Read, Read, Read, Read, Read, Write, Write];
        let kernel = |entry, general: bool| {
            let constants = [
                ("LARGE", f64::from(baked.joints.len() > POSE_THREADS)),
                ("STAGED_JOINTS", if staged { baked.joints.len() as f64 } else { 0.0 }),
                ("GENERAL", f64::from(general)),
            ];
            Kernel::new(context, throng_shaders::POSE, entry, &layout, &constants)
        };
        let entries = if staged { &["sample_stage", "blend_stage", "pose"][..] } else { &["pose"] };
        Ok(Self {
            kernels: entries.iter().map(|entry| [kernel(entry, false), kernel(entry, true)]).collect(),
            spilled: Self::spilled_joints(baked, staged),
            buffers: [
                context.buffer_with("joints", &joints, BufferUsages::STORAGE),
                context.buffer_with("clip tables", &tables, BufferUsages::STORAGE),
                context.buffer_with("clip values", &values, BufferUsages::STORAGE),
            ],
            table_starts,
        })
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

fn pack_joint(joint: &rig::Joint, clips: &Clips) -> Joint {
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
    Joint {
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
fn pack_masks(baked: &Baked, joints: &[Joint]) -> Vec<[u32; 2]> {
    let weights = joints[..baked.joints.len()].iter().flat_map(|joint| {
        let track = joint.tracks[..3].iter().find(|track| **track != FIXED).map(|track| *track as usize);
        (0..=baked.mask_names.len() as u8).map(move |mask| {
            track.map_or(1.0, |track| baked.clips.mask_of(Mask(mask), track / LANES).0[track % LANES])
        })
    });
    weights.map(|weight| [weight.to_bits(), 0]).collect()
}

/// A thread samples one track, so here a key's components lie together rather than in rows, and all are floats.
fn pack_blocks(clips: &Clips) -> (Vec<[u32; 2]>, Vec<[f32; 4]>) {
    let mut values = Vec::new();
    let blocks = clips.blocks.iter().enumerate().map(|(index, block)| {
        let rotations = index % (clips.rotation_blocks + clips.vector_blocks) < clips.rotation_blocks;
        let moves = block.key_stride > 0;
        let first = values.len() as u32;
        for key in 0..=if moves { clips.timelines[block.timeline as usize].last_key } else { 0 } {
            let rows = &clips.rows[(block.first_row + key * block.key_stride) as usize..];
            values.extend((0..LANES).map(|lane| {
                if block.packed {
                    (packed::unpack(rows, lane) / packed::LENGTH).into()
                } else if rotations {
                    column(rows, lane)
                } else {
                    Vec3::from(column(rows, lane)).extend(0.0).into()
                }
            }));
        }
        [block.timeline, first | if moves { MOVES } else { 0 }]
    });
    (blocks.collect(), values)
}

#[cfg(test)]
mod tests {
    use throng_shaders::POSE;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(POSE, Joint { offset, rotation, translation, parent, scale, has_offset, tracks });
        assert_eq!(wgsl_constant(POSE, "POSE_THREADS") as usize, POSE_THREADS);
        assert_eq!(wgsl_constant(POSE, "STAGE_PLANES") as usize, STAGE_PLANES);
        assert_eq!(wgsl_constant(POSE, "FIXED"), FIXED);
        assert_eq!(wgsl_constant(POSE, "GRID_WIDTH"), Kernel::GRID_WIDTH);
    }
}
