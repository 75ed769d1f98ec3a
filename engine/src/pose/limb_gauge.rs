//! Reads where a limb is from skinning matrices, to check a solver.

use glam::{Affine3A, Vec3};

use crate::Result;
use crate::character::{Character, JointId, SkinMatrix};

/// A joint, as a point that one skinning matrix carries.
#[derive(Clone, Copy, Debug)]
struct SkinPoint {
    matrix: usize,
    at_rest: Vec3,
}

impl SkinPoint {
    /// `None` if no skin follows the joint.
    fn new(character: &Character, joint: JointId) -> Result<Option<Self>> {
        let anchor = character.driven(joint)? + 1;
        let bindings = character.baked().levels[0].bindings.iter().enumerate();
        let mut points = bindings.filter(|(_, binding)| binding.anchor == anchor).map(|(matrix, binding)| {
            Self { matrix, at_rest: binding.transform.affine.inverse().translation.into() }
        });
        Ok(points.find(|point| point.at_rest.is_finite()))
    }

    fn position(self, matrices: &[SkinMatrix]) -> Vec3 {
        Affine3A::from(matrices[self.matrix]).transform_point3(self.at_rest)
    }
}

/// Measures one limb in a character's skinning matrices.
#[derive(Clone, Debug)]
pub struct LimbGauge([SkinPoint; 3]);

impl LimbGauge {
    /// For a limb's root, middle and tip. `None` if no skin follows one of them.
    ///
    /// # Errors
    /// If one of them was baked rigid.
    pub fn new(character: &Character, [root, middle, tip]: [JointId; 3]) -> Result<Option<Self>> {
        let root = SkinPoint::new(character, root)?;
        let middle = SkinPoint::new(character, middle)?;
        let tip = SkinPoint::new(character, tip)?;
        Ok(root.zip(middle).zip(tip).map(|((root, middle), tip)| Self([root, middle, tip])))
    }

    /// How much further its tip is from `target` than its bones allow.
    pub fn miss(&self, matrices: &[SkinMatrix], target: Vec3) -> f32 {
        let [root, middle, tip] = self.0.map(|point| point.position(matrices));
        let upper = root.distance(middle);
        let lower = middle.distance(tip);
        let span = root.distance(target);
        let out_of_reach = (span - upper - lower).max((upper - lower).abs() - span).max(0.0);
        (tip.distance(target) - out_of_reach).abs()
    }
}
