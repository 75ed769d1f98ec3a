//! What one agent does by itself: take orders, avoid walls and obstacles, and move.

use glam::Vec2;

use super::avoid::{Influence, Other, meet};
use super::records::{Body, Capsule, Intent};
use super::surroundings::Surroundings;
use super::traits::Traits;
use super::tuning::*;
use super::wish::{GoalTables, wish};
use crate::navigation::planes::Flow;

/// Takes over what the game has changed.
#[inline]
pub(crate) fn apply_intent(body: &mut Body, intent: &Intent) {
    let changed = body.stamps ^ intent.stamps;
    body.stamps = intent.stamps;
    let is_withdrawn = body.is_withdrawn() && changed & Intent::JOINED == 0;
    body.radius = if is_withdrawn { -intent.radius } else { intent.radius };
    // A chaser that is told to chase keeps its quarry, and the strike that is under way.
    let goes_on_chasing = body.traits.has(Traits::CHASES) && intent.traits.has(Traits::CHASES);
    body.traits = intent.traits;
    if changed & Intent::JOINED != 0 {
        body.velocity = intent.facing * intent.pace;
        body.pace = intent.pace;
        body.phases = intent.phases;
        body.height = 0.0;
    }
    if changed & (Intent::JOINED | Intent::MOVED) != 0 {
        body.position = intent.position;
    }
    if changed & (Intent::JOINED | Intent::TURNED) != 0 {
        body.facing = intent.facing;
    }
    if changed & Intent::JOINED != 0 || (changed & Intent::ORDERED != 0 && !goes_on_chasing) {
        let kept =
            if changed & Intent::JOINED == 0 { body.stretch & (Body::HALTED | Body::ON_GROUND) } else { 0 };
        body.stretch = kept | Body::NO_STRETCH;
    }
}

/// All that acts on a body in a step.
#[derive(Clone, Copy)]
pub(super) struct Drive {
    /// The velocity that it would have alone.
    pub wish: Vec2,
    /// The speed that it wants.
    pub speed: f32,
    /// Of its neighbours, with the force of the obstacles added.
    pub influence: Influence,
    /// The sum of its overlaps with obstacles, each away from the obstacle.
    pub blocked: Vec2,
}

/// What a batch of bodies reads in a step. The first two have one for each body, and so do the surroundings if there is a grid.
pub(super) struct WalkInputs<'a> {
    pub intents: &'a [Intent],
    pub influences: &'a [Influence],
    pub surroundings: &'a [Surroundings],
    pub tables: GoalTables<'a>,
    pub obstacles: &'a [Capsule],
}

impl WalkInputs<'_> {
    /// Adds the `nth` body's goal, the walls and the obstacles to what its neighbours do to it, and notes its progress.
    #[inline(always)]
    pub fn drive(&self, nth: usize, body: &mut Body) -> Drive {
        let intent = &self.intents[nth];
        let around = self.surroundings.get(nth).unwrap_or(&Surroundings::OPEN);
        let speed = if body.is(Body::HALTED) { 0.0 } else { intent.speed };
        let wish = wish(body, intent, speed, self.tables, around);
        let mut drive = Drive { wish, speed, influence: self.influences[nth], blocked: Vec2::ZERO };
        for obstacle in self.obstacles {
            let line = obstacle.end - obstacle.start;
            let offset = body.position - obstacle.start;
            let offset =
                line * (offset.dot(line) / line.length_squared().max(1e-20)).clamp(0.0, 1.0) - offset;
            drive.avoid(body, offset, obstacle.radius);
        }
        let wall = around.wall;
        // The way of a field already leads round the walls.
        let foresees = intent.way().is_none() || around.flow == Flow::Unreached;
        if wall.distance < if foresees { RANGE } else { TOUCH } * body.radius {
            let out = wall.slope.normalize_or_zero();
            if foresees {
                drive.avoid(body, out * -wall.distance.max(0.0), 0.0);
            } else {
                drive.blocked += out * (TOUCH * body.radius - wall.distance);
            }
        }
        drive
    }

    /// Moves the `nth` body as far along `way` as the walls let it.
    #[inline(always)]
    pub fn move_by(&self, nth: usize, body: &mut Body, way: Vec2) {
        let planes = self.tables.planes;
        body.position = match self.surroundings.get(nth) {
            Some(around) => planes.moved(body.position, around.wall, way),
            None => body.position + way,
        };
        body.stand(planes.heights.as_ref());
    }
}

impl Drive {
    /// Adds a still obstacle: all that is within `radius` of the point at `offset`.
    #[inline(always)]
    fn avoid(&mut self, body: &Body, offset: Vec2, radius: f32) {
        let range = radius + RANGE * body.radius;
        if offset.length_squared() < range * range {
            // Only the agent keeps a distance: a wide obstacle is no more frightening than a thin one.
            let other =
                Other { offset, velocity: Vec2::ZERO, radii: radius + body.radius, comfort: body.radius };
            // It passes on the side that it is already heading for.
            let side = KEEP_RIGHT + 16.0 * offset.perp_dot(self.wish) / (range * self.speed).max(1e-20);
            let met = meet(body.velocity, &other, range, side.clamp(-KEEP_RIGHT, KEEP_RIGHT), body.facing);
            self.influence.force += met.force;
            self.blocked += met.push;
        }
    }
}

/// Takes a body's velocity and its legs through a step, and returns the move that it makes.
#[inline]
pub(super) fn walk(body: &mut Body, Drive { wish, speed, influence, blocked }: Drive, seconds: f32) -> Vec2 {
    let radius = body.radius;
    // One that faces away turns first, rather than walk backwards.
    let heading = wish.normalize_or_zero().dot(body.facing);
    let crowd = influence.crowd / CROWD_HALVING;
    let patience = 1.0 + influence.squeeze * SQUEEZE / radius + crowd * crowd;
    let force =
        (wish * ((0.5 + heading).clamp(0.1, 1.0) / patience) - body.velocity) / RELAXATION + influence.force;
    let velocity = body.velocity + force.clamp_length_max(MOST_ACCELERATION * radius) * seconds;
    let slowing = body.velocity.length() * (1.0 - seconds / RELAXATION);
    body.velocity = velocity.clamp_length_max((HURRY * speed).max(SIDESTEP * radius).max(slowing));
    // With six neighbours, more than a third of each overlap would overshoot.
    let push =
        (influence.push * (PUSH * seconds).min(1.0 / 3.0)).clamp_length_max(MOST_PUSH * radius * seconds);
    let push = push + blocked * (2.0 * PUSH * seconds).min(1.0);
    // One that is pushed back stops pressing on, or a throng would crush those in its middle.
    let (back, pushed) = push.normalize_and_length();
    body.velocity += back * (-body.velocity.dot(back)).clamp(0.0, pushed * YIELDING);

    // The wish keeps one that is stuck in a throng facing its goal.
    let ahead = body.velocity + wish * 0.5;
    let eagerness = (ahead.length() / radius - 0.3).clamp(0.0, 1.0);
    let ahead = ahead.normalize_or_zero();
    let across = body.facing.perp_dot(ahead);
    let along = body.facing.dot(ahead);
    let angle = if along < 0.0 { if across < 0.0 { -1.0 } else { 1.0 } } else { across };
    let turn = (angle * TURNING).clamp(-MOST_TURNING, MOST_TURNING) * eagerness * seconds;
    body.facing = (body.facing + body.facing.perp() * turn).normalize();
    body.pace += (body.velocity.dot(body.facing) - body.pace) * (PACING * seconds).min(1.0);
    body.velocity * seconds + push
}
