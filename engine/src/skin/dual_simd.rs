//! The wide twin of [`dual`](super::dual): eight matrices at a time, and then eight vertices.
//!
//! Most joints only turn, move and scale evenly. For those `t q` is `s q p + T q`, which is linear in
//! two quaternions, so that a blend sums twelve numbers a joint and applies them once.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::NORMAL_FLOOR;
use crate::character::SkinMatrix;
use crate::math::affine::{Rows3x4, cross, dot};
use crate::math::transpose::{transpose, transpose_half};
use crate::math::wide::{LANES, Row};

pub(super) type Vector<S> = [f32x8<S>; 3];
type Quaternion<S> = [f32x8<S>; 4];

/// A matrix is even if it is within this share of a scaled rotation, which is what rounding leaves.
pub(super) const EVEN: f32 = 4e-6;

/// Rotations whose dot products with one other are above this, the cosine of 45 degrees, have
/// positive ones with each other.
const NEAR: f32 = 0.7072;

/// Eight skinning matrices taken apart, as [`Dual`](super::dual::Dual) is.
#[derive(Clone, Copy, Default)]
pub(super) struct Duals {
    rotation: [Row; 4],
    /// The rotation times the scale.
    scaled: [Row; 4],
    positions: [[Row; 4]; 4],
    normals: [[Row; 4]; 3],
    /// One if even, and else zero.
    even: Row,
}

/// One lane of [`Duals`].
#[derive(Clone, Copy)]
pub(super) struct DualLane<'a>(&'a Duals, usize);

impl<'a> DualLane<'a> {
    #[inline(always)]
    pub fn new(duals: &'a [Duals], matrix: u16) -> Self {
        Self(&duals[usize::from(matrix) / LANES], usize::from(matrix) % LANES)
    }

    #[inline(always)]
    fn parts(self, rows: &[Row; 4]) -> [f32; 4] {
        let lane = self.1 % LANES;
        [rows[0].0[lane], rows[1].0[lane], rows[2].0[lane], rows[3].0[lane]]
    }
}

#[simd]
pub(super) fn take_apart<S: Simd>(simd: S, matrices: &[SkinMatrix], stretches: bool, out: &mut Vec<Duals>) {
    out.resize(matrices.len().div_ceil(LANES), Duals::default());
    let zero = f32x8::splat(simd, 0.0);
    let one = f32x8::splat(simd, 1.0);
    for (matrices, out) in bytemuck::cast_slice::<_, Rows3x4>(matrices).chunks(LANES).zip(out) {
        let mut heads = [Row::default(); LANES];
        let mut tails = [Row::default(); LANES];
        for ((matrix, head), tail) in matrices.iter().zip(&mut heads).zip(&mut tails) {
            head.0.copy_from_slice(&matrix[..8]);
            tail.0.copy_from_slice(&matrix[4..]);
        }
        let m = transpose(simd, &heads);
        let last = transpose_half(simd, &tails, 1);
        let columns =
            [[m[0], m[4], last[0]], [m[1], m[5], last[1]], [m[2], m[6], last[2]], [m[3], m[7], last[3]]];
        let [a, b, c, _] = columns;

        let axes = axes_of(simd, [a, b, c]);
        let rotation = rotation_of(simd, axes);
        let scale = (dot(a, axes[0]) + dot(b, axes[1]) + dot(c, axes[2])) * (1.0 / 3.0);
        let mut worst = zero;
        for (column, axis) in columns.iter().zip(axes) {
            for part in 0..3 {
                worst = worst.max(axis[part].mul_sub(scale, column[part]).abs());
            }
        }
        out.even.store(worst.simd_lt(scale * EVEN).select(one, zero));
        store(&mut out.rotation, rotation);
        store(
            &mut out.scaled,
            [rotation[0] * scale, rotation[1] * scale, rotation[2] * scale, rotation[3] * scale],
        );
        for (rows, column) in out.positions.iter_mut().zip(columns) {
            store(rows, vector_times(column, rotation));
        }
        if stretches {
            let turn = [cross(b, c), cross(c, a), cross(a, b)];
            let size =
                (dot(turn[0], turn[0]) + dot(turn[1], turn[1]) + dot(turn[2], turn[2]) + NORMAL_FLOOR).sqrt();
            let factor = (one / size).copysign(dot(a, turn[0]));
            for (rows, column) in out.normals.iter_mut().zip(turn) {
                store(rows, vector_times(scaled(column, factor), rotation));
            }
        }
    }
}

/// The rotated axes in a matrix that may also scale and mirror; the unrotated ones if it collapses.
#[inline(always)]
fn axes_of<S: Simd>(simd: S, [a, b, c]: [Vector<S>; 3]) -> [Vector<S>; 3] {
    let zero = f32x8::splat(simd, 0.0);
    let one = f32x8::splat(simd, 1.0);
    let x = unit(simd, a);
    let z = cross(x, unit(simd, b));
    let sound = dot(z, z).simd_ge(f32x8::splat(simd, 1e-12));
    let z = unit(simd, z);
    let x = scaled(x, dot(z, c).simd_lt(zero).select(-one, one));
    let x = [sound.select(x[0], one), sound.select(x[1], zero), sound.select(x[2], zero)];
    let z = [sound.select(z[0], zero), sound.select(z[1], zero), sound.select(z[2], one)];
    [x, cross(z, x), z]
}

/// Each candidate is the quaternion times one of its own parts; the largest part is the precise one.
#[inline(always)]
fn rotation_of<S: Simd>(simd: S, [x, y, z]: [Vector<S>; 3]) -> Quaternion<S> {
    let zero = f32x8::splat(simd, 0.0);
    let one = f32x8::splat(simd, 1.0);
    let xy = x[1] + y[0];
    let xz = x[2] + z[0];
    let yz = y[2] + z[1];
    let wx = y[2] - z[1];
    let wy = z[0] - x[2];
    let wz = x[1] - y[0];
    let sum = x[0] + y[1];
    let difference = x[0] - y[1];
    let by_x = [one + difference - z[2], xy, xz, wx];
    let by_y = [xy, one - difference - z[2], yz, wy];
    let by_z = [xz, yz, one - sum + z[2], wz];
    let mut q = [wx, wy, wz, one + sum + z[2]];
    for part in 0..4 {
        let flipped = difference.simd_lt(zero).select(by_y[part], by_x[part]);
        q[part] = z[2].simd_le(zero).select(flipped, sum.simd_lt(zero).select(by_z[part], q[part]));
    }
    let factor = one / length_squared(q).sqrt();
    [q[0] * factor, q[1] * factor, q[2] * factor, q[3] * factor]
}

/// A group of even joints that are near enough for one choice of signs to serve all its vertices.
pub(super) struct EvenGroup<'a, const N: usize> {
    joints: [DualLane<'a>; N],
    signs: [f32; N],
}

impl<'a, const N: usize> EvenGroup<'a, N> {
    #[inline(always)]
    pub fn new(duals: &'a [Duals], used: &[u16]) -> Option<Self> {
        let used: &[u16; N] = used.try_into().ok()?;
        let first = DualLane::new(duals, used[0]);
        let mut joints = [first; N];
        let mut signs = [1.0; N];
        let mut fits = first.0.even.0[first.1] > 0.0;
        let a = first.parts(&first.0.rotation);
        for index in 1..N {
            let joint = DualLane::new(duals, used[index]);
            let b = joint.parts(&joint.0.rotation);
            let agreement = (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
            fits &= joint.0.even.0[joint.1] * agreement.abs() > if N == 2 { 0.0 } else { NEAR };
            joints[index] = joint;
            signs[index] = agreement.signum();
        }
        fits.then_some(Self { joints, signs })
    }

    /// The position, and the normal at any length.
    #[inline(always)]
    pub fn blend<S: Simd>(
        &self,
        simd: S,
        weights: &[Row],
        (position, normal): (Vector<S>, Vector<S>),
    ) -> (Vector<S>, Vector<S>) {
        let zero = f32x8::splat(simd, 0.0);
        let mut real = [zero; 4];
        let mut scaled = [zero; 4];
        let mut moved = [zero; 4];
        for (index, (joint, weight)) in self.joints.iter().zip(&weights[..N]).enumerate() {
            let weight = if index == 0 { weight.load(simd) } else { weight.load(simd) * self.signs[index] };
            let sources = [&joint.0.rotation, &joint.0.scaled, &joint.0.positions[3]];
            for (sum, rows) in [&mut real, &mut scaled, &mut moved].into_iter().zip(sources) {
                for (sum, part) in sum.iter_mut().zip(joint.parts(rows)) {
                    *sum = if index == 0 { weight * part } else { weight.mul_add(part, *sum) };
                }
            }
        }
        finish(simd, real, add_times_vector(moved, scaled, position), times_vector(real, normal))
    }
}

/// As [`dual::blend`](super::dual::blend), for any joints.
#[inline(always)]
pub(super) fn blend<S: Simd>(
    simd: S,
    (duals, stretches): (&[Duals], bool),
    used: &[u16],
    weights: &[Row],
    (position, normal): (Vector<S>, Vector<S>),
) -> (Vector<S>, Vector<S>) {
    let zero = f32x8::splat(simd, 0.0);
    let mut real = [zero; 4];
    let mut moved = [zero; 4];
    let mut turned = [zero; 4];
    for (index, weight) in used.iter().zip(weights) {
        let joint = DualLane::new(duals, *index);
        let DualLane(Duals { rotation, positions, normals, .. }, lane) = joint;
        let q = joint.parts(rotation);
        let agreement = real[0].mul_add(q[0], real[1] * q[1]) + real[2].mul_add(q[2], real[3] * q[3]);
        let weight = agreement.simd_lt(zero).select(-weight.load(simd), weight.load(simd));
        for part in 0..4 {
            real[part] = weight.mul_add(q[part], real[part]);
            let start = f32x8::splat(simd, positions[3][part].0[lane]);
            moved[part] = weight.mul_add(apply(positions, part, lane, position, start), moved[part]);
        }
        if stretches {
            for (part, turned) in turned.iter_mut().enumerate() {
                *turned = weight.mul_add(apply(normals, part, lane, normal, zero), *turned);
            }
        }
    }
    finish(simd, real, moved, if stretches { turned } else { times_vector(real, normal) })
}

#[inline(always)]
fn finish<S: Simd>(
    simd: S,
    real: Quaternion<S>,
    moved: Quaternion<S>,
    turned: Quaternion<S>,
) -> (Vector<S>, Vector<S>) {
    let factor = f32x8::splat(simd, 1.0) / length_squared(real);
    (scaled(times_conjugate(moved, real), factor), times_conjugate(turned, real))
}

/// One part of `columns * vector + start`.
#[inline(always)]
fn apply<S: Simd>(
    columns: &[[Row; 4]],
    part: usize,
    lane: usize,
    [x, y, z]: Vector<S>,
    start: f32x8<S>,
) -> f32x8<S> {
    let a = columns[0][part].0[lane];
    let b = columns[1][part].0[lane];
    let c = columns[2][part].0[lane];
    x.mul_add(a, y.mul_add(b, z.mul_add(c, start)))
}

#[inline(always)]
fn store<S: Simd>(rows: &mut [Row; 4], q: Quaternion<S>) {
    for (row, part) in rows.iter_mut().zip(q) {
        row.store(part);
    }
}

#[inline(always)]
fn scaled<S: Simd>([x, y, z]: Vector<S>, factor: f32x8<S>) -> Vector<S> {
    [x * factor, y * factor, z * factor]
}

/// A collapsed vector stays zero.
#[inline(always)]
fn unit<S: Simd>(simd: S, vector: Vector<S>) -> Vector<S> {
    scaled(vector, inverse_length(simd, vector))
}

/// It is finite for a collapsed vector too.
#[inline(always)]
pub(super) fn inverse_length<S: Simd>(simd: S, [x, y, z]: Vector<S>) -> f32x8<S> {
    let square = x.mul_add(x, y.mul_add(y, z.mul_add(z, NORMAL_FLOOR)));
    // Neither the root nor the division waits for the other.
    square.sqrt() * (f32x8::splat(simd, 1.0) / square)
}

#[inline(always)]
fn length_squared<S: Simd>([x, y, z, w]: Quaternion<S>) -> f32x8<S> {
    x.mul_add(x, y * y) + z.mul_add(z, w * w)
}

/// `v q`.
#[inline(always)]
fn vector_times<S: Simd>(v: Vector<S>, [x, y, z, w]: Quaternion<S>) -> Quaternion<S> {
    let [a, b, c] = cross(v, [x, y, z]);
    [w.mul_add(v[0], a), w.mul_add(v[1], b), w.mul_add(v[2], c), -dot(v, [x, y, z])]
}

/// `q v`.
#[inline(always)]
fn times_vector<S: Simd>([x, y, z, w]: Quaternion<S>, v: Vector<S>) -> Quaternion<S> {
    let [a, b, c] = cross([x, y, z], v);
    [w.mul_add(v[0], a), w.mul_add(v[1], b), w.mul_add(v[2], c), -dot([x, y, z], v)]
}

/// `sum + q v`.
#[inline(always)]
fn add_times_vector<S: Simd>(
    sum: Quaternion<S>,
    [x, y, z, w]: Quaternion<S>,
    [a, b, c]: Vector<S>,
) -> Quaternion<S> {
    [
        w.mul_add(a, y.mul_add(c, (-z).mul_add(b, sum[0]))),
        w.mul_add(b, z.mul_add(a, (-x).mul_add(c, sum[1]))),
        w.mul_add(c, x.mul_add(b, (-y).mul_add(a, sum[2]))),
        (-x).mul_add(a, (-y).mul_add(b, (-z).mul_add(c, sum[3]))),
    ]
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
