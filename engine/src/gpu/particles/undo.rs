//! Takes back a frame that never reaches the device, such as one whose `prepare` failed.
//!
//! Recording changes no particle: that happens when the encoder is submitted. So until then, the buffers of before
//! the frame and the steps that it took from the queues are all that is needed.

use std::collections::HashMap;

use super::batch::BatchBuffers;
use crate::gpu::Submission;
use crate::particles::runtime::batch::{EffectBatch, Holder};
use crate::particles::state::step::Step;

#[derive(Debug)]
pub(super) struct Undo {
    buffers: HashMap<u64, BatchBuffers>,
    taken: Vec<Taken>,
    submission: Submission,
}

#[derive(Debug)]
struct Taken {
    serial: u64,
    holder: Holder,
    steps: Vec<Step>,
}

impl Undo {
    pub fn new(encoder: &wgpu::CommandEncoder, buffers: &HashMap<u64, BatchBuffers>) -> Self {
        Self { buffers: buffers.clone(), taken: Vec::new(), submission: Submission::new(encoder) }
    }

    /// Empties the batch's queue, for the device to carry out.
    pub fn take_steps(&mut self, batch: &mut EffectBatch) -> &[Step] {
        if batch.queued.is_empty() {
            return &[];
        }
        let holder = std::mem::replace(&mut batch.holder, Holder::Device);
        &self
            .taken
            .push_mut(Taken { serial: batch.serial, holder, steps: std::mem::take(&mut batch.queued) })
            .steps
    }

    /// `None` unless the encoder has been dropped without being submitted.
    pub fn if_abandoned(mut self) -> Option<Self> {
        self.submission.dropped().then_some(self)
    }

    /// Puts the steps back at the front of their queues, and returns the buffers that they start from.
    pub fn apply(self, batches: &mut [EffectBatch]) -> HashMap<u64, BatchBuffers> {
        for Taken { serial, holder, steps } in self.taken {
            if let Some(batch) = batches.iter_mut().find(|batch| batch.serial == serial) {
                batch.holder = holder;
                batch.queued.splice(..0, steps);
            }
        }
        self.buffers
    }
}
