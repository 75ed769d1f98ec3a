//! Adding residents, and reading their reports and events.

use super::Simulation;
use crate::resident::change::Address;
use crate::resident::{Report, Resident, ResidentEvent, ResidentSpec};
use crate::sim::crowd::CharacterAgents;
use crate::{CharacterId, Result};

impl Simulation {
    /// Adds a [resident](crate::resident) from the next step on. It stays until the result is dropped.
    ///
    /// # Errors
    /// If the character is not this simulation's, or a resident of it cannot be as `spec` says.
    pub fn add_resident(&mut self, character: CharacterId, spec: ResidentSpec) -> Result<Resident> {
        let crowd = self.crowds.find_mut(character)?;
        spec.check(crowd.character.baked())?;
        let address = Address { character: character.0, id: crowd.residents.ids.take() };
        Ok(Resident::new(address, &self.residents.queue, &crowd.character, spec))
    }

    /// The latest news of a [watched](Resident::watch) resident. On the CPU paths that is of the last step. On the
    /// GPU path it is older by the host's frames in flight and one more, and there is none until the first comes.
    pub fn report(&self, resident: &Resident) -> Option<Report> {
        let crowd = self.crowd_of(resident)?;
        crowd.residents.report(resident.address.id, self.steps, &self.steering.flock.bodies)
    }

    /// The events of [listening](Resident::listen) residents that the last step delivered, in the order of their
    /// steps, their entities' ids and their times. Each is delivered once. The CPU paths deliver it in its own step,
    /// and the GPU path as late as a [report](Self::report).
    pub fn events(&self) -> &[ResidentEvent] {
        &self.residents.events
    }

    pub(super) fn crowd_of(&self, resident: &Resident) -> Option<&CharacterAgents> {
        self.crowds
            .get(CharacterId(resident.address.character))
            .filter(|_| resident.queue.is(&self.residents.queue))
    }
}
