//! Tells what became of an encoder that the engine recorded into and the host owns.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Debug)]
pub(crate) struct Submission(Arc<AtomicBool>);

impl Submission {
    pub fn new(encoder: &wgpu::CommandEncoder) -> Self {
        let finished = Arc::new(AtomicBool::new(false));
        let held_by_encoder = Arc::clone(&finished);
        encoder.on_submitted_work_done(move || held_by_encoder.store(true, Ordering::Release));
        Self(finished)
    }

    /// Whether the device has run it, as of the last poll.
    pub fn finished(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }

    /// Whether it was dropped and not submitted.
    pub fn dropped(&mut self) -> bool {
        Arc::get_mut(&mut self.0).is_some_and(|finished| !*finished.get_mut())
    }
}
