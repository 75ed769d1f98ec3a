//! Moves agents' records to other slots on the device, within one buffer or between two.

use bytemuck::{Pod, Zeroable};

use super::Binding::{Read, Uniform, Write};
use super::work::Work;
use super::{Context, Kernel};
use crate::base::slots::Move;
use crate::profile::Stage;

const MOVE_THREADS: usize = 64;

/// The bytes of one part of a record.
pub(crate) const PART_BYTES: usize = 16;

/// A buffer of records. Part `p` of the record in slot `first + s` is at `s * slot_stride + p * part_stride` parts.
#[derive(Clone, Copy)]
pub(crate) struct Records<'a> {
    pub buffer: &'a wgpu::Buffer,
    pub first: usize,
    pub slot_stride: usize,
    pub part_stride: usize,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MoveLayout {
    count: u32,
    parts: u32,
    slot_stride: u32,
    part_stride: u32,
}

#[derive(Clone)]
pub(crate) struct MoveKernels {
    gather: Kernel,
    scatter: Kernel,
}

impl MoveKernels {
    pub fn new(context: &Context) -> Self {
        let kernel =
            |entry| Kernel::new(context, throng_shaders::MOVE, entry, &[Uniform, Read, Write, Write], &[]);
        Self { gather: kernel("gather"), scatter: kernel("scatter") }
    }

    /// Lists copying records of so many `parts`. They go through a third buffer, since the two may be one.
    pub fn list(
        &self,
        context: &Context,
        work: &mut Work,
        moves: &[Move],
        parts: usize,
        from: Records<'_>,
        to: Records<'_>,
    ) {
        let packed = context.storage("moved records", moves.len() * parts * PART_BYTES);
        let mut dispatch = |kernel: &Kernel, records: Records<'_>, slot_of: fn(&Move) -> u32| {
            let layout = MoveLayout {
                count: moves.len() as u32,
                parts: parts as u32,
                slot_stride: records.slot_stride as u32,
                part_stride: records.part_stride as u32,
            };
            let layout = context.step_buffer("layout of moves", &[layout]);
            let slots: Vec<u32> = moves.iter().map(|moved| slot_of(moved) - records.first as u32).collect();
            let slots = context.step_buffer("slots of moves", &slots);
            let bound = kernel.bind(context, &[&layout, &slots, records.buffer, &packed]);
            work.dispatch(Stage::Upload, "move agents", kernel, &bound, moves.len().div_ceil(MOVE_THREADS));
        };
        dispatch(&self.gather, from, |moved| moved.from);
        dispatch(&self.scatter, to, |moved| moved.to);
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::MOVE;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(MOVE, MoveLayout { count, parts, slot_stride, part_stride });
        assert_eq!(wgsl_constant(MOVE, "MOVE_THREADS") as usize, MOVE_THREADS);
    }
}
