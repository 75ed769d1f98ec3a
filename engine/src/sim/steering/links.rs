//! Tells the GPU which agents its steered bodies carry.

use hecs::World;
use rayon::prelude::*;

use super::Steering;
use crate::Transform;
use crate::agents::Instance;
use crate::agents::table::{AgentTable, Link, PAGE};
use crate::kinematics::Parent;
use crate::profile::zone;
use crate::sim::crowd::{CharacterAgents, Crowds};
use crate::steering::Steer;
use crate::steering::records::{facing_of, heading};

/// The frame of the body of a steered agent with this transform: level, and at height zero.
fn body_frame(transform: &Transform) -> Transform {
    Transform {
        position: transform.position.with_y(0.0),
        rotation: heading(facing_of(transform)),
        scale: 1.0,
    }
}

impl Steering {
    /// Links each steered agent, and each that hangs from one, to its body. Off the GPU path nothing is linked.
    pub(in crate::sim) fn link(&self, world: &mut World, crowds: &mut Crowds, on_device: bool) {
        if !on_device || self.steered.is_empty() {
            for (_, CharacterAgents { table, .. }) in
                crowds.iter_mut().filter(|(_, crowd)| !crowd.table.links.is_empty())
            {
                table.links = Vec::new();
                table
                    .pages
                    .iter_mut()
                    .for_each(|page| (page.moved, page.linked) = (table.revision, table.revision));
            }
            return;
        }
        zone!(Steer, "link");
        let view = world.view_mut::<(Option<&Steer>, Option<&Transform>, Option<&Parent>)>();
        let link = |entity| {
            let (steer, own, parent) = view.get(entity)?;
            let (steer, relative) = match parent {
                None => (steer?, Transform::at(glam::Vec3::Y * own?.position.y)),
                Some(parent) => {
                    let (steer, root, _) = view.get(parent.root)?;
                    (steer?, body_frame(root?).inverse()? * parent.placed?)
                }
            };
            let body = self.steered.get(steer.slot as usize).filter(|slot| slot.orders.is_some())?.body;
            let intent = &self.flock.intents[body as usize];
            let walks = if parent.is_none() && intent.gaits != 0 { Link::WALKS } else { 0 };
            Some(Link {
                carrier: (body + 1) | walks,
                position: relative.position.into(),
                rotation: Instance::pack_rotation(relative.rotation),
            })
        };
        for (_, CharacterAgents { table: AgentTable { links, pages, revision, .. }, entities, .. }) in
            crowds.iter_mut()
        {
            // A device may hold links from before this list was last emptied.
            pages
                .iter_mut()
                .skip(links.len() / PAGE)
                .filter(|_| links.len() < entities.len())
                .for_each(|page| page.linked = *revision);
            links.resize(entities.len(), Link::default());
            (links.par_chunks_mut(PAGE), entities.par_chunks(PAGE), pages).into_par_iter().for_each(
                |(links, entities, changes)| {
                    for (old, entity) in links.iter_mut().zip(entities) {
                        let new = entity.and_then(link).unwrap_or_default();
                        if new != *old {
                            // One that is let go needs the CPU's place again.
                            changes.moved = if new.carrier == 0 { *revision } else { changes.moved };
                            *old = new;
                            changes.linked = *revision;
                        }
                    }
                },
            );
        }
    }
}
