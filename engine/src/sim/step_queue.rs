//! The steps of the GPU path that wait for a renderer.

use crate::Result;
use crate::base::error::ensure;
use crate::resident::table::TableStep;
use crate::steering::flock::{Flock, FlockStep};
use crate::steering::records::Body;

const MOST_STEPS: usize = 4096;

/// The most steps of one agent that may wait. It keeps their submission far below the systems' GPU timeouts.
const MOST_AGENT_STEPS: u64 = 1 << 26;

/// All that a device needs to run one step.
#[derive(Debug)]
pub(crate) struct QueuedStep {
    pub number: u64,
    pub seconds: f32,
    /// False for one that only gives a new device the agents, and must leave them as they are.
    pub decides: bool,
    pub flock: Option<FlockStep>,
    /// Each with the index of its character.
    pub tables: Vec<(usize, TableStep)>,
}

#[derive(Debug, Default)]
pub(crate) struct StepQueue {
    /// Whether a device has the agents, or will once it has run the steps.
    pub on_device: bool,
    /// What the flock was before the first of all steps, until a device has it.
    pub first_bodies: Vec<Body>,
    pub steps: Vec<QueuedStep>,
    /// It also counts the steps in which only particles have work.
    waiting: usize,
    agent_steps: u64,
}

impl StepQueue {
    /// Refuses one more step if too many wait.
    pub fn check_room(&self) -> Result<()> {
        ensure!(
            self.waiting < MOST_STEPS && self.agent_steps < MOST_AGENT_STEPS,
            "{} steps are waiting for the GPU, which is as many as may; \
             call Renderer::advance or Renderer::prepare to run them",
            self.waiting
        );
        Ok(())
    }

    /// `particles` says whether they have queued a step of their own.
    pub fn push(&mut self, step: QueuedStep, particles: bool) {
        let pieces = u64::from(Flock::pieces(step.seconds).max(1));
        let steered = step.flock.as_ref().map_or(0, |flock| flock.agents as u64 * pieces);
        let residents: u64 = step.tables.iter().map(|(_, table)| table.needs.slots as u64).sum();
        self.agent_steps += steered.max(residents);
        self.waiting += usize::from(particles || steered + residents > 0);
        if steered + residents > 0 {
            self.steps.push(step);
        }
    }

    /// The waiting steps of one character's residents.
    pub fn steps_of(&self, character: usize) -> impl Iterator<Item = &TableStep> {
        let tables = self.steps.iter().flat_map(|step| &step.tables);
        tables.filter(move |(index, _)| *index == character).map(|(_, step)| step)
    }

    /// Takes out all that waits, which a renderer has recorded.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self { on_device: self.on_device, ..Self::default() })
    }

    /// Puts what was taken back at the front, since it never ran.
    pub fn put_back(&mut self, mut earlier: Self) {
        earlier.steps.append(&mut self.steps);
        earlier.waiting += self.waiting;
        earlier.agent_steps += self.agent_steps;
        *self = earlier;
    }
}
