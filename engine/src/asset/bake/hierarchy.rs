//! The raw joints in an order that puts parents first.

use glam::Affine3A;

use crate::asset::RawJoint;
use crate::{Error, Result};

pub(in crate::asset) struct Hierarchy {
    pub parents: Vec<Option<usize>>,
    /// Depth first, so that a limb's joints are neighbours.
    pub order: Vec<usize>,
}

impl Hierarchy {
    pub fn new(joints: &[RawJoint]) -> Result<Self> {
        let parents: Vec<_> = joints.iter().map(|joint| joint.parent).collect();
        let mut children = vec![Vec::new(); parents.len()];
        let mut stack = Vec::new();
        for (joint, parent) in parents.iter().enumerate().rev() {
            parent.map_or(&mut stack, |parent| &mut children[parent]).push(joint);
        }
        let mut order = Vec::with_capacity(parents.len());
        while let Some(joint) = stack.pop() {
            order.push(joint);
            stack.append(&mut children[joint]);
        }
        // Children that were never taken hang from a cycle, and enough steps up from there end on it.
        if let Some(stranded) = children.iter().position(|children| !children.is_empty()) {
            let joint = parents.iter().fold(stranded, |joint, _| parents[joint].unwrap_or(joint));
            return Err(Error::Invalid(format!(
                "joint {joint} ({:?}) is its own ancestor",
                joints[joint].name
            )));
        }
        Ok(Self { parents, order })
    }

    /// Each joint's transform to the model's space, given those to its parent's.
    pub fn models(&self, local: impl Fn(usize) -> Affine3A) -> Vec<Affine3A> {
        let mut models = vec![Affine3A::IDENTITY; self.parents.len()];
        for &joint in &self.order {
            models[joint] =
                self.parents[joint].map_or(Affine3A::IDENTITY, |parent| models[parent]) * local(joint);
        }
        models
    }

    /// Raises each joint's value to the highest of its descendants'.
    pub fn raise_to_descendants<T: Copy + PartialOrd>(&self, values: &mut [T]) {
        for &joint in self.order.iter().rev() {
            if let Some(parent) = self.parents[joint].filter(|parent| values[*parent] < values[joint]) {
                values[parent] = values[joint];
            }
        }
    }
}
