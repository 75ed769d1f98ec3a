//! What a step of particles reads of the crowd and its ground.

use std::sync::Arc;

use crate::navigation::HeightMap;
use crate::particles::RawEmitter;
use crate::particles::state::step::Event;
use crate::particles::state::walls::WallGrid;
use crate::steering::grid::Grid;

/// What the crowd did in a step, as places for births.
#[derive(Debug, Default)]
pub(crate) struct CrowdEvents<'a> {
    pub strikes: Vec<Event>,
    /// The clip events that emitters wait for, by their names.
    pub cues: Vec<(&'a str, Vec<Event>)>,
}

impl CrowdEvents<'_> {
    pub const NONE: &'static CrowdEvents<'static> = &CrowdEvents { strikes: Vec::new(), cues: Vec::new() };

    /// Those at which an emitter has its births.
    pub fn of(&self, emitter: &RawEmitter) -> &[Event] {
        match &emitter.on_event {
            Some(births) => {
                self.cues.iter().find(|(name, _)| *name == births.name).map_or(&[], |(_, cues)| cues)
            }
            None if emitter.per_strike > 0 => &self.strikes,
            None => &[],
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    /// Of the simulation's step.
    pub number: u64,
    pub heights: Option<&'a HeightMap>,
    pub walls: Option<&'a Arc<WallGrid>>,
    /// `None` if there are no agents, or the device has them.
    pub crowd: Option<&'a Grid>,
    /// `None` while the device has them.
    pub events: Option<&'a CrowdEvents<'a>>,
}
