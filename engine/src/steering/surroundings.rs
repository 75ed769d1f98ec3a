//! What the walls and its flow field say where an agent is.

use glam::Vec2;

use super::records::{Body, Intent};
use crate::navigation::planes::{Flow, NearestWall, Planes};

/// The values of a field that give a straight way.
const AT_GOAL: [f32; 4] = [-1.0; 4];

#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    pub wall: NearestWall,
    /// Straight for one without a field.
    pub flow: Flow,
}

/// The values at the corners of the square that an agent was last in. It stays there for many steps, and each read of
/// the planes would miss the caches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corners {
    /// The square's first node, and the `route` of the agent's intent.
    key: [u32; 2],
    walls: [f32; 4],
    field: [f32; 4],
}

impl Corners {
    pub const UNKNOWN: Self = Self { key: [u32::MAX; 2], walls: [0.0; 4], field: [0.0; 4] };
}

impl Surroundings {
    pub const OPEN: Self =
        Self { wall: NearestWall { distance: 1e15, slope: Vec2::ZERO }, flow: Flow::Straight };

    /// Those of each body. There is a grid, and its planes have not changed since `known` was last given.
    #[inline(always)]
    pub fn of_all(planes: &Planes, bodies: &[Body], intents: &[Intent], known: &mut [Corners]) -> Vec<Self> {
        let squares = Vec::from_iter(bodies.iter().map(|body| planes.grid.square_at(body.position)));
        let key = |nth: usize| [squares[nth].first as u32, intents[nth].route];
        // The loop that fetches decides nothing, so its scattered reads overlap.
        let mut outdated = vec![0; squares.len()];
        let mut count = 0;
        for (nth, corners) in known.iter().enumerate() {
            outdated[count] = nth;
            count += usize::from(corners.key != key(nth));
        }
        for &nth in &outdated[..count] {
            let square = &squares[nth];
            let field = intents[nth].way().and_then(|way| planes.fields.get(way as usize));
            let field = field.map_or(AT_GOAL, |field| square.read(field));
            known[nth] = Corners { key: key(nth), walls: square.read(&planes.walls), field };
        }
        let read = |(square, corners): (_, &Corners)| Self {
            wall: planes.wall_among(square, corners.walls),
            flow: planes.flow(square, corners.field),
        };
        squares.iter().zip(&*known).map(read).collect()
    }
}
