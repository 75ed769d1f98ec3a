//! Morphing and skinning of positions and normals, in the model's space.

mod dual;
mod dual_simd;
mod morph;
mod one_agent;
mod plain;
mod scalar;
mod simd;
pub(crate) mod surface;

use std::cell::RefCell;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use self::dual::Dual;
use self::dual_simd::Duals;
use crate::Result;
use crate::base::error::ensure;
use crate::base::path::Cpu;
use crate::character::mesh::{Mesh, Offsets};
use crate::character::{Character, SkinMatrix, Skinning};
use crate::math::stream;
use crate::math::wide::{LANES, Row};
use crate::pose::{Palettes, palettes};
use crate::profile::zone;

/// Added to a normal's squared length, so that a collapsed one comes out zero and not NaN.
const NORMAL_FLOOR: f32 = 1e-36;

/// The fewest blocks worth a rayon task.
const BATCH_BLOCKS: usize = 4096;

/// Eight skinned vertices: rows of position x, y, z and unit normal x, y, z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct VertexBlock(pub [Row; 6]);

/// The skinned vertices of many agents of one character in full detail, agent by agent.
#[derive(Clone, Debug)]
pub struct Skinned {
    pub(crate) blocks: Vec<VertexBlock>,
    character: Character,
}

impl Skinned {
    /// Room for `agents` agents.
    pub fn new(character: &Character, agents: usize) -> Result<Self> {
        let mut blocks = Vec::new();
        palettes::resize(&mut blocks, agents, character.baked().levels[0].mesh.blocks())?;
        Ok(Self { blocks, character: character.clone() })
    }

    /// An agent's positions and normals for one raw mesh, in that mesh's order.
    pub fn vertices(&self, agent: usize, mesh: usize) -> impl Iterator<Item = (Vec3, Vec3)> {
        let baked = self.character.baked();
        let blocks = &self.blocks[agent * baked.levels[0].mesh.blocks()..];
        baked.vertex_lanes[mesh]
            .iter()
            .map(|&lane| Mesh::vertex(&blocks[lane as usize / LANES].0, lane as usize))
    }

    /// The positions of agent `first` and all after it, in the order stored, padding included.
    pub fn positions(&self, first: usize) -> impl Iterator<Item = Vec3> {
        let blocks = &self.blocks[first * self.character.baked().levels[0].mesh.blocks()..];
        blocks.iter().flat_map(|block| (0..LANES).map(|lane| Mesh::vertex(&block.0, lane).0))
    }

    /// All of the memory, padding included.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.blocks)
    }
}

/// Skins the full mesh for each agent of `palettes`.
pub fn skin(cpu: Cpu, palettes: &Palettes, skinned: &mut Skinned) -> Result<()> {
    let baked = skinned.character.baked();
    let fits = skinned.blocks.len() == palettes.agents() * baked.levels[0].mesh.blocks();
    ensure!(fits && palettes.stride == baked.palette_stride(), "the palettes were made for another crowd");
    skin_level(cpu, &skinned.character, 0, &|agent| palettes.padded(agent), &mut skinned.blocks);
    Ok(())
}

/// What skins one agent.
struct Input<'a> {
    mesh: &'a Mesh,
    stretches: bool,
    matrices: &'a [SkinMatrix],
    /// Of each block; empty if no morph target has weight.
    offsets: &'a [Offsets],
}

#[derive(Default)]
struct Scratch {
    palette: Vec<Affine3A>,
    duals: Vec<Dual>,
    wide_duals: Vec<Duals>,
    differences: plain::Differences,
    offsets: Vec<Offsets>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Fills `out` with one level's mesh, agent after agent.
pub(crate) fn skin_level<'a>(
    cpu: Cpu,
    character: &Character,
    level: usize,
    matrices_of: &(dyn Fn(usize) -> &'a [SkinMatrix] + Sync),
    out: &mut [VertexBlock],
) {
    zone!(Skin, "skin");
    let baked = character.baked();
    let mesh = &baked.levels[level].mesh;
    let used = baked.levels[level].matrices;
    let stretches = baked.stretches;
    let stride = mesh.blocks().max(1);
    let batch = BATCH_BLOCKS.div_ceil(stride);
    let streaming = stream::worthwhile(size_of_val(out));
    out.par_chunks_mut(batch * stride).with_max_len(1).enumerate().for_each(|(index, out)| {
        zone!("skin batch");
        let mut scratch = SCRATCH.take();
        let Scratch { palette, duals, wide_duals, differences, offsets } = &mut scratch;
        stream::scope(streaming && cpu != Cpu::Scalar, |writer| {
            for (out, agent) in out.chunks_exact_mut(stride).zip(index * batch..) {
                let matrices = &matrices_of(agent)[..used];
                let dual = if character.skinning() == Skinning::DualQuaternion { matrices } else { &[] };
                morph::with_offsets(cpu, mesh, matrices, offsets, |offsets| {
                    let input = Input { mesh, stretches, matrices, offsets };
                    match cpu {
                        Cpu::Scalar => {
                            palette.clear();
                            palette.extend(matrices.iter().map(|matrix| Affine3A::from(*matrix)));
                            duals.clear();
                            duals.extend(dual.iter().map(|matrix| Dual::new((*matrix).into(), stretches)));
                            scalar::skin(&input, palette, duals, out);
                        }
                        Cpu::Simd(set) => fearless_simd::dispatch!(set.level(), lanes => {
                            dual_simd::take_apart(lanes, dual, stretches, wide_duals);
                            simd::skin(lanes, &input, wide_duals, differences, writer, out);
                        }),
                    }
                });
            }
        });
        SCRATCH.set(scratch);
    });
}
