//! What one agent does by itself: take orders, want a velocity, avoid obstacles and move.

use glam::{Vec2, Vec4, Vec4Swizzles};

use super::avoid::{Influence, Other, meet};
use super::records::{Body, Capsule, Entry, Intent};
use super::tuning::*;

/// Takes over what the game has changed.
#[inline]
pub(crate) fn apply_intent(body: &mut Body, intent: &Intent) {
    let changed = body.stamps ^ intent.stamps;
    body.stamps = intent.stamps;
    body.radius = intent.radius;
    if changed & Intent::JOINED != 0 {
        body.velocity = intent.facing * intent.pace;
        body.pace = intent.pace;
        body.phases = intent.phases;
    }
    if changed & (Intent::JOINED | Intent::MOVED) != 0 {
        body.position = intent.position;
    }
    if changed & (Intent::JOINED | Intent::TURNED) != 0 {
        body.facing = intent.facing;
    }
    if changed & (Intent::JOINED | Intent::ORDERED) != 0 {
        let halted = if changed & Intent::JOINED == 0 { body.stretch & Body::HALTED } else { 0 };
        body.stretch = halted | Body::NO_STRETCH;
    }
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

/// The point to head for, and whether the way ends there.
#[inline(always)]
fn aim(body: &mut Body, intent: &Intent, table: &[Entry]) -> (Vec2, bool) {
    if intent.route == 0 {
        return (intent.goal, true);
    }
    let [count, half_width, closed, _] = table[intent.route as usize];
    if body.stretch == Body::NO_STRETCH {
        body.stretch = nearest_stretch(&table[intent.route as usize + 1..][..count as usize], body.position);
    }
    // A body that missed its orders may have the stretch of a longer route.
    let stretch = (body.stretch & !Body::ARRIVED).min(count as u32 - 1);
    let line = Vec4::from(table[(intent.route + 1 + stretch) as usize]);
    let length = line.xy().distance(line.zw());
    let offset = body.position - line.xy();
    let direction = (line.zw() - line.xy()) / length;
    let along = offset.dot(direction);
    let ahead = LOOK_AHEAD * body.radius;
    let last = closed == 0.0 && stretch + 1 == count as u32;
    // Taking the next stretch early rounds the corner.
    if !last && along > length - (ahead / 2.0).min(length / 2.0) {
        body.stretch = (stretch + 1) % count as u32;
    }
    let aside = direction.perp() * direction.perp_dot(offset).clamp(-half_width, half_width);
    let reach = if last { (along + ahead).min(length) } else { along + ahead };
    (line.xy() + direction * reach.max(0.0) + aside, last && along + ahead >= length)
}

/// The velocity that it would have alone.
#[inline(always)]
fn wish(body: &mut Body, intent: &Intent, table: &[Entry]) -> Vec2 {
    let (target, ends) = aim(body, intent, table);
    let way = target - body.position;
    let distance = target.distance(body.position);
    // One that has arrived may be jostled a little without setting off again.
    let near = if body.stretch & Body::ARRIVED != 0 { 3.0 } else { 1.0 };
    let arrived = ends && distance < near * body.radius;
    body.stretch = body.stretch & !Body::ARRIVED | if arrived { Body::ARRIVED } else { 0 };
    if arrived || distance == 0.0 {
        return Vec2::ZERO;
    }
    way * (if ends { intent.speed.min(distance / BRAKING + body.radius) } else { intent.speed } / distance)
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

/// What a batch of bodies reads in a step. The first two have one for each body.
pub(super) struct WalkInputs<'a> {
    pub intents: &'a [Intent],
    pub influences: &'a [Influence],
    pub table: &'a [Entry],
    pub obstacles: &'a [Capsule],
}

impl WalkInputs<'_> {
    /// What acts on the batch's `nth` body.
    #[inline(always)]
    pub fn drive(&self, nth: usize, body: &mut Body) -> Drive {
        drive(body, &self.intents[nth], self.influences[nth], self.table, self.obstacles)
    }
}

/// Adds a body's goal and the obstacles to what its neighbours do to it, and notes its progress.
#[inline(always)]
fn drive(
    body: &mut Body,
    intent: &Intent,
    mut influence: Influence,
    table: &[Entry],
    obstacles: &[Capsule],
) -> Drive {
    let halted = body.stretch & Body::HALTED;
    body.stretch ^= halted;
    let intent = &Intent { speed: if halted == 0 { intent.speed } else { 0.0 }, ..*intent };
    let wish = wish(body, intent, table);
    body.stretch |= halted;
    let radius = body.radius;
    let mut blocked = Vec2::ZERO;
    for obstacle in obstacles {
        let line = obstacle.end - obstacle.start;
        let offset = body.position - obstacle.start;
        let offset = line * (offset.dot(line) / line.length_squared().max(1e-20)).clamp(0.0, 1.0) - offset;
        let range = obstacle.radius + RANGE * radius;
        if offset.length_squared() < range * range {
            // Only the agent keeps a distance: a wide obstacle is no more frightening than a thin one.
            let other =
                Other { offset, velocity: Vec2::ZERO, radii: obstacle.radius + radius, comfort: radius };
            // It passes on the side that it is already heading for.
            let side = (KEEP_RIGHT + 16.0 * offset.perp_dot(wish) / (range * intent.speed).max(1e-20))
                .clamp(-KEEP_RIGHT, KEEP_RIGHT);
            let met = meet(body.velocity, &other, range, side, body.facing);
            influence.force += met.force;
            blocked += met.push;
        }
    }
    Drive { wish, speed: intent.speed, influence, blocked }
}

/// Moves a body through a step.
#[inline]
pub(super) fn walk(body: &mut Body, Drive { wish, speed, influence, blocked }: Drive, seconds: f32) {
    let radius = body.radius;
    // One that faces away turns first, rather than walk backwards.
    let heading = wish.normalize_or_zero().dot(body.facing);
    let patience = 1.0 + influence.squeeze * SQUEEZE / radius;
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
    body.position += body.velocity * seconds + push;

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
}
