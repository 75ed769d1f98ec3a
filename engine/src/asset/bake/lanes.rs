//! Sorts vertices into groups that use the same matrices, and lays them out one to a lane.

use std::collections::{BTreeMap, HashMap};

use super::geometry::Vertex;
use crate::character::mesh::{Group, Mesh, Part, Surface};
use crate::math::wide::{LANES, Row, set_column};

/// How many groups to ask for spare lanes before a remainder is padded instead.
const MOST_HOSTS: usize = 256;

/// The mesh, and the lane of each vertex. Each part is a surface and its triangles.
pub(super) fn lay_out(vertices: &[Vertex], parts: Vec<(Surface, Vec<u32>)>) -> (Mesh, Vec<u32>) {
    let mut mesh = Mesh { vertices: vertices.len(), ..Default::default() };
    let any_opacity = parts.iter().any(|(surface, indices)| surface.vertex_opacity && !indices.is_empty());
    let mut lanes = vec![0; vertices.len()];
    for (matrices, members) in groups(vertices).into_iter().filter(|(_, members)| !members.is_empty()) {
        let first_row = mesh.rows.len();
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
                mesh.uvs.push(vertex.uv);
                mesh.opacities.extend(any_opacity.then_some(vertex.opacity));
            }
        }
        let first_matrix = mesh.matrices.len();
        mesh.matrices.extend(matrices);
        mesh.groups
            .push(Group { matrices: first_matrix..mesh.matrices.len(), rows: first_row..mesh.rows.len() });
    }

    for (surface, indices) in parts.into_iter().filter(|(_, indices)| !indices.is_empty()) {
        let first = mesh.indices.len() as u32;
        mesh.indices.extend(super::triangles::for_cache(indices).iter().map(|index| lanes[*index as usize]));
        mesh.parts.push(Part { indices: first..mesh.indices.len() as u32, surface });
    }
    (mesh, lanes)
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
