//! Catmull and Clark, "Recursively generated B-spline surfaces on arbitrary topological meshes", 1978.

use std::collections::BTreeMap;

use super::cage::{Cage, Vertex};

/// One step of subdivision of a closed cage, of weights as well as positions. Every face of the
/// result is a quad.
pub fn catmull_clark(cage: &Cage) -> Cage {
    let mut valences = vec![0.0f32; cage.vertices.len()];
    for &corner in cage.faces.iter().flat_map(|face| &face.corners) {
        valences[corner] += 1.0;
    }

    // The old vertices keep their indices, and the points of faces and edges follow them.
    let mut fine = Cage { vertices: vec![Vertex::ZERO; cage.vertices.len()], faces: Vec::new() };
    let mut edge_points = BTreeMap::new();
    for face in &cage.faces {
        let mut centre = Vertex::ZERO;
        for &corner in &face.corners {
            centre.add_scaled(&cage.vertices[corner], 1.0 / face.corners.len() as f32);
        }

        // Each edge is met once in each direction, and each meeting adds its share of the stencils.
        let mut midpoints = Vec::new();
        for (from, to) in face.edges() {
            let midpoint = *edge_points.entry((from.min(to), from.max(to))).or_insert_with(|| {
                fine.vertices.push(Vertex::ZERO);
                fine.vertices.len() - 1
            });
            fine.vertices[midpoint].add_scaled(&cage.vertices[from], 0.25);
            fine.vertices[midpoint].add_scaled(&centre, 0.25);
            midpoints.push(midpoint);

            let share = valences[from].powi(-2);
            fine.vertices[from].add_scaled(&cage.vertices[from], (valences[from] - 2.0) * share);
            fine.vertices[from].add_scaled(&cage.vertices[to], share);
            fine.vertices[from].add_scaled(&centre, share);
        }

        let face_point = fine.vertices.len();
        fine.vertices.push(centre);
        let mut before = midpoints[midpoints.len() - 1];
        for (&corner, after) in face.corners.iter().zip(midpoints) {
            fine.face([corner, after, face_point, before], face.material);
            before = after;
        }
    }
    fine
}
