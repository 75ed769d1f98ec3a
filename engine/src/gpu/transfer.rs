//! Large read-backs, through staging memory that is used again and again.

use super::Context;
use super::loss::device_error;
use crate::Result;

/// The bytes of one staging buffer.
const PIECE_BYTES: usize = 16 << 20;

impl Context {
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
                let until_copied = wgpu::PollType::Wait { submission_index, timeout: None };
                super::poll(&self.device, until_copied)?;
                let staging = &staging[index % 2];
                take(index * piece, &staging.get_mapped_range(..length(index)).map_err(device_error)?);
                staging.unmap();
            }
            Ok(())
        })
    }
}
