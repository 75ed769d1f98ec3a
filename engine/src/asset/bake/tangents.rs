//! MikkTSpace's tangents, for the meshes that have a normal map and no tangents of their own.

use std::collections::HashMap;

use glam::{Vec2, Vec4};

use super::geometry::{Geometry, Vertex};
use super::triangles::are_knotted;
use crate::asset::RawCharacter;
use crate::character::surface::Map;

/// One mesh's triangles, as the algorithm reads them.
struct Corners<'a> {
    vertices: &'a [Vertex],
    indices: &'a [u32],
    map: Map,
    /// One for each index.
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.vertices[self.indices[3 * face + corner] as usize]
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).normal.into()
    }

    /// The algorithm counts from the bottom of the image.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        (self.map.place(self.vertex(face, corner).uvs) * Vec2::new(1.0, -1.0)).into()
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        self.tangents[3 * face + corner] = tangent.filter(|tangent| tangent.is_finite()).unwrap_or_default();
    }
}

/// A vertex whose triangles disagree, as at the seam of a mirrored image, gets copies after all other vertices.
pub(super) fn add(geometry: &mut Geometry, raw: &RawCharacter, warnings: &mut Vec<String>) {
    let Geometry { vertices, pieces, targets, .. } = geometry;
    let mut copies: HashMap<usize, Vec<usize>> = HashMap::new();
    for (nth, (mesh, piece)) in raw.meshes.iter().zip(pieces).enumerate() {
        let Some(map) = mesh.material.normal_map.filter(|_| mesh.tangents.is_empty()) else { continue };
        if is_knotted(vertices, &piece.indices) {
            warnings.push(format!(
                "mesh {nth} has too many triangles at one point for tangents, so its normal map is left out"
            ));
            continue;
        }
        let tangents = vec![Vec4::ZERO; piece.indices.len()];
        let mut corners = Corners { vertices, indices: &piece.indices, map: map.baked(), tangents };
        // A mesh that it refuses keeps tangents of zero, with which a normal map has no effect.
        bevy_mikktspace::generate_tangents(&mut corners).ok();
        let tangents = corners.tangents;

        let mut known = HashMap::new();
        let mut is_taken = vec![false; piece.vertices.len()];
        for (index, tangent) in piece.indices.iter_mut().zip(tangents) {
            // Triangles that were turned round have the other handedness.
            let tangent = if piece.is_reversed { tangent.with_w(-tangent.w) } else { tangent };
            let original = *index as usize;
            *index = *known.entry((original, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                if !std::mem::replace(&mut is_taken[original - piece.vertices.start], true) {
                    vertices[original].tangent = tangent;
                    return original as u32;
                }
                copies.entry(original).or_default().push(vertices.len());
                vertices.push(Vertex { tangent, ..vertices[original].clone() });
                vertices.len() as u32 - 1
            });
        }
    }
    for target in targets.iter_mut().filter(|_| !copies.is_empty()) {
        let of_copies = target.offsets.iter().flat_map(|&(vertex, position, normal)| {
            copies.get(&vertex).into_iter().flatten().map(move |copy| (*copy, position, normal))
        });
        target.offsets.extend(of_copies.collect::<Vec<_>>());
    }
}

/// The algorithm takes quadratic time in the triangles at one position.
fn is_knotted(vertices: &[Vertex], indices: &[u32]) -> bool {
    let mut points = HashMap::new();
    let point_of = |index: &u32| {
        let next = points.len() as u32;
        *points.entry((vertices[*index as usize].position + 0.0).to_array().map(f32::to_bits)).or_insert(next)
    };
    let corners: Vec<u32> = indices.iter().map(point_of).collect();
    are_knotted(corners.into_iter(), points.len())
}
