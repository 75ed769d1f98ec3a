//! The one pass over the columns of the ordinary agents: each follows its body and runs its controllers.
//!
//! On the GPU path the pass also finds what has changed. It comes first, and marks the entities whose intents and
//! whose rows of the table are current. Steering and gathering then read only the others.

use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

use hecs::{Entity, Or, Satisfies, World};

use super::Agent;
use super::control::{ControllerQuery, Controllers};
use super::crowd::{CharacterAgents, Crowds};
use super::gather::{Appearance, resolve_appearance};
use super::steering::Steering;
use crate::agents::{Instance, Link};
use crate::base::parallel::{BATCH, entity_error, spread};
use crate::curves::Follower;
use crate::kinematics::Parent;
use crate::profile::zone;
use crate::steering::Steer;
use crate::{Result, Transform};

/// If more than one in so many entities changed, a second pass on all threads replaces looking each one up.
const ENTITIES_PER_LOOK_UP: usize = 32;

type Components<'a> = (
    Entity,
    Or<&'a mut Agent, &'a mut Steer>,
    Option<&'a mut Transform>,
    ControllerQuery<'a>,
    Appearance<'a>,
    Satisfies<&'static Parent>,
    Option<&'a Follower>,
);

/// The same, by name.
struct ScanRow<'a> {
    entity: Entity,
    agent: Option<&'a mut Agent>,
    /// `None` for a child, which is not steered.
    steer: Option<&'a mut Steer>,
    transform: Option<&'a mut Transform>,
    controllers: Controllers<'a>,
    appearance: Appearance<'a>,
    follower: Option<&'a Follower>,
}

impl<'a> ScanRow<'a> {
    #[inline(always)]
    fn new((entity, either, transform, controllers, appearance, is_child, follower): ScanItem<'a>) -> Self {
        let (agent, steer) = either.split();
        let steer = steer.filter(|_| !is_child);
        Self {
            entity,
            agent,
            steer,
            transform,
            controllers: Controllers::new(controllers),
            appearance,
            follower,
        }
    }
}

type ScanItem<'a> = <Components<'static> as hecs::Query>::Item<'a>;

/// What one step's pass reads.
pub(super) struct Scan<'a> {
    pub crowds: &'a Crowds,
    pub steering: &'a Steering,
    pub seconds: f32,
    /// The age of the device's last report, at the start of the step.
    pub delay: f32,
    /// Seeds the animators.
    pub key: u32,
}

impl Scan<'_> {
    /// Updates every entity. Steering has taken its step.
    pub fn update_all(&self, world: &mut World) -> Result<()> {
        zone!(Animate, "control");
        self.update_where(world, |_| true)
    }

    fn update_where(&self, world: &mut World, is_due: impl Fn(Entity) -> bool + Sync) -> Result<()> {
        spread(world.query_mut::<Components<'_>>().into_iter_batched(BATCH), |batch| {
            let mut outcome = Ok(());
            for item in batch.filter(|(entity, ..)| is_due(*entity)) {
                if let Err(error) = self.update(ScanRow::new(item), false) {
                    outcome = outcome.and(Err(error));
                }
            }
            outcome
        })
    }

    /// On the GPU path, before steering's step: updates all but the entities whose intents must change, and
    /// returns those.
    pub fn update_unchanged(&self, world: &mut World) -> (Vec<Entity>, Result<()>) {
        zone!(Animate, "control");
        let all_changed = Mutex::new(Vec::new());
        let outcome = spread(world.query_mut::<Components<'_>>().into_iter_batched(BATCH), |batch| {
            let mut changed = Vec::new();
            let mut outcome = Ok(());
            for item in batch {
                let row = ScanRow::new(item);
                if !self.confirm_intent(&row) {
                    changed.push(row.entity);
                } else if let Err(error) = self.update(row, true) {
                    outcome = outcome.and(Err(error));
                }
            }
            all_changed.lock().unwrap_or_else(PoisonError::into_inner).append(&mut changed);
            outcome
        });
        let mut changed = all_changed.into_inner().unwrap_or_else(PoisonError::into_inner);
        changed.sort_unstable_by_key(|entity| entity.id());
        (changed, outcome)
    }

    /// Updates those entities, which are in the order of their ids, after steering's step.
    pub fn update_changed(&self, world: &mut World, changed: &[Entity]) -> Result<()> {
        zone!(Animate, "control");
        let Some(last) = changed.last() else { return Ok(()) };
        if changed.len() > world.len() as usize / ENTITIES_PER_LOOK_UP {
            let mut is_changed = vec![false; last.id() as usize + 1];
            changed.iter().for_each(|entity| is_changed[entity.id() as usize] = true);
            return self.update_where(world, |entity| is_changed.get(entity.id() as usize) == Some(&true));
        }
        let mut view = world.view_mut::<Components<'_>>();
        let update = |entity: &Entity| {
            view.get_mut(*entity).map_or(Ok(()), |item| self.update(ScanRow::new(item), false))
        };
        changed.iter().map(update).fold(Ok(()), Result::and)
    }

    /// True also for an entity that is not steered.
    #[inline(always)]
    fn confirm_intent(&self, row: &ScanRow<'_>) -> bool {
        let Some(steer) = row.steer.as_deref() else { return true };
        let walks = row.controllers.locomotion.as_deref().zip(row.agent.as_deref());
        self.steering.confirm(
            row.entity,
            (steer, row.transform.as_deref(), walks, row.controllers.animator.as_deref()),
        )
    }

    /// With `may_mark`, its intent is unchanged, and its agent is marked if the table is current too.
    #[inline(always)]
    fn update(&self, row: ScanRow<'_>, may_mark: bool) -> Result<()> {
        let ScanRow { entity, agent, mut steer, mut transform, mut controllers, appearance, follower } = row;
        if let Some((steer, transform)) = steer.as_deref_mut().zip(transform.as_deref_mut()) {
            self.steering.follow(
                steer,
                transform,
                controllers.locomotion.as_deref_mut(),
                self.delay,
                self.seconds,
            );
        }
        if let Some((legs, follower)) = controllers.locomotion.as_mut().zip(follower) {
            legs.speed = follower.speed();
        }
        let Some(agent) = agent else { return Ok(()) };
        // Gathering reports an agent of another simulation.
        let Some(crowd) = self.crowds.get(agent.character) else { return Ok(()) };
        let scale = transform.as_ref().map_or(1.0, |transform| transform.scale);
        let arrived = steer.as_deref().is_some_and(Steer::arrived);
        // Root motion has yet to move it.
        let may_mark = may_mark && controllers.root.is_none();
        controllers
            .advance(
                crowd.character.clips(),
                self.seconds,
                scale,
                self.key ^ entity.id(),
                arrived,
                &mut agent.layers,
            )
            .map_err(|error| entity_error(entity.id(), &error))?;

        if let Some((steer, transform)) = steer.zip(transform).filter(|_| may_mark)
            && let Some(link) = self.steering.own_link(steer, transform)
            && let Some(slot) = crowd.slot_of(entity, agent)
            && only_walks(crowd, slot, agent, link)
            && looks_the_same(crowd, slot, transform, appearance)
        {
            crowd.unchanged[slot].store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

/// Whether the agent plays nothing but its gaits, now and in the table. The device then works out its place and
/// its layers from its body.
#[inline(always)]
fn only_walks(crowd: &CharacterAgents, slot: usize, agent: &Agent, link: Link) -> bool {
    let summary = crowd.table.summaries[slot];
    link.carrier & Link::WALKS != 0
        && crowd.table.links.get(slot) == Some(&link)
        && (agent.layers.as_slice().len(), agent.layers.is_plain()) == (2, true)
        && (summary.count, summary.mixed) == (2, false)
}

#[inline(always)]
fn looks_the_same(
    crowd: &CharacterAgents,
    slot: usize,
    transform: &Transform,
    appearance: Appearance<'_>,
) -> bool {
    let (tint, opacity) = resolve_appearance(appearance);
    let instance = &crowd.table.instances[slot];
    let variant = crowd.character.baked().variant_index(appearance.2.copied());
    variant.is_ok_and(|variant| instance.scale == Instance::pack_scale(transform.scale, variant))
        && instance.tint == Instance::pack_tint(tint.0, opacity.0)
        && tint.check().is_ok()
        && opacity.check().is_ok()
}
