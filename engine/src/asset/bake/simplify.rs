//! A chain of ever simpler meshes, by meshoptimizer's edge collapse.

use glam::{Affine3A, Vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::features::Pieces;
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

/// A level with fewer triangles has no features. In the others they share this part of the triangles.
const FEWEST_WITH_FEATURES: usize = 700;
const FEATURES_SHARE: f32 = 0.1;

/// A surface whose pieces have fewer triangles on average is loose, and has its gaps closed. If it is still loose, edge
/// collapse can only drop pieces, so a level that keeps less than the share of its area is clustered instead.
const LOOSE_PIECE: usize = 4;
const LEAST_AREA: f32 = 0.6;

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
    let are_loose = |pieces: &Pieces| triangles < LOOSE_PIECE * pieces.count();
    let mut positions: Vec<_> = surface.vertices.iter().map(|vertex| vertex.position).collect();
    if are_loose(&Pieces::new(&surface.indices, &meshopt::generate_position_remap(&adapter(&positions)?))) {
        super::gaps::close(&mut positions, &surface.indices);
    }
    let positions = adapter(&positions)?;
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
        let look =
            vertex.normal.to_array().into_iter().chain(perceived(vertex.color, &vertex.finish).to_array());
        look.chain(shift.to_array()).chain([vertex.opacity])
    });
    let attributes: Vec<f32> = attributes.collect();
    // Collapse across seams of colour where it pays, and drop parts too small to see.
    let options = SimplifyOptions::Permissive | SimplifyOptions::Prune;

    // Collapse takes vertices at one position for one.
    let points = meshopt::generate_position_remap(&positions);
    let knotted = are_knotted(surface.indices.iter().map(|index| points[*index as usize]), points.len());

    let pieces = Pieces::new(&surface.indices, &points);
    let is_loose = are_loose(&pieces);
    let (features, mut body) = pieces.split_features(surface, scale);
    let mut locks = vec![false; surface.vertices.len()];
    let stride = size_of_val(&*weights);
    let collapse = |indices: &[u32], locks: &[bool], target: usize, options, error: &mut f32| {
        meshopt::simplify_with_attributes_and_locks(
            indices,
            &positions,
            &attributes,
            &weights,
            stride,
            locks,
            target.min(indices.len()),
            1.0,
            options,
            Some(error),
        )
    };

    let shrink = FEWEST_TRIANGLES as f32 / triangles as f32;
    let count = (shrink.log(STEP).ceil() as usize).clamp(1, MAX_LEVELS - 1);
    let mut levels: Vec<Simpler> = Vec::new();
    let mut least = surface.error.max(LEAST_ERROR * scale);
    for level in 1..=count {
        let whole = (triangles as f32 * shrink.powf(level as f32 / count as f32)).round() as usize;
        let keeps_features = whole >= FEWEST_WITH_FEATURES && !knotted && !is_loose;
        let mut kept = Vec::new();
        for feature in &features {
            locks[feature.base as usize] = keeps_features;
        }
        for feature in features.iter().filter(|_| keeps_features) {
            let target = 3 * (whole as f32 * FEATURES_SHARE / features.len() as f32) as usize;
            let simpler = collapse(&feature.indices, &locks, target, SimplifyOptions::Permissive, &mut 0.0);
            let keeps_area = area(surface, &simpler) >= LEAST_AREA * area(surface, &feature.indices);
            let is_cheap = feature.indices.len() <= 4 * target;
            kept.extend(if keeps_area || !is_cheap { &simpler } else { &feature.indices });
        }
        let target = (3 * whole).saturating_sub(kept.len()).max(3 * FEWEST_TRIANGLES);
        let mut error = 0.0;
        if body.len() > target {
            let mut indices =
                if knotted { Vec::new() } else { collapse(&body, &locks, target, options, &mut error) };
            let has_holes = is_loose && area(surface, &indices) < LEAST_AREA * area(surface, &body);
            // Edge collapse cannot merge a heap of separate parts, or untie a knot; clustering can.
            if has_holes || indices.is_empty() || indices.len() > target + target / 5 {
                indices = meshopt::simplify_sloppy(&body, &positions, target, 1.0, Some(&mut error));
            }
            if indices.is_empty() {
                continue;
            }
            body = indices;
        }
        if body.len() + kept.len() < levels.last().map_or(&surface.indices, |last| &last.indices).len() {
            least = least.hypot(error * scale);
            levels.push(Simpler { indices: [&*body, &kept].concat(), error: least });
        }
    }
    Ok(levels)
}

fn adapter(positions: &[Vec3]) -> Result<VertexDataAdapter<'_>> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0)
        .map_err(|cause| Error::Invalid(format!("the mesh cannot be simplified: {cause}")))
}

/// Twice that of some triangles.
fn area(surface: &Welded, indices: &[u32]) -> f32 {
    let of_triangle = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| surface.vertices[index as usize].position);
        (b - a).cross(c - a).length()
    };
    indices.as_chunks::<3>().0.iter().map(of_triangle).sum()
}
