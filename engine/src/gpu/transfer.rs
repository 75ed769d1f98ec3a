//! Uploads and large read-backs, in pieces of staging memory that all threads fill or empty.
//!
//! Uploads use the queue's own staging memory. A copy from any other would have to be in the host's
//! encoder, and would be lost if the host dropped that.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;
use wgpu::WriteOnly;

use super::Context;
use super::loss::device_error;
use crate::Result;

/// The bytes that one rayon task uploads. The size of every uploaded item divides it.
const TASK_BYTES: usize = 120 << 10;

/// The bytes of one staging buffer. wgpu cuts those of this size from blocks of memory that it keeps,
/// where a far larger one would get fresh pages each time.
const PIECE_BYTES: usize = 128 * TASK_BYTES;

impl Context {
    /// Writes `contents` at byte `offset`, ahead of everything in the next submission.
    pub fn upload<T: Pod>(&self, buffer: &wgpu::Buffer, offset: u64, contents: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(contents);
        self.upload_by(buffer, offset, bytes.len(), |range, mut out| out.copy_from_slice(&bytes[range]));
    }

    /// As [`upload`](Self::upload), for `count` items that `item` makes from their indices.
    pub(crate) fn upload_each<T: Pod>(
        &self,
        buffer: &wgpu::Buffer,
        offset: u64,
        count: usize,
        item: impl Fn(usize) -> T + Sync,
    ) {
        const { assert!(TASK_BYTES.is_multiple_of(size_of::<T>())) };
        self.upload_by(buffer, offset, count * size_of::<T>(), |range, mut out| {
            let first = range.start / size_of::<T>();
            for index in 0..range.len() / size_of::<T>() {
                let start = index * size_of::<T>();
                out.slice(start..start + size_of::<T>())
                    .copy_from_slice(bytemuck::bytes_of(&item(first + index)));
            }
        });
    }

    /// `fill` writes each range of the `bytes` straight to the staging memory.
    fn upload_by(
        &self,
        buffer: &wgpu::Buffer,
        offset: u64,
        bytes: usize,
        fill: impl Fn(Range<usize>, WriteOnly<'_, [u8]>) + Sync,
    ) {
        self.count_upload(bytes);
        for start in (0..bytes).step_by(PIECE_BYTES) {
            let size = wgpu::BufferSize::new(PIECE_BYTES.min(bytes - start) as u64);
            // Where wgpu gives no memory, it has reported why.
            let staging =
                size.and_then(|size| self.queue.write_buffer_with(buffer, offset + start as u64, size));
            let Some(mut staging) = staging else { return };
            let (tasks, rest) = staging.slice(..).into_chunks::<TASK_BYTES>();
            let first_of_rest = start + tasks.len() * TASK_BYTES;
            fill(first_of_rest..first_of_rest + rest.len(), rest);
            // Even an empty parallel loop would start rayon's global pool.
            if tasks.is_empty() {
                return;
            }
            Vec::from_iter(tasks).into_par_iter().enumerate().for_each(|(task, out)| {
                let first = start + task * TASK_BYTES;
                fill(first..first + TASK_BYTES, out.into());
            });
        }
    }

    /// Hands the first `bytes` of a buffer to `take` in pieces, each with its offset and a multiple of
    /// `unit` long. The device copies one piece while the last is taken. It blocks, so it is not for frames.
    pub(crate) fn read_pieces(
        &self,
        buffer: &wgpu::Buffer,
        bytes: usize,
        unit: usize,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        let piece = (PIECE_BYTES / unit).max(1) * unit;
        let length = |index: usize| piece.min(bytes - index * piece) as u64;
        let pieces = bytes.div_ceil(piece);
        Self::guard(&self.device, || {
            let staging: Vec<_> = (0..pieces.min(2)).map(|_| self.read_buffer(length(0))).collect();
            let request = |index: usize| {
                let staging = &staging[index % 2];
                let mut encoder = self.device.create_command_encoder(&Default::default());
                encoder.copy_buffer_to_buffer(buffer, (index * piece) as u64, staging, 0, length(index));
                encoder.map_buffer_on_submit(staging, wgpu::MapMode::Read, .., |_| {});
                self.queue.submit([encoder.finish()])
            };
            let mut next = (pieces > 0).then(|| request(0));
            for index in 0..pieces {
                let submission_index = next.take();
                next = (index + 1 < pieces).then(|| request(index + 1));
                super::waiting::wait(&self.device, &self.queue, submission_index)?;
                let staging = &staging[index % 2];
                take(index * piece, &staging.get_mapped_range(..length(index)).map_err(device_error)?);
                staging.unmap();
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::test_gpu;

    #[test]
    fn uploads_of_several_pieces_arrive_whole_and_touch_nothing_else() {
        let Some(gpu) = test_gpu(&Default::default()) else { return };
        let context = Context::new(&gpu.device, &gpu.queue).unwrap();
        let item = |index: usize| [1, 2, 3].map(|word| (3 * index + word) as u32);
        let count = PIECE_BYTES / 12 + 50_001;
        let mut expected = vec![0; 3 * count + 2];
        expected[1..=3 * count].iter_mut().zip(1..).for_each(|(word, value)| *word = value);
        let bytes = size_of_val(&*expected);
        let [made, copied] = ["made", "copied"].map(|label| context.storage(label, bytes));
        context.upload_each(&made, 4, count, item);
        context.upload(&copied, 4, &expected[1..=3 * count]);
        assert_eq!(context.traffic().uploaded_bytes, 2 * 12 * count as u64);
        for buffer in [made, copied] {
            let mut found: Vec<u32> = Vec::new();
            context
                .read_pieces(&buffer, bytes, 4, |_, piece| found.extend(bytemuck::cast_slice(piece)))
                .unwrap();
            assert!(found == expected);
        }
    }
}
