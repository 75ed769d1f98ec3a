//! Takes in what the device has sent back: bodies, reports, events and answers.

use crate::Character;
use crate::gpu::Readback;
use crate::resident::report::{EventRecord, ReportInputs, ReportRecord};
use crate::resident::{Report, ResidentEvent};
use crate::sim::steering::reports::BodyRequest;
use crate::sim::{CharacterId, Simulation};
use crate::steering::query::Hit;
use crate::steering::records::Body;

/// What the records of a list of reports are for.
#[derive(Debug)]
pub(super) struct ReportRequest {
    pub step: u64,
    pub watched: Vec<(CharacterId, u32, ReportInputs)>,
}

/// What the records of a list of events mean.
#[derive(Debug)]
pub(super) struct EventRequest {
    pub capacity: usize,
    /// For each `origin`, the step and the character.
    pub origins: Vec<(u64, Character)>,
}

/// What is on its way back from the device.
pub(super) struct Arrivals {
    pub bodies: Readback<Body, BodyRequest>,
    pub reports: Readback<ReportRecord, ReportRequest>,
    pub events: Readback<EventRecord, EventRequest>,
    /// Each with the number of its step.
    pub answers: Readback<Hit, u64>,
}

impl Default for Arrivals {
    fn default() -> Self {
        Self {
            bodies: Readback::default(),
            reports: Readback::default(),
            events: Readback::lossless(),
            answers: Readback::lossless(),
        }
    }
}

impl Arrivals {
    /// Gives the simulation what has come. Nothing waits for the rest.
    pub fn deliver(&mut self, simulation: &mut Simulation) {
        self.bodies.take_latest(|bodies, request| simulation.steering.take_report(&request, bodies));
        if let Some((records, ReportRequest { step, watched })) = self.reports.latest() {
            for (record, (character, _, inputs)) in records.iter().zip(watched) {
                let report = Report::from_record(step, record, inputs).ok();
                if let Some((crowd, report)) = simulation.crowds.get_mut(character).zip(report) {
                    crowd.residents.take_report(report);
                }
            }
        }
        while self.answers.take_oldest(|hits, step| simulation.steering.queries.receive(step, hits.to_vec()))
        {
        }
        let residents = &mut simulation.residents;
        let mut take_events = |list: &[EventRecord], request: EventRequest| {
            let count = bytemuck::cast_slice::<_, u32>(list)[0] as usize;
            let events = list[1..].iter().take(count).filter_map(|record| {
                let (step, character) = request.origins.get(record.origin as usize)?;
                ResidentEvent::from_record(*step, character, record)
            });
            residents.arrived.extend(events);
            residents.lost_events += count.saturating_sub(request.capacity);
        };
        while self.events.take_oldest(&mut take_events) {}
    }
}
