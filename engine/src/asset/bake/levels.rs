//! The levels of detail: a mesh each, and the joints and matrices that it needs.

use std::collections::HashMap;

use glam::Affine3A;

use super::fold::Fold;
use super::geometry::{Geometry, Vertex, merge};
use super::hierarchy::Hierarchy;
use super::lanes::lay_out;
use super::motion::JointTracks;
use super::reach::Reach;
use super::simplify::Simpler;
use super::surfaces::surface_of;
use super::weld::Welded;
use crate::asset::RawCharacter;
use crate::character::mesh::Mesh;
use crate::character::rig::Binding;
use crate::character::surface::{Cut, Image, Surface};
use crate::character::{Level, MatrixBlock};

/// A simpler mesh keeps this many of a vertex's influences, if they weigh at least this much.
const MOST_INFLUENCES: usize = 4;
const LEAST_WEIGHT: f32 = 0.05;
/// A simpler mesh's triangle that keeps this share of its area is drawn whole, by a shader that never discards.
const SOLID: f32 = 0.95;

/// For each raw joint, the coarsest level at which it moves some vertex by more than that level's error.
pub(super) fn last_levels(
    hierarchy: &Hierarchy,
    motion: &JointTracks<'_>,
    reach: &Reach,
    surface: &Welded,
    simpler: &[Simpler],
) -> Vec<usize> {
    let mut last = vec![0; hierarchy.parents.len()];
    for (mesh, level) in simpler.iter().zip(1..) {
        for (joint, _) in mesh.indices.iter().flat_map(|index| &surface.vertices[*index as usize].influences)
        {
            last[usize::from(*joint)] = level;
        }
    }
    hierarchy.raise_to_descendants(&mut last);
    for (joint, last) in last.iter_mut().enumerate() {
        let swing = reach.swing(motion, joint);
        // An edit is void at a level that lacks one of its joints, even a tip that moves no skin itself.
        let needed = simpler[..*last].partition_point(|mesh| mesh.error < swing);
        *last = if motion.posable[joint] { simpler.len() } else { needed };
    }
    hierarchy.raise_to_descendants(&mut last);
    last
}

/// The full mesh, the lanes of each raw mesh's vertices, and the images that it uses.
pub(super) fn full(
    raw: &RawCharacter,
    geometry: &Geometry,
    fold: &Fold,
) -> (Level, Vec<Vec<u32>>, Vec<Image>) {
    let mut parts: Vec<(Surface, Vec<u32>)> = Vec::new();
    let mut images = Vec::new();
    let mut image_indices = HashMap::new();
    for (mesh, piece) in raw.meshes.iter().zip(&geometry.pieces) {
        let Some(mut surface) = surface_of(mesh) else { continue };
        for map in surface.base.iter_mut().chain(surface.maps.iter_mut().flatten()) {
            map.image = *image_indices.entry(map.image).or_insert_with(|| {
                let image = &raw.images[map.image];
                images.push(Image { width: image.width, height: image.height, texels: image.pixels.clone() });
                images.len() - 1
            });
        }
        match parts.iter_mut().find(|(other, _)| *other == surface) {
            Some((_, indices)) => indices.extend(&piece.indices),
            None => parts.push((surface, piece.indices.clone())),
        }
    }
    let (mut mesh, lanes) = lay_out(&geometry.vertices, parts);
    mesh.morphs = super::morphs::lay_out(&geometry.targets, &lanes);
    let lanes = geometry.pieces.iter().map(|piece| lanes[piece.vertices.clone()].to_vec()).collect();
    (finish(fold, 0, fold.bindings.clone(), mesh, 0.0), lanes, images)
}

/// A simpler level. It is bound in the mean pose, so the joints that it leaves out stay in that pose.
pub(super) fn simple(
    surface: &Welded,
    simpler: &Simpler,
    level: usize,
    fold: &Fold,
    mean_pose: &[Affine3A],
) -> Level {
    let (joints, ..) = fold.counts(level);
    let mut bindings: Vec<Binding> = Vec::new();
    let mut matrix_of = |joint: u16| {
        let mut anchor = fold.anchors[usize::from(joint)];
        while anchor as usize > joints {
            anchor = fold.joints[anchor as usize - 1].parent;
        }
        let index = bindings.iter().position(|binding| binding.anchor == anchor).unwrap_or_else(|| {
            let model = anchor.checked_sub(1).map(|index| mean_pose[fold.origins[index as usize].0]);
            // A joint scaled to nothing has no inverse, and nothing to show.
            let inverse =
                model.filter(|model| model.matrix3.determinant().is_normal()).map(|model| model.inverse());
            bindings.push(Binding { anchor, transform: inverse.unwrap_or_default().into() });
            bindings.len() - 1
        });
        index as u16
    };

    let mut vertices = Vec::new();
    let mut renumbered = HashMap::new();
    // A triangle that has come to span two sections goes to one, so that it shows or is left out whole.
    let corners = simpler.indices.as_chunks::<3>().0.iter().flat_map(|triangle| {
        let [a, b, c] = triangle.map(|index| surface.vertices[index as usize].section);
        triangle.map(|index| (index, if b == c { b } else { a }))
    });
    let indices = corners.map(|(index, section)| {
        *renumbered.entry((index, section)).or_insert_with(|| {
            let vertex = &surface.vertices[index as usize];
            let mut influences =
                merge(vertex.influences.iter().map(|&(joint, weight)| (matrix_of(joint), weight)).collect());
            influences.sort_by(|a, b| b.1.total_cmp(&a.1));
            influences.truncate(
                influences.partition_point(|(_, weight)| *weight >= LEAST_WEIGHT).clamp(1, MOST_INFLUENCES),
            );
            vertices.push(Vertex { influences: merge(influences), section, ..*vertex });
            vertices.len() as u32 - 1
        })
    });
    let indices: Vec<u32> = indices.collect();
    let is_solid =
        |triangle: &[u32; 3]| triangle.iter().all(|index| vertices[*index as usize].opacity >= SOLID);
    let (solid, cut): (Vec<_>, Vec<_>) = indices.as_chunks::<3>().0.iter().copied().partition(is_solid);
    let whole = Surface { double_sided: surface.double_sided, ..Default::default() };
    let blended = Cut::Blended { opacity: Some(1.0), cutoff: 0.0, transmission: 0.0 };
    let partial =
        Surface { cut: if surface.blended { blended } else { Cut::Dithered }, vertex_opacity: true, ..whole };
    let parts = vec![(whole, solid.into_flattened()), (partial, cut.into_flattened())];
    finish(fold, level, bindings, lay_out(&vertices, parts).0, simpler.error)
}

fn finish(fold: &Fold, level: usize, mut bindings: Vec<Binding>, mesh: Mesh, error: f32) -> Level {
    let (joints, rotation_tracks, vector_tracks) = fold.counts(level);
    let matrices = bindings.len();
    bindings.resize(
        matrices.next_multiple_of(MatrixBlock::MATRICES),
        Binding { anchor: 0, transform: Affine3A::IDENTITY.into() },
    );
    Level { joints, rotation_tracks, vector_tracks, bindings, matrices, mesh, error }
}
