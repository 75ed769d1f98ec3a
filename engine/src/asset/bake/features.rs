//! Small, separate pieces of a surface whose colour stands out, such as eyes and lips.
//!
//! By their size they would be the first to be simplified away, though they are what a viewer looks at.

use glam::{Vec3, Vec4};

use super::weld::{Welded, perceived};
use crate::character::Bounds;

/// A feature's diagonal is at most this share of the model's largest side.
const LARGEST: f32 = 0.05;
/// Its perceived colour is at least this far from that of the nearest vertex of a large piece.
const LEAST_CONTRAST: f32 = 0.15;
/// Only so many of the highest small pieces are looked at.
const MOST_CANDIDATES: usize = 16;

pub(super) struct Feature {
    pub indices: Vec<u32>,
    /// That nearest vertex. While it stays, the surface does not grow over the feature.
    pub base: u32,
}

/// A surface's triangles, in pieces that share no point with one another.
pub(super) struct Pieces(Vec<Vec<u32>>);

impl Pieces {
    /// `points` has, for each vertex, one that stands for all at its position.
    pub fn new(indices: &[u32], points: &[u32]) -> Self {
        let mut links = points.to_vec();
        let triangles = indices.as_chunks::<3>().0;
        for triangle in triangles {
            let roots = triangle.map(|index| root(&mut links, index));
            let least = roots.into_iter().fold(u32::MAX, u32::min);
            roots.into_iter().for_each(|other| links[other as usize] = least);
        }
        let mut pieces = vec![Vec::new(); points.len()];
        for triangle in triangles {
            pieces[root(&mut links, triangle[0]) as usize].extend(triangle);
        }
        pieces.retain(|piece| !piece.is_empty());
        Self(pieces)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The features, and the triangles of all else. `size` is the model's largest side.
    pub fn split_features(self, surface: &Welded, size: f32) -> (Vec<Feature>, Vec<u32>) {
        let vertex = |index: &u32| &surface.vertices[*index as usize];
        let bounds = |piece: &[u32]| Bounds::around(piece.iter().map(|index| vertex(index).position));
        let middle = |piece: &[u32]| bounds(piece).map_or(Vec3::ZERO, Bounds::center);
        let is_small =
            |piece: &Vec<u32>| bounds(piece).is_some_and(|bounds| bounds.size().length() <= LARGEST * size);
        let (mut small, large): (Vec<_>, Vec<_>) = self.0.into_iter().partition(is_small);
        let large = large.concat();
        small.sort_by_cached_key(|piece| (middle(piece).y / size * -1e6) as i64);
        let mut rest = small.split_off(small.len().min(MOST_CANDIDATES)).concat();
        let mut features = Vec::new();
        for indices in small {
            let middle = middle(&indices);
            let distance = |index: &&u32| vertex(index).position.distance_squared(middle).to_bits();
            let shown = |index: &u32| perceived(vertex(index).color, &vertex(index).finish);
            let color = indices.iter().map(shown).sum::<Vec4>() / indices.len() as f32;
            let contrast = |base: &u32| color.truncate().distance(shown(base).truncate());
            match large.iter().min_by_key(distance).filter(|base| contrast(base) >= LEAST_CONTRAST) {
                Some(base) => features.push(Feature { indices, base: *base }),
                None => rest.extend(indices),
            }
        }
        (features, [large, rest].concat())
    }
}

/// The vertex that stands for a whole piece. It shortens the links on its way.
fn root(links: &mut [u32], mut vertex: u32) -> u32 {
    while links[vertex as usize] != vertex {
        let above = links[links[vertex as usize] as usize];
        links[vertex as usize] = above;
        vertex = above;
    }
    vertex
}
