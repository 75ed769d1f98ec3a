//! Blend spaces: clips at points of a line or a plane, and their weights anywhere between.

use glam::Vec2;

use crate::Result;
use crate::base::error::ensure;

#[derive(Debug, PartialEq)]
pub(super) struct Space {
    pub clips: Vec<(u16, Vec2)>,
    /// Delaunay's.
    pub triangles: Vec<[usize; 3]>,
    /// The border of the triangles; or if the points lie on a line, the stretches between them.
    pub edges: Vec<[usize; 2]>,
}

impl Space {
    /// More would be a mistake, and the search is linear.
    const MOST_CLIPS: usize = 256;

    pub fn new(clips: Vec<(u16, Vec2)>) -> Result<Self> {
        let count = clips.len();
        ensure!(
            (1..=Self::MOST_CLIPS).contains(&count),
            "a blend space has 1 to {} clips, not {count}",
            Self::MOST_CLIPS
        );
        for (index, (clip, point)) in clips.iter().enumerate() {
            ensure!(point.length_squared().is_finite(), "a blend space has clip {clip} at {point}");
            ensure!(
                clips[..index].iter().all(|(_, other)| other != point),
                "a blend space has two clips at {point}"
            );
        }
        let points =
            clips.iter().map(|(_, point)| delaunator::Point { x: point.x.into(), y: point.y.into() });
        let mesh = delaunator::triangulate(&Vec::from_iter(points));
        let edges = if mesh.triangles.is_empty() {
            let first = clips[0].1;
            let last = clips[count - 1].1;
            let along = |index: &usize| (clips[*index].1 - first).dot(last - first);
            let mut order: Vec<usize> = (0..count).collect();
            order.sort_by(|a, b| along(a).total_cmp(&along(b)));
            order.windows(2).map(|pair| [pair[0], pair[1]]).collect()
        } else {
            mesh.hull.iter().zip(mesh.hull.iter().cycle().skip(1)).map(|(from, to)| [*from, *to]).collect()
        };
        Ok(Self { clips, triangles: mesh.triangles.as_chunks().0.to_vec(), edges })
    }

    /// Three clips whose weights sum to one. Outside the space, those of its nearest point.
    pub fn weights(&self, at: Vec2) -> [(u16, f32); 3] {
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|corner| self.clips[corner].1.as_dvec2() - at.as_dvec2());
            // Neighbours work out a shared edge's area from the same numbers, so no point falls between them.
            let areas = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)];
            let whole: f64 = areas.iter().sum();
            if whole != 0.0 && areas.iter().all(|area| area / whole >= 0.0) {
                return [0, 1, 2]
                    .map(|corner| (self.clips[triangle[corner]].0, (areas[corner] / whole) as f32));
            }
        }
        let nearest = self.edges.iter().map(|edge| {
            let [(first, from), (second, to)] =
                edge.map(|end| (self.clips[end].0, self.clips[end].1.as_dvec2()));
            let share = ((at.as_dvec2() - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            let weights = [(first, 1.0 - share as f32), (second, share as f32), (first, 0.0)];
            (from.lerp(to, share).distance_squared(at.as_dvec2()), weights)
        });
        let only = [1.0, 0.0, 0.0].map(|weight| (self.clips[0].0, weight));
        nearest.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(only, |(_, weights)| weights)
    }
}
