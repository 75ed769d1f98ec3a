//! Places every child of the scene graph in the world, a generation at a time.

use hecs::{Entity, World};
use rayon::prelude::*;

use super::Agent;
use super::crowd::Crowds;
use crate::base::error::ensure;
use crate::base::parallel::entity_error;
use crate::ik::rotation_of;
use crate::kinematics::{Ik, Parent};
use crate::pose::probe::{Locals, Probe};
use crate::profile::zone;
use crate::{Error, JointId, Resident, Result, Transform};

/// Children in one rayon task.
const BATCH: usize = 256;

const NONE: u32 = u32::MAX;
/// Stand in for a depth: not yet known; on the way being walked; in or under a cycle.
const UNSEEN: u32 = u32::MAX;
const WALKING: u32 = u32::MAX - 1;
const CYCLIC: u32 = u32::MAX - 2;

struct Node {
    entity: Entity,
    parent: Parent,
    own: Transform,
    /// The parent's node, or [`NONE`] if that is no child itself.
    above: u32,
    depth: u32,
}

/// Working memory, kept between steps.
#[derive(Default)]
pub(super) struct SceneGraph {
    nodes: Vec<Node>,
    /// By the entity's id.
    indices: Vec<u32>,
    order: Vec<u32>,
    generation: Vec<Result<Option<Transform>>>,
}

impl SceneGraph {
    /// Places every child that can be placed, and reports one that cannot.
    pub fn update(&mut self, world: &mut World, crowds: &Crowds) -> Result<()> {
        self.nodes.clear();
        let children = world.query_mut::<(Entity, &Parent, Option<&Transform>)>().into_iter();
        self.nodes.extend(children.map(|(entity, parent, own)| {
            let mut parent = *parent;
            parent.placed = None;
            Node { entity, parent, own: own.copied().unwrap_or_default(), above: NONE, depth: UNSEEN }
        }));
        if self.nodes.is_empty() {
            return Ok(());
        }
        zone!(Animate, "attach");
        let mut outcome = self.sort();

        let view =
            world.view_mut::<(Option<&Transform>, Option<&Agent>, Option<&Ik>, hecs::Satisfies<&Resident>)>();
        let mut rest = &self.order[..];
        while let Some(first) = rest.first() {
            let (nodes, generation);
            nodes = &self.nodes;
            (generation, rest) = rest.split_at(
                rest.partition_point(|node| nodes[*node as usize].depth == nodes[*first as usize].depth),
            );
            let place = |index: &u32| {
                let node = &nodes[*index as usize];
                let Some((transform, agent, ik, resident)) = view.get(node.parent.entity()) else {
                    return Ok(None);
                };
                ensure!(
                    !resident,
                    "it cannot hang from a Resident, whose place only a report tells; use an Agent"
                );
                let above = nodes.get(node.above as usize).map(|above| &above.parent);
                let Some(mut frame) = Parent::resolve(above, transform) else { return Ok(None) };
                ensure!(frame.is_valid(), "its parent has the invalid {frame:?}");
                ensure!(node.own.is_valid(), "it has the invalid {:?}", node.own);
                if let Some(joint) = node.parent.joint() {
                    let model = joint_in_model(crowds, agent, ik, &frame, joint)?;
                    let rotation = rotation_of(model);
                    // A joint that is scaled to nothing has no rotation, and hides what it holds.
                    let (rotation, scale) =
                        if rotation.is_finite() { (rotation, 1.0) } else { (glam::Quat::IDENTITY, 0.0) };
                    frame = frame * Transform { position: model.translation.into(), rotation, scale };
                }
                Ok(Some(frame * node.own))
            };
            generation.par_iter().with_min_len(BATCH).map(place).collect_into_vec(&mut self.generation);
            for (index, placed) in generation.iter().zip(self.generation.drain(..)) {
                let above =
                    self.nodes.get(self.nodes[*index as usize].above as usize).map(|above| above.parent.root);
                let node = &mut self.nodes[*index as usize];
                node.parent.root = above.unwrap_or(node.parent.entity());
                match placed {
                    Ok(placed) => node.parent.placed = placed,
                    Err(error) => outcome = outcome.and(Err(entity_error(node.entity.id(), &error))),
                }
            }
        }
        for (parent, node) in world.query_mut::<&mut Parent>().into_iter().zip(&self.nodes) {
            *parent = node.parent;
        }
        outcome
    }

    /// Fills `order` with the nodes that hang from a root, parents first.
    fn sort(&mut self) -> Result<()> {
        let Self { nodes, indices, order, .. } = self;
        indices.resize(
            nodes.iter().map(|node| node.entity.id() as usize + 1).fold(indices.len(), usize::max),
            NONE,
        );
        nodes.iter().zip(0..).for_each(|(node, index)| indices[node.entity.id() as usize] = index);
        for index in 0..nodes.len() {
            // An index left from an earlier step names another entity, or none.
            let parent = nodes[index].parent.entity();
            let names_it =
                |above: &u32| nodes.get(*above as usize).is_some_and(|above| above.entity == parent);
            nodes[index].above = indices.get(parent.id() as usize).copied().filter(names_it).unwrap_or(NONE);
        }

        let mut outcome = Ok(());
        for start in 0..nodes.len() as u32 {
            order.clear();
            let mut at = start;
            while let Some(node) = nodes.get_mut(at as usize).filter(|node| node.depth == UNSEEN) {
                order.push(at);
                node.depth = WALKING;
                at = node.above;
            }
            let mut depth = nodes.get(at as usize).map_or(0, |node| node.depth);
            if depth == WALKING {
                outcome = outcome
                    .and(Err(entity_error(nodes[at as usize].entity.id(), &"its parents form a cycle")));
            }
            for index in order.iter().rev() {
                depth = (depth + 1).min(CYCLIC);
                nodes[*index as usize].depth = depth;
            }
        }
        order.clear();
        order.extend((0..nodes.len() as u32).filter(|index| nodes[*index as usize].depth != CYCLIC));
        order.sort_unstable_by_key(|index| nodes[*index as usize].depth);
        outcome
    }
}

/// Hands `read` the final pose of an agent that is at `place`.
pub(super) fn probe<T>(
    crowds: &Crowds,
    agent: Option<&Agent>,
    ik: Option<&Ik>,
    place: &Transform,
    read: impl FnOnce(&crate::Character, &mut Probe<'_>) -> Result<T>,
) -> Result<T> {
    let found = agent.and_then(|agent| Some((agent, &crowds.get(agent.character)?.character)));
    let (agent, character) =
        found.ok_or_else(|| Error::Invalid("only an agent of this simulation has joints".into()))?;
    Locals::with(|locals, edits| {
        ik.into_iter()
            .try_for_each(|ik| ik.append_edits(character, place, crowds.heights.as_ref(), edits))?;
        read(character, &mut Probe::new(character, &agent.layers, edits, locals)?)
    })
}

fn joint_in_model(
    crowds: &Crowds,
    agent: Option<&Agent>,
    ik: Option<&Ik>,
    place: &Transform,
    joint: JointId,
) -> Result<glam::Affine3A> {
    probe(crowds, agent, ik, place, |character, probe| Ok(probe.bone(character.bone(joint)?)))
}
