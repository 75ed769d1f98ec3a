//! Copies the agents of one character from the `World` into flat arrays, where each keeps its place.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec3;
use hecs::{Entity, World};
use rayon::prelude::*;

use super::{Agent, CharacterId};
use crate::anim::{Baked, Palettes};
use crate::batches::blame;
use crate::crowd::Instance;
use crate::crowd::roster::{Changes, PAGE, Roster};
use crate::error::ensure;
use crate::kinematics::Parent;
use crate::profile::zone;
use crate::{Character, Layers, Opacity, Result, Skinning, Tint, Transform};

type Parts<'a> = (&'a Agent, Place<'a>, Look<'a>);
pub(super) type Place<'a> = (Option<&'a Parent>, Option<&'a Transform>);
type Look<'a> = (Option<&'a Tint>, Option<&'a Opacity>);

static SERIALS: AtomicU64 = AtomicU64::new(0);

pub(super) struct Herd {
    pub character: Character,
    /// Tells it from the herds of other simulations, and from itself with another character.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a renderer reads it"))]
    pub serial: u64,
    pub roster: Roster,
    /// Who has each place of the roster.
    pub entities: Vec<Option<Entity>>,
    pub agents: usize,
    /// Every agent's matrices, and the roster's revision that they are for, once a host has asked.
    pub palettes: Option<(Palettes, u64)>,
}

impl Herd {
    pub fn new(character: Character) -> Self {
        Self {
            character,
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            roster: Roster::default(),
            entities: Vec::new(),
            agents: 0,
            palettes: None,
        }
    }

    pub fn set_skinning(&mut self, skinning: Skinning) {
        if skinning != self.character.skinning() {
            self.character = self.character.with_skinning(skinning);
            self.serial = SERIALS.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// The matrices, unless a step has outdated them.
    pub fn current_palettes(&self) -> Option<&Palettes> {
        self.palettes
            .as_ref()
            .filter(|(_, revision)| *revision == self.roster.revision)
            .map(|(palettes, _)| palettes)
    }

    /// The place of an agent that the last step saw.
    pub fn place_of(&self, entity: Entity, agent: &Agent) -> Option<usize> {
        Some(agent.number as usize).filter(|number| self.entities.get(*number) == Some(&Some(entity)))
    }

    /// Rereads every known agent, and frees the places of those that are gone.
    fn refresh(&mut self, id: CharacterId, view: &hecs::View<'_, Parts<'_>>) -> Result<()> {
        self.roster.revision += 1;
        let Roster { instances, layers, pages, revision, .. } = &mut self.roster;
        let (baked, revision) = (self.character.baked(), *revision);
        let pages = (
            self.entities.par_chunks_mut(PAGE),
            instances.par_chunks_mut(PAGE),
            layers.par_chunks_mut(PAGE),
            pages,
        )
            .into_par_iter();
        let outcomes = pages.enumerate().map(|(page, (entities, instances, layers, changes))| {
            zone!("gather batch");
            let (mut agents, mut outcome) = (0, Ok(()));
            for (((number, place), instance), layers) in
                ((page * PAGE) as u32..).zip(entities).zip(instances).zip(layers)
            {
                let Some(entity) = *place else { continue };
                if let Some(parts) =
                    view.get(entity).filter(|(agent, ..)| (agent.character, agent.number) == (id, number))
                {
                    agents += 1;
                    if let Err(error) =
                        record(parts, baked, instance.base, (changes, revision), instance, layers)
                    {
                        outcome = outcome.and(Err(blame(entity.id(), &error)));
                    }
                } else {
                    *place = None;
                    changes.write(revision, instance, Instance { scale: 0.0, ..*instance });
                }
            }
            (agents, outcome)
        });
        let outcome;
        (self.agents, outcome) = outcomes.reduce(|| (0, Ok(())), |a, b| (a.0 + b.0, a.1.and(b.1)));
        outcome
    }

    /// Gives a new agent the first free place at or after `cursor`.
    fn admit(
        &mut self,
        cursor: &mut usize,
        entity: Entity,
        agent: &mut Agent,
        place: Place<'_>,
        look: Look<'_>,
    ) -> Result<()> {
        let number = *cursor + self.entities[*cursor..].iter().take_while(|place| place.is_some()).count();
        *cursor = number + 1;
        let Roster { instances, layers, pages, revision, .. } = &mut self.roster;
        if number == self.entities.len() {
            self.entities.push(None);
            instances.push(Instance::default());
            layers.push(Layers::default());
            pages.resize(self.entities.len().div_ceil(PAGE), Changes::default());
        }
        (self.entities[number], agent.number) = (Some(entity), number as u32);
        self.agents += 1;
        let generation = instances[number].base.wrapping_add(1);
        let changes = (&mut pages[number / PAGE], *revision);
        record(
            (agent, place, look),
            self.character.baked(),
            generation,
            changes,
            &mut instances[number],
            &mut layers[number],
        )
        .map_err(|error| blame(entity.id(), &error))
    }
}

/// Brings every herd up to date. An invalid agent is hidden, and one such is reported.
pub(super) fn gather(world: &mut World, herds: &mut [Herd]) -> Result<()> {
    zone!("gather");
    let view = world.view_mut::<Parts<'_>>();
    let mut outcome = herds
        .iter_mut()
        .zip(0..)
        .map(|(herd, id)| herd.refresh(CharacterId(id), &view))
        .fold(Ok(()), Result::and);

    let agents: usize = world
        .archetypes()
        .filter(|archetype| archetype.has::<Agent>())
        .map(|archetype| archetype.len() as usize)
        .sum();
    if agents > herds.iter().map(|herd| herd.agents).sum() {
        let mut cursors = vec![0; herds.len()];
        for (entity, agent, place, look) in world.query_mut::<(Entity, &mut Agent, Place<'_>, Look<'_>)>() {
            let id = agent.character.0 as usize;
            outcome = outcome.and(match herds.get_mut(id) {
                Some(herd) if herd.place_of(entity, agent).is_some() => Ok(()),
                Some(herd) => herd.admit(&mut cursors[id], entity, agent, place, look),
                None => Err(blame(entity.id(), &"its character was added to another simulation")),
            });
        }
    }
    outcome
}

#[inline]
fn record(
    (agent, (parent, own), (tint, opacity)): Parts<'_>,
    baked: &Baked,
    generation: u32,
    (changes, revision): (&mut Changes, u64),
    instance: &mut Instance,
    layers: &mut Layers,
) -> Result<()> {
    let transform = &Parent::resolve(parent, own).unwrap_or(Transform { scale: 0.0, ..Transform::IDENTITY });
    let outcome = check(agent, transform, baked);
    if outcome.is_ok() {
        let tint = tint.map_or(Vec3::ONE, |tint| tint.0);
        let opacity = opacity.map_or(1.0, |opacity| opacity.0);
        changes.write(
            revision,
            instance,
            Instance::new(transform.position, transform.rotation, transform.scale, tint, opacity, generation),
        );
        layers.set(&agent.layers);
    } else {
        changes.write(revision, instance, Instance { scale: 0.0, base: generation, ..*instance });
    }
    outcome
}

#[inline]
fn check(agent: &Agent, transform: &Transform, baked: &Baked) -> Result<()> {
    ensure!(
        transform.is_valid(),
        "a transform must be finite, with a unit rotation and no negative scale, but is {transform:?}"
    );
    baked.check(&agent.layers)
}
