//! The system that takes the residents through a step.

use hecs::{Archetype, World};

use super::crowd::Crowds;
use super::{Agent, CharacterId, Emitter, Light};
use crate::animation::{Animator, Events, Locomotion, Mixer, RootMotion};
use crate::base::error::ensure;
use crate::base::parallel::entity_error;
use crate::curves::{Follower, Tracks};
use crate::kinematics::{Ik, Parent};
use crate::math::random;
use crate::particles::effect::rules::HAS_STRIKES;
use crate::profile::zone;
use crate::resident::change::{Address, Change, ChangeQueue};
use crate::resident::cue::{Cue, MOST_CUE_NAMES};
use crate::resident::table::TableStep;
use crate::resident::{Resident, ResidentEvent};
use crate::steering::flock::Flock;
use crate::steering::{Obstacle, Steer};
use crate::{Opacity, Playback, Result, Tint, Transform};

/// The random sequence that seeds animators.
pub(super) const ANIMATOR_SEEDS: u32 = 0x616e_696d;

#[derive(Default)]
pub(crate) struct Residents {
    pub queue: ChangeQueue,
    /// Taken from the queue, until they are carried out.
    changes: Vec<(Address, Change)>,
    /// Those that the last step delivered.
    pub events: Vec<ResidentEvent>,
    /// Those that have come from the device since.
    pub arrived: Vec<ResidentEvent>,
    /// How many did not fit the device's list, since a step last said so.
    pub lost_events: usize,
    /// The names of the clip events that particles wait for, and those that this step has passed on the CPU.
    pub cue_names: Vec<String>,
    pub cues: Vec<Cue>,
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

    /// Finds the clip events that the world's emitters wait for.
    pub fn watch_for_cues(&mut self, world: &mut World, crowds: &Crowds) -> Result<()> {
        self.cues.clear();
        self.cue_names.clear();
        if crowds.iter().all(|(_, crowd)| crowd.residents.states.is_empty()) {
            return Ok(());
        }
        let waiting =
            world.query_mut::<&Emitter>().into_iter().filter(|emitter| emitter.effect.has(HAS_STRIKES));
        for births in
            waiting.flat_map(|emitter| emitter.effect.emitters()).flat_map(|emitter| &emitter.on_event)
        {
            if !self.cue_names.contains(&births.name) {
                ensure!(
                    self.cue_names.len() < MOST_CUE_NAMES,
                    "the effects can wait for clip events of {MOST_CUE_NAMES} names, so {:?} has no births",
                    births.name
                );
                self.cue_names.push(births.name.clone());
            }
        }
        Ok(())
    }

    /// Carries out the changes taken. Returns the steps of the tables that a device follows.
    pub fn apply_changes(
        &mut self,
        crowds: &mut Crowds,
        flock: &mut Flock,
        seed: u64,
    ) -> Vec<(usize, TableStep)> {
        zone!(Animate, "commands");
        self.changed = self.changes.len();
        crowds.iter_mut().for_each(|(_, crowd)| crowd.residents.begin_changes());
        for (Address { character, id }, change) in std::mem::take(&mut self.changes) {
            if let Some(crowd) = crowds.get_mut(CharacterId(character)) {
                crowd.residents.apply(id, change, flock, random::key(seed, ANIMATOR_SEEDS ^ character));
            }
        }
        crowds
            .iter_mut()
            .filter_map(|(id, crowd)| Some((id.0 as usize, crowd.residents.end_changes()?)))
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
            RootMotion, Steer, Obstacle, Ik, Parent, Emitter, Light, Follower, Tracks
        );
        Some((*archetype.ids().first()?, component?))
    };
    match world.archetypes().filter(|archetype| archetype.has::<Resident>()).find_map(clash) {
        Some((entity, component)) => Err(entity_error(
            entity,
            &format_args!(
                "a Resident owns its place and its inputs, so it cannot have the component {component}"
            ),
        )),
        None => Ok(()),
    }
}
