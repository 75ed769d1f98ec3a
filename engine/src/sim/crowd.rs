//! The agents of each character: those that are entities with an `Agent`, and the residents.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use hecs::Entity;

use super::{Agent, CharacterId};
use crate::agents::table::AgentTable;
use crate::base::slots::Slots;
use crate::navigation::HeightMap;
use crate::pose::Palettes;
use crate::resident::table::ResidentTable;
use crate::{Character, Error, Result, Skinning};

pub(super) const UNKNOWN_CHARACTER: &str = "the character was removed, or was added to another simulation";

static SERIALS: AtomicU64 = AtomicU64::new(0);

/// The crowd of one character.
pub(crate) struct CharacterAgents {
    pub character: Character,
    /// Tells it from the crowds of other simulations, and from itself with another character.
    pub serial: u64,
    /// Whether its agents are left out of every count.
    pub is_scenery: bool,
    /// The agents that are entities.
    pub table: AgentTable,
    /// Who has each slot of that table.
    pub entities: Vec<Option<Entity>>,
    pub entity_slots: Slots,
    /// By slot: whether this step's scan has found that the table needs nothing new of the agent.
    pub unchanged: Vec<AtomicBool>,
    pub residents: ResidentTable,
    /// For each of its [tables](Self::tables), once a host has asked: every agent's matrices, and the revision
    /// that they are for.
    pub palettes: [Option<(Palettes, u64)>; 2],
}

impl CharacterAgents {
    /// The indices of the two kinds of agent among its [tables](Self::tables).
    pub const ENTITIES: usize = 0;
    pub const RESIDENTS: usize = 1;

    fn new(character: Character, is_scenery: bool) -> Self {
        Self {
            residents: ResidentTable::new(character.clone()),
            character,
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            is_scenery,
            table: AgentTable::default(),
            entities: Vec::new(),
            entity_slots: Slots::default(),
            unchanged: Vec::new(),
            palettes: [None, None],
        }
    }

    pub fn set_skinning(&mut self, skinning: Skinning) {
        if skinning != self.character.skinning() {
            self.character = self.character.with_skinning(skinning);
            self.serial = SERIALS.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// The agents and residents that the last step saw.
    pub fn count(&self) -> usize {
        self.entity_slots.in_use() + self.residents.count
    }

    pub fn tables(&self) -> [&AgentTable; 2] {
        [&self.table, &self.residents.agents]
    }

    /// The matrices of one table, unless a step has outdated them.
    pub fn current_palettes(&self, kind: usize) -> Option<&Palettes> {
        let (palettes, revision) = self.palettes[kind].as_ref()?;
        (*revision == self.tables()[kind].revision).then_some(palettes)
    }

    /// The slot of an agent that the last step saw.
    pub fn slot_of(&self, entity: Entity, agent: &Agent) -> Option<usize> {
        Some(agent.slot as usize).filter(|slot| self.entities.get(*slot) == Some(&Some(entity)))
    }
}

/// Every character's crowd. The id of one that was removed is never used again.
#[derive(Default)]
pub(crate) struct Crowds {
    all: Vec<Option<CharacterAgents>>,
    /// Of the ground, as the last step saw them. Feet and particles read them.
    pub heights: Option<HeightMap>,
}

impl Crowds {
    pub fn add(&mut self, character: Character, is_scenery: bool) -> CharacterId {
        self.all.push(Some(CharacterAgents::new(character, is_scenery)));
        CharacterId(self.all.len() as u32 - 1)
    }

    pub fn remove(&mut self, id: CharacterId) {
        self.all.get_mut(id.0 as usize).and_then(Option::take);
    }

    pub fn set_heights(&mut self, heights: Option<&HeightMap>) {
        self.heights = heights.cloned();
        self.iter_mut().for_each(|(_, crowd)| crowd.residents.heights = heights.cloned());
    }

    /// One more than the highest id.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub fn get(&self, id: CharacterId) -> Option<&CharacterAgents> {
        self.all.get(id.0 as usize)?.as_ref()
    }

    pub fn get_mut(&mut self, id: CharacterId) -> Option<&mut CharacterAgents> {
        self.all.get_mut(id.0 as usize)?.as_mut()
    }

    pub fn find_mut(&mut self, id: CharacterId) -> Result<&mut CharacterAgents> {
        self.get_mut(id).ok_or_else(|| Error::Invalid(UNKNOWN_CHARACTER.into()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (CharacterId, &CharacterAgents)> {
        self.all.iter().zip(0..).filter_map(|(crowd, id)| Some((CharacterId(id), crowd.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (CharacterId, &mut CharacterAgents)> {
        self.all.iter_mut().zip(0..).filter_map(|(crowd, id)| Some((CharacterId(id), crowd.as_mut()?)))
    }

    /// Those that the last step saw, without scenery.
    pub fn agents(&self) -> usize {
        self.iter().filter(|(_, crowd)| !crowd.is_scenery).map(|(_, crowd)| crowd.count()).sum()
    }
}
