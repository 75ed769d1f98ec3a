//! Takes in what the device has sent back: bodies, reports and events.

use crate::Character;
use crate::resident::report::{EventRecord, ReportInputs};
use crate::resident::{Report, ResidentEvent};
use crate::sim::{CharacterId, Simulation};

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

impl Simulation {
    /// Nothing waits for what is still on its way.
    pub(in crate::sim) fn take_arrivals(&mut self) {
        let Some(copy) = &mut self.device else { return };
        if let Some((bodies, request)) = copy.bodies.latest() {
            self.steering.take_report(&request, &bodies);
        }
        if let Some((records, ReportRequest { step, watched })) = copy.reports.latest() {
            for (record, (character, slot, inputs)) in records.iter().zip(watched) {
                let generation = inputs.generation;
                let report = Report::from_record(step, record, inputs).ok();
                if let Some((herd, report)) = self.herds.get_mut(character).zip(report) {
                    herd.residents.take_report(slot, generation, report);
                }
            }
        }
        let residents = &mut self.residents;
        let mut take_events = |list: &[EventRecord], request: EventRequest| {
            let count = bytemuck::cast_slice::<_, u32>(list)[0] as usize;
            let events = list[1..].iter().take(count).filter_map(|record| {
                let (step, character) = request.origins.get(record.origin as usize)?;
                ResidentEvent::from_record(*step, character, record)
            });
            residents.arrived.extend(events);
            residents.lost_events += count.saturating_sub(request.capacity);
        };
        while copy.events.take_oldest(&mut take_events) {}
    }
}
