//! The reference: one vertex at a time.

use std::slice::ChunksExactMut;

use glam::{Affine3A, Vec3A};

use super::dual::{self, Dual, for_normals};
use super::{Input, NORMAL_FLOOR, format};
use crate::character::mesh::Mesh;
use crate::math::wide::{LANES, Row};

/// `palette` is the input's matrices, and `duals` those taken apart, or empty for linear blending.
pub(super) fn skin(input: &Input<'_>, palette: &[Affine3A], duals: &[Dual], out: ChunksExactMut<'_, Row>) {
    let mut out = out.enumerate();
    for (used, blocks) in input.mesh.groups() {
        for (block, (index, out)) in blocks.zip(&mut out) {
            for lane in 0..LANES {
                let (mut position, mut normal) = Mesh::vertex(block, lane);
                if let Some(offsets) = input.offsets.get(index) {
                    let (moved, turned) = Mesh::vertex(offsets, lane);
                    position += moved;
                    normal += turned;
                }
                let position = Vec3A::from(position);
                let normal = Vec3A::from(normal);
                let weights = &block[Mesh::WEIGHTS..];
                let transform = |matrix: Affine3A| {
                    let turn = if input.stretches { for_normals(matrix.matrix3) } else { matrix.matrix3 };
                    (matrix.transform_point3a(position), turn * normal)
                };
                let (position, normal) = match used {
                    [only] => transform(palette[usize::from(*only)]),
                    _ if duals.is_empty() => transform(blend(influences(palette, used, weights, lane))),
                    _ => dual::blend(
                        influences::<Dual>(duals, used, weights, lane),
                        position,
                        normal,
                        input.stretches,
                    ),
                };
                let normal = normal / (normal.length_squared() + NORMAL_FLOOR).sqrt();
                format::store(out, lane, position.to_array(), normal.to_array());
            }
        }
    }
}

fn influences<'a, T>(
    palette: &'a [T],
    used: &[u16],
    weights: &[Row],
    lane: usize,
) -> impl Iterator<Item = (&'a T, f32)> {
    used.iter().zip(weights).map(move |(index, weights)| (&palette[usize::from(*index)], weights.0[lane]))
}

fn blend<'a>(influences: impl Iterator<Item = (&'a Affine3A, f32)>) -> Affine3A {
    influences.fold(Affine3A::ZERO, |sum, (matrix, weight)| Affine3A {
        matrix3: sum.matrix3 + matrix.matrix3 * weight,
        translation: sum.translation + matrix.translation * weight,
    })
}
