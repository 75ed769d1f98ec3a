//! Key times dense enough that normalised lerp follows a clip's curves.

use super::measure::PROBES;
use crate::asset::curve::Curve;

/// The most pieces that one raw interval is cut into.
const MOST_PIECES: usize = 256;

/// The times at which any of the curves has a key.
pub(super) fn union<'a>(curves: impl Iterator<Item = &'a Curve<'a>>) -> Vec<f32> {
    let mut lists: Vec<&[f32]> = curves.map(|curve| curve.times).collect();
    // Most exporters give every track the same times.
    lists.dedup();
    // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
    let mut times: Vec<f32> = lists.into_iter().flatten().map(|time| time.max(0.0) + 0.0).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

/// The raw key times, twice where a track jumps, and more between them where one bends. `None` if
/// that comes to more than `most`. Each curve comes with its lever.
pub(super) fn key_times(curves: &[(&Curve<'_>, f32)], allowed: f32, most: usize) -> Option<Vec<f32>> {
    let raw = union(curves.iter().map(|(curve, _)| *curve));
    if raw.len() > most {
        return None;
    }
    // The other curves only add to the first one's cuts, so it alone may refuse, for a share of the work.
    if raw.len() * MOST_PIECES > most
        && let Some(first) = curves.iter().find(|(curve, _)| curve.bends())
    {
        subdivide(&raw, &[*first], allowed, most)?;
    }
    subdivide(&raw, curves, allowed, most)
}

/// As [`key_times`], from the `raw` times.
fn subdivide(raw: &[f32], curves: &[(&Curve<'_>, f32)], allowed: f32, most: usize) -> Option<Vec<f32>> {
    let mut times = Vec::new();
    for (index, &time) in raw.iter().enumerate() {
        if time > 0.0 && curves.iter().any(|(curve, _)| curve.jumps_at(time)) {
            times.push(time);
        }
        times.push(time);
        let Some(&next) = raw.get(index + 1) else { break };
        let mut pieces = 1;
        for (curve, lever) in curves.iter().filter(|(curve, _)| curve.bends()) {
            while pieces < MOST_PIECES && strays(curve, time, next, pieces, allowed / lever) {
                pieces += pieces.div_ceil(4);
            }
        }
        for between in (1..pieces).map(|piece| cut(time, next, piece, pieces)) {
            // An interval a few floats wide cannot be cut as often as was asked.
            if between < next && times.last().is_some_and(|last| *last < between) {
                times.push(between);
            }
        }
        if times.len() > most {
            return None;
        }
    }
    (times.len() <= most).then_some(times)
}

fn cut(from: f32, to: f32, piece: usize, pieces: usize) -> f32 {
    if piece == pieces { to } else { from + (to - from) * (piece as f32 / pieces as f32) }
}

/// Whether normalised lerp gets farther than `allowed` from the curve when `from..to` is cut into even pieces.
fn strays(curve: &Curve<'_>, from: f32, to: f32, pieces: usize, allowed: f32) -> bool {
    let property = curve.property;
    // An arc at a constant rate is alike in every piece.
    (0..if curve.is_spline() { pieces } else { 1 }).any(|piece| {
        let start = cut(from, to, piece, pieces);
        let end = cut(from, to, piece + 1, pieces);
        let first = curve.at(start);
        let last = property.beside(first, curve.just_before(end));
        // Normalised lerp strays from an arc by less than this share of the cube of its chord.
        if !curve.is_spline() && 0.06 * first.distance(last).powi(3) <= allowed {
            return false;
        }
        PROBES.map(|u| start + (end - start) * u).into_iter().filter(|time| *time < end).any(|time| {
            let lerped = property.settle(first.lerp(last, (time - start) / (end - start)));
            property.distance(lerped, curve.at(time)) > allowed
        })
    })
}
