//! Sparing the vertex shader the copies of a vertex that differ in their normals alone.
//!
//! A shadow needs no normals, and a fragment shader can find those of flat triangles by itself.

use std::collections::HashMap;

use glam::Vec3;

use super::{Detail, Vertex};

/// The cosine of the angle, one degree, within which a vertex's normal counts as its triangle's.
const FLAT: f32 = 0.999_85;

/// `indices`, with each vertex replaced by the first that has all but the normal in common with it. `details`
/// and `sections` have one for each vertex, or none.
pub(super) fn welded(vertices: &[Vertex], details: &[Detail], sections: &[u8], indices: &[u32]) -> Vec<u32> {
    let mut firsts = HashMap::new();
    let first_like = |(index, vertex): (u32, &Vertex)| {
        let key: [u32; size_of::<Vertex>() / 4] = bytemuck::cast(Vertex { normal: Vec3::ZERO, ..*vertex });
        let detail = details.get(index as usize).map(bytemuck::bytes_of);
        *firsts.entry((key, detail, sections.get(index as usize))).or_insert(index)
    };
    let stand_ins: Vec<u32> = (0..).zip(vertices).map(first_like).collect();
    indices.iter().map(|index| stand_ins[*index as usize]).collect()
}

/// Whether every corner's normal is that of its triangle.
pub(super) fn are_flat(vertices: &[Vertex], indices: &[u32]) -> bool {
    indices.as_chunks::<3>().0.iter().all(|triangle| {
        let [a, b, c] = triangle.map(|index| &vertices[index as usize]);
        // A triangle without area is never seen.
        (b.position - a.position).cross(c.position - a.position).try_normalize().is_none_or(|normal| {
            [a, b, c].iter().all(|corner| corner.normal.normalize_or_zero().dot(normal) >= FLAT)
        })
    })
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    const INDICES: [u32; 6] = [0, 1, 2, 3, 4, 5];

    /// Two flat triangles at a right angle, which meet along the x axis.
    fn fold() -> [Vertex; 6] {
        let o = Vec3::ZERO;
        let x = Vec3::X;
        let y = Vec3::Y;
        let z = Vec3::Z;
        [(o, z), (x, z), (y, z), (x, y), (o, y), (z, y)].map(|(position, normal)| Vertex {
            position,
            normal,
            ..Vertex::zeroed()
        })
    }

    #[test]
    fn only_normals_may_differ_between_welded_vertices() {
        let mut vertices = fold();
        assert_eq!(welded(&vertices, &[], &[], &INDICES), [0, 1, 2, 1, 0, 5]);
        vertices[3].weights[0] = 1.0;
        vertices[4].uv.x = 1.0;
        assert_eq!(welded(&vertices, &[], &[], &INDICES), INDICES);
    }

    #[test]
    fn one_bent_or_reversed_normal_is_not_flat() {
        let mut vertices = fold();
        assert!(are_flat(&vertices, &INDICES));
        for normal in [Vec3::new(0.05, 1.0, 0.0), Vec3::NEG_Y] {
            vertices[4].normal = normal;
            assert!(!are_flat(&vertices, &INDICES));
            assert!(are_flat(&vertices, &INDICES[..3]));
        }
    }
}
