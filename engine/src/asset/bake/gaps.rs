//! Closes the narrow gaps between triangles that share no point, so that they have edges to collapse.

use std::collections::HashMap;

use glam::{IVec3, Vec3};

/// Points are one if they are nearer than this share of a usual triangle's shortest edge.
const WIDEST_GAP: f32 = 0.15;

/// Moves each position to the first earlier one that is near it.
pub(super) fn close(positions: &mut [Vec3], indices: &[u32]) {
    let shortest_edge = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        a.distance(b).min(b.distance(c)).min(c.distance(a))
    };
    let mut edges = Vec::from_iter(indices.as_chunks::<3>().0.iter().map(shortest_edge));
    edges.sort_unstable_by(f32::total_cmp);
    let Some(reach) =
        edges.get(edges.len() / 2).map(|edge| WIDEST_GAP * edge).filter(|reach| reach.is_normal())
    else {
        return;
    };
    // A cell's diagonal is the reach, so it holds at most one point that stays.
    let side = reach / 3_f32.sqrt();
    let mut kept: HashMap<IVec3, Vec3> = HashMap::new();
    for position in positions {
        let cell = (*position / side).floor().as_ivec3();
        let around = (0..27).map(|nth| cell.wrapping_add(IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1));
        match around.filter_map(|cell| kept.get(&cell)).find(|other| other.distance(*position) <= reach) {
            Some(other) => *position = *other,
            None => drop(kept.insert(cell, *position)),
        }
    }
}
