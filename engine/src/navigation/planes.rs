//! The values at the grid's nodes, and how an agent reads them. `navigation/read.wgsl` is the twin.

use glam::{Vec2, Vec4};

use super::HeightMap;
use super::grid::{NodeGrid, Square};

/// A field's value where the goal has not been reached from.
pub const UNREACHED: f32 = 1e15;
/// A move of this share of the distance to the walls cannot reach one, since the interpolated distance changes by at most
/// the square root of two for each unit.
pub const SAFE_MOVE: f32 = 0.7;
/// A move is cut into at most so many safe ones.
pub const MOST_MOVES: u32 = 8;
/// The way out of a wall is looked for at so many distances, each twice the last. The largest spans any grid's shorter side.
pub const ESCAPE_RINGS: u32 = 13;
/// So many steps away from the nearest wall lead out of a corner.
pub const ROOM_STEPS: u32 = 4;
/// A straight way is tested at no more than so many points.
pub const MOST_PROBES: u32 = 48;
/// In an agent's radii: a straight way is open if it keeps the first from the walls, and shut if it comes within the second.
pub const OPEN_WAY: f32 = 0.9;
pub const SHUT_WAY: f32 = 0.5;

#[derive(Debug, Default)]
pub(crate) struct Planes {
    pub grid: NodeGrid,
    pub heights: Option<HeightMap>,
    /// The distance to the nearest wall.
    pub walls: Vec<f32>,
    /// What a unit of length costs.
    pub costs: Vec<f32>,
    /// What crowds add to that, on the coarse grid.
    pub crowding: Vec<f32>,
    /// For each way, the cost of reaching its goal, in spacings. It is negated at the *seeds*, which are the nodes at the
    /// goal. They are empty while a device solves them.
    pub fields: Vec<Vec<f32>>,
}

/// The nearest wall, as seen from a point.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NearestWall {
    pub distance: f32,
    /// Away from the wall. It is not unit, and may be zero.
    pub slope: Vec2,
}

/// What a field says at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flow {
    /// The way leads along a vector, which is not unit. The rest of it costs about as much as walking so far.
    Along(Vec2, f32),
    /// The goal is near, or the point is off the grid, so that the way is straight.
    Straight,
    /// No node around the point has a way.
    Unreached,
}

impl Planes {
    /// There is a grid.
    #[inline(always)]
    pub fn nearest_wall(&self, point: Vec2) -> NearestWall {
        let square = self.grid.square_at(point);
        self.wall_among(&square, square.read(&self.walls))
    }

    /// The same from the distances at the corners of a square.
    #[inline(always)]
    pub fn wall_among(&self, square: &Square, [first, beside, below, last]: [f32; 4]) -> NearestWall {
        let near = first + (beside - first) * square.share.x;
        let far = below + (last - below) * square.share.x;
        let across = (beside - first) + ((last - below) - (beside - first)) * square.share.y;
        let mut distance = near + (far - near) * square.share.y;
        if square.outside != Vec2::ZERO {
            // All walls are on the grid, so none is nearer than this.
            distance = (square.outside * self.grid.spacing).extend(distance).length();
        }
        NearestWall { distance, slope: Vec2::new(across, far - near) }
    }

    /// Where a move from `from` ends, if it slides along the walls and passes through none. `wall` is the nearest at the
    /// start. One that starts inside a wall leads out of it.
    #[inline(always)]
    pub fn moved(&self, from: Vec2, wall: NearestWall, way: Vec2) -> Vec2 {
        let safe = SAFE_MOVE * wall.distance;
        if wall.distance > 0.0 && way.length_squared() <= safe * safe {
            return from + way;
        }
        self.moved_near_wall(from, wall, way)
    }

    #[cold]
    fn moved_near_wall(&self, mut at: Vec2, mut wall: NearestWall, mut rest: Vec2) -> Vec2 {
        if wall.distance <= 0.0 {
            return at + self.way_out(at) * (self.grid.spacing / 2.0);
        }
        // It comes no nearer than half its distance, so that rounding never puts it on the wall.
        let nearest = wall.distance / 2.0;
        for _ in 0..MOST_MOVES {
            let out = wall.slope.normalize_or_zero();
            rest += out * (nearest - wall.distance - rest.dot(out)).max(0.0);
            let piece = rest.clamp_length_max(SAFE_MOVE * wall.distance.max(0.0));
            at += piece;
            rest -= piece;
            if rest == Vec2::ZERO {
                break;
            }
            wall = self.nearest_wall(at);
        }
        at
    }

    /// From a point inside the walls, the direction to about the nearest open ground. The slope cannot tell, since it also
    /// leads to the seams between walls that touch.
    fn way_out(&self, from: Vec2) -> Vec2 {
        let mut best = (self.grid.spacing / 8.0, Vec2::ZERO);
        for ring in 0..ESCAPE_RINGS {
            let reach = self.grid.spacing * (1 << ring) as f32;
            let mut direction = Vec2::X;
            for _ in 0..8 {
                let room = self.nearest_wall(from + direction * reach).distance;
                best = if room > best.0 { (room, direction) } else { best };
                direction = (direction + direction.perp()) * std::f32::consts::FRAC_1_SQRT_2;
            }
            if best.1 != Vec2::ZERO {
                break;
            }
        }
        best.1
    }

    /// Whether one who is nearer to a `wall` than `clearance` can step away to where it is not.
    #[cold]
    pub fn has_room(&self, mut at: Vec2, mut wall: NearestWall, clearance: f32) -> bool {
        for _ in 0..ROOM_STEPS {
            at += wall.slope.normalize_or_zero() * (clearance - wall.distance + self.grid.spacing);
            wall = self.nearest_wall(at);
            if wall.distance >= clearance {
                return true;
            }
        }
        false
    }

    /// About the least distance to a wall on the straight way to within `radius` of `to`. If the probes run out, it is
    /// neither open nor shut.
    pub fn narrowest(&self, from: Vec2, to: Vec2, radius: f32) -> f32 {
        let (direction, length) = (to - from).normalize_and_length();
        let mut narrowest = radius;
        let mut along = 0.0;
        for _ in 0..MOST_PROBES {
            if along >= length - radius || narrowest < SHUT_WAY * radius {
                return narrowest;
            }
            let distance = self.nearest_wall(from + direction * along).distance;
            narrowest = narrowest.min(distance);
            along += (distance - SHUT_WAY * radius).max(SHUT_WAY * radius);
        }
        narrowest.min((OPEN_WAY + SHUT_WAY) / 2.0 * radius)
    }

    /// The way down a field, from its values at the corners of a square.
    #[inline(always)]
    pub fn flow(&self, square: &Square, [first, beside, below, last]: [f32; 4]) -> Flow {
        let lowest = Vec4::new(first, beside, below, last).min_element();
        if lowest < 0.0 || square.outside != Vec2::ZERO {
            return Flow::Straight;
        }
        if lowest >= UNREACHED {
            return Flow::Unreached;
        }
        let remaining = lowest * self.grid.spacing;
        let x = descent([first, beside], [below, last], square.share.y);
        let z = descent([first, below], [beside, last], square.share.x);
        if let (Some(x), Some(z)) = (x, z) {
            return Flow::Along(Vec2::new(x, z), remaining);
        }
        // A field falls by at least one for each spacing. What the known axis lacks of that lies along the other.
        let lacking = |known: Option<f32>| known.map_or(1.0, |known| (1.0 - known * known).max(0.0).sqrt());
        let side = |is_first: bool| if is_first { -1.0 } else { 1.0 };
        let to_lowest = Vec2::new(side(first.min(below) == lowest), side(first.min(beside) == lowest));
        Flow::Along(
            Vec2::new(x.unwrap_or(to_lowest.x * lacking(z)), z.unwrap_or(to_lowest.y * lacking(x))),
            remaining,
        )
    }
}

/// How a field falls along two parallel edges, `share` of the way from the first to the second. An edge with an unreached
/// end does not count.
#[inline(always)]
fn descent(first: [f32; 2], second: [f32; 2], share: f32) -> Option<f32> {
    let [first, second] =
        [first, second].map(|[from, to]| ((from < UNREACHED) & (to < UNREACHED)).then_some(from - to));
    match (first, second) {
        (Some(first), Some(second)) => Some(first + (second - first) * share),
        _ => first.or(second),
    }
}
