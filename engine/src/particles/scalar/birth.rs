//! New particles: which slots they take, and how they start.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::{Span, State, TINY, inertia};
use crate::particles::clock::{seconds, stamp};
use crate::particles::effect::rules::column;
use crate::particles::effect::rules::*;
use crate::particles::effect::schedule::Run;
use crate::particles::state::random::{ParticleRandom, tilt};
use crate::particles::state::step::Event;

impl Span<'_, '_> {
    /// The stretches of slots that births come to, each with its first birth, in the part `ring` of the
    /// entity's ring. That part starts at the batch's `first_slot`.
    pub fn cradles(
        &self,
        ring: Range<u32>,
        first_slot: usize,
    ) -> impl Iterator<Item = (Range<usize>, u32)> + use<> {
        let capacity = self.rules.capacity;
        // Those that a later birth of the step would overwrite are dead by its end.
        let skipped = self.instance.births.saturating_sub(capacity);
        let head = (self.instance.head + skipped) % capacity;
        let end = head + self.instance.births.min(capacity);
        let before_wrap = head.max(ring.start)..end.min(capacity).min(ring.end);
        let after_wrap = ring.start..end.saturating_sub(capacity).min(ring.end);
        [before_wrap, after_wrap].into_iter().filter(|places| !places.is_empty()).map(move |places| {
            let start = first_slot + (places.start - ring.start) as usize;
            let birth =
                if places.start >= head { places.start - head } else { places.start + capacity - head };
            (start..start + places.len(), skipped + birth)
        })
    }

    /// Gives `slot`, which its update has left free, to the step's birth number `birth`.
    pub fn fill(&mut self, slot: usize, birth: u32, runs: &[Run], events: &[Event]) {
        let rules = self.rules;
        let instance = self.instance;
        let (id, tick, event) = if rules.has(HAS_PARENT) {
            let event = &events[(instance.first_event + birth / rules.births_per_event) as usize];
            // An odd multiplier loses no bits, so the children of two parents rarely share an id.
            let id = event
                .family
                .wrapping_mul(rules.births_per_event | 1)
                .wrapping_add(birth % rules.births_per_event);
            (id, event.tick, Some(event))
        } else {
            let runs = &runs[instance.first_run as usize..][..instance.run_count as usize];
            let run = &runs[runs.partition_point(|run| run.first <= birth) - 1];
            let site = birth.checked_rem(instance.event_count);
            let site = site.map(|site| &events[(instance.first_event + site) as usize]);
            (instance.first_id.wrapping_add(birth), run.tick_of(birth), site)
        };
        let random = ParticleRandom::new(instance.key, id);
        let end = tick + random.life(rules);
        self.batch.columns[column::DEATH][slot] = stamp(instance.now.wrapping_add(end));
        self.batch.columns[column::ID][slot] = id;
        if rules.has(HAS_HIT_EVENTS) {
            self.batch.columns[rules.visible_columns()][slot] = 0;
        }
        self.outcome.born += 1;
        self.live(slot, self.start(slot, random, tick..end, event), tick, end);
    }

    /// `life` is in the step's ticks.
    fn start(&self, slot: usize, random: ParticleRandom, life: Range<u32>, event: Option<&Event>) -> State {
        let tick = life.start;
        let rules = self.rules;
        let instance = self.instance;
        let (offset, heading) = match event {
            Some(site) if rules.shape() == ShapeKind::Surface => (site.position, site.velocity),
            _ => sample_shape(rules, random),
        };
        let mut velocity = rules.velocity + heading * random.within(STREAM_SPEED, rules.speed);
        if rules.swirl != 0.0 {
            let round = (rules.axis * Vec3::Y).cross(offset);
            velocity += round * (rules.swirl / round.length().max(TINY));
        }
        let mut frame = instance.before.lerp(&instance.after, tick as f32 / rules.ticks as f32);
        let mut carried = (instance.after.position - instance.before.position) / seconds(rules.ticks);
        if let Some(event) = event.filter(|_| rules.has(HAS_PARENT)) {
            frame.position = event.position;
            carried = event.velocity;
        }
        let mut local = rules.position + offset;
        if let Some(formula) = &self.programs.position {
            local += self.subject(slot, tick, life.end).start(formula, Vec3::ZERO);
        }
        let position = frame.point(local);
        if let Some(formula) = &self.programs.velocity {
            velocity += self.subject(slot, tick, life.end).start(formula, position);
        }
        let mut state = State {
            position,
            velocity: frame.rotation * velocity + carried * rules.inherit,
            orientation: Quat::IDENTITY,
            momentum: Vec3::ZERO,
        };
        if rules.has(HAS_BODY) {
            let spin = random.direction(STREAM_SPIN_AXIS) * random.within(STREAM_SPIN, rules.spin);
            let inertia = inertia(rules.half_box * random.within(STREAM_SIZE, rules.size));
            state.orientation = random.attitude();
            state.momentum = state.orientation * (inertia * spin);
        }
        state
    }
}

/// A place in the shape, and the direction of the particle's speed.
fn sample_shape(rules: &EmitterRules, random: ParticleRandom) -> (Vec3, Vec3) {
    let radius = rules.extent.x;
    let part = rules.extent.y;
    let depth = random.unit(STREAM_PLACE);
    match rules.shape() {
        ShapeKind::Cone => {
            let bearing = random.bearing(STREAM_HEADING);
            (rules.axis * bearing * (radius * depth.sqrt()), rules.axis * tilt(bearing, part * depth))
        }
        ShapeKind::Disc => {
            let heading = rules.axis * random.bearing(STREAM_HEADING);
            (heading * (radius * (part + (1.0 - part) * depth).sqrt()), heading)
        }
        ShapeKind::Box => {
            let place = Vec3::new(depth, random.unit(STREAM_PLACE + 1), random.unit(STREAM_PLACE + 2));
            ((place - 0.5) * rules.extent, random.direction(STREAM_HEADING))
        }
        // With no character to emit from, a surface is a point.
        ShapeKind::Sphere | ShapeKind::Surface => {
            let heading = random.direction(STREAM_HEADING);
            (heading * (radius * (part + (1.0 - part) * depth).cbrt()), heading)
        }
    }
}
