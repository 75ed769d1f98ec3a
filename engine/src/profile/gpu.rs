//! Puts the GPU's passes on the CPU's timeline.
//!
//! The engine may not wait, so it cannot ask the GPU what time it is. But a pass starts
//! after it was recorded and ends before its time is read, which pins the offset between the clocks
//! from both sides: to within the cost of a submission, once one has found the GPU idle.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Mark, Trace, now};

/// When the GPU ran one pass.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// The pass.
    pub name: String,
    /// The part of the frame that it belongs to.
    pub stage: super::Stage,
    /// In seconds, on the GPU's own clock.
    pub seconds: Range<f64>,
}

impl PassTime {
    /// The seconds in which any of `passes` ran. Their sum would be too large where they overlap, as they do on Metal.
    pub fn busy_seconds<'a>(passes: impl IntoIterator<Item = &'a Self>) -> f64 {
        let mut spans = Vec::from_iter(passes.into_iter().map(|pass| &pass.seconds));
        spans.sort_by(|a, b| a.start.total_cmp(&b.start));
        let mut counted_until = f64::NEG_INFINITY;
        let mut busy = 0.0;
        for span in spans {
            busy += (span.end - span.start.max(counted_until)).max(0.0);
            counted_until = counted_until.max(span.end);
        }
        busy
    }
}

/// Follows the frames of one `wgpu_profiler::GpuProfiler`.
#[derive(Default)]
pub(crate) struct GpuTimeline {
    /// When the open frame's first encoder was complete.
    recorded: Option<u64>,
    /// The same for each frame whose times are still to come, the oldest first.
    pending: VecDeque<Option<u64>>,
    /// CPU time less GPU time, in nanoseconds.
    offset: Option<i64>,
}

impl GpuTimeline {
    /// Beyond this many frames that await their times, the profiler drops the newest.
    pub const PENDING_FRAMES: usize = 8;

    /// Notes that an encoder is complete and not yet submitted.
    pub fn recorded(&mut self) {
        self.recorded.get_or_insert_with(now);
    }

    pub fn end_frame(&mut self) {
        self.pending.truncate(Self::PENDING_FRAMES - 1);
        self.pending.push_back(self.recorded.take());
    }

    /// Hands the oldest frame's passes to whatever is listening.
    pub fn finished(&mut self, passes: &[PassTime]) {
        let Some(offset) = self.align(passes, now()) else { return };
        for pass in passes {
            let [start, end] =
                [pass.seconds.start, pass.seconds.end].map(|time| nanoseconds(time).saturating_add(offset));
            if Trace::is_recording() {
                let mark = Mark::Pass { nanoseconds: end.abs_diff(start) };
                Trace::record(pass.name.clone(), start.max(0) as u64, mark);
            }
            #[cfg(feature = "tracy")]
            send_to_tracy(&pass.name, start, end);
        }
    }

    fn align(&mut self, passes: &[PassTime], now: u64) -> Option<i64> {
        let recorded = self.pending.pop_front()??;
        let first = passes.iter().map(|pass| nanoseconds(pass.seconds.start)).min()?;
        let last = passes.iter().map(|pass| nanoseconds(pass.seconds.end)).max()?;
        let least = recorded as i64 - first;
        let most = now as i64 - last;
        Some(*self.offset.insert(self.offset.unwrap_or(least).max(least).min(most)))
    }
}

fn nanoseconds(seconds: f64) -> i64 {
    (seconds * 1e9).round() as i64
}

#[cfg(feature = "tracy")]
fn send_to_tracy(name: &str, start: i64, end: i64) {
    use tracy_client::{Client, GpuContext, GpuContextType};
    // One for all devices, since Tracy allows only 255 and they are all on the CPU's clock by now.
    static CONTEXT: std::sync::OnceLock<Option<GpuContext>> = std::sync::OnceLock::new();
    // Even an on-demand client queues GPU zones while nothing is connected.
    let Some(client) = Client::running().filter(|_| Client::is_connected()) else { return };
    let context = CONTEXT.get_or_init(|| {
        // The kind is only a label, but a Tracy that is built with assertions stops at `Invalid`.
        client.new_gpu_context(Some("Throng"), GpuContextType::Vulkan, now() as i64, 1.0).ok()
    });
    if let Some(Ok(mut span)) = context.as_ref().map(|context| context.span_alloc(name, "", file!(), line!()))
    {
        span.end_zone();
        span.upload_timestamp_start(start);
        span.upload_timestamp_end(end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_passes_count_once_and_gaps_not_at_all() {
        let pass = |seconds| PassTime { name: String::new(), stage: crate::profile::Stage::Other, seconds };
        assert_eq!(PassTime::busy_seconds(&[3.0..6.0, 1.0..4.0, 2.0..3.0, 8.0..9.0].map(pass)), 6.0);
    }

    #[test]
    fn passes_land_between_their_recording_and_their_reading() {
        let mut timeline = GpuTimeline::default();
        let mut offset = |recorded, start: f64, end: f64, read| {
            timeline.recorded = Some(recorded);
            timeline.end_frame();
            timeline.align(
                &[PassTime {
                    stage: crate::profile::Stage::Other,
                    name: "pose".into(),
                    seconds: start * 1e-9..end * 1e-9,
                }],
                read,
            )
        };
        // The GPU's clock is 5,000 ahead. The first frame waited 300 in the queue, the second 10.
        assert_eq!(offset(100, 5400.0, 5500.0, 600), Some(-5300));
        assert_eq!(offset(1000, 6010.0, 6100.0, 1200), Some(-5010));
        assert_eq!(offset(2000, 7500.0, 7600.0, 2700), Some(-5010));
        // The clocks have drifted by 100.
        assert_eq!(offset(3000, 8110.0, 8200.0, 3105), Some(-5095));
    }
}
