//! Eight vertices at a time.

use std::slice::ChunksExactMut;

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::Input;
use super::dual_simd::{self, Duals, EvenGroup, Vector, inverse_length};
use super::format::store_wide;
use super::plain::{self, Differences};
use crate::character::mesh::Mesh;
use crate::math::affine::{Rows3x4, WideAffine};
use crate::math::stream::Writer;
use crate::math::wide::{self, Row, align_stack};

/// `duals` is the input's matrices taken apart, or empty for linear blending.
#[simd]
pub(super) fn skin<'a, S: Simd>(
    simd: S,
    input: &Input<'_>,
    duals: &[Duals],
    differences: &mut Differences,
    writer: &Writer<'a>,
    mut out: ChunksExactMut<'a, Row>,
) {
    align_stack();
    let matrices: &[Rows3x4] = bytemuck::cast_slice(input.matrices);
    let mut offsets = input.offsets.iter();
    let plain = !input.stretches && input.offsets.is_empty();
    for group @ (used, rows, _) in input.mesh.group_rows() {
        // A closure would not be compiled for the instruction set that was chosen.
        macro_rules! each_block {
            (|$weights:ident, $vertex:ident| $skinned:expr) => {
                for (block, out) in rows.chunks_exact(Mesh::WEIGHTS + used.len()).zip(&mut out) {
                    let $weights = &block[Mesh::WEIGHTS..];
                    let $vertex = load(simd, block, offsets.next());
                    let (position, normal) = $skinned;
                    store_wide(simd, position, normal, inverse_length(simd, normal), writer, out);
                }
            };
        }
        let linear = used.len() == 1 || duals.is_empty();
        if linear && plain && used.len() <= 4 {
            match used.len() {
                1 => plain::skin::<S, 1>(simd, matrices, group, differences, writer, &mut out),
                2 => plain::skin::<S, 2>(simd, matrices, group, differences, writer, &mut out),
                3 => plain::skin::<S, 3>(simd, matrices, group, differences, writer, &mut out),
                _ => plain::skin::<S, 4>(simd, matrices, group, differences, writer, &mut out),
            }
        } else if linear {
            each_block!(|weights, vertex| {
                let matrix = blend_matrices(simd, matrices, used, weights);
                let (position, normal) = vertex;
                (
                    matrix.point(position),
                    if input.stretches { matrix.normal(simd, normal) } else { matrix.vector(normal) },
                )
            });
        } else if let Some(group) = EvenGroup::<2>::new(duals, used) {
            each_block!(|weights, vertex| group.blend(simd, weights, vertex));
        } else if let Some(group) = EvenGroup::<3>::new(duals, used) {
            each_block!(|weights, vertex| group.blend(simd, weights, vertex));
        } else if let Some(group) = EvenGroup::<4>::new(duals, used) {
            each_block!(|weights, vertex| group.blend(simd, weights, vertex));
        } else {
            each_block!(|weights, vertex| dual_simd::blend(
                simd,
                (duals, input.stretches),
                used,
                weights,
                vertex
            ));
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &[Row], offsets: Option<&[Row; 6]>) -> (Vector<S>, Vector<S>) {
    let mut rows = wide::load::<S, 6>(simd, block);
    if let Some(offsets) = offsets {
        for (row, offset) in rows.iter_mut().zip(offsets) {
            *row += offset.load(simd);
        }
    }
    ([rows[0], rows[1], rows[2]], [rows[3], rows[4], rows[5]])
}

#[inline(always)]
fn blend_matrices<S: Simd>(simd: S, matrices: &[Rows3x4], used: &[u16], weights: &[Row]) -> WideAffine<S> {
    let mut matrix = WideAffine::<S>::splat(simd, &matrices[usize::from(used[0])]);
    if used.len() > 1 {
        let weight = weights[0].load(simd);
        for element in &mut matrix.0 {
            *element *= weight;
        }
        for (index, weight) in used[1..].iter().zip(&weights[1..]) {
            let weight = weight.load(simd);
            for (element, other) in matrix.0.iter_mut().zip(&matrices[usize::from(*index)]) {
                *element = f32x8::splat(simd, *other).mul_add(weight, *element);
            }
        }
    }
    matrix
}
