//! Sorts vertices into groups that use the same matrices, and lays them out one to a lane.

use std::collections::{BTreeMap, HashMap};

use super::geometry::Vertex;
use crate::character::mesh::{Group, Mesh, Part};
use crate::character::surface::{MapKind, Surface};
use crate::math::wide::{LANES, Row, set_column};

/// How many groups to ask for spare lanes before a remainder is padded instead.
const MOST_HOSTS: usize = 256;

/// The most blocks in a run. Few corners have more faces.
const LONGEST_RUN: usize = 8;

/// The mesh, and the lane of each vertex. Each part is a surface and its triangles.
pub(super) fn lay_out(vertices: &[Vertex], parts: Vec<(Surface, Vec<u32>)>) -> (Mesh, Vec<u32>) {
    let mut mesh = Mesh { vertices: vertices.len(), ..Default::default() };
    let any_opacity = parts.iter().any(|(surface, indices)| surface.vertex_opacity && !indices.is_empty());
    let any_second_uvs = parts.iter().any(|(surface, _)| surface.all_maps().any(|map| map.second_uvs));
    let any_tangent = parts.iter().any(|(surface, _)| surface.map(MapKind::Normal).is_some());
    let any_section = vertices.iter().any(|vertex| vertex.section != 0);
    let mut lanes = vec![0; vertices.len()];
    for (matrices, members) in groups(vertices).into_iter().filter(|(_, members)| !members.is_empty()) {
        let first_row = mesh.rows.len();
        let first_run = mesh.runs.len();
        let members = order_in_runs(vertices, members, &mut mesh.runs);
        for block in members.chunks(LANES) {
            let start = mesh.rows.len();
            mesh.rows.resize(start + Mesh::WEIGHTS + matrices.len(), Row::default());
            for lane in 0..LANES {
                if let Some(member) = block.get(lane) {
                    lanes[*member] = mesh.colors.len() as u32;
                }
                let vertex = &vertices[block[lane.min(block.len() - 1)]];
                let rows = &mut mesh.rows[start..];
                set_column(rows, lane, [vertex.position.to_array(), vertex.normal.to_array()].as_flattened());
                for (matrix, weight) in &vertex.influences {
                    rows[Mesh::WEIGHTS + matrices.partition_point(|other| other < matrix)].0[lane] = *weight;
                }
                mesh.colors.push(vertex.color);
                mesh.uvs.push(vertex.uvs[0]);
                mesh.finishes.push(vertex.finish.packed());
                mesh.second_uvs.extend(any_second_uvs.then_some(vertex.uvs[1]));
                mesh.tangents.extend(any_tangent.then_some(vertex.tangent));
                mesh.opacities.extend(any_opacity.then_some(vertex.opacity));
                mesh.sections.extend(any_section.then_some(vertex.section));
            }
        }
        let first_matrix = mesh.matrices.len();
        mesh.matrices.extend(matrices);
        mesh.groups.push(Group {
            matrices: first_matrix..mesh.matrices.len(),
            rows: first_row..mesh.rows.len(),
            runs: first_run..mesh.runs.len(),
        });
    }

    for (surface, indices) in parts.into_iter().filter(|(_, indices)| !indices.is_empty()) {
        let first = mesh.indices.len() as u32;
        mesh.indices.extend(super::triangles::for_cache(indices).iter().map(|index| lanes[*index as usize]));
        mesh.parts.push(Part { indices: first..mesh.indices.len() as u32, surface });
    }
    (mesh, lanes)
}

/// Puts vertices of one position and the same weights in one lane of neighbouring blocks, where that
/// fills whole blocks. Appends the length of every run of blocks to `runs`.
fn order_in_runs(vertices: &[Vertex], mut members: Vec<usize>, runs: &mut Vec<u8>) -> Vec<usize> {
    let corner_of = |member: &usize| {
        let Vertex { position, influences, .. } = &vertices[*member];
        let weights = influences.iter().flat_map(|(matrix, weight)| [u32::from(*matrix), weight.to_bits()]);
        position.to_array().map(f32::to_bits).into_iter().chain(weights)
    };
    members.sort_by(|a, b| corner_of(a).cmp(corner_of(b)));
    let mut corners: Vec<&[usize]> = members.chunk_by(|a, b| corner_of(a).eq(corner_of(b))).collect();
    let mut ordered = Vec::with_capacity(members.len());
    for length in (2..=LONGEST_RUN).rev() {
        let count = corners.iter().map(|corner| corner.len() / length).sum::<usize>() / LANES;
        let pieces = corners.iter_mut().flat_map(|corner| std::iter::from_fn(|| corner.split_off(..length)));
        let pieces: Vec<&[usize]> = pieces.take(count * LANES).collect();
        for lanes in pieces.chunks(LANES) {
            ordered.extend((0..length).flat_map(|block| lanes.iter().map(move |piece| piece[block])));
            runs.push(length as u8);
        }
    }
    // The others keep the order that they came in, in which neighbours are near one another.
    let mut others = corners.concat();
    others.sort_unstable();
    runs.extend(others.chunks(LANES).map(|_| 1));
    ordered.extend(others);
    ordered
}

/// Each set of matrices with its vertices, smaller sets first so that the kernel's branches repeat.
fn groups(vertices: &[Vertex]) -> Vec<(Vec<u16>, Vec<usize>)> {
    let mut by_set: BTreeMap<(usize, Vec<u16>), Vec<usize>> = BTreeMap::new();
    for (index, vertex) in vertices.iter().enumerate() {
        let set: Vec<u16> = vertex.influences.iter().map(|(matrix, _)| *matrix).collect();
        by_set.entry((set.len(), set)).or_default().push(index);
    }
    let mut groups: Vec<_> = by_set.into_iter().map(|((_, set), members)| (set, members)).collect();

    // What would leave a block part empty fills the spare lanes of groups with more matrices, if they have enough.
    let mut users: HashMap<u16, Vec<usize>> = HashMap::new();
    for index in (0..groups.len()).rev() {
        let spare = |group: usize| groups[group].1.len().wrapping_neg() % LANES;
        let (set, members) = &groups[index];
        let remainder = members.len() % LANES;
        let hosts = users.get(&set[0]).into_iter().flatten().rev().take(MOST_HOSTS);
        let hosts = hosts.filter(|host| set.iter().all(|matrix| groups[**host].0.contains(matrix)));
        let hosts: Vec<usize> =
            hosts.flat_map(|host| std::iter::repeat_n(*host, spare(*host))).take(remainder).collect();
        if hosts.len() == remainder {
            for host in hosts {
                let moved = groups[index].1.pop();
                groups[host].1.extend(moved);
            }
        } else {
            groups[index].0.iter().for_each(|matrix| users.entry(*matrix).or_default().push(index));
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3, Vec4};

    use super::*;

    #[test]
    fn corners_form_runs_and_every_vertex_keeps_a_place() {
        // Nine corners of three faces each, whose vertices lie far apart.
        let vertices = Vec::from_iter((0..27).map(|vertex| Vertex {
            position: Vec3::X * (vertex % 9) as f32,
            normal: Vec3::AXES[vertex / 9],
            color: Vec4::ONE,
            finish: Default::default(),
            uvs: [Vec2::ZERO; 2],
            tangent: Vec4::ZERO,
            opacity: 1.0,
            section: 0,
            influences: vec![(0, 1.0)],
        }));
        let mut runs = Vec::new();
        let order = order_in_runs(&vertices, (0..27).collect(), &mut runs);
        assert_eq!(runs, [3, 1]);
        assert_eq!(order, Vec::from_iter((0..8).chain(9..17).chain(18..26).chain([8, 17, 26])));
    }
}
