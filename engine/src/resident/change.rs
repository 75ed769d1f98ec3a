//! What residents' methods ask for, on its way to the next step.

use std::sync::{Arc, Mutex, PoisonError};

use hecs::Entity;

use super::ResidentSpec;
use crate::animation::Fade;
use crate::ik::Ik;
use crate::steering::Goal;
use crate::steering::traits::Traits;
use crate::{Opacity, Playback, Tint, Transform};

/// Its values have been checked.
#[derive(Debug)]
pub(crate) enum Change {
    Join(Box<ResidentSpec>),
    Leave,
    Transform(Transform),
    Tint(Tint),
    Variant(Option<u16>),
    Opacity(Opacity),
    Play(Playback),
    Rate(f32),
    Blend(f32),
    Speed(f32),
    Goal(Goal),
    /// The bits to replace, and their values.
    Traits(u32, Traits),
    Parameter {
        index: usize,
        value: f32,
    },
    Trigger {
        index: usize,
    },
    Enter {
        region: usize,
        state: usize,
        fade: Fade,
    },
    Ik(Option<Arc<Ik>>),
    Watch(bool),
    Listen(Option<Entity>),
}

/// Which resident of a simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub character: u32,
    /// It stays the same when the resident moves to another slot.
    pub id: u32,
}

/// Shared by a simulation and all its residents.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChangeQueue(Arc<Mutex<Vec<(Address, Change)>>>);

impl ChangeQueue {
    pub fn push(&self, address: Address, change: Change) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((address, change));
    }

    /// All that was pushed since the last call, in order.
    pub fn take(&self) -> Vec<(Address, Change)> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Whether it is a clone of `other`.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
