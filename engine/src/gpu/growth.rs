//! How buffers grow and shrink with what they hold.

use super::Context;

/// The capacity that follows `capacity` when `needed` items do not fit in it. It grows by half at least, so that
/// it seldom has to, and never past `most`.
pub(crate) fn grown(capacity: usize, needed: usize, most: usize) -> usize {
    needed.max(capacity + capacity / 2).min(most)
}

/// The capacity to change to for `needed` items, if any. It shrinks once three quarters are spare.
pub(crate) fn refitted(capacity: usize, needed: usize, most: usize) -> Option<usize> {
    if needed > capacity {
        Some(grown(capacity, needed, most))
    } else {
        (needed < capacity / 4).then_some(needed)
    }
}

impl Context {
    /// Replaces a buffer of fewer than `bytes` by a larger, zeroed one, and returns the old one.
    pub(crate) fn grow(&self, buffer: &mut wgpu::Buffer, label: &str, bytes: usize) -> Option<wgpu::Buffer> {
        let size = buffer.size() as usize;
        (bytes > size).then(|| {
            let size = grown(size, bytes, self.most::<u8>().max(bytes));
            std::mem::replace(buffer, self.buffer(label, size as u64, buffer.usage()))
        })
    }
}
