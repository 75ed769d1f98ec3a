//! The grid of nodes on which walls, costs and flow fields are sampled, and how its size is chosen.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, Vec2};

use super::{Area, Ground};
use crate::Result;
use crate::base::error::ensure;

/// The nodes along the side of a tile. Changes are found, sent and solved by tiles.
pub(crate) const TILE: usize = 16;

/// A grid of about so many nodes is solved in a few milliseconds.
const USUAL_NODES: f32 = 1024.0 * 1024.0;
pub(super) const MOST_NODES: f32 = 5e6;

/// In the smallest agent's radii: the finest spacing that is chosen, and the coarsest at which walls keep their shape.
const FINEST: f32 = 0.5;
const COARSEST: f32 = 1.25;

/// In spacings: farther from the origin, a float cannot tell the places between two nodes apart.
const FARTHEST_NODE: f32 = (1 << 22) as f32;

/// In the largest agent's radii: the least room around the walls, so that a way can lead round them.
const MARGIN: f32 = 4.0;

/// No wall is thinner than so many spacings. The interpolated distance then falls to zero within it.
pub(super) const THINNEST_WALL: f32 = 1.5;

/// The radii of the smallest and the largest agent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Radii {
    /// Above zero.
    pub least: f32,
    /// At least that.
    pub most: f32,
}

/// Its size is zero where there is no grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NodeGrid {
    /// The first node.
    pub origin: Vec2,
    /// In nodes. Both sides are whole tiles.
    pub size: UVec2,
    pub spacing: f32,
    /// The nodes from one count of the crowd to the next. It divides a tile.
    pub block: u32,
}

impl NodeGrid {
    /// The grid for a ground whose walls, costs and heights lie in `content`. With `has_obstacles` those count too.
    /// `None` if it would need too many nodes.
    pub fn choose(ground: &Ground, content: Area, radii: Radii, has_obstacles: bool) -> Option<Self> {
        let least = content.grown(MARGIN * radii.most);
        let roomy = match ground.covered {
            Some(covered) => least.union(covered.grown(radii.most)),
            None => least.grown(content.size().max_element() / 4.0),
        };
        let needs_detail = has_obstacles || !ground.added_walls.is_empty();
        let fit = |area| Self::over(area, spacing_for(ground, area, radii, needs_detail), radii);
        fit(roomy).or_else(|| fit(least))
    }

    /// About the finest grid that can cover `content`, for when the one that was wanted cannot.
    pub fn widened(content: Area, radii: Radii) -> Self {
        let area = content.grown(MARGIN * radii.most);
        let spacings = std::iter::successors(Some(FINEST * radii.least), |spacing| Some(spacing * 1.125));
        let mut grids = spacings
            .take_while(|spacing| spacing.is_finite())
            .map(|spacing| Self::over(area, spacing, radii));
        grids.find_map(|grid| grid).unwrap_or_default()
    }

    /// Refuses a [widened](Self::widened) grid that is not as the ground asks, or too coarse for every agent.
    pub fn check_widened(&self, ground: &Ground, content: Area, radii: Radii) -> Result<()> {
        let size = content.size();
        ensure!(
            ground.spacing.is_none() && self.spacing <= COARSEST * radii.most,
            "the ground's walls cover {} by {}, which for agents of radius {} takes more than {MOST_NODES} nodes; \
             give the ground a wider spacing",
            size.x,
            size.y,
            radii.most
        );
        Ok(())
    }

    fn over(area: Area, spacing: f32, radii: Radii) -> Option<Self> {
        // Nodes at multiples of the spacing lie on the edges of a map's cells.
        let first = (area.min() / spacing).floor() - 1.0;
        let nodes = (area.max() / spacing).ceil() + 2.0 - first;
        let size = (nodes / TILE as f32).ceil() * TILE as f32;
        // A count covers about eight radii.
        let block = ((6.0 * radii.least / spacing) as u32).clamp(2, TILE as u32).next_power_of_two();
        let is_precise = first.abs().max((first + size).abs()).max_element() <= FARTHEST_NODE;
        (is_precise && size.element_product() <= MOST_NODES).then(|| Self {
            origin: first * spacing,
            size: size.as_uvec2(),
            spacing,
            block,
        })
    }

    /// Whether it can stay in place of `wanted`, for a ground with this `content`. Each new grid solves every field anew.
    pub fn serves_for(&self, wanted: &Self, content: Area, radii: Radii) -> bool {
        self.exists()
            && self.area().contains(content.grown(MARGIN * radii.most))
            && (wanted.spacing / 2.0..=wanted.spacing).contains(&self.spacing)
    }

    #[inline]
    pub fn exists(&self) -> bool {
        self.size.x > 0
    }

    pub fn nodes(&self) -> usize {
        self.size.element_product() as usize
    }

    /// From its first node to its last.
    pub fn area(&self) -> Area {
        Area::between(self.origin, self.point(self.size - 1))
    }

    #[inline]
    pub fn point(&self, node: UVec2) -> Vec2 {
        self.origin + node.as_vec2() * self.spacing
    }

    #[inline]
    pub fn index(&self, node: UVec2) -> usize {
        (node.y * self.size.x + node.x) as usize
    }

    /// Its size in tiles.
    pub fn tiles(&self) -> UVec2 {
        self.size / TILE as u32
    }

    pub fn tile_count(&self) -> usize {
        self.tiles().element_product() as usize
    }

    pub fn tile_of(&self, node: UVec2) -> u32 {
        node.y / TILE as u32 * self.tiles().x + node.x / TILE as u32
    }

    pub fn first_node(&self, tile: u32) -> UVec2 {
        UVec2::new(tile % self.tiles().x, tile / self.tiles().x) * TILE as u32
    }

    /// Row by row.
    pub fn nodes_of(&self, tile: u32) -> impl Iterator<Item = UVec2> + use<> {
        let first = self.first_node(tile);
        (0..(TILE * TILE) as u32).map(move |nth| first + UVec2::new(nth % TILE as u32, nth / TILE as u32))
    }

    /// The tiles to the left, to the right, before and behind.
    pub fn neighbours(&self, tile: u32) -> [Option<u32>; 4] {
        let first = self.first_node(tile).as_ivec2();
        [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y].map(|side| {
            let node = (first + side * TILE as i32).as_uvec2();
            node.cmplt(self.size).all().then(|| self.tile_of(node))
        })
    }

    /// The first and the last node of a box of nodes around the part of `area` that is on the grid.
    pub fn nodes_around(&self, area: Area) -> [UVec2; 2] {
        let first = ((area.min() - self.origin) / self.spacing).floor();
        let last = ((area.max() - self.origin) / self.spacing).ceil();
        [first, last].map(|node| node.as_uvec2().min(self.size - 1))
    }

    /// The tiles that hold those nodes.
    pub fn tiles_around(&self, area: Area) -> impl Iterator<Item = u32> + use<> {
        let [first, last] = self.nodes_around(area).map(|node| node / TILE as u32);
        let across = self.tiles().x;
        (first.y..=last.y).flat_map(move |row| (first.x..=last.x).map(move |column| row * across + column))
    }

    /// The four nodes around a point. One that is off the grid gets those of the nearest point on it.
    #[inline(always)]
    pub fn square_at(&self, point: Vec2) -> Square {
        let wanted = (point - self.origin) * self.spacing.recip();
        let at = wanted.max(Vec2::ZERO).min((self.size - 1).as_vec2());
        let node = at.as_ivec2().min(self.size.as_ivec2() - 2);
        Square {
            first: self.index(node.as_uvec2()),
            row: self.size.x as usize,
            share: at - node.as_vec2(),
            outside: wanted - at,
        }
    }
}

/// Four neighbouring nodes, and a point among them.
#[derive(Clone, Copy)]
pub(crate) struct Square {
    /// The index of the first.
    pub first: usize,
    row: usize,
    /// How far the point is from the first node to the last.
    pub share: Vec2,
    /// In spacings, from the grid to a point that is off it.
    pub outside: Vec2,
}

impl Square {
    /// Their values in a plane, row by row.
    #[inline(always)]
    pub fn read(&self, plane: &[f32]) -> [f32; 4] {
        let values = &plane[self.first..self.first + self.row + 2];
        [values[0], values[1], values[self.row], values[self.row + 1]]
    }
}

fn spacing_for(ground: &Ground, area: Area, radii: Radii, needs_detail: bool) -> f32 {
    if let Some(spacing) = ground.spacing {
        return spacing;
    }
    let mut spacing = (area.size().element_product() / USUAL_NODES).sqrt().max(FINEST * radii.least);
    if needs_detail {
        spacing = spacing.min(COARSEST * radii.least);
    }
    // A passage of one cell needs a node in its middle.
    ground.map.as_ref().map_or(spacing, |map| {
        let halves = map.cell() / 2.0 / spacing;
        map.cell() / 2.0 / if needs_detail { halves.ceil() } else { halves.round().max(1.0) }
    })
}
