//! Keeps the planes in step with the ground, the obstacles and the agents' goals.

use glam::Vec2;
use rayon::prelude::*;

use super::changes::changed;
use super::distance_field::{self, NO_WALL};
use super::flow::{self, Terrain};
use super::grid::{NodeGrid, Radii, THINNEST_WALL, TILE};
use super::ground::CostArea;
use super::planes::{Planes, UNREACHED};
use super::step::{COST_PLANE, FIRST_FIELD, GroundStep, TilePatch, WALL_PLANE};
use super::ways::{Target, Ways};
use super::{Area, Destination, Ground, HeightMap, Wall, costs, crowding};
use crate::Result;
use crate::base::error::ensure;
use crate::base::path::Cpu;
use crate::profile::zone;

/// The crowd is counted once a second, or less often if the fields have more nodes than this.
const CROWDED_NODES_A_SECOND: f32 = 4e6;
/// Fewer agents make no jam.
const FEWEST_IN_CROWD: usize = 16;

/// What the planes were last made from.
#[derive(Debug, Default)]
struct Source {
    /// The ground's revision and the agents' radii.
    inputs: Option<(u64, Radii)>,
    /// What the ground asked of the grid.
    wishes: (Option<Area>, Option<f32>, bool),
    /// As thickened.
    walls: Vec<Wall>,
    costs: Vec<CostArea>,
    error: Option<crate::Error>,
}

/// The ground, and the ways through it.
#[derive(Debug, Default)]
pub struct Navigator {
    /// The next step takes in its changes.
    pub ground: Ground,
    pub(crate) planes: Planes,
    pub(crate) ways: Ways,
    /// The obstacles that are at rest, and whether they are among the walls. On too coarse a grid they are not.
    obstacles: Vec<Wall>,
    pub(crate) holds_obstacles: bool,
    /// Whether the ground has walls, costs or heights.
    has_own_ground: bool,
    source: Source,
    /// The tiles whose walls or costs the fields have not taken in.
    changed_tiles: Vec<u32>,
    /// How many fields a device has room for; `None` unless one has the planes.
    device_capacity: Option<usize>,
    /// Whether there has been a crowd. The counts then go on, so that its costs fade once it is gone.
    had_crowd: bool,
    /// Since the crowd was counted.
    seconds: f32,
    /// Whether the planes may have changed. Whoever keeps values of theirs clears this.
    pub(crate) planes_changed: bool,
    /// How often the last step on the CPU solved a tile.
    pub tiles_solved: usize,
}

impl Navigator {
    pub(crate) fn set_obstacles(&mut self, obstacles: Vec<Wall>) {
        if obstacles != self.obstacles {
            self.obstacles = obstacles;
            self.source.inputs = None;
        }
    }

    /// Takes in the changes to the ground. Returns whether the walls or the costs have changed.
    pub fn update_ground(&mut self, radii: Radii) -> bool {
        let inputs = Some((self.ground.revision, radii));
        if std::mem::replace(&mut self.source.inputs, inputs) == inputs {
            return false;
        }
        zone!(Steer, "update ground");
        self.planes_changed = true;
        let grid = self.choose_grid(radii);
        let same_heights = HeightMap::are_same(self.ground.heights(), self.planes.heights.as_ref());
        let wishes = (self.ground.covered, self.ground.spacing, self.ground.ignores_crowding);
        let is_new = grid != self.planes.grid || !same_heights || wishes != self.source.wishes;
        self.source.wishes = wishes;
        if is_new {
            self.start_planes(grid);
        }
        if !grid.exists() {
            return is_new;
        }
        self.update_costs(is_new) | self.update_walls() | is_new
    }

    /// What keeps the ground from working as it is described.
    pub(crate) fn check(&self) -> Result<()> {
        let most = Ways::most(&self.planes.grid);
        ensure!(
            !self.planes.grid.exists() || self.ways.all.len() <= most,
            "the agents have more than {most} goals and sizes that need a flow field each, so some walk straight"
        );
        self.source.error.clone().map_or(Ok(()), Err)
    }

    /// Leaves out the obstacles if they would need too large a grid. The ground's own walls always have one.
    fn choose_grid(&mut self, radii: Radii) -> NodeGrid {
        let ground = &self.ground;
        let walls = ground.walls().map(|wall| wall.bounds());
        let others =
            ground.costs.iter().map(|given| given.area).chain(ground.heights().map(|heights| heights.area()));
        let own = walls.chain(others).reduce(Area::union);
        let all = self.obstacles.iter().map(Wall::bounds).chain(own).reduce(Area::union);
        let old = self.planes.grid;
        let same_wishes = (ground.covered, ground.spacing) == (self.source.wishes.0, self.source.wishes.1);
        let fit = |content: Option<Area>, has_obstacles: bool| {
            let Some(content) = content else { return Some(NodeGrid::default()) };
            let wanted = NodeGrid::choose(ground, content, radii, has_obstacles)?;
            Some(if same_wishes && old.serves_for(&wanted, content, radii) { old } else { wanted })
        };
        let whole = fit(all, !self.obstacles.is_empty());
        self.holds_obstacles = whole.is_some();
        self.has_own_ground = own.is_some();
        self.source.error = None;
        whole.or_else(|| fit(own, false)).unwrap_or_else(|| {
            let content = own.unwrap_or_default();
            let grid = NodeGrid::widened(content, radii);
            self.source.error = grid.check_widened(ground, content, radii).err();
            grid
        })
    }

    fn start_planes(&mut self, grid: NodeGrid) {
        self.planes = Planes {
            grid,
            heights: self.ground.heights().cloned(),
            walls: vec![NO_WALL; grid.nodes()],
            costs: vec![1.0; grid.nodes()],
            crowding: Vec::new(),
            fields: Vec::new(),
        };
        self.source.walls = Vec::new();
        self.source.costs = Vec::new();
        self.restart();
    }

    /// Returns whether any have changed.
    fn update_costs(&mut self, is_new: bool) -> bool {
        let Planes { grid, costs, heights, .. } = &mut self.planes;
        let mut tiles = Vec::from_iter((0..grid.tile_count() as u32).filter(|_| is_new && heights.is_some()));
        for given in changed(&self.source.costs, &self.ground.costs, |given| given.revision) {
            tiles.extend(grid.tiles_around(given.area));
            if tiles.len() > 2 * grid.tile_count() {
                sort_out(&mut tiles);
            }
        }
        sort_out(&mut tiles);
        tiles.iter().for_each(|tile| costs::fill_tile(grid, &self.ground, *tile, costs));
        self.source.costs.clone_from(&self.ground.costs);
        self.changed_tiles.extend(&tiles);
        !tiles.is_empty()
    }

    /// Returns whether any have changed.
    fn update_walls(&mut self) -> bool {
        let Planes { grid, walls: distances, .. } = &mut self.planes;
        let obstacles = self.obstacles.iter().copied().filter(|_| self.holds_obstacles);
        let walls =
            self.ground.walls().chain(obstacles).map(|wall| wall.thickened(THINNEST_WALL * grid.spacing));
        let walls = Vec::from_iter(walls);
        let differing = changed(&self.source.walls, &walls, Wall::key);
        self.changed_tiles.extend(distance_field::update(grid, distances, &walls, &differing));
        self.source.walls = walls;
        !differing.is_empty()
    }

    /// Has every field start again, on the CPU or on a device that has nothing yet.
    pub fn restart(&mut self) {
        self.device_capacity = None;
        self.planes.crowding = Vec::new();
        self.restart_fields();
    }

    /// Has every field start again where it is.
    pub fn restart_fields(&mut self) {
        self.ways.all.iter_mut().flatten().for_each(|way| way.restarts = true);
    }

    /// Keeps a field to `destination` up to date from now on, without an agent. Returns its number.
    pub fn keep_field(&mut self, destination: &Destination, radius: f32) -> usize {
        let way = self.ways.for_target(&Target::Destination(destination.clone()), radius);
        self.ways.switch(None, Some(way));
        way as usize
    }

    /// The values of a field that the CPU has solved.
    pub fn field(&self, way: usize) -> &[f32] {
        &self.planes.fields[way]
    }

    /// The way for an agent with a point as its goal. It has none where there is no grid.
    pub(crate) fn way_to_point(&mut self, goal: Vec2, radius: f32) -> Result<Option<u32>> {
        if !self.planes.grid.exists() {
            return Ok(None);
        }
        let to_costs =
            self.ground.costs.iter().map(|given| given.area.distance(goal)).fold(f32::INFINITY, f32::min);
        let way = self.ways.for_point(&self.planes, goal, radius, to_costs);
        // Among obstacles alone, an agent without a field still dodges them.
        ensure!(
            way.is_some() || !self.has_own_ground,
            "the agents' goals need more than {} flow fields, so some walk straight; have them share a Destination",
            Ways::most_for_points(&self.planes)
        );
        Ok(way)
    }

    /// How many of the ways have a field.
    fn field_count(&self) -> usize {
        if self.planes.grid.exists() { self.ways.all.len().min(Ways::most(&self.planes.grid)) } else { 0 }
    }

    /// Whether the crowd is to be counted in this step.
    fn counts_crowd(&mut self, agents: usize, seconds: f32) -> bool {
        let nodes = self.field_count() * self.planes.grid.nodes();
        self.seconds += seconds;
        let is_due = self.seconds >= (nodes as f32 / CROWDED_NODES_A_SECOND).max(1.0);
        if is_due {
            self.seconds = 0.0;
        }
        self.had_crowd |= agents >= FEWEST_IN_CROWD;
        is_due && nodes > 0 && self.had_crowd && !self.ground.ignores_crowding
    }

    /// Brings the ways up to date, and returns the tiles that have changed. A field restarts if its seeds are on one.
    fn take_changes(&mut self) -> Vec<u32> {
        self.ways.update(&self.planes);
        let mut tiles = std::mem::take(&mut self.changed_tiles);
        sort_out(&mut tiles);
        for way in self.ways.all.iter_mut().flatten() {
            way.restarts |= tiles.iter().any(|tile| way.seed_tiles.binary_search(tile).is_ok());
        }
        tiles
    }

    /// Brings every field up to date, for a step of `seconds`. An agent is a position and a radius, which may be zero.
    pub fn solve(&mut self, cpu: Cpu, agents: impl ExactSizeIterator<Item = (Vec2, f32)>, seconds: f32) {
        let mut tiles = self.take_changes();
        if self.counts_crowd(agents.len(), seconds) {
            let Planes { grid, crowding, .. } = &mut self.planes;
            crowding.resize(grid.count_points(), 0.0);
            tiles.extend(crowding::update(grid, crowding, agents));
        }
        let count = self.field_count();
        let mut fields = std::mem::take(&mut self.planes.fields);
        fields.resize_with(count, Vec::new);
        self.tiles_solved = 0;
        let is_due = !tiles.is_empty() || self.ways.all.iter().flatten().any(|way| way.restarts);
        self.planes_changed |= is_due;
        if count > 0 && is_due {
            zone!(Steer, "flow fields");
            self.tiles_solved = self.solve_fields(cpu, &mut fields, &tiles);
        }
        self.planes.fields = fields;
    }

    fn solve_fields(&mut self, cpu: Cpu, fields: &mut [Vec<f32>], changed: &[u32]) -> usize {
        let planes = &self.planes;
        let Planes { grid, walls, costs, crowding, .. } = planes;
        let crowding = crowding.iter().any(|cost| *cost > 0.0).then_some(&**crowding);
        let solved = fields.par_iter_mut().zip(&mut self.ways.all).map(|(field, way)| {
            let Some(way) = way else { return 0 };
            let terrain = Terrain { grid, walls, costs, crowding, clearance: way.clearance };
            if !std::mem::take(&mut way.restarts) && !field.is_empty() {
                return flow::solve(cpu, terrain, field, changed, &[]);
            }
            field.clear();
            field.resize(grid.nodes(), UNREACHED);
            for (tile, values) in way.seeds(planes) {
                grid.nodes_of(tile).zip(values).for_each(|(node, value)| field[grid.index(node)] = value);
            }
            flow::solve(cpu, terrain, field, &[], &way.seed_tiles)
        });
        solved.sum()
    }

    /// Leaves the fields of a step of `seconds` to a device.
    pub fn take_step(&mut self, agents: usize, seconds: f32) -> GroundStep {
        let mut tiles = self.take_changes();
        let fields = self.field_count();
        let grid = self.planes.grid;
        let is_new = self.device_capacity.is_none_or(|capacity| capacity < fields);
        if is_new {
            self.restart();
            self.device_capacity = Some(fields.next_power_of_two());
            self.planes.fields = Vec::new();
            tiles = (0..grid.tile_count() as u32).collect();
        }
        let mut patches = Vec::new();
        for (plane, values) in [(WALL_PLANE, &self.planes.walls), (COST_PLANE, &self.planes.costs)] {
            for tile in &tiles {
                let mut patch = TilePatch { plane, tile: *tile, values: [0.0; TILE * TILE] };
                patch
                    .values
                    .iter_mut()
                    .zip(grid.nodes_of(*tile))
                    .for_each(|(value, node)| *value = values[grid.index(node)]);
                patches.push(patch);
            }
        }
        let mut restarted = Vec::new();
        for (way, index) in self.ways.all.iter_mut().take(fields).zip(0..) {
            let Some(way) = way.as_mut().filter(|way| way.restarts) else { continue };
            way.restarts = false;
            restarted.push(index);
            patches.extend(way.seeds(&self.planes).into_iter().map(|(tile, values)| TilePatch {
                plane: FIRST_FIELD + index,
                tile,
                values,
            }));
        }
        GroundStep {
            grid,
            heights: self.planes.heights.clone(),
            new_capacity: self.device_capacity.filter(|_| is_new),
            fields,
            ways: self.ways.table.clone(),
            restarted,
            patches,
            counts_crowd: self.counts_crowd(agents, seconds),
        }
    }
}

fn sort_out(tiles: &mut Vec<u32>) {
    tiles.sort_unstable();
    tiles.dedup();
}
