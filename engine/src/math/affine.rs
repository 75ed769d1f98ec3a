//! Affine transforms as three rows of four, one transform in each lane.

use fearless_simd::prelude::*;

use super::width::{Eight, Stored, Width};

/// The top three rows of a 4x4 matrix, row by row.
pub(crate) type Rows3x4 = [f32; 12];

pub(crate) fn to_rows(affine: glam::Affine3A) -> Rows3x4 {
    let x = affine.x_axis;
    let y = affine.y_axis;
    let z = affine.z_axis;
    let w = affine.w_axis;
    [x.x, y.x, z.x, w.x, x.y, y.y, z.y, w.y, x.z, y.z, z.z, w.z]
}

#[derive(Clone, Copy)]
pub(crate) struct WideAffine<S: Simd, W: Width<S> = Eight>(pub [W::Floats; 12]);

impl<S: Simd, W: Width<S>> WideAffine<S, W> {
    #[inline(always)]
    pub fn splat(simd: S, rows: &Rows3x4) -> Self {
        let mut out = [W::Floats::splat(simd, 0.0); 12];
        for index in 0..12 {
            out[index] = W::Floats::splat(simd, rows[index]);
        }
        Self(out)
    }

    #[inline(always)]
    pub fn load(simd: S, rows: &[Stored<S, W>; 12]) -> Self {
        let mut out = [W::Floats::splat(simd, 0.0); 12];
        for index in 0..12 {
            out[index] = W::Floats::load_array_ref(simd, &rows[index]);
        }
        Self(out)
    }

    #[inline(always)]
    pub fn store(&self, rows: &mut [Stored<S, W>; 12]) {
        for (row, value) in rows.iter_mut().zip(self.0) {
            value.store_array(row);
        }
    }

    /// The quaternion need not be unit: dividing by its squared length here saves a square root.
    #[inline(always)]
    pub fn from_rotation_translation(simd: S, [x, y, z, w]: [W::Floats; 4], t: [W::Floats; 3]) -> Self {
        let one = W::Floats::splat(simd, 1.0);
        let s = W::Floats::splat(simd, 2.0) / (x.mul_add(x, y * y) + z.mul_add(z, w * w));
        let xs = x * s;
        let ys = y * s;
        let zs = z * s;
        let wx = w * xs;
        let wy = w * ys;
        let wz = w * zs;
        let yy = y * ys;
        let zz = z * zs;
        let rest = (-x).mul_add(xs, one);
        let row0 = [one - yy - zz, x.mul_sub(ys, wz), x.mul_add(zs, wy)];
        let row1 = [x.mul_add(ys, wz), rest - zz, y.mul_sub(zs, wx)];
        let row2 = [x.mul_sub(zs, wy), y.mul_add(zs, wx), rest - yy];
        Self([
            row0[0], row0[1], row0[2], t[0], row1[0], row1[1], row1[2], t[1], row2[0], row2[1], row2[2], t[2],
        ])
    }

    /// Scales first, then transforms.
    #[inline(always)]
    pub fn scaled(mut self, scale: [W::Floats; 3]) -> Self {
        for row in [0, 4, 8] {
            for (column, factor) in scale.into_iter().enumerate() {
                self.0[row + column] *= factor;
            }
        }
        self
    }

    /// `self * other`: applies `other` first.
    #[inline(always)]
    pub fn then_local(&self, other: &Self) -> Self {
        let mut out = self.0;
        for (out, row) in out.as_chunks_mut().0.iter_mut().zip(self.0.as_chunks().0) {
            *out = other.times_row(*row);
        }
        Self(out)
    }

    /// Stores `parent * self`, a row at a time so that nothing spills from the registers.
    #[inline(always)]
    pub fn store_under(&self, simd: S, parent: &[Stored<S, W>; 12], out: &mut [Stored<S, W>; 12]) {
        for (stored, out) in parent.as_chunks::<4>().0.iter().zip(out.as_chunks_mut::<4>().0) {
            let mut row = [self.0[0]; 4];
            for (value, stored) in row.iter_mut().zip(stored) {
                *value = W::Floats::load_array_ref(simd, stored);
            }
            for (out, value) in out.iter_mut().zip(self.times_row(row)) {
                value.store_array(out);
            }
            // Keeps the compiler from starting all three rows at once.
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
        }
    }

    /// Stores `parent * constant`, a column at a time so that nothing spills from the registers.
    #[inline(always)]
    pub fn store_product(
        simd: S,
        parent: &[Stored<S, W>; 12],
        constant: &Rows3x4,
        out: &mut [Stored<S, W>; 12],
    ) {
        let Self(p) = Self::load(simd, parent);
        for column in 0..4 {
            let x = W::Floats::splat(simd, constant[column]);
            let y = W::Floats::splat(simd, constant[4 + column]);
            let z = W::Floats::splat(simd, constant[8 + column]);
            for row in [0, 4, 8] {
                let first = match column {
                    3 => p[row].mul_add(x, W::Floats::load_array_ref(simd, &parent[row + 3])),
                    _ => p[row] * x,
                };
                p[row + 2].mul_add(z, p[row + 1].mul_add(y, first)).store_array(&mut out[row + column]);
            }
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
        }
    }

    /// `row * self`.
    #[inline(always)]
    fn times_row(&self, [x, y, z, w]: [W::Floats; 4]) -> [W::Floats; 4] {
        let m = &self.0;
        [
            z.mul_add(m[8], y.mul_add(m[4], x * m[0])),
            z.mul_add(m[9], y.mul_add(m[5], x * m[1])),
            z.mul_add(m[10], y.mul_add(m[6], x * m[2])),
            z.mul_add(m[11], y.mul_add(m[7], x.mul_add(m[3], w))),
        ]
    }

    #[inline(always)]
    pub fn point(&self, [x, y, z]: [W::Floats; 3]) -> [W::Floats; 3] {
        let m = &self.0;
        [
            m[0].mul_add(x, m[1].mul_add(y, m[2].mul_add(z, m[3]))),
            m[4].mul_add(x, m[5].mul_add(y, m[6].mul_add(z, m[7]))),
            m[8].mul_add(x, m[9].mul_add(y, m[10].mul_add(z, m[11]))),
        ]
    }

    #[inline(always)]
    pub fn vector(&self, v: [W::Floats; 3]) -> [W::Floats; 3] {
        [dot(self.row(0), v), dot(self.row(1), v), dot(self.row(2), v)]
    }

    /// The direction of the inverse transpose times `v`, which is right under any scale.
    #[inline(always)]
    pub fn normal(&self, simd: S, v: [W::Floats; 3]) -> [W::Floats; 3] {
        let a = self.row(0);
        let b = self.row(1);
        let c = self.row(2);
        let first = cross(b, c);
        let sign = W::Floats::splat(simd, 1.0).copysign(dot(a, first));
        [dot(first, v) * sign, dot(cross(c, a), v) * sign, dot(cross(a, b), v) * sign]
    }

    #[inline(always)]
    fn row(&self, row: usize) -> [W::Floats; 3] {
        [self.0[row * 4], self.0[row * 4 + 1], self.0[row * 4 + 2]]
    }
}

#[inline(always)]
pub(crate) fn dot<S: Simd, F: SimdFloat<S>>(a: [F; 3], b: [F; 3]) -> F {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
pub(crate) fn cross<S: Simd, F: SimdFloat<S>>(a: [F; 3], b: [F; 3]) -> [F; 3] {
    [a[1].mul_sub(b[2], a[2] * b[1]), a[2].mul_sub(b[0], a[0] * b[2]), a[0].mul_sub(b[1], a[1] * b[0])]
}
