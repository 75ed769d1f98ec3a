//! The component that makes an entity a member of the crowd.

use crate::Layers;

/// A character that was added to a [`Simulation`](crate::Simulation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CharacterId(pub(crate) u32);

/// Makes an entity a member of the crowd. Spawn and despawn it in any frame, as any hecs entity.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Agent {
    pub(super) character: CharacterId,
    /// Its slot in its character's table, which it keeps while hecs moves its row. Valid only if
    /// that slot names this entity.
    pub(super) slot: u32,
    /// What it plays. A [controller](crate::animation) beside it overwrites this in every step.
    pub layers: Layers,
}

impl Agent {
    /// An agent that holds the start of its character's first clip.
    pub fn new(character: CharacterId) -> Self {
        Self { layers: Layers::default(), character, slot: u32::MAX }
    }

    /// Its character.
    pub fn character(&self) -> CharacterId {
        self.character
    }
}
