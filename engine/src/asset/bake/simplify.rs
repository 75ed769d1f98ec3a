//! A chain of ever simpler meshes, by meshoptimizer's edge collapse.

use glam::{Affine3A, Vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::triangles::are_knotted;
use super::weld::{NORMAL_WEIGHT, Welded, perceived};
use crate::character::MAX_LEVELS;
use crate::{Error, Result};

/// Triangles of the last level.
const FEWEST_TRIANGLES: usize = 80;

/// Each level aims at no less than this share of the triangles before it, while there are levels to spare.
const STEP: f32 = 0.36;

/// How much it counts that vertices move apart. A straight limb needs its rings only to bend.
const BEND_WEIGHT: f32 = 1.5;

/// How much it counts that a solid part and a cut-out one run together.
const OPACITY_WEIGHT: f32 = 0.5;

/// No level claims to be nearer to the full mesh than this share of its size, since what the
/// estimate misses (fine texture, other poses) would show in a close-up.
const LEAST_ERROR: f32 = 0.002;

/// Triangles over a [`Welded`] surface's vertices.
pub(super) struct Simpler {
    pub indices: Vec<u32>,
    pub error: f32,
}

/// `moves` take each raw joint from the mean pose to one far from it.
pub(super) fn chain(surface: &Welded, moves: &[Affine3A]) -> Result<Vec<Simpler>> {
    let triangles = surface.indices.len() / 3;
    if triangles <= FEWEST_TRIANGLES {
        return Ok(Vec::new());
    }
    let positions: Vec<_> = surface.vertices.iter().map(|vertex| vertex.position).collect();
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0)
        .map_err(|cause| Error::Invalid(format!("the mesh cannot be simplified: {cause}")))?;
    let scale = meshopt::simplify_scale(&positions);
    let weights =
        [[NORMAL_WEIGHT; 3].as_slice(), &[0.5, 0.5, 0.5, 0.25], &[BEND_WEIGHT; 3], &[OPACITY_WEIGHT]]
            .concat();
    let attributes = surface.vertices.iter().flat_map(|vertex| {
        let moved = vertex
            .influences
            .iter()
            .map(|&(joint, weight)| moves[usize::from(joint)].transform_point3(vertex.position) * weight);
        let shift = Some((moved.sum::<Vec3>() - vertex.position) / scale)
            .filter(|shift| shift.is_finite())
            .unwrap_or_default();
        let look = vertex.normal.to_array().into_iter().chain(perceived(vertex.color).to_array());
        look.chain(shift.to_array()).chain([vertex.opacity])
    });
    let attributes: Vec<f32> = attributes.collect();
    let locks = vec![false; surface.vertices.len()];
    // Collapse across seams of colour where it pays, and drop parts too small to see.
    let options = SimplifyOptions::Permissive | SimplifyOptions::Prune;

    // Collapse takes vertices at one position for one.
    let points = meshopt::generate_position_remap(&positions);
    let knotted = are_knotted(surface.indices.iter().map(|index| points[*index as usize]), points.len());

    let shrink = FEWEST_TRIANGLES as f32 / triangles as f32;
    let count = (shrink.log(STEP).ceil() as usize).clamp(1, MAX_LEVELS - 1);
    let mut levels: Vec<Simpler> = Vec::new();
    for level in 1..=count {
        let target = 3 * (triangles as f32 * shrink.powf(level as f32 / count as f32)).round() as usize;
        let (before, least) =
            levels.last().map_or((&surface.indices, surface.error.max(LEAST_ERROR * scale)), |last| {
                (&last.indices, last.error)
            });
        if before.len() <= target {
            continue;
        }
        let mut error = 0.0;
        let stride = size_of_val(&*weights);
        let mut indices = if knotted {
            Vec::new()
        } else {
            meshopt::simplify_with_attributes_and_locks(
                before,
                &positions,
                &attributes,
                &weights,
                stride,
                &locks,
                target,
                1.0,
                options,
                Some(&mut error),
            )
        };
        // Edge collapse cannot merge a heap of separate parts, or untie a knot; clustering can.
        if indices.is_empty() || indices.len() > target + target / 5 {
            indices = meshopt::simplify_sloppy(before, &positions, target, 1.0, Some(&mut error));
        }
        if !indices.is_empty() {
            levels.push(Simpler { indices, error: least.hypot(error * scale) });
        }
    }
    Ok(levels)
}
