//! The reference for what agents do to one another: forces by the time to collision.
//!
//! Two that would touch if they kept their velocities are each pushed along the normal that the contact would
//! have, the harder the sooner and the more squarely it would come. Every factor goes to zero at the edge of its
//! case, so rounding never tips a decision and the paths agree.

use glam::Vec2;

use super::grid::Grid;
use super::traits::share;
use super::tuning::*;

/// What others do to an agent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Influence {
    /// An acceleration.
    pub force: Vec2,
    /// The sum of its overlaps, each away from the other.
    pub push: Vec2,
    /// The sum of their depths.
    pub squeeze: f32,
    /// The sum of the [weights](crowd_weight) of the agents ahead of it.
    pub crowd: f32,
}

/// How much an agent at `offset` slows one of this radius that faces along `facing`.
#[inline(always)]
fn crowd_weight(offset: Vec2, facing: Vec2, radius: f32) -> f32 {
    let reach = CROWD_REACH * radius;
    let nearness =
        (1.0 - offset.distance_squared(facing * (CROWD_AHEAD * radius)) / (reach * reach)).max(0.0);
    nearness * nearness
}

pub(super) struct Other {
    /// From the agent to it.
    pub offset: Vec2,
    pub velocity: Vec2,
    /// Both together.
    pub radii: f32,
    /// The part of that which [`COMFORT`] and [`TOUCH`] enlarge.
    pub comfort: f32,
}

/// `side` is how much to swerve to the right, and `escape` the way out for one at the very same place.
#[inline]
pub(super) fn meet(velocity: Vec2, other: &Other, range: f32, side: f32, escape: Vec2) -> Influence {
    let offset = other.offset;
    let closing = velocity - other.velocity;
    let squared = offset.length_squared();
    let touch = other.radii + (TOUCH - 1.0) * other.comfort;
    let wide = other.radii + (COMFORT - 1.0) * other.comfort;
    let mut influence = Influence::default();
    if squared < touch * touch {
        let distance = squared.sqrt();
        influence.push = if squared > 1e-20 { offset / -distance } else { escape } * (touch - distance);
        influence.squeeze = touch - distance;
    }
    // The time solves |offset - closing t| = wide.
    let gap = (squared - wide * wide).max(0.0);
    let approach = offset.dot(closing);
    let speed = closing.length_squared();
    let discriminant = approach * approach - speed * gap;
    if approach > 0.0 && discriminant > 0.0 {
        let time = gap / (approach + discriminant.sqrt());
        let urgency = (1.0 / (time + REACTION) - 1.0 / (HORIZON + REACTION)).max(0.0);
        let fade = (4.0 - squared * (4.0 / (range * range))).clamp(0.0, 1.0);
        let strength =
            AVOIDANCE * urgency * fade * discriminant / (wide * wide * wide * speed.sqrt()).max(1e-30);
        let away = closing * time - offset;
        influence.force = (away - away.perp() * side) * strength;
    }
    influence
}

/// A way out that differs from agent to agent.
#[inline]
pub(super) fn escape(slot: u32) -> Vec2 {
    let bits = crate::math::random::hash(slot);
    (Vec2::new((bits & 0xffff) as f32, (bits >> 16) as f32) - 32767.5).normalize()
}

/// For the agents from place `first` of the grid on.
pub(super) fn influences(grid: &Grid, first: usize, out: &mut [Influence]) {
    for (own, sum) in (first..).zip(out) {
        *sum = Influence::default();
        let (position, velocity, radius) = grid.agent(own);
        let escape = escape(grid.slots[own]);
        for class in grid.classes().filter(|class| class.is_seen_by(grid.class_of(radius))) {
            grid.near(class.cell_of(position), |places| {
                for place in places {
                    let (other_position, other_velocity, other_radius) = grid.agent(place);
                    if grid.class_of(other_radius) != class.index {
                        continue;
                    }
                    let offset = other_position - position;
                    let radii = radius + other_radius;
                    sum.crowd += crowd_weight(offset, grid.facings[own], radius);
                    if place != own && offset.length_squared() < class.range * class.range {
                        let other = Other { offset, velocity: other_velocity, radii, comfort: radii };
                        let met = meet(velocity, &other, class.range, KEEP_RIGHT, escape);
                        let share = share(grid.traits[own].inverse_mass(), grid.traits[place].inverse_mass());
                        sum.force += met.force * share;
                        sum.push += met.push * share;
                        sum.squeeze += met.squeeze * share;
                    }
                }
            });
        }
    }
}
