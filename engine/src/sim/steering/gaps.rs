//! Moves steered entities and their bodies to lower slots, so that the tables can shrink.

use hecs::{Without, World};

use super::Steering;
use crate::kinematics::Parent;
use crate::steering::Steer;

impl Steering {
    /// Has each entity whose body is at or past the flock's slot `end` take a lower one.
    pub(in crate::sim) fn move_bodies_below(&mut self, end: u32) {
        for slot in self.steered.iter_mut().filter(|slot| slot.entity.is_some() && slot.body >= end) {
            slot.body = self.flock.move_down(slot.body);
        }
        self.body_list.take();
    }

    /// Once most slots are gaps, moves the last entities into them. Every steered entity has its slot.
    pub(super) fn close_gaps(&mut self, world: &mut World, step: u64) {
        if !self.slots.is_sparse() {
            return;
        }
        let end = self.slots.in_use() as u32;
        for steer in
            world.query_mut::<Without<&mut Steer, &Parent>>().into_iter().filter(|steer| steer.slot >= end)
        {
            let from = steer.slot;
            steer.slot = self.slots.take();
            self.slots.give_back(from);
            let to = steer.slot as usize;
            self.steered.swap(from as usize, to);
            if self.on_device {
                // Reports that are on their way have another body at its new slot.
                self.known[to] = self.known[from as usize];
                self.steered[to].joined_in = step;
                self.changes.push((step, to));
            }
        }
        self.body_list.take();
    }
}
