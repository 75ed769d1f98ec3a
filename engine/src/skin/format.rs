//! How skinned vertices are stored: in blocks of eight, with a row for each word of a vertex.
//! `skinned.wgsl` is the GPU's twin.

use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::Vec3;

use crate::character::Baked;
use crate::character::mesh::Mesh;
use crate::math::stream::Writer;
use crate::math::wide::{Row, column, set_column};

/// The low bits of a packed word, which hold a component of the normal.
const NORMAL_BITS: u32 = 0x3ff;
/// What those bits are for a component of zero. They also are the middle of what the position has lost.
const NORMAL_ZERO: u32 = 0x200;
const NORMAL_SCALE: f32 = 511.0;
/// A float of this size has no fraction, so adding it rounds a number and leaves that in the low bits.
const ROUNDING: f32 = (1 << 23 | NORMAL_ZERO) as f32;

/// Drawing uses packed vertices if no vertex can move by more than this share of the character's extent.
const MOST_DRAWN_ERROR: f32 = 2e-4;

/// The layout of a skinned vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexFormat {
    /// 24 bytes: the position and the unit normal as floats.
    Full,
    /// 12 bytes: the position as floats, whose low ten bits each give way to a component of the normal.
    Packed,
}

impl VertexFormat {
    /// The most that packing moves a position, as a share of its distance from the model's origin.
    pub const PACKED_POSITION_ERROR: f32 = 1.0 / (1 << 14) as f32;
    /// The most that packing moves the tip of a unit normal.
    pub const PACKED_NORMAL_ERROR: f32 = 0.8661 / NORMAL_SCALE;

    /// Packed, unless the character can be far from its own origin.
    pub(crate) fn for_drawing(baked: &Baked) -> Self {
        let (centre, radius) = baked.sphere;
        let error = (centre.length() + radius) * Self::PACKED_POSITION_ERROR;
        if error <= MOST_DRAWN_ERROR * baked.bounds.size().length() { Self::Packed } else { Self::Full }
    }

    /// The bytes of one vertex.
    pub const fn bytes(self) -> usize {
        self.rows() * size_of::<f32>()
    }

    /// The rows of one block.
    pub(crate) const fn rows(self) -> usize {
        match self {
            Self::Full => 6,
            Self::Packed => 3,
        }
    }

    pub(crate) const fn block_bytes(self) -> usize {
        self.rows() * size_of::<Row>()
    }
}

/// The position and the normal in one lane of a block. The block's length tells its format, here and below.
pub(crate) fn load(block: &[Row], lane: usize) -> (Vec3, Vec3) {
    if block.len() == VertexFormat::Full.rows() {
        return Mesh::vertex(block, lane);
    }
    let words = column::<3>(block, lane).map(f32::to_bits);
    let position = words.map(|word| f32::from_bits(word & !NORMAL_BITS | NORMAL_ZERO));
    let normal = words.map(|word| ((word & NORMAL_BITS) as f32 - NORMAL_ZERO as f32) / NORMAL_SCALE);
    (position.into(), normal.into())
}

/// Writes one lane of a block. `normal` is unit or zero.
#[inline]
pub(super) fn store(block: &mut [Row], lane: usize, position: [f32; 3], normal: [f32; 3]) {
    if block.len() == VertexFormat::Full.rows() {
        set_column(block, lane, &position);
        set_column(&mut block[3..], lane, &normal);
    } else {
        let pack = |axis: usize| {
            let rounded = normal[axis] * NORMAL_SCALE + ROUNDING;
            f32::from_bits(position[axis].to_bits() & !NORMAL_BITS | rounded.to_bits() & NORMAL_BITS)
        };
        set_column(block, lane, &[0, 1, 2].map(pack));
    }
}

/// Writes a whole block. `to_unit` is the factor that makes `normal` unit.
#[inline(always)]
pub(super) fn store_wide<'a, S: Simd>(
    simd: S,
    position: [f32x8<S>; 3],
    normal: [f32x8<S>; 3],
    to_unit: f32x8<S>,
    writer: &Writer<'a>,
    block: &'a mut [Row],
) {
    if block.len() == VertexFormat::Full.rows() {
        let [x, y, z] = position;
        let values = [x, y, z, normal[0] * to_unit, normal[1] * to_unit, normal[2] * to_unit];
        for (row, value) in block.iter_mut().zip(values) {
            writer.put(simd, row, value);
        }
    } else {
        let scale = to_unit * NORMAL_SCALE;
        for (axis, row) in block[..3].iter_mut().enumerate() {
            let kept: u32x8<S> = position[axis].to_bits() & !NORMAL_BITS;
            let rounded: u32x8<S> = normal[axis].mul_add(scale, ROUNDING).to_bits() & NORMAL_BITS;
            writer.put(simd, row, f32x8::from_bits(kept | rounded));
        }
    }
}
