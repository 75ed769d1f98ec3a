//! Eight vertices at a time.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::{NORMAL_FLOOR, VertexBlock};
use crate::anim::SkinMatrix;
use crate::anim::mesh::Mesh;
use crate::math::affine::{Rows3x4, WideAffine, dot};
use crate::math::stream::Writer;
use crate::math::wide::Row;

#[simd]
pub(super) fn skin<'a, S: Simd>(
    simd: S,
    mesh: &Mesh,
    stretches: bool,
    matrices: &[SkinMatrix],
    writer: &Writer<'a>,
    out: &'a mut [VertexBlock],
) {
    let matrices: &[Rows3x4] = bytemuck::cast_slice(matrices);
    let mut out = out.iter_mut();
    for (used, blocks) in mesh.groups() {
        let [first, others @ ..] = used else { continue };
        let first = &matrices[usize::from(*first)];
        for (block, out) in blocks.zip(&mut out) {
            let (vertex, weights) = block.split_at(Mesh::WEIGHTS);
            let mut matrix = WideAffine::splat(simd, first);
            if !others.is_empty() {
                let weight = weights[0].load(simd);
                for element in &mut matrix.0 {
                    *element *= weight;
                }
                for (index, weight) in others.iter().zip(&weights[1..]) {
                    let weight = weight.load(simd);
                    for (element, other) in matrix.0.iter_mut().zip(&matrices[usize::from(*index)]) {
                        *element = f32x8::splat(simd, *other).mul_add(weight, *element);
                    }
                }
            }
            let [x, y, z] = matrix.point(load3(simd, vertex));
            let normal = load3(simd, &vertex[3..]);
            let normal = if stretches { matrix.normal(simd, normal) } else { matrix.vector(normal) };
            let scale = f32x8::splat(simd, 1.0) / (dot(normal, normal) + NORMAL_FLOOR).sqrt();
            for (row, value) in
                out.0.iter_mut().zip([x, y, z, normal[0] * scale, normal[1] * scale, normal[2] * scale])
            {
                writer.put(simd, row, value);
            }
        }
    }
}

#[inline(always)]
fn load3<S: Simd>(simd: S, rows: &[Row]) -> [f32x8<S>; 3] {
    [rows[0].load(simd), rows[1].load(simd), rows[2].load(simd)]
}
