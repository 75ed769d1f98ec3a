//! From the finished surface to triangles, a mesh for each material.

use throng::asset::RawMesh;
use throng::glam::{Vec3, vec3};

use super::cage::{Cage, Material, Vertex};

const INFLUENCES: usize = 4;

/// Each material's linear colour, and how much of an agent's tint it takes.
const PALETTE: [(Material, Vec3, f32); 8] = [
    (Material::Skin, vec3(0.66, 0.39, 0.26), 0.0),
    (Material::Shirt, vec3(0.9, 0.9, 0.88), 1.0),
    (Material::Trousers, vec3(0.1, 0.125, 0.18), 0.4),
    (Material::Shoes, vec3(0.09, 0.05, 0.032), 0.0),
    (Material::Soles, vec3(0.7, 0.68, 0.62), 0.0),
    (Material::Hair, vec3(0.07, 0.035, 0.018), 0.0),
    (Material::Eyes, vec3(0.016, 0.012, 0.012), 0.0),
    (Material::Lips, vec3(0.33, 0.11, 0.085), 0.0),
];

/// Splits `surface`. A vertex on the border of two materials is the same in both meshes.
pub fn by_material(surface: &Cage) -> Vec<RawMesh> {
    let triangles = triangulate(surface);
    let mut normals = vec![Vec3::ZERO; surface.vertices.len()];
    for (corners, _) in &triangles {
        // Weighted by area, so that the narrow faces of a hem do not darken the cloth beside it.
        let [a, b, c] = corners.map(|corner| surface.vertices[corner].position);
        corners.iter().for_each(|&corner| normals[corner] += (b - a).cross(c - a));
    }

    let mut meshes = Vec::new();
    for (primitive, (material, color, tint)) in PALETTE.into_iter().enumerate() {
        let mut mesh = RawMesh::default();
        mesh.primitive = primitive;
        mesh.skin = Some(0);
        mesh.material.color = color.extend(1.0);
        mesh.material.tint = tint;
        mesh.material_name = format!("{material:?}");
        let mut indices = vec![None; surface.vertices.len()];
        for corner in triangles.iter().filter(|(_, of)| *of == material).flat_map(|(corners, _)| *corners) {
            mesh.indices.push(*indices[corner].get_or_insert_with(|| {
                mesh.positions.push(surface.vertices[corner].position);
                mesh.normals.push(normals[corner].normalize());
                mesh.influences.extend(strongest(&surface.vertices[corner]));
                mesh.positions.len() as u32 - 1
            }));
        }
        meshes.push(mesh);
    }
    meshes
}

/// Cuts each quad along its shorter diagonal. Other faces must be triangles.
fn triangulate(surface: &Cage) -> Vec<([usize; 3], Material)> {
    let distance = |a: usize, b: usize| surface.vertices[a].position.distance(surface.vertices[b].position);
    let mut triangles = Vec::new();
    for face in &surface.faces {
        let mut add = |corners: &[[usize; 3]]| triangles.extend(corners.iter().map(|&c| (c, face.material)));
        match face.corners[..] {
            [a, b, c] => add(&[[a, b, c]]),
            [a, b, c, d] if distance(a, c) <= distance(b, d) => add(&[[a, b, c], [a, c, d]]),
            [a, b, c, d] => add(&[[a, b, d], [b, c, d]]),
            _ => unreachable!("subdivision leaves only quads"),
        }
    }
    triangles
}

/// The largest weights, largest first, scaled to sum to one.
fn strongest(vertex: &Vertex) -> [(u32, f32); INFLUENCES] {
    let mut all: Vec<_> = (0..).zip(vertex.weights).filter(|&(_, weight)| weight > 0.0).collect();
    all.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    all.resize(INFLUENCES, (0, 0.0));
    let sum: f32 = all.iter().map(|(_, weight)| weight).sum();
    std::array::from_fn(|rank| all[rank]).map(|(joint, weight)| (joint, weight / sum))
}
