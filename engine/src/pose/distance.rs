//! How far apart two poses are, as a distance at the skin.

use glam::{Affine3A, Vec3};

use crate::character::mesh::Mesh;
use crate::character::{Bounds, Character, SkinMatrix};
use crate::math::wide::LANES;

/// Compares skinning matrices without skinning: a vertex is a weighted mean of its matrices' images
/// of it, so it moves no further than the corners of the boxes around each matrix's vertices.
#[derive(Clone, Debug)]
pub struct PoseGauge {
    corners: Vec<[Vec3; 8]>,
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
        Self { corners: boxes.iter().map(|bounds| bounds.map_or([Vec3::ZERO; 8], Bounds::corners)).collect() }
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
            for corner in corners {
                worst = worst.max(gap.transform_point3a((*corner).into()).length_squared());
            }
        }
        worst.sqrt()
    }
}
