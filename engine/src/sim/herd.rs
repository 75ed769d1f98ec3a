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
use crate::kinematics::Parent;
use crate::profile::zone;
use crate::resident::table::ResidentTable;
use crate::slots::fit_column;
use crate::{Character, Error, Layers, Opacity, Result, Skinning, Tint, Transform};

type Parts<'a> = (&'a Agent, Place<'a>, Look<'a>);
pub(super) type Place<'a> = (Option<&'a Parent>, Option<&'a Transform>);
type Look<'a> = (Option<&'a Tint>, Option<&'a Opacity>);

const UNKNOWN_CHARACTER: &str = "the character was removed, or was added to another simulation";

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
    pub residents: ResidentTable,
    /// For each of its [rosters](Self::rosters), once a host has asked: every agent's matrices, and the revision
    /// that they are for.
    pub palettes: [Option<(Palettes, u64)>; 2],
}

/// Every character's herd. The id of one that was removed is never used again.
#[derive(Default)]
pub(super) struct Herds(Vec<Option<Herd>>);

impl Herds {
    pub fn add(&mut self, character: Character) -> CharacterId {
        self.0.push(Some(Herd::new(character)));
        CharacterId(self.0.len() as u32 - 1)
    }

    pub fn remove(&mut self, id: CharacterId) {
        self.0.get_mut(id.0 as usize).and_then(Option::take);
    }

    /// One more than the highest id.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn get(&self, id: CharacterId) -> Option<&Herd> {
        self.0.get(id.0 as usize)?.as_ref()
    }

    pub fn get_mut(&mut self, id: CharacterId) -> Option<&mut Herd> {
        self.0.get_mut(id.0 as usize)?.as_mut()
    }

    pub fn find_mut(&mut self, id: CharacterId) -> Result<&mut Herd> {
        self.get_mut(id).ok_or_else(|| Error::Invalid(UNKNOWN_CHARACTER.into()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (CharacterId, &Herd)> {
        self.0.iter().zip(0..).filter_map(|(herd, id)| Some((CharacterId(id), herd.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (CharacterId, &mut Herd)> {
        self.0.iter_mut().zip(0..).filter_map(|(herd, id)| Some((CharacterId(id), herd.as_mut()?)))
    }

    /// The agents and residents that the last step saw.
    pub fn agents(&self) -> usize {
        self.iter().map(|(_, herd)| herd.agents + herd.residents.count).sum()
    }
}

impl Herd {
    /// The places of the two kinds of agent among its [rosters](Self::rosters).
    pub const ENTITIES: usize = 0;
    pub const RESIDENTS: usize = 1;

    fn new(character: Character) -> Self {
        Self {
            residents: ResidentTable::new(character.clone()),
            character,
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            roster: Roster::default(),
            entities: Vec::new(),
            agents: 0,
            palettes: [None, None],
        }
    }

    pub fn set_skinning(&mut self, skinning: Skinning) {
        if skinning != self.character.skinning() {
            self.character = self.character.with_skinning(skinning);
            self.serial = SERIALS.fetch_add(1, Ordering::Relaxed);
        }
    }

    pub fn rosters(&self) -> [&Roster; 2] {
        [&self.roster, &self.residents.roster]
    }

    /// The matrices of one roster, unless a step has outdated them.
    pub fn current_palettes(&self, kind: usize) -> Option<&Palettes> {
        let (palettes, revision) = self.palettes[kind].as_ref()?;
        (*revision == self.rosters()[kind].revision).then_some(palettes)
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
        self.shrink();
        outcome
    }

    /// Cuts off the gaps at the end. Once three quarters of all places are gaps, it also cuts off agents, which
    /// are then admitted again.
    fn shrink(&mut self) {
        if self.entities.len() > PAGE.max(4 * self.agents) {
            for number in self.agents..self.entities.len() {
                if self.entities[number].take().is_some() {
                    self.agents -= 1;
                    self.roster.write(number, Instance { scale: 0.0, ..self.roster.instances[number] });
                }
            }
        }
        let used = self.entities.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        fit_column(&mut self.entities, used);
        self.roster.resize(used);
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
        if number == self.entities.len() {
            self.entities.push(None);
            self.roster.resize(self.entities.len());
        }
        let Roster { instances, layers, pages, revision, .. } = &mut self.roster;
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
pub(super) fn gather(world: &mut World, herds: &mut Herds) -> Result<()> {
    zone!("gather");
    let view = world.view_mut::<Parts<'_>>();
    let mut outcome = herds.iter_mut().map(|(id, herd)| herd.refresh(id, &view)).fold(Ok(()), Result::and);

    let agents: usize = world
        .archetypes()
        .filter(|archetype| archetype.has::<Agent>())
        .map(|archetype| archetype.len() as usize)
        .sum();
    if agents > herds.iter().map(|(_, herd)| herd.agents).sum() {
        let mut cursors = vec![0; herds.len()];
        for (entity, agent, place, look) in world.query_mut::<(Entity, &mut Agent, Place<'_>, Look<'_>)>() {
            let id = agent.character.0 as usize;
            outcome = outcome.and(match herds.get_mut(agent.character) {
                Some(herd) if herd.place_of(entity, agent).is_some() => Ok(()),
                Some(herd) => herd.admit(&mut cursors[id], entity, agent, place, look),
                None => Err(blame(entity.id(), &UNKNOWN_CHARACTER)),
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
    let tint = tint.copied().unwrap_or(Tint(Vec3::ONE));
    let opacity = opacity.copied().unwrap_or(Opacity(1.0));
    let outcome = check(agent, transform, tint, opacity, baked);
    if outcome.is_ok() {
        changes.write(
            revision,
            instance,
            Instance::new(
                transform.position,
                transform.rotation,
                transform.scale,
                tint.0,
                opacity.0,
                generation,
            ),
        );
        layers.set(&agent.layers);
    } else {
        changes.write(revision, instance, Instance { scale: 0.0, base: generation, ..*instance });
    }
    outcome
}

#[inline]
fn check(agent: &Agent, transform: &Transform, tint: Tint, opacity: Opacity, baked: &Baked) -> Result<()> {
    transform.check()?;
    tint.check()?;
    opacity.check()?;
    baked.check(&agent.layers)
}
