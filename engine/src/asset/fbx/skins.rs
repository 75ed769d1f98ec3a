//! A skin deformer as joints, inverse bind matrices and influences.

use ufbx::{Node, SkinDeformer, SkinWeight};

use super::convert;
use crate::Result;
use crate::asset::RawSkin;
use crate::asset::bake::check::MAX_INFLUENCES;
use crate::asset::import::limits::Budget;
use crate::base::error::ensure;

/// A joint for each cluster, and then the mesh's own node, which moves the vertices that have no weight.
pub fn skin(node: &Node, deformer: &SkinDeformer, budget: &Budget) -> Result<RawSkin> {
    budget.spend(deformer.clusters.len() as u64 + 1, size_of::<(usize, glam::Affine3A)>())?;
    let bones = deformer.clusters.into_iter().map(|cluster| {
        // ufbx lists only the clusters that have a bone.
        (cluster.bone_node.as_deref().unwrap_or(node), &cluster.geometry_to_bone)
    });
    let (joints, inverse_binds) = bones
        .chain([(node, &node.geometry_to_node)])
        .map(|(bone, bind)| (bone.element.typed_id as usize, convert::matrix(bind)))
        .unzip();
    Ok(RawSkin { joints, inverse_binds })
}

/// Equally many influences for each of these control points.
pub fn influences(
    deformer: &SkinDeformer,
    control_points: &[u32],
    budget: &Budget,
) -> Result<Vec<(u32, f32)>> {
    let width = control_points.iter().map(|point| weights(deformer, *point).len()).fold(1, usize::max);
    ensure!(
        width <= MAX_INFLUENCES,
        "{width} influences a vertex are more than the limit of {MAX_INFLUENCES}"
    );
    budget.spend(control_points.len() as u64, width * size_of::<(u32, f32)>())?;
    let mut influences = vec![(0, 0.0); control_points.len() * width];
    for (slots, point) in influences.chunks_mut(width).zip(control_points) {
        slots[0] = (deformer.clusters.len() as u32, 1.0);
        for (slot, weight) in slots.iter_mut().zip(weights(deformer, *point)) {
            *slot = (weight.cluster_index, weight.weight as f32);
        }
    }
    Ok(influences)
}

fn weights(deformer: &SkinDeformer, point: u32) -> &[SkinWeight] {
    let range = deformer.vertices.get(point as usize).map_or(0..0, |vertex| {
        let first = vertex.weight_begin as usize;
        first..first + vertex.num_weights as usize
    });
    deformer.weights.get(range).unwrap_or_default()
}
