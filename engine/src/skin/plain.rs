//! The commonest vertices: blended linearly, not morphed, and under matrices that do not stretch.
//!
//! Weights sum to one, so a blend is the first matrix plus a share of how each other one differs from
//! it, which saves a multiplication an element. The blocks of a [run](Mesh::runs) share one blend, and
//! one position.

use std::slice::ChunksExactMut;
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::{f32x8, prelude::*};
use glam::{Vec3A, Vec3Swizzles, Vec4};

use super::dual_simd::{EVEN, inverse_length};
use super::format::store_wide;
use crate::character::mesh::Mesh;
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
    (used, rows, runs): (&[u16], &[Row], &[u8]),
    differences: &mut Differences,
    writer: &Writer<'a>,
    out: &mut ChunksExactMut<'a, Row>,
) {
    let first = &matrices[usize::from(used[0])];
    let differences = &mut differences[..N - 1];
    for (difference, other) in differences.iter_mut().zip(&used[1..N]) {
        let other = matrices[usize::from(*other)];
        *difference = std::array::from_fn(|element| other[element] - first[element]);
    }
    // Normalising is a quarter of the work. Rest normals are unit, so one even matrix gives them all one length.
    let factor = if N == 1 { even_scale(first).map(f32::recip) } else { None };
    let mut blocks = rows.chunks_exact(Mesh::WEIGHTS + N);
    for run in runs {
        let Some(block) = blocks.clone().next() else { return };
        let blend = Blend { first, differences, block };
        let zero = f32x8::splat(simd, 0.0);
        let mut linear = [[zero; 3]; 3];
        let mut position = [zero; 3];
        for (axis, row) in linear.iter_mut().enumerate() {
            // The fence keeps the compiler from loading everything at once, which the registers cannot hold.
            compiler_fence(Ordering::SeqCst);
            let [x, y, z] = load(simd, block);
            *row = [blend.at(simd, axis, 0), blend.at(simd, axis, 1), blend.at(simd, axis, 2)];
            position[axis] = row[0].mul_add(x, row[1].mul_add(y, row[2].mul_add(z, blend.at(simd, axis, 3))));
        }
        for _ in 0..*run {
            let (Some(block), Some(out)) = (blocks.next(), out.next()) else { return };
            let rest = load(simd, &block[3..]);
            let normal = [dot(linear[0], rest), dot(linear[1], rest), dot(linear[2], rest)];
            let to_unit = match factor {
                Some(factor) => f32x8::splat(simd, factor),
                None => inverse_length(simd, normal),
            };
            store_wide(simd, position, normal, to_unit, writer, out);
        }
    }
}

/// The matrices of one block's vertices.
struct Blend<'a> {
    first: &'a Rows3x4,
    differences: &'a [Rows3x4],
    block: &'a [Row],
}

impl Blend<'_> {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, row: usize, column: usize) -> f32x8<S> {
        let mut sum = f32x8::splat(simd, self.first[4 * row + column]);
        for (difference, weight) in self.differences.iter().zip(&self.block[Mesh::WEIGHTS + 1..]) {
            sum = weight.load(simd).mul_add(difference[4 * row + column], sum);
        }
        sum
    }
}

/// The scale of a matrix that scales all directions alike, and not to nothing.
#[inline(always)]
fn even_scale(matrix: &Rows3x4) -> Option<f32> {
    let [x, y, z] = [0, 4, 8].map(|start| Vec3A::from_vec4(Vec4::from_slice(&matrix[start..])));
    // Of each column with itself, and with the next.
    let squares = x * x + y * y + z * z;
    let products = x * x.yzx() + y * y.yzx() + z * z.yzx();
    let worst = (squares - squares.yzx()).abs().max(products.abs());
    worst.cmplt(squares * (2.0 * EVEN)).all().then(|| squares.x.sqrt())
}
