//! A step of all a table's residents on the CPU paths.

use rayon::prelude::*;

use super::ResidentTable;
use crate::Result;
use crate::agents::table::{AgentTable, PAGE};
use crate::animation::Events;
use crate::pose::inputs::EditPage;
use crate::profile::zone;
use crate::resident::ResidentEvent;
use crate::resident::cue::{Cue, CueWatch};
use crate::steering::records::{Body, Signals};

/// What a page of residents leaves for the rest of the step.
struct PageOutcome {
    events: Vec<ResidentEvent>,
    cues: Vec<Cue>,
    /// For the bodies that they change.
    signals: Vec<(u32, Signals)>,
    outcome: Result<()>,
}

impl Default for PageOutcome {
    fn default() -> Self {
        Self { events: Vec::new(), cues: Vec::new(), signals: Vec::new(), outcome: Ok(()) }
    }
}

impl PageOutcome {
    fn and(mut self, later: Self) -> Self {
        self.events.extend(later.events);
        self.cues.extend(later.cues);
        self.signals.extend(later.signals);
        self.outcome = self.outcome.and(later.outcome);
        self
    }
}

impl ResidentTable {
    /// Runs every resident through step number `step`, after steering has moved the `bodies`.
    pub fn advance(
        &mut self,
        step: u64,
        seconds: f32,
        bodies: &mut [Body],
        events: &mut Vec<ResidentEvent>,
        (watch, cues): (CueWatch<'_>, &mut Vec<Cue>),
    ) -> Result<()> {
        self.advanced_on_cpu = true;
        if self.states.is_empty() {
            return Ok(());
        }
        zone!(Animate, "control residents");
        let AgentTable { instances, layers, pages, edits, revision, .. } = &mut self.agents;
        edits.resize_with(pages.len(), EditPage::default);
        let columns = (
            self.states.par_chunks_mut(PAGE),
            instances.par_chunks_mut(PAGE),
            layers.par_chunks_mut(PAGE),
            pages,
            edits,
        );
        let outcomes = columns.into_par_iter().enumerate().map(
            |(page_index, (states, instances, layers, changes, edits))| {
                zone!("control batch");
                let mut page = PageOutcome::default();
                let mut passed = Events::default();
                edits.clear();
                for (index, ((state, instance), layers)) in
                    states.iter_mut().zip(instances).zip(layers).enumerate()
                {
                    let Some(state) = state else { continue };
                    let body = state.body(bodies);
                    let mut outcome = state.advance(
                        self.character.clips(),
                        seconds,
                        body,
                        (&mut passed, !watch.names.is_empty()),
                        layers,
                    );
                    changes.write(*revision, instance, state.instance());
                    if let Some(goals) = &state.goals {
                        let append = |edits: &mut _| {
                            goals.ik.append_edits(
                                &self.character,
                                &state.transform,
                                self.heights.as_ref(),
                                edits,
                            )
                        };
                        outcome = outcome.and(edits.append(index, append));
                    }
                    if let Some((steering, body)) = state.steering.zip(body) {
                        let signals = state.signals(body, &passed);
                        page.signals.extend(body.awaits(signals).then_some((steering.body, signals)));
                    }
                    page.cues.extend(watch.cues(page_index * PAGE + index, state.transform, &passed));
                    if let Some(entity) = state.listener {
                        page.events.extend(passed.drain().map(|event| ResidentEvent { step, entity, event }));
                    }
                    passed.clear();
                    if outcome.is_err() {
                        page.outcome = page.outcome.and(outcome);
                    }
                }
                page
            },
        );
        let all = outcomes.reduce(PageOutcome::default, PageOutcome::and);
        for (body, signals) in all.signals {
            bodies[body as usize].take_signals(signals);
        }
        events.extend(all.events);
        cues.extend(all.cues);
        all.outcome
    }
}
