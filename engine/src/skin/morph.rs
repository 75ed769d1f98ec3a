//! Morph targets: sparse offsets, added up before skinning. A target of weight zero costs one test.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::base::path::Cpu;
use crate::character::SkinMatrix;
use crate::character::mesh::{Mesh, Morph, Offsets};
use crate::math::wide::LANES;

/// The targets that an agent uses, with their weights.
#[inline(always)]
fn active<'a>(mesh: &'a Mesh, matrices: &[SkinMatrix]) -> impl Iterator<Item = (&'a Morph, f32)> {
    mesh.morphs
        .iter()
        .map(|morph| (morph, matrices[morph.matrix].rows[morph.axis][3]))
        .filter(|(_, weight)| *weight != 0.0)
}

/// Calls `skin` with an agent's offsets for each block of the mesh, or with none if it has none.
/// `scratch` is all zeros before and after.
pub(super) fn with_offsets(
    cpu: Cpu,
    mesh: &Mesh,
    matrices: &[SkinMatrix],
    scratch: &mut Vec<Offsets>,
    skin: impl FnOnce(&[Offsets]),
) {
    let mut offsets: &[Offsets] = &[];
    if active(mesh, matrices).next().is_some() {
        scratch.resize(scratch.len().max(mesh.blocks()), Offsets::default());
        for (morph, weight) in active(mesh, matrices) {
            match cpu {
                Cpu::Scalar => add(morph, weight, scratch),
                Cpu::Simd(set) => {
                    fearless_simd::dispatch!(set.level(), simd => add_wide(simd, morph, weight, scratch))
                }
            }
            for (lane, offsets) in &morph.lanes {
                for (sum, offset) in scratch[*lane as usize / LANES].iter_mut().zip(offsets) {
                    sum.0[*lane as usize % LANES] += offset * weight;
                }
            }
        }
        offsets = scratch;
    }
    skin(offsets);
    for (morph, _) in active(mesh, matrices) {
        morph.blocks.iter().for_each(|(block, _)| scratch[*block] = Offsets::default());
        morph.lanes.iter().for_each(|(lane, _)| scratch[*lane as usize / LANES] = Offsets::default());
    }
}

fn add(morph: &Morph, weight: f32, sums: &mut [Offsets]) {
    for (block, offsets) in &morph.blocks {
        for (sum, offset) in
            sums[*block].iter_mut().flat_map(|row| &mut row.0).zip(offsets.iter().flat_map(|row| row.0))
        {
            *sum += offset * weight;
        }
    }
}

#[simd]
fn add_wide<S: Simd>(simd: S, morph: &Morph, weight: f32, sums: &mut [Offsets]) {
    for (block, offsets) in &morph.blocks {
        for (sum, offset) in sums[*block].iter_mut().zip(offsets) {
            sum.store(offset.load(simd).mul_add(weight, sum.load(simd)));
        }
    }
}
