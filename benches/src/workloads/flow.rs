//! One flow field over a map of rooms, solved from nothing.

use throng::glam::{UVec2, Vec2};
use throng::internal::{Cpu, GpuGround, Navigator, Radii, UNREACHED};
use throng::navigation::{Area, Destination, Wall, WallMap};
use throng::{Error, Result, random};

use super::path_state::PathState;
use crate::device::Frame;
use crate::resources::Resources;
use crate::workload::{Case, Items, Outcome, Spec, Workload, hash, worse};

/// The cells from one wall to the next.
const ROOM: u32 = 32;
/// The share of the walls between two rooms that have a door.
const DOORS: f32 = 0.8;
/// In cells. So small an agent pays nothing for being beside a wall.
const RADIUS: f32 = 0.1;

pub(super) static FLOW: Spec = Spec {
    name: "flow",
    about: "solve one flow field over a map of rooms",
    items: Items::Cells,
    count: 512 * 512,
    full_counts: &[128 * 128, 512 * 512, 1024 * 1024],
    check_count: 5003,
    // Of a distance, over itself.
    error_bound: 1e-4,
    prepare,
    ..Spec::USUAL
};

struct Flow {
    cells: u32,
    seed: u64,
    navigator: Navigator,
    state: PathState<(), GpuGround>,
}

/// A square of `cells` cells with a node in the middle of each, and one field to the room in its middle.
fn navigator(cells: u32, seed: u64) -> Result<Navigator> {
    let side = (cells - 1).isqrt() + 1;
    let key = random::key(seed, 0);
    let is_wall = |x: u32, z: u32| {
        let (along, is_across) = if z.is_multiple_of(ROOM) { (x, true) } else { (z, false) };
        let wall = 4 * (z / ROOM * ROOM + x / ROOM) + 2 * u32::from(is_across);
        let door = 1 + (random::unit(key, wall) * (ROOM - 1) as f32) as u32;
        let is_door = along % ROOM == door && random::unit(key, wall + 1) < DOORS;
        z * side + x >= cells || ((x.is_multiple_of(ROOM) || z.is_multiple_of(ROOM)) && !is_door)
    };
    let mut navigator = Navigator::default();
    let ground = &mut navigator.ground;
    for solid in WallMap::new([side; 2], 1.0, is_wall)?.enclosed().rectangles() {
        ground.add_wall(Wall::rectangle(Area::new(solid.min() - 0.5, solid.max() - 0.5)?))?;
    }
    ground.cover(Area::default());
    ground.set_spacing(Some(1.0))?;
    navigator.update_ground(Radii { least: RADIUS, most: RADIUS });
    let goal: Vec2 = UVec2::splat(side / 2 / ROOM * ROOM + ROOM.min(side) / 2).as_vec2();
    navigator.keep_field(&Destination::new(&[Area::new(goal, goal)?])?, RADIUS);
    Ok(navigator)
}

fn prepare(case: &Case, resources: &Resources) -> Result<Box<dyn Workload>> {
    let most = WallMap::MOST_SIDE.pow(2);
    let cells = u32::try_from(case.count).ok().filter(|cells| *cells <= most);
    let cells = cells.ok_or_else(|| {
        Error::Invalid(format!("{} cells do not fit in a map; the most that fit is {most}", case.count))
    })?;
    let state = PathState::new(
        case,
        resources,
        || Ok(()),
        |device| device.allocate(|context| Ok(GpuGround::new(context))),
    )?;
    let mut flow = Flow { cells, seed: case.seed, navigator: navigator(cells, case.seed)?, state };
    // The first frame also sends the walls.
    flow.frame()?;
    Ok(Box::new(flow))
}

impl Workload for Flow {
    fn frame(&mut self) -> Result<Frame> {
        self.navigator.restart_fields();
        match &mut self.state {
            PathState::Cpu { cpu, .. } => {
                self.navigator.solve(*cpu, std::iter::empty(), 0.0);
                Ok(Frame::default())
            }
            PathState::Gpu { data: ground, device } => device
                .frame(|context, encoder| ground.step(context, encoder, &self.navigator.take_step(0, 0.0))),
        }
    }

    fn check(&mut self) -> Result<Outcome> {
        let mut reference = navigator(self.cells, self.seed)?;
        reference.solve(Cpu::Scalar, std::iter::empty(), 0.0);
        let found = match &self.state {
            PathState::Cpu { .. } => self.navigator.field(0).to_vec(),
            PathState::Gpu { data: ground, device } => ground.read_field(&device.context, 0)?,
        };
        let errors =
            found.iter().zip(reference.field(0)).map(|(a, b)| f64::from((a - b).abs() / b.abs().max(1.0)));
        Ok(Outcome {
            // A cell's wall and cost are read, and its distance is written.
            bytes: Some(12 * u64::from(self.cells)),
            max_error: Some(errors.fold(0.0, worse)),
            state_hash: Some(hash(bytemuck::cast_slice(&found))),
            details: vec![("reached", found.iter().filter(|value| **value < UNREACHED).count() as f64)],
            ..Outcome::default()
        })
    }
}
