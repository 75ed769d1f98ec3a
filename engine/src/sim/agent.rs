//! The component that makes an entity a member of the crowd.

use crate::Layers;

/// A character that was added to a [`Simulation`](crate::Simulation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CharacterId(pub(super) u32);

/// Makes an entity a member of the crowd. Spawn and despawn it in any frame, as any hecs entity.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Agent {
    pub(super) character: CharacterId,
    /// Its place in its character's arrays, which it keeps while hecs moves its row. Valid only if
    /// that place names this entity.
    pub(super) number: u32,
    /// What it plays. A [controller](crate::animation) beside it overwrites this in every step.
    pub layers: Layers,
}

impl Agent {
    /// An agent that holds the start of its character's first clip.
    pub fn new(character: CharacterId) -> Self {
        Self { layers: Layers::default(), character, number: u32::MAX }
    }

    /// Its character.
    pub fn character(&self) -> CharacterId {
        self.character
    }
}
