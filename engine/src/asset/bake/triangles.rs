//! Keeps meshoptimizer to the triangles that it handles in linear time.

/// A surface has about six triangles at a vertex, and a fine fan has hundreds at one.
const MOST_NEIGHBOURS: u64 = 200;
/// Visits that take no time worth saving.
const FEW_VISITS: u64 = 10_000_000;

/// Whether so many triangles meet at some points that visiting each one's neighbours would take
/// quadratic time. The indices are below `points`.
pub(super) fn are_knotted(indices: impl ExactSizeIterator<Item = u32>, points: usize) -> bool {
    let corners = indices.len() as u64;
    let mut meeting = vec![0_u32; points];
    indices.for_each(|index| meeting[index as usize] += 1);
    meeting.into_iter().map(|count| u64::from(count).pow(2)).sum::<u64>()
        > FEW_VISITS + MOST_NEIGHBOURS * corners
}

/// The same triangles, in an order that suits a GPU's vertex cache.
pub(super) fn for_cache(mut indices: Vec<u32>) -> Vec<u32> {
    // The work follows the range of the indices, which for one part of many is short.
    let first = indices.iter().copied().min().unwrap_or(0);
    indices.iter_mut().for_each(|index| *index -= first);
    let vertices = indices.iter().max().map_or(0, |last| *last as usize + 1);
    if !are_knotted(indices.iter().copied(), vertices) {
        indices = meshopt::optimize_vertex_cache(&indices, vertices);
    }
    indices.into_iter().map(|index| index + first).collect()
}

#[cfg(test)]
mod tests {
    use super::are_knotted;

    #[test]
    fn only_a_vast_fan_is_a_knot() {
        let fan =
            |blades: u32| Vec::from_iter((1..=blades).flat_map(|blade| [0, blade, blade + 1])).into_iter();
        assert!(!are_knotted(fan(2000), 2002));
        assert!(are_knotted(fan(50_000), 50_002));
    }
}
