//! Particles that are rigid boxes. Everything is per unit of mass, which contacts do not depend on.
//!
//! Angular momentum is what is stored, so free flight keeps it exactly. Contacts act by impulses.

use glam::{Quat, Vec3};

use super::contact::{Contact, Sweep};
use super::flight::fly;
use super::formulas::FormulaForce;
use super::touch::surface;
use super::{Glide, Hit, IMPACT_SPEED, LEAST_GIVE, State, TINY};
use crate::particles::clock::seconds;
use crate::particles::effect::rules::*;

/// A corner that is slower than this, in m/s, does not bounce, or the box would rattle for ever.
pub(in crate::particles) const BOUNCE_SPEED: f32 = 0.5;
/// A box on a face whose corners are slower than this is held still.
pub(in crate::particles) const REST_SPEED: f32 = 0.05;
pub(in crate::particles) const CONTACT_PASSES: u32 = 2;
/// The cosine of the most that a box may be tilted and still lie on a face: about half a degree.
const LEVEL: f32 = 0.99995;

/// The moments of inertia about the box's own axes.
#[inline]
pub(in crate::particles) fn inertia(half_box: Vec3) -> Vec3 {
    let square = half_box * half_box;
    Vec3::new(square.y + square.z, square.z + square.x, square.x + square.y) / 3.0
}

/// One part of a box's step.
struct Part {
    before: State,
    half_box: Vec3,
    /// One over the moments of inertia.
    mobility: Vec3,
    /// The velocity that forces have added since `before`.
    gain: Vec3,
    dt: f32,
    /// How far the obstacles that follow the entity move in each part.
    drift: Vec3,
    /// How many parts follow.
    later: f32,
}

/// Moves a box for `length` ticks, and returns its first collision or the one that kills it. The obstacles that
/// follow the entity move by `drift` meanwhile.
pub(super) fn advance(
    rules: &EmitterRules,
    obstacles: &[Obstacle],
    state: &mut State,
    (mass, half_box): (f32, Vec3),
    length: u32,
    drift: Vec3,
    mut formula: FormulaForce<'_>,
) -> Option<Hit> {
    let parts = length.div_ceil(BODY_TICKS).max(1);
    let glide = Glide::new(rules, mass, seconds(length) / parts as f32);
    let mobility = inertia(half_box).recip();
    let drift = drift / parts as f32;
    let mut hit = None;
    for done in 1..=parts {
        let before = *state;
        let added = formula.as_mut().map(|(compiled, subject)| subject.accelerate(compiled, &glide, state));
        fly(rules, &glide, state, added);
        if rules.has(HAS_FORMULAS) && !state.is_finite() {
            return None;
        }
        tumble(state, mobility, glide.dt);
        let gain = state.velocity - before.velocity;
        let later = (parts - done) as f32;
        let part = Part { before, half_box, mobility, gain, dt: glide.dt, drift, later };
        let (approach, kill, obstacle) = part.collide(obstacles, state);
        if kill || (approach > IMPACT_SPEED && hit.is_none()) {
            let share = done as f32 / parts as f32;
            hit = Some(Hit { share, position: state.position, velocity: state.velocity, kill, obstacle });
        }
        if kill {
            break;
        }
    }
    hit
}

/// Euler's equations by the implicit midpoint rule, which keeps the energy too.
fn tumble(state: &mut State, mobility: Vec3, dt: f32) {
    let start = state.orientation.conjugate() * state.momentum;
    let half_turn = start * mobility * (dt * 0.5);
    // Past half a radian the iteration would diverge, so a wild spin is slowed to that.
    let calm = (0.25 / half_turn.length().max(TINY)).min(1.0) * (dt * 0.5);
    let mut middle = start;
    for _ in 0..3 {
        middle = start + middle.cross(middle * mobility * calm);
    }
    let turn = Quat::from_vec4((middle * mobility * calm).extend(1.0));
    state.orientation = (state.orientation * turn).normalize();
}

impl Part {
    /// Each obstacle acts once, in the order met, and again if another pushes the box into it. Returns the fastest
    /// approach, whether the box is killed, and the index of the obstacle that did either.
    fn collide(&self, obstacles: &[Obstacle], state: &mut State) -> (f32, bool, usize) {
        let mut fastest = 0.0_f32;
        let mut hardest = 0;
        let mut acted = 0_u32;
        // The last contact's normal, and how far along it the box's centre must stay.
        let mut support: Option<(Vec3, f32)> = None;
        for turn in 1..=if obstacles.len() > 1 { MOST_TURNS } else { 1 } {
            let contacts = obstacles.iter().enumerate().filter_map(|(index, obstacle)| {
                let (obstacle, sweep) = self.against(obstacle, state);
                let contact = sweep.contact(&obstacle)?;
                let is_due = acted >> index & 1 == 0 && turn < MOST_TURNS;
                (is_due || contact.gap < -sweep.skin()).then_some((index, contact))
            });
            let Some((index, contact)) = contacts.min_by(|a, b| a.1.order.total_cmp(&b.1.order)) else {
                break;
            };
            let (obstacle, sweep) = self.against(&obstacles[index], state);
            if turn == MOST_TURNS && surface(&obstacle, sweep.positions[0]).0 > 0.0 {
                // It is jammed, so it goes back to where it started, unless that is inside too.
                state.position = sweep.positions[0];
                state.orientation = self.before.orientation;
                break;
            }
            acted |= 1 << index;
            let level = state.position.dot(contact.normal) - contact.gap;
            let carried = obstacle.drift(self.drift) / self.dt.max(TINY);
            state.velocity -= carried;
            let approach = self.resolve(&obstacle, &sweep, &contact, state);
            if let Some((earlier, level)) = support.replace((contact.normal, level)) {
                wedge(
                    [earlier, contact.normal],
                    level - state.position.dot(earlier),
                    self.half_box.length(),
                    state,
                );
            }
            state.velocity += carried;
            if let Some(approach) = approach.filter(|approach| *approach > fastest) {
                fastest = approach;
                hardest = index;
            }
            if obstacle.kill != 0 && approach.is_some() {
                return (fastest, true, index);
            }
        }
        (fastest, false, hardest)
    }

    /// The obstacle at the end of the part, and the box's move as seen from there.
    #[inline]
    fn against(&self, obstacle: &Obstacle, state: &State) -> (Obstacle, Sweep) {
        let drift = obstacle.drift(self.drift);
        let sweep = Sweep {
            positions: [self.before.position + drift, state.position],
            orientations: [self.before.orientation, state.orientation],
            half_box: self.half_box,
        };
        (Obstacle { position: obstacle.position - drift * self.later, ..*obstacle }, sweep)
    }

    /// Resolves one contact, and returns the fastest approach if any point touches.
    fn resolve(
        &self,
        obstacle: &Obstacle,
        sweep: &Sweep,
        contact: &Contact,
        state: &mut State,
    ) -> Option<f32> {
        let up = contact.normal;
        let points = contact.points(obstacle);
        let mut touching = 0;
        let mut fastest = 0.0_f32;
        for _ in 0..CONTACT_PASSES {
            for arm in (0..points).filter_map(|index| sweep.point(obstacle, contact, index)) {
                touching += 1;
                fastest = fastest.max(self.strike(obstacle, arm, up, state));
            }
        }
        if touching == 0 && contact.gap < -sweep.skin() {
            // A box that turns fast can sink in with no point on the plane. It is stopped all the same.
            touching = 1;
            fastest = self.strike(obstacle, Vec3::ZERO, up, state);
        }
        state.position -= up * contact.gap.min(0.0);

        let weight = -self.gain.dot(up);
        let held = (self.gain + up * weight).length() <= obstacle.friction * weight;
        let spin = self.spin(state.orientation, state.momentum);
        let speed = state.velocity.length() + spin.length() * self.half_box.length();
        // Near an edge, it must also lie on a face, with its centre over the obstacle.
        let is_balanced = |anchor: Vec3| {
            (state.orientation.conjugate() * up).abs().max_element() > LEVEL
                && surface(obstacle, anchor - up * contact.height).0 < sweep.skin()
        };
        if touching >= 3 * CONTACT_PASSES
            && held
            && speed < REST_SPEED
            && contact.anchor.is_none_or(is_balanced)
        {
            let start = sweep.positions[0];
            state.position = start + up * (state.position - start).dot(up);
            state.orientation = self.before.orientation;
            state.velocity = Vec3::ZERO;
            state.momentum = Vec3::ZERO;
        }
        (touching > 0).then_some(fastest)
    }

    #[inline]
    fn spin(&self, orientation: Quat, momentum: Vec3) -> Vec3 {
        orientation * (orientation.conjugate() * momentum * self.mobility)
    }

    /// Stops the point at `arm` from moving against `normal`, and returns how fast it did.
    #[inline]
    fn strike(&self, obstacle: &Obstacle, arm: Vec3, normal: Vec3, state: &mut State) -> f32 {
        let orientation = state.orientation;
        let spin = |momentum: Vec3| self.spin(orientation, momentum);
        let give = |along: Vec3| 1.0 + arm.cross(along).dot(spin(arm.cross(along)));
        let approach = (-(state.velocity + spin(state.momentum).cross(arm)).dot(normal)).max(0.0);
        let bounce = if approach > BOUNCE_SPEED { obstacle.bounce } else { 0.0 };
        let blow = approach * (1.0 + bounce) / give(normal);
        state.velocity += normal * blow;
        state.momentum += arm.cross(normal) * blow;

        let moving = state.velocity + spin(state.momentum).cross(arm);
        let slide = moving - normal * moving.dot(normal);
        let along = slide / slide.length().max(TINY);
        let brake = along * (slide.length() / give(along)).min(obstacle.friction * blow);
        state.velocity -= brake;
        state.momentum -= arm.cross(brake);
        approach
    }
}

/// Where two surfaces meet at a sharp angle, each pushes a box into the other. This takes one that has `sunk`
/// into the first along the second until it fits, unless that is further than `most`, and stops it from moving further in.
fn wedge([first, second]: [Vec3; 2], sunk: f32, most: f32, state: &mut State) {
    let facing = first.dot(second);
    let give = 1.0 - facing * facing;
    if sunk > 0.0 && facing < -0.5 && give >= LEAST_GIVE && sunk <= most * give.sqrt() {
        let opening = (first + second).normalize();
        state.position += (first - second * facing) * (sunk / give);
        state.velocity -= opening * state.velocity.dot(opening).min(0.0);
    }
}
