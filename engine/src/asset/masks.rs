//! Finds joints by name, and makes masks from them.

use super::bake::check;
use super::bake::hierarchy::Hierarchy;
use super::{RawCharacter, RawMask};
use crate::Result;

impl RawCharacter {
    /// The index of the joint called `name`, in any letter case.
    ///
    /// # Errors
    /// If there is none; the message offers the nearest names.
    pub fn find_joint(&self, name: &str) -> Result<usize> {
        let named = self.joints.iter().zip(0..).filter(|(joint, _)| !joint.name.is_empty());
        crate::base::names::choose("joint", name, named.map(|(joint, index)| (&*joint.name, index)))
    }

    /// Appends a mask. Each of `weights` holds for the named joint and all that hangs from it, down to
    /// the next one named. Other joints get zero.
    ///
    /// # Errors
    /// If a joint does not exist, a weight is not from 0 to 1, or the joints are no hierarchy.
    pub fn add_mask(&mut self, name: impl Into<String>, weights: &[(&str, f32)]) -> Result<()> {
        check::joints(self)?;
        let mut given = vec![None; self.joints.len()];
        for (joint, weight) in weights {
            given[self.find_joint(joint)?] = Some(*weight);
        }
        let mut mask = RawMask { name: name.into(), weights: vec![0.0; self.joints.len()] };
        for joint in Hierarchy::new(&self.joints)?.order {
            let inherited = self.joints[joint].parent.map_or(0.0, |parent| mask.weights[parent]);
            mask.weights[joint] = given[joint].unwrap_or(inherited);
        }
        check::mask(&mask)?;
        self.masks.push(mask);
        Ok(())
    }
}
