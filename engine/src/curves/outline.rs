//! Tweening between outlines that have different numbers of vertices.

use glam::Vec2;

use super::{Ends, lerp};
use crate::Result;
use crate::base::error::ensure;

/// The most ways to pair up two closed outlines that are tried, each a pass over the vertices.
const STARTS: usize = 256;

/// Two outlines whose vertices have been paired, so that one can turn into the other.
///
/// The simpler outline gets more vertices along its edges, and so keeps its shape. Vertices are paired by
/// how far round they are. Closed outlines are first given one winding, that of `from`, and the starting
/// points with which the vertices travel least.
///
/// ```
/// use throng::curves::{Ends, OutlineTween};
/// use throng::glam::Vec2;
///
/// let line = [Vec2::ZERO, Vec2::new(4.0, 0.0)];
/// let roof = [Vec2::ZERO, Vec2::new(2.0, 2.0), Vec2::new(4.0, 0.0)];
/// let halfway: Vec<Vec2> = OutlineTween::new(&line, &roof, Ends::Open)?.at(0.5).collect();
/// assert_eq!(halfway, [Vec2::ZERO, Vec2::new(2.0, 1.0), Vec2::new(4.0, 0.0)]);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OutlineTween(Vec<(Vec2, Vec2)>);

impl OutlineTween {
    /// Pairs the vertices of `from` and `to`.
    ///
    /// # Errors
    /// If an outline has fewer than two vertices, or one that is not finite.
    pub fn new(from: &[Vec2], to: &[Vec2], ends: Ends) -> Result<Self> {
        for (name, outline) in [("first", from), ("second", to)] {
            ensure!(
                outline.len() >= 2,
                "the {name} outline needs two vertices or more, and has {}",
                outline.len()
            );
            for (index, vertex) in outline.iter().enumerate() {
                ensure!(vertex.is_finite(), "vertex {index} of the {name} outline is {vertex}");
            }
        }
        let mut to = to.to_vec();
        if ends == Ends::Closed && area(from) * area(&to) < 0.0 {
            to.reverse();
        }
        let grows = from.len() < to.len();
        let (simple, rich) = if grows { (from, &to[..]) } else { (&to[..], from) };
        let pairs = match ends {
            Ends::Open => pair(simple, rich),
            Ends::Closed => pair_rings(simple, rich),
        };
        Ok(Self(
            pairs
                .into_iter()
                .map(|(simple, rich)| if grows { (simple, rich) } else { (rich, simple) })
                .collect(),
        ))
    }

    /// The outline the share `u` of the way from the first to the second. It has as many vertices as the
    /// richer of them.
    pub fn at(&self, u: f32) -> impl ExactSizeIterator<Item = Vec2> {
        self.0.iter().map(move |&(from, to)| lerp(from, to, u))
    }
}

/// Twice the signed area.
fn area(ring: &[Vec2]) -> f32 {
    ring.array_windows().map(|&[a, b]| (a - ring[0]).perp_dot(b - ring[0])).sum()
}

/// How far along the line each vertex is, from 0 to 1.
fn shares(line: &[Vec2]) -> Vec<f64> {
    let mut sums = vec![0.0];
    for (index, [a, b]) in line.array_windows().enumerate() {
        sums.push(sums[index] + a.as_dvec2().distance(b.as_dvec2()));
    }
    let length = sums[sums.len() - 1].max(f64::MIN_POSITIVE);
    sums.iter().map(|sum| sum / length).collect()
}

/// For each vertex of the open line `rich`, a point of `simple`, and that vertex.
fn pair(simple: &[Vec2], rich: &[Vec2]) -> Vec<(Vec2, Vec2)> {
    let corners = shares(simple);
    let along = shares(rich);
    let mut points = vec![simple[0]];
    for corner in 1..simple.len() {
        // Each corner takes the nearest vertex that leaves one for each corner after it.
        let start = points.len() - 1;
        let latest = rich.len() - (simple.len() - corner);
        let off = |vertex: usize| (along[vertex] - corners[corner]).abs();
        let mut end = if corner + 1 == simple.len() { latest } else { start + 1 };
        while end < latest && off(end + 1) <= off(end) {
            end += 1;
        }
        let span = along[end] - along[start];
        points.extend((start + 1..=end).map(|vertex| {
            let u = if span > 0.0 { (along[vertex] - along[start]) / span } else { 1.0 };
            lerp(simple[corner - 1], simple[corner], u as f32)
        }));
    }
    points.into_iter().zip(rich.iter().copied()).collect()
}

fn pair_rings(simple: &[Vec2], rich: &[Vec2]) -> Vec<(Vec2, Vec2)> {
    let cut = |ring: &[Vec2], start: usize| [&ring[start..], &ring[..=start]].concat();
    let simple = cut(simple, 0);
    let candidates = (0..rich.len()).step_by(rich.len().div_ceil(STARTS)).map(|start| {
        let mut pairs = pair(&simple, &cut(rich, start));
        pairs.pop();
        pairs.rotate_right(start);
        // Moving the whole outline is no reason to prefer one start to another.
        let drift = pairs.iter().map(|(a, b)| b - a).sum::<Vec2>() / pairs.len() as f32;
        (pairs.iter().map(|(a, b)| (b - a - drift).length_squared()).sum::<f32>(), pairs)
    });
    candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pairs)| pairs).unwrap_or_default()
}
