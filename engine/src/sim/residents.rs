//! The system that takes the residents through a step.

use hecs::{Archetype, World};

use super::herd::Herds;
use super::{Agent, CharacterId, Emitter, Simulation};
use crate::animation::{Animator, Events, Locomotion, Mixer, RootMotion};
use crate::batches::blame;
use crate::curves::{Follower, Tracks};
use crate::kinematics::{Ik, Parent};
use crate::math::random;
use crate::profile::zone;
use crate::resident::change::{Address, Change, ChangeQueue};
use crate::resident::table::TableStep;
use crate::resident::{Report, Resident, ResidentEvent, ResidentSpec};
use crate::steering::flock::Flock;
use crate::steering::{Obstacle, Steer};
use crate::{Opacity, Playback, Result, Tint, Transform};

/// The random sequence that seeds animators.
pub(super) const ANIMATOR_SEEDS: u32 = 0x616e_696d;

#[derive(Default)]
pub(super) struct Residents {
    queue: ChangeQueue,
    /// Taken from the queue, until they are carried out.
    changes: Vec<(Address, Change)>,
    /// Those that the last step delivered.
    pub events: Vec<ResidentEvent>,
    /// Those that have come from the device since.
    pub arrived: Vec<ResidentEvent>,
    /// How many did not fit the device's list, since a step last said so.
    pub lost_events: usize,
    /// The changes that the last step carried out.
    pub changed: usize,
}

impl Residents {
    /// Takes what has been queued. Returns whether any of it adds a steered resident.
    pub fn take_changes(&mut self) -> bool {
        let taken = self.queue.take();
        if self.changes.is_empty() {
            self.changes = taken;
        } else {
            self.changes.extend(taken);
        }
        self.changes.iter().any(|(_, change)| matches!(change, Change::Join(spec) if spec.steer.is_some()))
    }

    /// Carries out the changes taken. Returns the steps of the tables that a device follows.
    pub fn apply_changes(
        &mut self,
        herds: &mut Herds,
        flock: &mut Flock,
        seed: u64,
    ) -> Vec<(usize, TableStep)> {
        zone!("commands");
        self.changed = self.changes.len();
        herds.iter_mut().for_each(|(_, herd)| herd.residents.begin_changes());
        for (Address { character, slot }, change) in std::mem::take(&mut self.changes) {
            if let Some(herd) = herds.get_mut(CharacterId(character)) {
                herd.residents.apply(slot, change, flock, random::key(seed, ANIMATOR_SEEDS ^ character));
            }
        }
        herds
            .iter_mut()
            .filter_map(|(id, herd)| Some((id.0 as usize, herd.residents.end_changes()?)))
            .collect()
    }
}

/// Reports a resident beside a component that would not see it, or that it would ignore.
pub(super) fn check_neighbours(world: &World) -> Result<()> {
    macro_rules! first_of {
        ($archetype:expr, $($component:ident),+) => {
            None$(.or($archetype.has::<$component>().then_some(stringify!($component))))+
        };
    }
    let clash = |archetype: &Archetype| {
        let component = first_of!(
            archetype, Agent, Transform, Tint, Opacity, Playback, Locomotion, Mixer, Animator, Events,
            RootMotion, Steer, Obstacle, Ik, Parent, Emitter, Follower, Tracks
        );
        Some((*archetype.ids().first()?, component?))
    };
    match world.archetypes().filter(|archetype| archetype.has::<Resident>()).find_map(clash) {
        Some((entity, component)) => Err(blame(
            entity,
            &format_args!(
                "a Resident owns its place and its inputs, so it cannot have the component {component}"
            ),
        )),
        None => Ok(()),
    }
}

impl Simulation {
    /// Adds a [resident](crate::resident) from the next step on. It stays until the result is dropped.
    ///
    /// # Errors
    /// If the character is not this simulation's, or a resident of it cannot be as `spec` says.
    pub fn add_resident(&mut self, character: CharacterId, spec: ResidentSpec) -> Result<Resident> {
        let herd = self.herds.find_mut(character)?;
        spec.check(herd.character.baked())?;
        let address = Address { character: character.0, slot: herd.residents.slots.take() };
        Ok(Resident::new(address, &self.residents.queue, &herd.character, spec))
    }

    /// The latest news of a [watched](Resident::watch) resident. On the CPU paths that is of the last step. On the
    /// GPU path it is older by the host's frames in flight and one more, and there is none until the first comes.
    pub fn report(&self, resident: &Resident) -> Option<Report> {
        let herd = self.herd_of(resident)?;
        herd.residents.report(resident.address.slot, self.steps, &self.steering.flock.bodies)
    }

    /// The events of [listening](Resident::listen) residents that the last step delivered, in the order of their
    /// steps, their entities' ids and their times. Each is delivered once. The CPU paths deliver it in its own step,
    /// and the GPU path as late as a [report](Self::report).
    pub fn events(&self) -> &[ResidentEvent] {
        &self.residents.events
    }

    pub(super) fn herd_of(&self, resident: &Resident) -> Option<&super::herd::Herd> {
        self.herds
            .get(CharacterId(resident.address.character))
            .filter(|_| resident.queue.is(&self.residents.queue))
    }
}
