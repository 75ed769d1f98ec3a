//! Morphing and skinning of positions and normals, in the model's space.

mod dual;
mod dual_simd;
pub(crate) mod format;
mod morph;
mod one_agent;
mod plain;
mod scalar;
mod simd;
mod skinned;
pub(crate) mod surface;

use std::cell::RefCell;

use glam::Affine3A;
use rayon::prelude::*;

use self::dual::Dual;
use self::dual_simd::Duals;
pub use self::format::VertexFormat;
pub use self::skinned::Skinned;
use crate::Result;
use crate::base::error::ensure;
use crate::base::path::Cpu;
use crate::character::mesh::{Mesh, Offsets};
use crate::character::{Character, SkinMatrix, Skinning};
use crate::math::stream;
use crate::math::wide::Row;
use crate::pose::Palettes;
use crate::profile::zone;

/// Added to a normal's squared length, so that a collapsed one comes out zero and not NaN.
const NORMAL_FLOOR: f32 = 1e-36;

/// The fewest blocks worth a rayon task.
const BATCH_BLOCKS: usize = 4096;

/// Skins the full mesh for each agent of `palettes`.
pub fn skin(cpu: Cpu, palettes: &Palettes, skinned: &mut Skinned) -> Result<()> {
    let character = skinned.character.clone();
    let fits = skinned.agents == palettes.agents() && palettes.stride == character.baked().palette_stride();
    ensure!(fits, "the palettes were made for another crowd");
    skin_level(cpu, &character, 0, &|agent| palettes.padded(agent), skinned.format, skinned.rows_mut());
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
    format: VertexFormat,
    out: &mut [Row],
) {
    zone!(Skin, "skin");
    let baked = character.baked();
    let mesh = &baked.levels[level].mesh;
    let used = baked.levels[level].matrices;
    let stretches = baked.stretches;
    let blocks = mesh.blocks().max(1);
    let stride = blocks * format.rows();
    let batch = BATCH_BLOCKS.div_ceil(blocks);
    let streaming = stream::worthwhile(size_of_val(out));
    out.par_chunks_mut(batch * stride).with_max_len(1).enumerate().for_each(|(index, out)| {
        zone!("skin batch");
        let mut scratch = SCRATCH.take();
        let Scratch { palette, duals, wide_duals, differences, offsets } = &mut scratch;
        stream::scope(streaming && cpu != Cpu::Scalar, |writer| {
            for (out, agent) in out.chunks_exact_mut(stride).zip(index * batch..) {
                let out = out.chunks_exact_mut(format.rows());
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
