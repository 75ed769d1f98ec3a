//! A stable radix sort of pairs of 32-bit keys and values, whose number only the device need know.

use wgpu::BufferUsages;

use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::{Context, Groups, Kernel};

pub(super) const SORT_TILE: u32 = 4096;
pub(super) const DIGITS: u32 = 256;

/// The sort's shaders.
#[derive(Debug)]
pub struct Sorter {
    count: Kernel,
    scan: Kernel,
    scatter: Kernel,
}

/// What one sort works on.
#[derive(Debug)]
pub struct SortBuffers {
    /// The pairs, key first, before the sort and after it.
    pub pairs: wgpu::Buffer,
    /// One for each byte of the key.
    passes: [wgpu::BindGroup; 4],
}

impl Sorter {
    /// Compiles them.
    pub fn new(context: &Context) -> Self {
        let [count, scan, scatter] = ["count", "scan", "scatter"].map(|entry| {
            Kernel::new(context, throng_shaders::SORT, entry, &[Uniform, Read, Read, Write, Write], &[])
        });
        Self { count, scan, scatter }
    }

    /// Room for `capacity` pairs. The first word of `amount` will hold `per_pair` times their number.
    ///
    /// With a `span`, the pairs start scattered over as many places as its first word says. The other places
    /// have a key of zero.
    pub fn buffers(
        &self,
        context: &Context,
        capacity: u32,
        amount: &wgpu::Buffer,
        per_pair: u32,
        span: Option<&wgpu::Buffer>,
    ) -> SortBuffers {
        let both =
            [0; 2].map(|_| context.buffer("sorted pairs", u64::from(capacity) * 8, BufferUsages::STORAGE));
        let cells = (capacity.div_ceil(SORT_TILE) + 1) * DIGITS;
        let table = context.buffer("digit counts", u64::from(cells) * 4, BufferUsages::STORAGE);
        let passes = [0, 1, 2, 3].map(|byte| {
            let (amount, per_pair, has_gaps) = match span {
                Some(span) if byte == 0 => (span, 1, true),
                _ => (amount, per_pair, false),
            };
            let words = [8 * byte as u32, per_pair, has_gaps.into()];
            let pass = context.buffer_with("sort pass", &words, BufferUsages::UNIFORM);
            self.count.bind(context, &[&pass, amount, &both[byte % 2], &both[1 - byte % 2], &table])
        });
        let [pairs, _] = both;
        SortBuffers { pairs, passes }
    }

    /// Sorts by rising key. There must be no more pairs, with their gaps, than `most`, nor than there is room for.
    pub fn sort(
        &self,
        context: &Context,
        pass: &mut wgpu::ComputePass<'_>,
        buffers: &SortBuffers,
        most: u32,
    ) {
        let tiles = Groups::Count(most.div_ceil(SORT_TILE));
        for buffers in &buffers.passes {
            self.count.dispatch(context, pass, buffers, tiles);
            self.scan.dispatch(context, pass, buffers, Groups::Count(DIGITS));
            self.scatter.dispatch(context, pass, buffers, tiles);
        }
    }
}
