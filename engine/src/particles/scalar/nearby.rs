//! Finds the walls and the agent that one move may meet. They then take the places of the obstacles that stand for them.

use std::ops::Range;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::touch::{first_touch, surface};
use super::{Hit, TINY};
use crate::navigation::HeightMap;
use crate::particles::effect::rules::*;
use crate::particles::state::walls::{WALL_DEPTH, WallGrid, WallSolid};
use crate::steering::grid::{Class, Grid};
use crate::steering::records::heading;
use crate::steering::tuning::{MOST_IN_CELL, RANGE};

/// The walls and the crowd are `None` unless there are any and the emitter collides with them.
#[derive(Clone, Copy)]
pub(in crate::particles) struct Nearby<'a> {
    pub heights: Option<&'a HeightMap>,
    pub walls: Option<&'a WallGrid>,
    pub crowd: Option<&'a Grid>,
}

/// A particle's free move.
#[derive(Clone, Copy)]
pub(in crate::particles) struct Way {
    pub from: Vec3,
    pub to: Vec3,
    /// How near to the way an agent counts: zero for a point.
    pub margin: f32,
}

impl Way {
    /// No bounce carries the particle farther from its start.
    #[inline]
    pub fn reach(&self) -> f32 {
        self.from.distance(self.to) + self.margin
    }

    /// What the move touches comes first, in that order. The rest follow by their distance.
    fn order(&self, obstacle: &Obstacle, distance: f32) -> f32 {
        first_touch(obstacle, self.from, self.to).map_or(1.0 + distance, |touch| touch.share)
    }

    /// Calls `visit` with the places in each cell that may hold an agent near it.
    #[inline(always)]
    pub fn for_each_cell(&self, grid: &Grid, class: Class, mut visit: impl FnMut(Range<usize>)) {
        let farthest = Vec2::splat(FARTHEST_CELLS as f32 * class.range);
        let from = self.from.xz();
        let margin = class.range / RANGE + self.margin;
        let first = class.coordinates_of((from.min(self.to.xz()) - margin).max(from - farthest));
        let last = class.coordinates_of((from.max(self.to.xz()) + margin).min(from + farthest));
        // Far from the origin, rounding could part the two by any number of cells.
        let [columns, rows] =
            [0, 1].map(|axis| last[axis].saturating_sub(first[axis]).min(2 * FARTHEST_CELLS as i32));
        for row in 0..rows + 1 {
            for column in 0..columns + 1 {
                let places = grid.places_in(class.cell_at([first[0] + column, first[1] + row]));
                visit(places.start..places.end.min(places.start + MOST_IN_CELL as usize));
            }
        }
    }

    /// From above, the squared distance to a point.
    #[inline]
    fn distance_squared(&self, point: Vec2) -> f32 {
        let way = (self.to - self.from).xz();
        let offset = point - self.from.xz();
        offset.distance_squared(way * (offset.dot(way) / way.length_squared().max(TINY)).clamp(0.0, 1.0))
    }
}

/// An emitter's obstacles, as one move meets them.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    obstacles: [Obstacle; MOST_OBSTACLES],
    /// The slot of the agent among them.
    agent: u32,
}

impl Placed {
    #[inline]
    pub fn all(&self, rules: &EmitterRules) -> &[Obstacle] {
        &self.obstacles[..rules.obstacles().len()]
    }

    #[inline]
    pub fn agent_of(&self, hit: &Hit, rules: &EmitterRules) -> u32 {
        if rules.obstacles[hit.obstacle].radius == Obstacle::AGENT_RADIUS { self.agent } else { NO_AGENT }
    }
}

impl Nearby<'_> {
    /// `terrain` is `None` unless the ground has heights and is an obstacle. It becomes the plane of its triangle under
    /// the end of the move. Returns `None` if nothing has to be replaced.
    #[inline]
    pub(super) fn place(
        &self,
        rules: &EmitterRules,
        terrain: Option<&HeightMap>,
        way: Way,
    ) -> Option<Placed> {
        let mut placed = None;
        let mut replace = |index: usize, obstacle: Obstacle, agent: u32| {
            let placed = placed.get_or_insert(Placed { obstacles: rules.obstacles, agent });
            placed.obstacles[index] = obstacle;
            placed.agent = placed.agent.min(agent);
        };
        for (index, own) in rules.obstacles().iter().enumerate() {
            if let Some(heights) = terrain.filter(|_| own.is_terrain()) {
                let (position, extent) = heights.point_and_normal(way.to.xz());
                replace(index, Obstacle { position, extent, ..*own }, NO_AGENT);
            } else if own.radius == Obstacle::WALL_RADII[0] {
                let walls = self.walls(rules, own, way).into_iter().flatten();
                walls.zip(index..).for_each(|(wall, index)| replace(index, wall, NO_AGENT));
            } else if own.radius == Obstacle::AGENT_RADIUS
                && let Some((slot, capsule)) = self.agent(rules, own, way)
            {
                replace(index, capsule, slot);
            }
        }
        placed
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.walls.is_none() && self.crowd.is_none()
    }

    /// No agent's head is higher.
    #[inline]
    pub fn highest_head(&self, rules: &EmitterRules) -> f32 {
        self.heights.map_or(0.0, |heights| heights.range()[1]) + rules.agent_height
    }

    /// The agent that a move meets first, as its slot and a copy of `stand_in` with its form.
    fn agent(&self, rules: &EmitterRules, stand_in: &Obstacle, way: Way) -> Option<(u32, Obstacle)> {
        let grid =
            self.crowd.filter(|_| way.from.y.min(way.to.y) - way.margin <= self.highest_head(rules))?;
        let mut first: Option<(f32, u32, Obstacle)> = None;
        let mut consider = |place: usize| {
            let (center, _, radius) = grid.agent(place);
            let is_near = way.distance_squared(center) <= (radius + way.margin).powi(2);
            if !is_near || rules.teams >> grid.traits[place].team() & 1 == 0 {
                return;
            }
            let position =
                Vec3::new(center.x, self.heights.map_or(0.0, |heights| heights.height(center)), center.y);
            let extent = Vec3::Y * (rules.agent_height - radius).max(0.0);
            let capsule = Obstacle { position, extent, radius, ..*stand_in };
            let order = way.order(&capsule, surface(&capsule, way.from).0.max(0.0));
            let slot = grid.slots[place];
            if (order < 1.0 || way.margin > 0.0) && first.is_none_or(|best| (order, slot) < (best.0, best.1))
            {
                first = Some((order, slot, capsule));
            }
        };
        for class in grid.classes() {
            way.for_each_cell(grid, class, |places| places.for_each(&mut consider));
        }
        first.map(|(_, slot, capsule)| (slot, capsule))
    }

    /// The two walls that matter most to a move, so that a particle can meet both sides of a corner.
    fn walls(&self, rules: &EmitterRules, stand_in: &Obstacle, way: Way) -> [Option<Obstacle>; 2] {
        let mut best: [Option<(f32, &WallSolid)>; 2] = [None; 2];
        let grid =
            self.walls.filter(|grid| way.from.y - way.reach() <= grid.highest_foot + rules.wall_height);
        for (wall, distance) in
            grid.into_iter().flat_map(|grid| grid.near(way.from, way.reach(), rules.wall_height))
        {
            if best.iter().flatten().any(|(_, known)| *known == wall) {
                continue;
            }
            let order = way.order(&wall_obstacle(wall, rules.wall_height, stand_in), distance);
            if best[0].is_none_or(|(first, _)| order < first) {
                best = [Some((order, wall)), best[0]];
            } else if best[1].is_none_or(|(second, _)| order < second) {
                best[1] = Some((order, wall));
            }
        }
        best.map(|found| Some(wall_obstacle(found?.1, rules.wall_height, stand_in)))
    }
}

fn wall_obstacle(wall: &WallSolid, height: f32, stand_in: &Obstacle) -> Obstacle {
    let bottom = Vec3::new(wall.center.x, wall.foot - WALL_DEPTH, wall.center.y);
    let length = WALL_DEPTH + height;
    if wall.radius > 0.0 {
        let extent = Vec3::Y * (length - wall.radius).max(0.0);
        let rotation = Quat::IDENTITY;
        return Obstacle {
            position: bottom,
            kind: SOLID_CAPSULE,
            extent,
            radius: wall.radius,
            rotation,
            ..*stand_in
        };
    }
    // The box's third axis lies along the wall's second side, so that an upright rectangle is not turned at all.
    let extent = Vec3::new(wall.half_size.x, length / 2.0, wall.half_size.y);
    let rotation = heading(wall.axis.perp());
    Obstacle { position: bottom + Vec3::Y * extent.y, extent, radius: 0.0, rotation, ..*stand_in }
}
