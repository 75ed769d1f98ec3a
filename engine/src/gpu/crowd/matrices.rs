//! The layout of skinning matrices on the device: the twin of `matrices.wgsl`.

use crate::SkinMatrix;

/// One row of a matrix.
pub(crate) type MatrixRow = [f32; 4];

/// The slots whose rows take turns.
pub(crate) const INTERLEAVE: usize = 8;

/// The rows that hold `slots` slots of `stride` matrices.
pub(crate) fn rows_for(slots: usize, stride: usize) -> usize {
    slots.next_multiple_of(INTERLEAVE) * 3 * stride
}

/// The index of a slot's first row.
pub(crate) fn base_of(slot: usize, stride: usize) -> usize {
    rows_for(slot - slot % INTERLEAVE, stride) + slot % INTERLEAVE
}

/// One row of each of up to [`INTERLEAVE`] agents, as they take turns. `row` counts through all their matrices.
#[inline]
pub(crate) fn interleave<'a>(
    agents: impl Iterator<Item = &'a [SkinMatrix]>,
    row: usize,
) -> [MatrixRow; INTERLEAVE] {
    let mut rows = [MatrixRow::default(); INTERLEAVE];
    for (out, matrices) in rows.iter_mut().zip(agents) {
        *out = matrices[row / 3].rows[row % 3];
    }
    rows
}

/// From the rows of one group of slots to agents of `stride` matrices that follow one another.
pub(crate) fn deinterleave(group: &[MatrixRow], stride: usize, agents: &mut [SkinMatrix]) {
    for (lane, matrices) in agents.chunks_exact_mut(stride).enumerate() {
        let rows = matrices.iter_mut().flat_map(|matrix| &mut matrix.rows);
        for (out, row) in rows.zip(group.chunks_exact(INTERLEAVE)) {
            *out = row[lane];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout_check::wgsl_constant;

    #[test]
    fn the_interleaving_matches_the_shader() {
        assert_eq!(wgsl_constant(throng_shaders::POSE, "THRONG_INTERLEAVE") as usize, INTERLEAVE);
    }
}
