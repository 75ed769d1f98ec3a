//! Takes back a frame that never reaches the device, such as one whose `prepare` failed.
//!
//! Recording changes no particle: that happens when the encoder is submitted. So until then, the buffers of before
//! the frame and the steps that it took from the queues are all that is needed.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::Twin;
use crate::particles::step::Step;
use crate::particles::troupe::{Holder, Troupe};

#[derive(Debug)]
pub(super) struct Undo {
    twins: HashMap<u64, Twin>,
    taken: Vec<Taken>,
    /// The encoder has the only other reference, and sets it once its work is done.
    finished: Arc<OnceLock<()>>,
}

#[derive(Debug)]
struct Taken {
    serial: u64,
    holder: Holder,
    steps: Vec<Step>,
}

impl Undo {
    pub fn new(encoder: &wgpu::CommandEncoder, twins: &HashMap<u64, Twin>) -> Self {
        let finished = Arc::new(OnceLock::new());
        let shared = Arc::clone(&finished);
        encoder.on_submitted_work_done(move || *shared.get_or_init(|| ()));
        Self { twins: twins.clone(), taken: Vec::new(), finished }
    }

    /// Empties the troupe's queue, for the device to carry out.
    pub fn take_steps(&mut self, troupe: &mut Troupe) -> &[Step] {
        if troupe.queued.is_empty() {
            return &[];
        }
        let holder = std::mem::replace(&mut troupe.holder, Holder::Device);
        &self
            .taken
            .push_mut(Taken { serial: troupe.serial, holder, steps: std::mem::take(&mut troupe.queued) })
            .steps
    }

    /// `None` unless the encoder has been dropped without being submitted.
    pub fn if_abandoned(mut self) -> Option<Self> {
        Arc::get_mut(&mut self.finished).is_some_and(|finished| finished.get().is_none()).then_some(self)
    }

    /// Puts the steps back at the front of their queues, and returns the buffers that they start from.
    pub fn apply(self, troupes: &mut [Troupe]) -> HashMap<u64, Twin> {
        for Taken { serial, holder, steps } in self.taken {
            if let Some(troupe) = troupes.iter_mut().find(|troupe| troupe.serial == serial) {
                troupe.holder = holder;
                troupe.queued.splice(..0, steps);
            }
        }
        self.twins
    }
}
