//! The velocity that an agent would have alone, from its goal. `steering/wish.wgsl` is the twin.

use glam::{Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::records::{Body, Entry, Intent};
use super::surroundings::Surroundings;
use super::traits::Traits;
use super::tuning::*;
use crate::navigation::costs::slowness;
use crate::navigation::grid::NodeGrid;
use crate::navigation::planes::{Flow, OPEN_WAY, Planes, SHUT_WAY};
use crate::navigation::ways::{NEAR, WayRecord};

/// In spacings beyond the clearance: no agent on a seed of an area is farther from it.
pub(crate) const SEED_REACH: f32 = 3.0;

/// What the goals of all agents refer to.
#[derive(Clone, Copy)]
pub(super) struct GoalTables<'a> {
    pub routes: &'a [Entry],
    pub ways: &'a [Entry],
    pub planes: &'a Planes,
}

/// Where an agent heads now.
struct Aim {
    /// It is not unit.
    direction: Vec2,
    /// From here to its goal.
    remaining: f32,
    /// It has arrived when no more remains. It slows down for a goal that has any.
    tolerance: f32,
}

impl Aim {
    /// With no end in sight.
    #[inline(always)]
    fn along(direction: Vec2) -> Self {
        Self { direction, remaining: 1e15, tolerance: 0.0 }
    }

    #[inline(always)]
    fn at_point(body: &Body, point: Vec2) -> Self {
        Self {
            direction: point - body.position,
            remaining: point.distance(body.position),
            tolerance: body.radius,
        }
    }

    /// At the nearest of some areas, a little way into it.
    fn at_areas(body: &Body, areas: impl Iterator<Item = Vec4>) -> Option<Self> {
        let distance = |area: Vec4| body.position.distance(body.position.clamp(area.xy(), area.zw()));
        let area = areas.reduce(|a, b| if distance(b) < distance(a) { b } else { a })?;
        let margin = ((area.zw() - area.xy()) / 2.0).min(Vec2::splat(body.radius));
        let inside = body.position.max(area.xy() + margin).min(area.zw() - margin);
        Some(Self {
            direction: inside - body.position,
            remaining: distance(area),
            tolerance: area_tolerance(area, body.radius),
        })
    }
}

/// An area that an agent could step over is reached from within its radius.
#[inline(always)]
fn area_tolerance(area: Vec4, radius: f32) -> f32 {
    if (area.zw() - area.xy()).min_element() < radius / 2.0 { radius } else { 0.0 }
}

/// The first of the stretches that are nearest to `position`.
#[cold]
fn nearest_stretch(stretches: &[Entry], position: Vec2) -> u32 {
    let distances = stretches.iter().map(|entry| {
        let ends = Vec4::from(*entry);
        let offset = position - ends.xy();
        let line = ends.zw() - ends.xy();
        offset.distance_squared(line * (offset.dot(line) / line.length_squared()).clamp(0.0, 1.0))
    });
    distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, stretch)| stretch)
}

#[inline(always)]
fn along_route(body: &mut Body, route: &[Entry]) -> Aim {
    let [count, half_width, closed, _] = route[0];
    if body.stretch & Body::NO_STRETCH == Body::NO_STRETCH {
        body.set_stretch(nearest_stretch(&route[1..][..count as usize], body.position));
    }
    // A body that missed its orders may have the stretch of a longer route.
    let stretch = (body.stretch & Body::NO_STRETCH).min(count as u32 - 1);
    let line = Vec4::from(route[1 + stretch as usize]);
    let length = line.xy().distance(line.zw());
    let offset = body.position - line.xy();
    let direction = (line.zw() - line.xy()) / length;
    let along = offset.dot(direction);
    let ahead = LOOK_AHEAD * body.radius;
    let last = closed == 0.0 && stretch + 1 == count as u32;
    // Taking the next stretch early rounds the corner.
    if !last && along > length - (ahead / 2.0).min(length / 2.0) {
        body.set_stretch((stretch + 1) % count as u32);
    }
    let aside = direction.perp() * direction.perp_dot(offset).clamp(-half_width, half_width);
    let reach = if last { (along + ahead).min(length) } else { along + ahead };
    let point = line.xy() + direction * reach.max(0.0) + aside;
    if last && along + ahead >= length {
        Aim::at_point(body, point)
    } else {
        Aim::along(point - body.position)
    }
}

/// For an agent that no field guides. One whose field has led it to the grid's edge takes only the areas beyond that.
fn at_destination(body: &mut Body, way: WayRecord<'_>, grid: &NodeGrid) -> Aim {
    let areas = || way.areas.iter().copied().map(Vec4::from);
    let nearest = Aim::at_areas(body, areas()).unwrap_or(Aim::along(Vec2::ZERO));
    if !grid.exists() {
        return nearest;
    }
    let [first, last] = [grid.origin, grid.point(grid.size - 1)];
    let is_off_grid = |area: &Vec4| (area.xy().cmpgt(last) | area.zw().cmplt(first)).any();
    if !is_off_grid(&body.position.xyxy()) {
        let is_at_edge = nearest.remaining > way.clearance + SEED_REACH * grid.spacing;
        body.set(Body::SEES_GOAL, is_at_edge && !body.is(Body::UNREACHABLE));
    }
    let beyond = body.is(Body::SEES_GOAL).then(|| Aim::at_areas(body, areas().filter(is_off_grid)));
    beyond.flatten().unwrap_or(nearest)
}

/// What an agent whose field leads to an anchor sees of its own goal.
#[derive(Clone, Copy, PartialEq)]
enum Sight {
    /// It follows the field.
    Hidden,
    /// It walks straight.
    Open,
    /// It has come to the anchor, and a wall lies between that and its goal.
    Shut,
}

#[inline(always)]
fn sight(body: &Body, planes: &Planes, anchor: Vec2, goal: Vec2) -> Sight {
    if goal == anchor {
        return Sight::Hidden;
    }
    if !planes.grid.exists() {
        return Sight::Open;
    }
    let is_at_anchor = anchor.distance(body.position) < 2.0 * body.radius;
    let was_shut = body.is(Body::SEES_GOAL) && body.is(Body::UNREACHABLE);
    let is_near = goal.distance(body.position) < 3.0 * goal.distance(anchor) + NEAR * body.radius;
    if !(is_at_anchor || was_shut || is_near) {
        return Sight::Hidden;
    }
    let needed = if body.is(Body::SEES_GOAL) && !was_shut { SHUT_WAY } else { OPEN_WAY };
    if planes.narrowest(body.position, goal, body.radius) >= needed * body.radius {
        Sight::Open
    } else if (is_at_anchor || was_shut)
        && planes.narrowest(anchor, goal, body.radius) < SHUT_WAY * body.radius
    {
        Sight::Shut
    } else if is_at_anchor {
        Sight::Open
    } else {
        Sight::Hidden
    }
}

#[inline(always)]
fn by_way(body: &mut Body, place: Vec2, way: WayRecord<'_>, planes: &Planes, around: &Surroundings) -> Aim {
    let goal = way.origin + way.ahead * place.y - way.ahead.perp() * place.x;
    let first_area = way.areas.first().map_or(goal.xyxy(), |area| Vec4::from(*area));
    let anchor = first_area.xy();
    let sight = if way.is_destination { Sight::Hidden } else { sight(body, planes, anchor, goal) };
    if sight != Sight::Hidden {
        body.set(Body::SEES_GOAL, true);
        body.set(Body::UNREACHABLE, sight == Sight::Shut);
        return Aim::at_point(body, goal);
    }
    if !way.is_destination || around.flow != Flow::Straight {
        body.set(Body::SEES_GOAL, false);
    }
    // Only nodes that it does not fit at are around one that is pressed to a wall, so those tell nothing.
    let wall = around.wall;
    let is_pressed = around.flow == Flow::Unreached
        && wall.distance < way.clearance
        && (wall.distance <= 0.0 || planes.has_room(body.position, wall, way.clearance));
    if !is_pressed {
        body.set(Body::UNREACHABLE, around.flow == Flow::Unreached);
    }
    match around.flow {
        Flow::Along(direction, remaining) => {
            let beyond = if way.is_destination { 0.0 } else { goal.distance(anchor) };
            Aim {
                direction,
                remaining: remaining + beyond,
                tolerance: area_tolerance(first_area, body.radius),
            }
        }
        Flow::Unreached if !body.is(Body::UNREACHABLE) => Aim::along(around.wall.slope),
        _ if way.is_destination => at_destination(body, way, &planes.grid),
        Flow::Straight if goal != anchor => Aim::along(anchor - body.position),
        _ => Aim::at_point(body, goal),
    }
}

/// `speed` is what it wants on level ground. This also notes its progress.
#[inline(always)]
pub(super) fn wish(
    body: &mut Body,
    intent: &Intent,
    speed: f32,
    tables: GoalTables<'_>,
    around: &Surroundings,
) -> Vec2 {
    let aim = if let Some(way) = intent.way() {
        by_way(body, intent.goal, WayRecord::read(tables.ways, way as usize), tables.planes, around)
    } else if intent.route != 0 {
        along_route(body, &tables.routes[intent.route as usize..])
    } else if intent.traits.has(Traits::HAS_POINT) {
        body.set(Body::UNREACHABLE, false);
        Aim::at_point(body, intent.goal)
    } else if !intent.traits.has(Traits::CHASES) || body.stretch & Body::NO_STRETCH == Body::NO_STRETCH {
        Aim::along(Vec2::ZERO)
    } else {
        Aim::at_point(body, body.quarry)
    };
    // One that has arrived may be jostled a little without setting off again.
    let leeway = if body.is(Body::ARRIVED) { 2.0 * body.radius } else { 0.0 };
    let arrived = aim.remaining <= aim.tolerance + leeway;
    body.set(Body::ARRIVED, arrived);
    if arrived {
        return Vec2::ZERO;
    }
    let direction = aim.direction.normalize_or_zero();
    // A chaser that slowed down would never catch one who walks away.
    let brakes = aim.tolerance > 0.0 && !intent.traits.has(Traits::CHASES);
    let mut speed = if brakes { speed.min(aim.remaining / BRAKING + body.radius) } else { speed };
    if let Some(heights) = &tables.planes.heights {
        speed /= slowness(heights.height_and_slope(body.position).1.dot(direction));
    }
    direction * speed
}
