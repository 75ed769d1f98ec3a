//! Eight vertices at a time.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec4;

use super::dual::Dual;
use super::{Input, NORMAL_FLOOR, VertexBlock};
use crate::anim::mesh::Mesh;
use crate::math::affine::{Rows3x4, WideAffine, cross, dot};
use crate::math::stream::Writer;
use crate::math::wide::Row;

type Vector<S> = [f32x8<S>; 3];
type Quaternion<S> = [f32x8<S>; 4];

#[simd]
pub(super) fn skin<'a, S: Simd>(simd: S, input: &Input<'_>, writer: &Writer<'a>, out: &'a mut [VertexBlock]) {
    let matrices: &[Rows3x4] = bytemuck::cast_slice(input.matrices);
    let (mut out, mut offsets) = (out.iter_mut(), input.offsets.iter());
    for (used, blocks) in input.mesh.groups() {
        if used.len() > 1 && !input.duals.is_empty() {
            for (block, out) in blocks.zip(&mut out) {
                let vertex = load(simd, block, offsets.next());
                store(simd, blend_duals(simd, input, used, &block[Mesh::WEIGHTS..], vertex), writer, out);
            }
        } else {
            for (block, out) in blocks.zip(&mut out) {
                let matrix = blend_matrices(simd, matrices, used, &block[Mesh::WEIGHTS..]);
                let (position, normal) = load(simd, block, offsets.next());
                let normal =
                    if input.stretches { matrix.normal(simd, normal) } else { matrix.vector(normal) };
                store(simd, (matrix.point(position), normal), writer, out);
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &[Row], offsets: Option<&[Row; 6]>) -> (Vector<S>, Vector<S>) {
    let mut rows = [f32x8::splat(simd, 0.0); 6];
    for (row, source) in rows.iter_mut().zip(&block[..6]) {
        *row = source.load(simd);
    }
    if let Some(offsets) = offsets {
        for (row, offset) in rows.iter_mut().zip(offsets) {
            *row += offset.load(simd);
        }
    }
    ([rows[0], rows[1], rows[2]], [rows[3], rows[4], rows[5]])
}

#[inline(always)]
fn store<'a, S: Simd>(
    simd: S,
    ([x, y, z], normal): (Vector<S>, Vector<S>),
    writer: &Writer<'a>,
    out: &'a mut VertexBlock,
) {
    let scale = f32x8::splat(simd, 1.0) / (dot(normal, normal) + NORMAL_FLOOR).sqrt();
    for (row, value) in
        out.0.iter_mut().zip([x, y, z, normal[0] * scale, normal[1] * scale, normal[2] * scale])
    {
        writer.put(simd, row, value);
    }
}

#[inline(always)]
fn blend_matrices<S: Simd>(simd: S, matrices: &[Rows3x4], used: &[u16], weights: &[Row]) -> WideAffine<S> {
    let mut matrix = WideAffine::splat(simd, &matrices[usize::from(used[0])]);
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

/// As [`dual::blend`](super::dual::blend).
#[inline(always)]
fn blend_duals<S: Simd>(
    simd: S,
    input: &Input<'_>,
    used: &[u16],
    weights: &[Row],
    (position, normal): (Vector<S>, Vector<S>),
) -> (Vector<S>, Vector<S>) {
    let zero = f32x8::splat(simd, 0.0);
    let (mut real, mut moved, mut turned) = ([zero; 4], [zero; 4], [zero; 4]);
    for (index, weight) in used.iter().zip(weights) {
        let Dual { rotation: q, positions, normals } = &input.duals[usize::from(*index)];
        let agreement = real[0].mul_add(q.x, real[1] * q.y) + real[2].mul_add(q.z, real[3] * q.w);
        let weight = agreement.simd_lt(zero).select(-weight.load(simd), weight.load(simd));
        for part in 0..4 {
            real[part] = weight.mul_add(q[part], real[part]);
            moved[part] = weight.mul_add(
                apply(positions, part, position, f32x8::splat(simd, positions[3][part])),
                moved[part],
            );
        }
        if input.stretches {
            for (part, turned) in turned.iter_mut().enumerate() {
                *turned = weight.mul_add(apply(normals, part, normal, zero), *turned);
            }
        }
    }
    let ([x, y, z, w], axis) = (real, [real[0], real[1], real[2]]);
    if !input.stretches {
        let [a, b, c] = cross(axis, normal);
        turned =
            [w.mul_add(normal[0], a), w.mul_add(normal[1], b), w.mul_add(normal[2], c), -dot(axis, normal)];
    }
    let scale = f32x8::splat(simd, 1.0) / (x.mul_add(x, y * y) + z.mul_add(z, w * w));
    let [a, b, c] = times_conjugate(moved, real);
    ([a * scale, b * scale, c * scale], times_conjugate(turned, real))
}

/// One part of `columns * vector + start`.
#[inline(always)]
fn apply<S: Simd>(columns: &[Vec4], part: usize, [x, y, z]: Vector<S>, start: f32x8<S>) -> f32x8<S> {
    x.mul_add(columns[0][part], y.mul_add(columns[1][part], z.mul_add(columns[2][part], start)))
}

/// The vector part of `a` times the conjugate of `b`.
#[inline(always)]
fn times_conjugate<S: Simd>(a: Quaternion<S>, b: Quaternion<S>) -> Vector<S> {
    let mut out = cross([b[0], b[1], b[2]], [a[0], a[1], a[2]]);
    for (part, out) in out.iter_mut().enumerate() {
        *out = b[3].mul_add(a[part], (-a[3]).mul_add(b[part], *out));
    }
    out
}
