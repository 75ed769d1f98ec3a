//! Stores that go around the caches, for output that is too large to stay in them.
//!
//! An ordinary store first reads the line that it overwrites, which doubles the memory traffic.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use fearless_simd::{f32x8, prelude::*};

use super::wide::Row;

/// Output of more bytes than this is streamed: about what a core can count on of a shared L3.
const CACHED_BYTES: usize = 4 << 20;

/// Whether a kernel that writes `bytes` in all should stream them.
pub(crate) fn worthwhile(bytes: usize) -> bool {
    bytes > CACHED_BYTES
}

/// Asks for huge pages behind output that is yet to be written. A stream of stores otherwise waits for
/// a page-table walk every 4 KiB. It is a hint, which only Linux takes.
#[allow(unsafe_code)]
pub(crate) fn prefer_huge_pages<T>(room: &mut [MaybeUninit<T>]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = room.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let bytes = size_of_val(room).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: these whole pages lie within `room`, and the advice does not change what they hold.
            unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }
    let _ = room;
}

/// Asks the cache for the line that lies `ahead` items past the start of `items`. It is a hint, so that need not exist.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch<T>(items: &[T], ahead: usize) {
    let address = items.as_ptr().wrapping_add(ahead).cast::<i8>();
    // SAFETY: every x86-64 CPU has the instruction, which reads nothing and never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
    let _ = address;
}

/// Writes rows that stay borrowed for `'a`, and so cannot be read before [`scope`] has fenced.
pub(crate) struct Writer<'a> {
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    streaming: bool,
    /// Invariant, so that `'a` cannot shrink to less than the scope.
    borrowed: PhantomData<fn(&'a ()) -> &'a ()>,
}

/// Cache lines for a [`Writer`] to fill in any order. Nothing can read them while it has them.
#[derive(Default)]
pub(crate) struct Lines<'a>(&'a mut [[Row; 2]]);

impl<'a> Lines<'a> {
    #[inline(always)]
    pub fn new(lines: &'a mut [[Row; 2]]) -> Self {
        Self(lines)
    }
}

/// Runs `work`, then makes its stores visible as ordinary ones are.
#[inline(always)]
pub(crate) fn scope<'a>(streaming: bool, work: impl FnOnce(&Writer<'a>)) {
    work(&Writer { streaming, borrowed: PhantomData });
}

impl<'a> Writer<'a> {
    /// Write both rows of a cache line one after the other, or the CPU sends half-filled lines.
    #[inline(always)]
    pub fn put<S: Simd>(&self, simd: S, row: &'a mut Row, value: f32x8<S>) {
        self.store(simd, row, value);
    }

    /// Writes one of the lines, or nothing if there are too few.
    #[inline(always)]
    pub fn put_line<S: Simd>(
        &self,
        simd: S,
        lines: &mut Lines<'a>,
        index: usize,
        values: (f32x8<S>, f32x8<S>),
    ) {
        if let Some([first, second]) = lines.0.get_mut(index) {
            self.store(simd, first, values.0);
            self.store(simd, second, values.1);
        }
    }

    /// `row` must be borrowed for `'a`.
    #[inline(always)]
    #[allow(unsafe_code)]
    fn store<S: Simd>(&self, simd: S, row: &mut Row, value: f32x8<S>) {
        #[cfg(target_arch = "x86_64")]
        if self.streaming {
            use std::arch::x86_64::{__m128, _mm_stream_ps, _mm256_stream_ps};
            let to = row.0.as_mut_ptr();
            if simd.level().as_avx2().is_some() {
                // SAFETY: the token proves AVX. `row` is 32 aligned bytes, borrowed exclusively
                // until after the fence in `drop`.
                unsafe { _mm256_stream_ps(to, bytemuck::cast(value.to_array())) };
            } else {
                let [low, high]: [__m128; 2] = bytemuck::cast(value.to_array());
                // SAFETY: as above; SSE is part of x86-64.
                unsafe {
                    _mm_stream_ps(to, low);
                    _mm_stream_ps(to.add(4), high);
                }
            }
            return;
        }
        let _ = simd;
        row.store(value);
    }
}

#[cfg(target_arch = "x86_64")]
impl Drop for Writer<'_> {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        if self.streaming {
            // SAFETY: SSE is part of x86-64, and a fence touches no memory.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
    }
}
