//! The commonest vertices: blended linearly, not morphed, and under matrices that do not stretch.
//!
//! Weights sum to one, so a blend is the first matrix plus a share of how each other one differs from
//! it, which saves a multiplication an element. The blend is never whole in the registers, which are
//! too few: each row is applied as soon as it is known.

use std::slice::IterMut;
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::{f32x8, prelude::*};
use glam::{Mat3A, Vec3A, Vec4};

use super::VertexBlock;
use super::dual_simd::{EVEN, Vector, scaled, unit};
use super::simd::store;
use crate::anim::mesh::Mesh;
use crate::math::affine::{Rows3x4, dot};
use crate::math::stream::Writer;
use crate::math::wide::{Row, load};

/// How a group's other matrices differ from its first. It is the caller's memory, or else the
/// compiler would spread every element over a register before the loop, and spill them all.
pub(super) type Differences = [Rows3x4; 3];

/// Skins a group of `N` matrices into as much of `out` as it has blocks.
#[inline(always)]
pub(super) fn skin<'a, S: Simd, const N: usize>(
    simd: S,
    matrices: &[Rows3x4],
    (used, rows): (&[u16], &[Row]),
    differences: &mut Differences,
    writer: &Writer<'a>,
    out: &mut IterMut<'a, VertexBlock>,
) {
    let (first, differences) = (&matrices[usize::from(used[0])], &mut differences[..N - 1]);
    for (difference, other) in differences.iter_mut().zip(&used[1..N]) {
        let other = matrices[usize::from(*other)];
        *difference = std::array::from_fn(|element| other[element] - first[element]);
    }
    // Normalising is a quarter of the work. Rest normals are unit, so one even matrix gives them all one length.
    let factor = if N == 1 { even_scale(first).map(f32::recip) } else { None };
    for block in rows.chunks_exact(Mesh::WEIGHTS + N) {
        let Some(out) = out.next() else { return };
        let (position, normal) = transform(simd, first, differences, block);
        let normal = match factor {
            Some(factor) => scaled(normal, f32x8::splat(simd, factor)),
            None => unit(simd, normal),
        };
        store(simd, position, normal, writer, out);
    }
}

/// A block's positions, and its normals at any length.
#[inline(always)]
fn transform<S: Simd>(
    simd: S,
    first: &Rows3x4,
    differences: &[Rows3x4],
    block: &[Row],
) -> (Vector<S>, Vector<S>) {
    // Keeps the compiler from loading the matrices before the loop.
    compiler_fence(Ordering::SeqCst);
    let ([x, y, z, nx, ny, nz], zero) = (load(simd, block), f32x8::splat(simd, 0.0));
    let (mut position, mut normal) = ([zero; 3], [zero; 3]);
    for axis in 0..3 {
        let mut row = [zero; 4];
        for (sum, element) in row.iter_mut().zip(4 * axis..) {
            *sum = f32x8::splat(simd, first[element]);
            for (difference, weight) in differences.iter().zip(&block[Mesh::WEIGHTS + 1..]) {
                *sum = weight.load(simd).mul_add(difference[element], *sum);
            }
        }
        let [a, b, c, shift] = row;
        normal[axis] = dot([a, b, c], [nx, ny, nz]);
        position[axis] = a.mul_add(x, b.mul_add(y, c.mul_add(z, shift)));
    }
    (position, normal)
}

/// The scale of a matrix that scales all directions alike, and not to nothing.
#[inline(always)]
fn even_scale(matrix: &Rows3x4) -> Option<f32> {
    let row = |start: usize| Vec3A::from_vec4(Vec4::from_slice(&matrix[start..]));
    let rows = Mat3A::from_cols(row(0), row(4), row(8));
    let products = rows * rows.transpose();
    let square = products.x_axis.x;
    let even = square.is_normal() && products.abs_diff_eq(Mat3A::IDENTITY * square, 2.0 * EVEN * square);
    even.then(|| square.sqrt())
}
