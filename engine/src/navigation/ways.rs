//! The goals that agents have, each with the number of its flow field.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec2;

use super::grid::NodeGrid;
use super::planes::{OPEN_WAY, Planes};
use super::seeds::{self, TileValues};
use super::step::FIRST_FIELD;
use super::{Area, Destination, Formation};
use crate::base::shared_table::Entry;
use crate::base::slots::Slots;

pub(super) const MOST_WAYS: usize = 4096;
/// Of all fields together, at four bytes each.
const MOST_FIELD_NODES: usize = 1 << 28;
/// The values that one binding holds within WebGPU's default limits. Points get no more fields than fit there.
const PORTABLE_VALUES: usize = 1 << 25;
/// Until the fields of points have so many nodes, or are so many, a point gets its own unless another is near.
const EXACT_NODES: usize = 1 << 23;
const EXACT_POINTS: usize = 32;
/// In an agent's radii: a point always shares the field of one that is this near and in sight.
pub const NEAR: f32 = 10.0;

/// An agent fits at a node that is this share of its radius from the walls. It is below one, since the middle of a
/// passage may lie between two nodes.
pub const FIT: f32 = 0.85;

/// The entries of one way in the table.
pub const WAY_ENTRIES: u32 = 2;

/// What a way leads to.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    /// Agents with their goals in sight of the way's anchor.
    Point,
    Destination(Destination),
    Formation(Formation),
}

impl Target {
    /// Tells a shared target from all others that exist.
    fn address(&self) -> Option<usize> {
        match self {
            Self::Point => None,
            Self::Destination(destination) => Some(destination.0.as_ptr().addr()),
            Self::Formation(formation) => Some(Arc::as_ptr(&formation.0).addr()),
        }
    }
}

#[derive(Debug)]
pub(super) struct Way {
    pub target: Target,
    /// The distance that its field keeps from the walls.
    pub clearance: f32,
    /// The point that its field leads to, unless it has a destination. Goals inside walls have none.
    anchor: Option<Vec2>,
    /// A formation's point and the direction ahead; otherwise the origin and +Z.
    frame: [Vec2; 2],
    users: usize,
    /// Whether its field must start again from its seeds.
    pub restarts: bool,
    /// The tiles that have seeds, or would without walls. They are in rising order.
    pub seed_tiles: Vec<u32>,
}

/// A way as the kernels read it.
#[derive(Clone, Copy)]
pub(crate) struct WayRecord<'a> {
    /// An agent's goal is measured from here, with z along `ahead`.
    pub origin: Vec2,
    pub ahead: Vec2,
    pub clearance: f32,
    /// Whether its `areas` are the agent's goal. Otherwise there is at most one, which is its anchor.
    pub is_destination: bool,
    pub areas: &'a [Entry],
}

impl<'a> WayRecord<'a> {
    #[inline(always)]
    pub fn read(table: &'a [Entry], way: usize) -> Self {
        let [x, z, ahead_x, ahead_z] = table[WAY_ENTRIES as usize * way];
        let [clearance, is_destination, first, count] = table[WAY_ENTRIES as usize * way + 1];
        Self {
            origin: Vec2::new(x, z),
            ahead: Vec2::new(ahead_x, ahead_z),
            clearance,
            is_destination: is_destination != 0.0,
            areas: &table[first as u32 as usize..][..count as u32 as usize],
        }
    }
}

/// It is rounded up to three bits of mantissa, so that agents of nearly one size share a field.
fn clearance_of(radius: f32) -> f32 {
    f32::from_bits((FIT * radius).to_bits().next_multiple_of(1 << 20))
}

#[derive(Debug, Default)]
pub(crate) struct Ways {
    pub(super) all: Vec<Option<Way>>,
    slots: Slots,
    /// The ways of shared targets, by their address and the bits of their clearance.
    shared: HashMap<(usize, u32), u32>,
    /// The others.
    of_points: Vec<u32>,
    /// What the kernels read: the entries of each way, and then all areas.
    pub table: Arc<[Entry]>,
    table_is_stale: bool,
}

impl Ways {
    /// The most that there may be on a grid.
    pub(super) fn most(grid: &NodeGrid) -> usize {
        (MOST_FIELD_NODES / grid.nodes().max(1)).min(MOST_WAYS)
    }

    /// No point gets a way once there are so many.
    pub(super) fn most_for_points(planes: &Planes) -> usize {
        let grid = &planes.grid;
        let room = PORTABLE_VALUES - 1 - grid.count_points();
        (room / grid.nodes().max(1) - FIRST_FIELD as usize).min(Self::most(grid))
    }

    pub fn target(&self, way: u32) -> &Target {
        self.all[way as usize].as_ref().map_or(&Target::Point, |way| &way.target)
    }

    /// Notes that an agent has left one way and taken another.
    pub fn switch(&mut self, old: Option<u32>, new: Option<u32>) {
        for (way, change) in [(old, -1), (new, 1)] {
            if let Some(way) = way.and_then(|way| self.all[way as usize].as_mut()) {
                way.users = way.users.wrapping_add_signed(change);
            }
        }
    }

    /// The way to a shared target, for agents of this radius. It is made even past the limit, and then has no field.
    pub fn for_target(&mut self, target: &Target, radius: f32) -> u32 {
        let clearance = clearance_of(radius);
        let key = (target.address().unwrap_or(0), clearance.to_bits());
        self.shared.get(&key).copied().unwrap_or_else(|| {
            let way = self.add(target.clone(), clearance, None);
            self.shared.insert(key, way);
            way
        })
    }

    /// A way whose anchor is `goal` or is in sight of it. `None` if that would be one too many. There is a grid.
    /// `to_costs` is the distance from the goal to the nearest area with a cost.
    pub(super) fn for_point(
        &mut self,
        planes: &Planes,
        goal: Vec2,
        radius: f32,
        to_costs: f32,
    ) -> Option<u32> {
        let clearance = clearance_of(radius);
        let suited = self.of_points.iter().filter_map(|index| {
            let way = self.all[*index as usize].as_ref().filter(|way| way.clearance == clearance)?;
            Some((*index, way.anchor))
        });
        let anchor = Some(goal).filter(|goal| planes.nearest_wall(*goal).distance > -radius / 2.0);
        if let Some((way, _)) = suited.clone().find(|(_, other)| *other == anchor) {
            return Some(way);
        }
        let most = Self::most_for_points(planes);
        if anchor.is_some() {
            let is_spare = self.of_points.len() < (EXACT_NODES / planes.grid.nodes()).clamp(1, EXACT_POINTS);
            // The agent leaves the field at three times the anchor's distance, and must not cross a cost from there.
            let reach = if is_spare { 0.0 } else { to_costs / 4.0 }.max(NEAR * radius);
            let anchors = suited.filter_map(|(way, anchor)| Some((anchor?.distance(goal), anchor?, way)));
            let mut near = Vec::from_iter(anchors.filter(|(distance, ..)| *distance <= reach));
            near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));
            if let Some((.., way)) =
                near.iter().find(|(_, anchor, _)| is_in_sight(planes, *anchor, goal, radius))
            {
                return Some(*way);
            }
        }
        (self.slots.in_use() < most).then(|| {
            let way = self.add(Target::Point, clearance, anchor);
            self.of_points.push(way);
            way
        })
    }

    fn add(&mut self, target: Target, clearance: f32, anchor: Option<Vec2>) -> u32 {
        let index = self.slots.take();
        self.all.resize_with(self.slots.end(), || None);
        let frame = [Vec2::ZERO, Vec2::Y];
        self.all[index as usize] =
            Some(Way { target, clearance, anchor, frame, users: 0, restarts: true, seed_tiles: Vec::new() });
        self.table_is_stale = true;
        index
    }

    /// Drops the ways that nobody takes, follows the formations, and brings the table up to date.
    pub(super) fn update(&mut self, planes: &Planes) {
        for (slot, index) in self.all.iter_mut().zip(0..) {
            if let Some(way) = slot.take_if(|way| way.users == 0) {
                self.slots.give_back(index);
                self.shared.remove(&(way.target.address().unwrap_or(0), way.clearance.to_bits()));
                self.of_points.retain(|other| *other != index);
                self.table_is_stale = true;
            }
            self.table_is_stale |= slot.as_mut().is_some_and(|way| way.follow_formation(planes));
        }
        self.all.truncate(self.slots.end());
        if std::mem::take(&mut self.table_is_stale) {
            let mut table = vec![Entry::default(); WAY_ENTRIES as usize * self.all.len()];
            for (index, way) in
                self.all.iter().enumerate().filter_map(|(index, way)| Some((index, way.as_ref()?)))
            {
                let first = table.len();
                table
                    .extend(way.areas().map(|area| [area.min().x, area.min().y, area.max().x, area.max().y]));
                let [origin, ahead] = way.frame;
                let is_destination = matches!(way.target, Target::Destination(_));
                table[WAY_ENTRIES as usize * index] = [origin.x, origin.y, ahead.x, ahead.y];
                table[WAY_ENTRIES as usize * index + 1] =
                    [way.clearance, is_destination.into(), first as f32, (table.len() - first) as f32];
            }
            self.table = table.into();
        }
    }
}

fn is_in_sight(planes: &Planes, anchor: Vec2, goal: Vec2, radius: f32) -> bool {
    !planes.grid.exists() || planes.narrowest(anchor, goal, radius) >= OPEN_WAY * radius
}

impl Way {
    /// Where its field leads.
    fn areas(&self) -> impl Iterator<Item = Area> {
        let of_destination =
            if let Target::Destination(destination) = &self.target { destination.areas() } else { &[] };
        of_destination.iter().copied().chain(self.anchor.map(|anchor| Area::between(anchor, anchor)))
    }

    /// Returns whether its formation has moved. The field stays while that is near the anchor and in sight of it.
    fn follow_formation(&mut self, planes: &Planes) -> bool {
        let Target::Formation(formation) = &self.target else { return false };
        let frame = formation.frame();
        if frame == self.frame && self.anchor.is_some() {
            return false;
        }
        self.frame = frame;
        let [point, _] = frame;
        let serves = |anchor: Vec2| {
            let radius = self.clearance / FIT;
            anchor.distance(point) <= NEAR * radius && is_in_sight(planes, anchor, point, radius)
        };
        if !self.anchor.is_some_and(serves) {
            self.anchor = Some(point);
            self.restarts = true;
        }
        true
    }

    /// The values that its field starts from, for each tile at its goal.
    pub(super) fn seeds(&mut self, planes: &Planes) -> Vec<(u32, TileValues)> {
        let seeds = seeds::of_areas(planes, self.areas(), self.clearance);
        self.seed_tiles = seeds.iter().map(|(tile, _)| *tile).collect();
        seeds
    }
}
