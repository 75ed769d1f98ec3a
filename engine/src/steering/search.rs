//! Answers queries from the neighbour grid, on both CPU paths. `steering/search.wgsl` is the twin.

use glam::Vec3;
use rayon::prelude::*;

use super::grid::Grid;
use super::query::{Hit, Query};
use super::records::Body;
use super::tuning::RANGE;

/// The records of all the queries, one query after another.
pub(super) fn answer(grid: &Grid, bodies: &[Body], queries: &[Query]) -> Vec<Hit> {
    let answers = queries.par_iter().with_min_len(16).flat_map_iter(|query| {
        let (count, mut hits) = search(grid, bodies, query);
        hits.resize(query.most as usize, Hit::default());
        std::iter::once(Hit { slot: count as u32, ..Hit::default() }).chain(hits)
    });
    answers.collect()
}

/// A query for the nearest doubles its reach until it has found enough.
fn search(grid: &Grid, bodies: &[Body], query: &Query) -> (usize, Vec<Hit>) {
    let mut reach = if query.is_ranked() { query.reach.min(RANGE * grid.widest / 2.0) } else { query.reach };
    loop {
        let places = places_within(grid, query, reach);
        if places.is_none() {
            reach = query.reach;
        }
        let hit = |place: usize| {
            let slot = grid.slots[place];
            let body =
                Some(&bodies[slot as usize]).filter(|body| query.teams >> body.traits.team() & 1 != 0)?;
            let foot = Vec3::new(body.position.x, body.height, body.position.y);
            let distance = query.distance(foot, body.radius).filter(|distance| *distance <= reach)?;
            Some(Hit { x: foot.x, y: foot.y, z: foot.z, distance, slot, stretch: body.stretch })
        };
        let mut hits: Vec<Hit> = match places {
            Some(places) => places.into_iter().filter_map(hit).collect(),
            None => (0..grid.slots.len()).filter_map(hit).collect(),
        };
        let most = query.most as usize;
        if hits.len() >= most || reach >= query.reach {
            if hits.len() > most {
                hits.select_nth_unstable_by(most, |a, b| {
                    a.distance.total_cmp(&b.distance).then(a.slot.cmp(&b.slot))
                });
            }
            return (if query.is_ranked() { hits.len().min(most) } else { hits.len() }, hits);
        }
        reach = (2.0 * reach).min(query.reach);
    }
}

/// The places in the cells that a query reaches. `None` if it reaches more cells than the table has.
fn places_within(grid: &Grid, query: &Query, reach: f32) -> Option<Vec<usize>> {
    let bounds = query.bounds(reach, grid.widest);
    let mut places = Vec::new();
    for class in grid.classes() {
        let [first, last] = bounds.map(|corner| class.coordinates_of(corner));
        let sides = [0, 1].map(|axis| last[axis].abs_diff(first[axis]) as f32 + 1.0);
        if sides[0] * sides[1] > grid.cells.mask as f32 {
            return None;
        }
        for cell in (first[1]..=last[1]).flat_map(|z| (first[0]..=last[0]).map(move |x| [x, z])) {
            // Cells wrap around the table, and an agent must be listed only by its own.
            places.extend(grid.places_in(class.cell_at(cell)).filter(|place| {
                let (position, _, radius) = grid.agent(*place);
                grid.class_of(radius) == class.index && class.coordinates_of(position) == cell
            }));
        }
    }
    // With no agent at all, no reach would ever be too large.
    Some(places).filter(|_| !grid.slots.is_empty())
}
