//! The reference: one vertex at a time.

use glam::{Affine3A, Mat3A, Vec3A};

use super::{NORMAL_FLOOR, VertexBlock};
use crate::anim::SkinMatrix;
use crate::anim::mesh::Mesh;
use crate::math::wide::{LANES, set_column};

pub(super) fn skin<'a, 'b>(
    mesh: &Mesh,
    stretches: bool,
    jobs: impl Iterator<Item = (&'a [SkinMatrix], &'b mut [VertexBlock])>,
) {
    let mut palette: Vec<Affine3A> = Vec::new();
    for (matrices, out) in jobs {
        palette.clear();
        palette.extend(matrices.iter().map(|matrix| Affine3A::from(*matrix)));
        let mut out = out.iter_mut();
        for (used, blocks) in mesh.groups() {
            for (block, out) in blocks.zip(&mut out) {
                for lane in 0..LANES {
                    let matrix = match used {
                        [only] => palette[usize::from(*only)],
                        _ => blend(
                            used.iter()
                                .zip(&block[Mesh::WEIGHTS..])
                                .map(|(index, weights)| (&palette[usize::from(*index)], weights.0[lane])),
                        ),
                    };
                    let (position, normal) = Mesh::vertex(block, lane);
                    let normal = if stretches { for_normals(matrix.matrix3) } else { matrix.matrix3 }
                        * Vec3A::from(normal);
                    let normal = normal / (normal.length_squared() + NORMAL_FLOOR).sqrt();
                    set_column(&mut out.0, lane, &matrix.transform_point3a(position.into()).to_array());
                    set_column(&mut out.0[3..], lane, &normal.to_array());
                }
            }
        }
    }
}

fn blend<'a>(influences: impl Iterator<Item = (&'a Affine3A, f32)>) -> Affine3A {
    influences.fold(Affine3A::ZERO, |sum, (matrix, weight)| Affine3A {
        matrix3: sum.matrix3 + matrix.matrix3 * weight,
        translation: sum.translation + matrix.translation * weight,
    })
}

/// The inverse transpose up to a positive factor, which also exists where the inverse does not.
fn for_normals(m: Mat3A) -> Mat3A {
    Mat3A::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis))
        * m.determinant().signum()
}
