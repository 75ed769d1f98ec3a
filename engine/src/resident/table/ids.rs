//! Which slot each resident has, and moving residents down so that their table can shrink.

use std::collections::HashMap;

use super::ResidentTable;
use crate::agents::Instance;
use crate::base::slots::{Move, Slots};
use crate::resident::command::{CommandWriter, LOOK_PLANE};
use crate::steering::flock::Flock;

/// Hands out the ids that handles keep, each with a slot. An id is its slot until some resident has moved.
#[derive(Debug, Default)]
pub(crate) struct ResidentIds {
    ids: Slots,
    pub slots: Slots,
    /// The slot of each id that differs from it.
    displaced: HashMap<u32, u32>,
}

impl ResidentIds {
    pub fn take(&mut self) -> u32 {
        let id = self.ids.take();
        let slot = self.slots.take();
        self.set_slot(id, slot);
        id
    }

    #[inline]
    pub fn slot_of(&self, id: u32) -> u32 {
        self.displaced.get(&id).copied().unwrap_or(id)
    }

    pub(super) fn give_back(&mut self, id: u32) {
        self.slots.give_back(self.slot_of(id));
        self.ids.give_back(id);
        self.displaced.remove(&id);
        if self.displaced.capacity() / 4 > self.displaced.len() {
            self.displaced.shrink_to_fit();
        }
    }

    fn set_slot(&mut self, id: u32, slot: u32) {
        if id == slot {
            self.displaced.remove(&id);
        } else {
            self.displaced.insert(id, slot);
        }
    }
}

impl ResidentTable {
    /// Once most slots are gaps, moves the last residents into them. It precedes the changes of a step.
    pub fn close_gaps(&mut self) {
        // A device carries out the moves before the step's commands, which would name the old slots.
        if !self.ids.slots.is_sparse() || self.has_commands() {
            return;
        }
        self.agents.revision += 1;
        for from in self.ids.slots.in_use()..self.states.len() {
            let Some(state) = self.states[from].take() else { continue };
            let to = self.ids.slots.take();
            let from = from as u32;
            self.ids.set_slot(state.id, to);
            self.moves.push(Move { from, to });
            if let Some(report) = self.watched.remove(&from) {
                self.watched.insert(to, report);
            }
            self.agents.write(to as usize, state.instance());
            self.agents.write(from as usize, Instance::default());
            CommandWriter { commands: self.commands.as_mut(), slot: from }.write(LOOK_PLANE, [0; 4]);
            self.states[to as usize] = Some(state);
        }
        self.moves.iter().for_each(|moved| self.ids.slots.give_back(moved.from));
    }

    /// Has each steered resident whose body is at or past the flock's slot `end` take a lower one.
    pub fn move_bodies_below(&mut self, end: u32, flock: &mut Flock) {
        for (state, slot) in self.states.iter_mut().zip(0..) {
            let Some(state) = state else { continue };
            if let Some(steering) = state.steering.as_mut().filter(|steering| steering.body >= end) {
                steering.body = flock.move_down(steering.body);
                CommandWriter { commands: self.commands.as_mut(), slot }.write_look(state);
            }
        }
    }
}
