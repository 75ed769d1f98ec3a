//! Reads where a limb is from skinning matrices, to check a solver.

use glam::{Affine3A, Vec3};

use crate::Result;
use crate::character::{Character, JointId, SkinMatrix};

/// Below this sine of its angle, a limb magnifies an error at its ends about tenfold or more at its middle.
const NEARLY_STRAIGHT: f32 = 0.2;

/// A point that one skinning matrix carries.
#[derive(Clone, Copy, Debug)]
struct SkinPoint {
    matrix: usize,
    at_rest: Vec3,
}

impl SkinPoint {
    /// The one at `offset` in a joint's own frame. `None` if no skin follows the joint.
    fn new(character: &Character, joint: JointId, offset: Vec3) -> Result<Option<Self>> {
        let anchor = character.driven(joint)? + 1;
        let bindings = character.baked().levels[0].bindings.iter().enumerate();
        let mut points = bindings.filter(|(_, binding)| binding.anchor == anchor).map(|(matrix, binding)| {
            Self { matrix, at_rest: binding.transform.affine.inverse().transform_point3(offset) }
        });
        Ok(points.find(|point| point.at_rest.is_finite()))
    }

    fn position(self, matrices: &[SkinMatrix]) -> Vec3 {
        Affine3A::from(matrices[self.matrix]).transform_point3(self.at_rest)
    }
}

/// Measures one limb in a character's skinning matrices.
#[derive(Clone, Debug)]
pub struct LimbGauge {
    root: Option<SkinPoint>,
    middle: Option<SkinPoint>,
    tip: Option<SkinPoint>,
    /// Where the tip usually is against the middle, for a tip that no skin follows.
    usual_tip: Option<SkinPoint>,
}

impl LimbGauge {
    /// For a limb's root, middle and tip.
    ///
    /// # Errors
    /// If one of them was baked rigid.
    pub fn new(character: &Character, [root, middle, tip]: [JointId; 3]) -> Result<Self> {
        let lower_bone = character.bone(middle)?.usual.inverse() * character.bone(tip)?.usual;
        Ok(Self {
            root: SkinPoint::new(character, root, Vec3::ZERO)?,
            middle: SkinPoint::new(character, middle, Vec3::ZERO)?,
            tip: SkinPoint::new(character, tip, Vec3::ZERO)?,
            usual_tip: SkinPoint::new(character, middle, lower_bone.translation.into())?,
        })
    }

    /// Whether it is far from both straight and folded. False if the skin does not tell.
    pub fn is_bent(&self, matrices: &[SkinMatrix]) -> bool {
        self.joints(self.tip.or(self.usual_tip), matrices).is_some_and(|[root, middle, tip]| {
            (middle - root).normalize().cross((tip - middle).normalize()).length() > NEARLY_STRAIGHT
        })
    }

    /// How much further its tip is from `target` than its bones allow. `None` if the skin does not tell.
    pub fn miss(&self, matrices: &[SkinMatrix], target: Vec3) -> Option<f32> {
        let [root, middle, tip] = self.joints(self.tip, matrices)?;
        let upper = root.distance(middle);
        let lower = middle.distance(tip);
        let span = root.distance(target);
        let out_of_reach = (span - upper - lower).max((upper - lower).abs() - span).max(0.0);
        Some((tip.distance(target) - out_of_reach).abs())
    }

    fn joints(&self, tip: Option<SkinPoint>, matrices: &[SkinMatrix]) -> Option<[Vec3; 3]> {
        Some([self.root?, self.middle?, tip?].map(|point| point.position(matrices)))
    }
}
