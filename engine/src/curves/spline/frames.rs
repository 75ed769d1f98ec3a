//! Which way is up along a spline.
//!
//! A frame that is carried along without twisting never flips. A [`Facing`] asks for a roll away from
//! that frame wherever it has a clear answer, and the gaps are filled by rolling evenly.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, Vec3};

use super::table::{LengthTable, Node};
use super::{Ends, Facing};

/// The cosine of the steepest slope, 60 degrees, on which a fixed up decides.
const STEEPEST: f64 = 0.5;

/// The Frenet normal swings about where the bend is less than this share of its segment's greatest.
const FAINTEST: f64 = 0.25;

/// The normal jumps where segments meet, so this much of each end is left for rolling.
const JOIN: f64 = 0.12;

/// Where +Y points at each node.
pub(super) fn ups(table: &LengthTable, facing: Facing, ends: Ends) -> Vec<Vec3> {
    let nodes = &table.nodes;
    let tangents: Vec<DVec3> =
        nodes.iter().map(|node| table.segments[node.segment].tangent(node.parameter)).collect();
    let (start, period, wanted) = match facing {
        Facing::Up(up) => (up.as_dvec3().normalize(), TAU, upright(&tangents, up.as_dvec3().normalize())),
        // Either sign will do, so that an S-bend does not turn its follower over.
        Facing::Frenet => (DVec3::Y, PI, binormals(table, ends)),
    };
    let mut carried = vec![beside(tangents[0], start)];
    for (index, pair) in tangents.windows(2).enumerate() {
        carried.push(carry(carried[index], pair[0], pair[1]));
    }
    let roll_to =
        |node: usize, up: DVec3| tangents[node].cross(carried[node]).dot(up).atan2(carried[node].dot(up));
    let nearest = |roll: f64, to: f64, period: f64| roll - ((roll - to) / period).round() * period;

    // Pairs of distance and roll.
    let mut known: Vec<(f64, f64)> = Vec::new();
    for (node, up) in wanted.into_iter().enumerate().filter_map(|(node, up)| Some((node, up?))) {
        let before = known.last().map_or(0.0, |last| last.1);
        known.push((nodes[node].distance, nearest(roll_to(node, up), before, period)));
    }
    if known.is_empty() {
        known.push((0.0, 0.0));
    }
    if ends == Ends::Closed {
        // The carried frame comes back rolled, and the follower must not.
        let first = known[0];
        let last = known[known.len() - 1];
        let end = nodes.len() - 1;
        let lap = roll_to(end, carry(carried[0], tangents[0], tangents[end]));
        let lap = nearest(first.1 + lap, last.1, TAU) - first.1;
        known.insert(0, (last.0 - table.length(), last.1 - lap));
        known.push((first.0 + table.length(), first.1 + lap));
    }
    let up = |(index, node): (usize, &Node)| {
        let next = known.partition_point(|(distance, _)| *distance <= node.distance);
        // At a corner two nodes share a distance, and the one that ends a segment takes the earlier roll.
        let next =
            if node.parameter == 1.0 { known.partition_point(|key| key.0 < node.distance) } else { next };
        let from = known[next.saturating_sub(1)];
        let to = known[next.min(known.len() - 1)];
        let share = if to.0 > from.0 { (node.distance - from.0) / (to.0 - from.0) } else { 0.0 };
        (DQuat::from_axis_angle(tangents[index], from.1 + (to.1 - from.1) * share) * carried[index]).as_vec3()
    };
    nodes.iter().enumerate().map(up).collect()
}

fn upright(tangents: &[DVec3], up: DVec3) -> Vec<Option<DVec3>> {
    tangents.iter().map(|tangent| (tangent.cross(up).length() >= STEEPEST).then_some(up)).collect()
}

fn binormals(table: &LengthTable, ends: Ends) -> Vec<Option<DVec3>> {
    let mut binormals = Vec::with_capacity(table.nodes.len());
    for nodes in table.nodes.chunk_by(|a, b| a.segment == b.segment) {
        let segment = nodes[0].segment;
        let length = nodes[nodes.len() - 1].distance - nodes[0].distance;
        let cubic = &table.segments[segment];
        let greatest = nodes.iter().map(|node| cubic.bend(node.parameter).length()).fold(0.0, f64::max);
        let margin = |joined: bool| if joined || ends == Ends::Closed { JOIN } else { 0.0 };
        let inside = margin(segment > 0)..=1.0 - margin(segment + 1 < table.segments.len());
        binormals.extend(nodes.iter().map(|&Node { parameter, .. }| {
            let bend = cubic.bend(parameter);
            // Less than a thousandth of the length is the rounding in a straight line's points.
            let clear =
                bend.length() > (greatest * FAINTEST).max(length * 1e-3) && inside.contains(&parameter);
            clear.then(|| cubic.tangent(parameter).cross(bend))
        }));
    }
    binormals
}

/// The unit vector at right angles to `tangent` that is nearest to `up`.
fn beside(tangent: DVec3, up: DVec3) -> DVec3 {
    let rest = up.reject_from_normalized(tangent);
    if rest.length() > 1e-6 { rest.normalize() } else { tangent.any_orthonormal_vector() }
}

/// `up` after the least turn that takes one tangent to the other. An about-turn is made around `up`.
fn carry(up: DVec3, from: DVec3, to: DVec3) -> DVec3 {
    beside(to, if from.dot(to) > -0.999 { DQuat::from_rotation_arc(from, to) * up } else { up })
}
