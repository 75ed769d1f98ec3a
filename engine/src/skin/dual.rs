//! Dual quaternion skinning (Kavan et al., 2007), with the vertex itself as the origin.
//!
//! A joint that turns by `q` and takes the vertex to `t` is then the dual quaternion `(q, t q / 2)`,
//! and the translation of the blend is the skinned position. For rigid joints this is the usual
//! result. A joint's scale is already in `t`, so it acts first and about that joint's own pivot.

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};

use super::NORMAL_FLOOR;

/// A skinning matrix taken apart.
#[derive(Clone, Copy)]
pub(super) struct Dual {
    pub rotation: Vec4,
    /// Columns of the map from a position to `t q`, which is affine.
    pub positions: [Vec4; 4],
    /// The same for a normal. Used only if matrices stretch; otherwise the blended rotation turns it.
    pub normals: [Vec4; 3],
}

impl Dual {
    pub fn new(matrix: Affine3A, stretches: bool) -> Self {
        let linear = matrix.matrix3;
        let rotation = rotation_of(matrix.matrix3);
        let times = |vector: Vec3A| Vec4::from(Quat::from_vec4(vector.extend(0.0)) * rotation);
        let mut normals = [Vec4::ZERO; 3];
        if stretches {
            let Mat3A { x_axis, y_axis, z_axis } = for_normals(linear);
            // A larger joint must not outweigh a smaller one.
            let size =
                (x_axis.length_squared() + y_axis.length_squared() + z_axis.length_squared() + NORMAL_FLOOR)
                    .sqrt();
            normals = [x_axis, y_axis, z_axis].map(|axis| times(axis / size));
        }
        Self {
            rotation: rotation.into(),
            positions: [linear.x_axis, linear.y_axis, linear.z_axis, matrix.translation].map(times),
            normals,
        }
    }
}

/// The rotation in a matrix that may also scale and mirror; none for one that collapses.
fn rotation_of(linear: Mat3A) -> Quat {
    let x = linear.x_axis.normalize_or_zero();
    let y = linear.y_axis.normalize_or_zero();
    let z = x.cross(y);
    if z.length_squared() < 1e-12 {
        return Quat::IDENTITY;
    }
    let z = z.normalize();
    // A mirror is a rotation of the negated axes, whose cross product is the same.
    let x = if z.dot(linear.z_axis) < 0.0 { -x } else { x };
    Quat::from_mat3a(&Mat3A::from_cols(x, z.cross(x), z))
}

/// One vertex's position, and its normal at any length.
pub(super) fn blend<'a>(
    influences: impl Iterator<Item = (&'a Dual, f32)>,
    position: Vec3A,
    normal: Vec3A,
    stretches: bool,
) -> (Vec3A, Vec3A) {
    let mut real = Vec4::ZERO;
    let mut moved = Vec4::ZERO;
    let mut turned = Vec4::ZERO;
    let apply = |columns: &[Vec4], vector: Vec3A| {
        columns[0] * vector.x + columns[1] * vector.y + columns[2] * vector.z
    };
    for (dual, weight) in influences {
        let weight = if real.dot(dual.rotation) < 0.0 { -weight } else { weight };
        real += dual.rotation * weight;
        moved += (apply(&dual.positions, position) + dual.positions[3]) * weight;
        if stretches {
            turned += apply(&dual.normals, normal) * weight;
        }
    }
    let rotation = Quat::from_vec4(real);
    let inverse = Quat::from_vec4(real / real.length_squared()).conjugate();
    let turned =
        if stretches { Quat::from_vec4(turned) } else { rotation * Quat::from_vec4(normal.extend(0.0)) };
    ((Quat::from_vec4(moved) * inverse).xyz().into(), (turned * inverse).xyz().into())
}

/// The inverse transpose up to a positive factor, which also exists where the inverse does not.
pub(super) fn for_normals(m: Mat3A) -> Mat3A {
    Mat3A::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis))
        * m.determinant().signum()
}
