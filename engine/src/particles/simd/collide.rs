//! Points against obstacles.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Quat, Vec2, Vec3};

use super::WideState;
use super::flight::Glide;
use super::nearby::may_meet;
use super::touch::{Touch, first_touch, meets_edge, tolerance};
use super::vector::*;
use crate::navigation::HeightMap;
use crate::particles::clock::seconds;
use crate::particles::effect::rules::*;
use crate::particles::scalar::{IMPACT_SPEED, LEAST_GIVE, Nearby, Span, TINY};
use crate::particles::state::step::InstanceStep;

/// Whether the span has at most one obstacle, and that is a plane which does not move.
pub(super) fn is_simple(span: &Span<'_, '_>) -> bool {
    span.turn.is_none()
        && span.heights.is_none()
        && matches!(span.rules.obstacles(), [] | [Obstacle { kind: SOLID_PLANE, .. }])
}

/// What a span's collisions depend on.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub rules: &'a EmitterRules,
    pub instance: &'a InstanceStep,
    turn: Option<Quat>,
    heights: Option<&'a HeightMap>,
    nearby: Nearby<'a>,
    is_simple: bool,
}

impl<'a> Setting<'a> {
    pub fn new(span: &Span<'a, '_>) -> Self {
        Self {
            rules: span.rules,
            instance: span.instance,
            turn: span.turn,
            heights: span.heights,
            nearby: span.nearby,
            is_simple: is_simple(span),
        }
    }

    /// The lanes that are not above the ground, if that has heights.
    #[inline(always)]
    fn reach_terrain<S: Simd>(&self, simd: S, position: Vectors<S>) -> Mask<S> {
        let near = |heights: &&HeightMap| position.y.simd_le(heights.range()[1]).any_true();
        let Some(heights) = self.heights.filter(near) else { return Mask::<S>::splat(simd, false) };
        let height = |lane: usize| heights.height(Vec2::new(position.x[lane], position.z[lane]));
        position.y.simd_le(Floats::<S>::from_fn(simd, height))
    }

    /// The velocity of the obstacles that follow the entity, near `position`. `None` if they are still.
    #[inline(always)]
    pub fn carried<S: Simd>(&self, simd: S, position: Vectors<S>) -> Option<Vectors<S>> {
        let turn = Rotations::splat(simd, self.turn?);
        let before = self.instance.before.position;
        let after = self.instance.after.position;
        let offset = position - Vectors::splat(simd, before);
        let way = turn.turn(offset) - offset + Vectors::splat(simd, after - before);
        Some(way.scale(splat(simd, seconds(self.rules.ticks).recip())))
    }
}

/// Each lane's first touch on a leg, and what it touches.
#[derive(Clone, Copy)]
struct Contact<S: Simd> {
    touch: Touch<S>,
    /// The obstacle's bit.
    obstacle: Words<S>,
    bounce: Floats<S>,
    friction: Floats<S>,
    tolerance: Floats<S>,
    /// The surface's velocity.
    carried: Vectors<S>,
}

/// Corrects the free move of the lanes `moving`. Returns those that are left to the scalar kernel, whose `motion`
/// is then not to be used: they are killed, have children, meet the edge of a box or a ground with heights, come
/// near a wall or an agent, or need too many turns.
/// `SIMPLE` promises [`is_simple`].
#[inline(always)]
pub(super) fn sweep<S: Simd, const SIMPLE: bool>(
    simd: S,
    setting: &Setting<'_>,
    moving: Mask<S>,
    before: &WideState<S>,
    motion: &mut WideState<S>,
    glide: &Glide<S>,
    dt: Floats<S>,
) -> Mask<S> {
    if !SIMPLE && !setting.is_simple {
        // On copies, so that the simple case can stay in registers.
        let before = *before;
        let mut end = *motion;
        let glide = *glide;
        let mut aside = moving & setting.reach_terrain(simd, end.position);
        if !setting.nearby.is_empty() {
            aside |= may_meet(
                simd,
                &setting.nearby,
                setting.rules,
                moving & !aside,
                [before.position, end.position],
            );
        }
        aside |= follow_contacts(simd, setting, moving & !aside, &before, &mut end, &glide, dt);
        if setting.rules.obstacle_count > 1 {
            aside |= moving & setting.reach_terrain(simd, end.position);
        }
        *motion = end;
        return aside;
    }
    let none = Mask::<S>::splat(simd, false);
    let Some(plane) = setting.rules.obstacles().first() else { return none };
    let Some(touch) = first_touch::<S, true>(simd, plane, moving, before.position, motion.position) else {
        return none;
    };
    if plane.kill != 0 {
        return touch.lanes;
    }
    let arrival = before.velocity.plus(motion.velocity - before.velocity, touch.share);
    let approach = (-arrival.dot(touch.normal)).max(0.0);
    let blow = approach * (1.0 + plane.bounce);
    let friction = splat(simd, plane.friction);
    let (end, _) = respond(&touch, blow, friction, -touch.share + 1.0, glide, dt, *motion);
    *motion = WideState::select(touch.lanes, end, *motion);
    if setting.rules.has(NOTES_HITS) { touch.lanes & approach.simd_gt(IMPACT_SPEED) } else { none }
}

#[simd]
fn follow_contacts<S: Simd>(
    simd: S,
    setting: &Setting<'_>,
    mut lanes: Mask<S>,
    before: &WideState<S>,
    motion: &mut WideState<S>,
    glide: &Glide<S>,
    dt: Floats<S>,
) -> Mask<S> {
    let rules = setting.rules;
    let carried = setting.carried(simd, before.position);
    let mut aside = Mask::<S>::splat(simd, false);
    // The start of the leg, and the share of the whole move that is left there.
    let mut leg = *before;
    let mut left = splat(simd, 1.0);
    let is_left_out = |obstacle: &Obstacle| {
        if obstacle.is_terrain() { setting.heights.is_some() } else { obstacle.radius < 0.0 }
    };
    let left_out: u32 = rules
        .obstacles()
        .iter()
        .zip(0..)
        .map(|(obstacle, bit)| u32::from(is_left_out(obstacle)) << bit)
        .sum();
    let mut cleared = Words::<S>::splat(simd, 0);
    let mut support: Option<Contact<S>> = None;
    for _ in 0..ELASTIC_TURNS {
        let way = [leg.position, motion.position];
        let Some(contact) = first_contact(simd, rules, lanes, cleared | left_out, way, carried, left * dt)
        else {
            return aside;
        };
        let Contact { touch, carried, .. } = contact;
        lanes = touch.lanes;
        left *= -touch.share + 1.0;
        let arrival = leg.velocity.plus(motion.velocity - leg.velocity, touch.share);
        let approach = (carried - arrival).dot(touch.normal).max(0.0);
        let blow = approach * (contact.bounce + 1.0);
        let relative = WideState { velocity: motion.velocity - carried, ..*motion };
        let (mut end, lost) = respond(&touch, blow, contact.friction, left, glide, dt, relative);
        leg.position = touch.point.plus(carried, -(left * dt));
        leg.velocity = arrival.plus(touch.normal, blow) - lost;

        cleared = contact.obstacle;
        if let Some(Contact { touch: earlier, obstacle, .. }) = support.replace(contact) {
            let sunk = (earlier.point - end.position).dot(earlier.normal);
            let lies = lanes & (end.position - touch.point).dot(touch.normal).simd_le(contact.tolerance);
            let wedged =
                wedge(lies, [earlier.normal, touch.normal], sunk, contact.friction, left * dt, &mut end);
            cleared = (wedged | sunk.simd_le(contact.tolerance)).select(cleared | obstacle, cleared);
        }
        if rules.has(NOTES_HITS) {
            aside |= lanes & approach.simd_gt(IMPACT_SPEED);
        }
        for (index, obstacle) in rules.obstacles().iter().enumerate() {
            let own = lanes & contact.obstacle.simd_eq(1 << index);
            if obstacle.kill != 0 {
                aside |= own;
            } else if obstacle.kind() == SolidKind::Box && own.any_true() {
                aside |= own & meets_edge(simd, obstacle, &touch, end.position);
            }
        }
        *motion = WideState::select(lanes, WideState { velocity: end.velocity + carried, ..end }, *motion);
        lanes &= !aside;
    }
    aside | lanes
}

/// `None` if no lane touches anything on the leg, which lasts for `rest` seconds.
#[inline(always)]
fn first_contact<S: Simd>(
    simd: S,
    rules: &EmitterRules,
    lanes: Mask<S>,
    cleared: Words<S>,
    [from, to]: [Vectors<S>; 2],
    carried: Option<Vectors<S>>,
    rest: Floats<S>,
) -> Option<Contact<S>> {
    let mut first: Option<Contact<S>> = None;
    for (index, obstacle) in rules.obstacles().iter().enumerate() {
        let waiting = lanes & (cleared & (1 << index)).simd_eq(0);
        if waiting.all_false() {
            continue;
        }
        let (start, carried) = match carried {
            Some(carried) if obstacle.attached != 0 => (from.plus(carried, rest), carried),
            _ => (from, Vectors::splat(simd, Vec3::ZERO)),
        };
        let Some(touch) = first_touch::<S, false>(simd, obstacle, waiting, start, to) else { continue };
        let bounce = splat(simd, obstacle.bounce);
        let friction = splat(simd, obstacle.friction);
        let tolerance = tolerance(obstacle, touch.point);
        let obstacle = Words::<S>::splat(simd, 1 << index);
        let found = Contact { touch, obstacle, bounce, friction, tolerance, carried };
        first = Some(match first {
            Some(first) => found.or_earlier(&first),
            None => found,
        });
    }
    first
}

impl<S: Simd> Contact<S> {
    /// In each lane, whichever comes first, and on a tie `other`.
    #[inline(always)]
    fn or_earlier(&self, other: &Self) -> Self {
        let own = &self.touch;
        let others = &other.touch;
        let keep = own.lanes & (!others.lanes | own.share.simd_lt(others.share));
        Self {
            touch: Touch {
                lanes: own.lanes | others.lanes,
                share: keep.select(own.share, others.share),
                point: Vectors::select(keep, own.point, others.point),
                normal: Vectors::select(keep, own.normal, others.normal),
            },
            obstacle: keep.select(self.obstacle, other.obstacle),
            bounce: keep.select(self.bounce, other.bounce),
            friction: keep.select(self.friction, other.friction),
            tolerance: keep.select(self.tolerance, other.tolerance),
            carried: Vectors::select(keep, self.carried, other.carried),
        }
    }
}

/// Returns the end of the move, and the velocity that friction takes during the blow. `left` is the share of the
/// move that follows the touch.
#[inline(always)]
fn respond<S: Simd>(
    touch: &Touch<S>,
    blow: Floats<S>,
    friction: Floats<S>,
    left: Floats<S>,
    glide: &Glide<S>,
    dt: Floats<S>,
    end: WideState<S>,
) -> (WideState<S>, Vectors<S>) {
    let normal = touch.normal;
    let rest = left * dt;
    let reach = rest * glide.reach / (dt - glide.reach).mul_add(left, glide.reach).max(TINY);
    let lift = blow * reach;
    let blow = blow * (-glide.rate * reach + 1.0).max(0.0);
    let position = end.position.plus(normal, lift);
    let velocity = end.velocity.plus(normal, blow);
    let depth = (touch.point - position).dot(normal).max(0.0);
    let rising = velocity.dot(normal);
    let support = (-rising).max(0.0).min((depth + depth) / rest.max(TINY));
    let slide = velocity.plus(normal, -rising);
    let load = (blow + support).max(TINY);
    let grip = (load * friction / slide.length().max(TINY)).min(1.0);
    let brake = grip / load;
    let position = position.plus(normal, depth).plus(slide, -(brake * (support * 0.5).mul_add(rest, lift)));
    let velocity = velocity.plus(normal, support).plus(slide, -grip);
    (WideState { position, velocity }, slide.scale(brake * blow))
}

#[inline(always)]
fn wedge<S: Simd>(
    lanes: Mask<S>,
    [first, second]: [Vectors<S>; 2],
    sunk: Floats<S>,
    friction: Floats<S>,
    rest: Floats<S>,
    end: &mut WideState<S>,
) -> Mask<S> {
    let facing = first.dot(second);
    let give = -facing * facing + 1.0;
    let lanes = lanes & sunk.simd_gt(0.0) & facing.simd_lt(0.0) & give.simd_ge(LEAST_GIVE);
    if lanes.any_true() {
        let out: Vectors<S> = each!(Vectors; part = first.plus(second, -facing) => part / give);
        let approach = (-end.velocity.dot(first)).max(0.0);
        let crease: Vectors<S> = each!(Vectors; part = first.cross(second) => part / give.sqrt());
        let grip = friction * approach * (-facing + 1.0) / give;
        let brake = crease.scale(end.velocity.dot(crease).max(-grip).min(grip));
        let position = end.position.plus(out, sunk).plus(brake, rest * -0.5);
        *end = WideState::select(
            lanes,
            WideState { position, velocity: end.velocity.plus(out, approach) - brake },
            *end,
        );
    }
    lanes
}
