//! How far apart two poses are, as a distance at the skin.

use glam::{Affine3A, Vec3};

use crate::Result;
use crate::character::mesh::Mesh;
use crate::character::{Bounds, Character, JointId, SkinMatrix};
use crate::math::wide::LANES;

/// Compares skinning matrices without skinning: a vertex is a weighted mean of its matrices' images
/// of it, so it moves no further than the corners of the boxes around each matrix's vertices.
#[derive(Clone, Debug)]
pub struct PoseGauge {
    /// For each matrix, the points that it is measured at. `None` if it is not measured.
    corners: Vec<Option<[Vec3; 8]>>,
}

impl PoseGauge {
    /// For the full mesh of `character`.
    pub fn new(character: &Character) -> Self {
        let mut boxes: Vec<Option<Bounds>> = vec![None; character.matrix_count()];
        for (matrices, blocks) in character.baked().levels[0].mesh.groups() {
            let around =
                Bounds::around(blocks.flat_map(|block| (0..LANES).map(|lane| Mesh::vertex(block, lane).0)));
            for matrix in matrices {
                let known = &mut boxes[usize::from(*matrix)];
                *known = known.iter().copied().chain(around).reduce(Bounds::union);
            }
        }
        Self {
            corners: boxes
                .iter()
                .map(|bounds| Some(bounds.map_or([Vec3::ZERO; 8], Bounds::corners)))
                .collect(),
        }
    }

    /// Measures a limb only at its root and its tip, which its goal fixes. When a limb is nearly straight, or
    /// bent against its pole, rounding moves its middle much further than those, and turns all that hangs from it.
    ///
    /// # Errors
    /// If a joint was baked rigid.
    pub fn hold_only_ends_of(&mut self, character: &Character, limb: [JointId; 3]) -> Result<()> {
        let baked = character.baked();
        let anchor_of = |joint| character.driven(joint).map(|index| index + 1);
        let [root, middle, tip] = [anchor_of(limb[0])?, anchor_of(limb[1])?, anchor_of(limb[2])?];
        let lower_bone = character.bone(limb[1])?.usual.inverse() * character.bone(limb[2])?.usual;
        let parent = |anchor: &u32| Some(baked.joints[anchor.checked_sub(1)? as usize].parent);
        for (corners, binding) in self.corners.iter_mut().zip(&baked.levels[0].bindings) {
            if std::iter::successors(Some(binding.anchor), parent).any(|anchor| anchor == root) {
                let end = match binding.anchor {
                    anchor if anchor == root || anchor == tip => Some(Vec3::ZERO),
                    anchor if anchor == middle => Some(lower_bone.translation.into()),
                    _ => None,
                };
                let point = end.map(|end| binding.transform.affine.inverse().transform_point3(end));
                *corners = corners.and(point).filter(|point| point.is_finite()).map(|point| [point; 8]);
            }
        }
        Ok(())
    }

    /// No vertex is further than this from itself in the other pose. Infinite if either holds a NaN.
    pub fn distance(&self, a: &[SkinMatrix], b: &[SkinMatrix]) -> f32 {
        let mut worst = 0.0_f32;
        for ((a, b), corners) in a.iter().zip(b).zip(&self.corners) {
            let a = Affine3A::from(*a);
            let b = Affine3A::from(*b);
            let gap = Affine3A { matrix3: a.matrix3 - b.matrix3, translation: a.translation - b.translation };
            if !gap.is_finite() {
                return f32::INFINITY;
            }
            for corner in corners.iter().flatten() {
                worst = worst.max(gap.transform_point3a((*corner).into()).length_squared());
            }
        }
        worst.sqrt()
    }
}
