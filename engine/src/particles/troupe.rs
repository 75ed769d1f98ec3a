//! All the entities that play one effect. They share buffers and dispatches, so that a thousand
//! small emitters cost about what one large one does.

use std::sync::atomic::{AtomicU64, Ordering};

use hecs::Entity;

use super::check::MOST_CAPACITY;
use super::clock::TICKS_PER_SECOND;
use super::effect::Baked;
use super::rules::{GOLDEN, HAS_SLOT_SEARCH, MOST_EVENTS, SHAPE_SURFACE};
use super::schedule::Cursor;
use super::step::*;
use super::{Effect, cpu};
use crate::error::ensure;
use crate::math::random::hash;
use crate::path::Cpu;
use crate::{Error, Result};

/// A step of more parts would seem to hang.
const MOST_PARTS: u64 = 1 << 18;

/// Their records fit one binding of 128 MiB.
const MOST_MEMBERS: u32 = 1 << 20;
/// Warming up takes steps of this many ticks, or longer ones if it would take more than [`WARM_STEPS`].
const WARM_TICKS: u64 = TICKS_PER_SECOND as u64 / 10;
const WARM_STEPS: u64 = 100;
/// More births than this of one emitter in one step share their places on a surface.
const MOST_SITES: u32 = 1 << 16;

/// Appends a place on an entity's surface for each of some ids, given the key of their random
/// numbers. It appends none if the entity has no surface.
pub(crate) type Sites<'a> = dyn FnMut(Entity, u32, &mut dyn Iterator<Item = u32>, &mut Vec<Event>) + 'a;

/// One entity's playing of the effect. It outlasts the entity until its particles have died.
#[derive(Debug)]
pub(crate) struct Member {
    pub owner: Entity,
    key: u32,
    /// Its own clock, which wraps.
    pub now: u32,
    /// The ticks for which it has been playing.
    played: u64,
    /// The ticks for which it has not, since it last was.
    idle: u64,
    /// The ticks for which it has been playing since it last was not.
    unbroken: u64,
    pub before: Frame,
    pub after: Frame,
    pub playing: bool,
    /// Whether its entity has asked for the coming step. If not, the entity is gone.
    pub wanted: bool,
    /// Whether its particles live on without the entity.
    pub linger: bool,
    /// Whether it is still to run ahead to a steady state.
    pub warm: bool,
}

impl Member {
    pub fn new(owner: Entity, key: u32, frame: Frame) -> Self {
        let (before, after) = (frame, frame);
        let (playing, wanted, linger, warm) = (true, true, true, false);
        Self {
            owner,
            key,
            now: 0,
            played: 0,
            idle: 0,
            unbroken: 0,
            before,
            after,
            playing,
            wanted,
            linger,
            warm,
        }
    }

    pub fn key_of(&self, emitter: usize) -> u32 {
        hash(self.key.wrapping_add(GOLDEN.wrapping_mul(emitter as u32)))
    }

    /// How many of the latest births in a ring are sure to outlive a step of `ticks`.
    fn young(&self, baked: &Baked, ticks: u32) -> u32 {
        if baked.rules.has(HAS_SLOT_SEARCH) || baked.rules.kills() {
            return 0;
        }
        let oldest = u64::from(baked.rules.least_life.saturating_sub(ticks)).min(self.unbroken);
        baked.schedule.fewest_before(self.played, oldest as u32) as u32
    }

    fn is_done(&self, effect: &Effect) -> bool {
        !self.wanted && (!self.linger || self.idle > effect.span())
    }
}

/// Who holds the particles that the queued steps start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a renderer moves them"))]
pub(crate) enum Holder {
    /// The troupe's own pools.
    Cpu,
    Device,
    /// The device, and the pools have a copy.
    Both,
}

#[derive(Debug)]
pub(crate) struct Troupe {
    /// Unique in the process.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    pub serial: u64,
    pub effect: Effect,
    pub members: Vec<Option<Member>>,
    /// No place before this one is vacant.
    first_vacancy: usize,
    /// For each member, one for each emitter.
    cursors: Vec<Cursor>,
    /// For each emitter. On the GPU path they hold only what was last read back.
    pub pools: Vec<cpu::Pool>,
    pub holder: Holder,
    /// Ticks so far, which move the noise.
    time: u64,
    /// How many steps it has taken.
    pub steps: u64,
    /// Steps that no CPU path carried out, oldest first.
    pub queued: Vec<Step>,
    /// The latest that one did.
    pub last: Option<Step>,
}

impl Troupe {
    pub fn new(effect: Effect) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self {
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            pools: effect.baked().iter().map(|_| cpu::Pool::default()).collect(),
            effect,
            members: Vec::new(),
            first_vacancy: 0,
            cursors: Vec::new(),
            holder: Holder::Cpu,
            time: 0,
            steps: 0,
            queued: Vec::new(),
            last: None,
        }
    }

    /// Gives `member` the first vacant place.
    pub fn admit(&mut self, member: Member) -> Result<usize> {
        let taken = self.members[self.first_vacancy..].iter().take_while(|place| place.is_some()).count();
        let place = self.first_vacancy + taken;
        let strides = self.effect.baked().iter().map(|baked| baked.rules.stride);
        let fits = strides.map(|stride| MOST_CAPACITY / stride).fold(MOST_MEMBERS, u32::min);
        Error::check_fit("emitters", "the buffers of one effect", place as u64 + 1, fits.into())?;
        let emitters = self.pools.len();
        if place == self.members.len() {
            self.members.push(None);
            self.cursors.resize(self.members.len() * emitters, Cursor::default());
        }
        self.members[place] = Some(member);
        self.cursors[place * emitters..][..emitters].fill(Cursor::default());
        self.first_vacancy = place + 1;
        Ok(place)
    }

    /// Has a CPU path go on from where the GPU path is. The device must not be the only holder.
    pub fn take_over(&mut self, cpu: Cpu) -> Result<()> {
        let members = self.queued.iter().map(|step| step.orders[0].instances.len()).max();
        self.reserve(members.unwrap_or(0))?;
        std::mem::take(&mut self.queued).into_iter().for_each(|step| self.carry_out(cpu, step));
        Ok(())
    }

    fn reserve(&mut self, members: usize) -> Result<()> {
        self.pools.iter_mut().zip(self.effect.baked()).try_for_each(|(pool, baked)| {
            pool.store.reserve(baked.rules.columns(), members * baked.rules.stride as usize)
        })
    }

    fn carry_out(&mut self, cpu: Cpu, mut step: Step) {
        cpu::step(cpu, &self.effect, &mut self.pools, &mut step);
        (self.last, self.holder) = (Some(step), Holder::Cpu);
    }

    /// Warms up the members that want it, then advances by `ticks`. Without `cpu`, the work is only queued.
    pub fn step(&mut self, cpu: Option<Cpu>, ticks: u64, sites: &mut Sites<'_>) -> Result<()> {
        if cpu.is_some() {
            // Before anything changes, so that a refusal leaves the state whole.
            self.reserve(self.members.len())?;
        }
        let longest = u64::from(self.effect.longest_step());
        let parts = ticks.div_ceil(longest);
        ensure!(
            parts <= MOST_PARTS,
            "an effect would cut this step into over {MOST_PARTS} parts; take shorter steps"
        );
        if self.members.iter().flatten().any(|member| member.warm) {
            let span = self.effect.span();
            let length = (span / WARM_STEPS).max(WARM_TICKS).min(longest);
            for _ in 0..span.div_ceil(length).min(10 * WARM_STEPS) {
                self.advance(cpu, length as u32, None, sites);
            }
        }
        for part in 0..parts {
            let length = ticks * (part + 1) / parts - ticks * part / parts;
            self.advance(cpu, length as u32, Some(1.0 / (parts - part) as f32), sites);
            self.time += length;
        }
        while self.members.pop_if(|place| place.is_none()).is_some() {}
        self.first_vacancy = self.first_vacancy.min(self.members.len());
        for member in self.members.iter_mut().flatten() {
            (member.wanted, member.playing, member.warm) = (false, false, false);
        }
        Ok(())
    }

    /// One step, in which each member covers the share `stride` of its remaining way. `None` is a
    /// step of warming up, for only those that need it.
    fn advance(&mut self, cpu: Option<Cpu>, ticks: u32, stride: Option<f32>, sites: &mut Sites<'_>) {
        let baked = self.effect.baked();
        let spare = self.last.take().map(|step| step.orders);
        let mut orders = spare.unwrap_or_else(|| vec![Orders::default(); baked.len()]);
        for (orders, baked) in orders.iter_mut().zip(baked) {
            orders.rules = baked.rules.for_step(self.time, ticks, self.members.len());
            orders.instances.clear();
            orders.runs.clear();
            orders.sites.clear();
        }
        let places = self.members.iter_mut().zip(self.cursors.chunks_mut(baked.len()));
        for (index, (place, cursors)) in places.enumerate() {
            let mut shared: Instance = bytemuck::Zeroable::zeroed();
            let Some(member) = place.as_mut().filter(|member| stride.is_some() || member.warm) else {
                // Drawing takes every clock to have advanced by the step.
                shared.now = place.as_ref().map_or(0, |member| member.now.wrapping_sub(ticks));
                for (emitter, orders) in orders.iter_mut().enumerate() {
                    let key = place.as_ref().map_or(0, |member| member.key_of(emitter));
                    orders.instances.push(Instance { key, ..shared });
                }
                continue;
            };
            let done = member.is_done(&self.effect);
            shared.mode = if done { MODE_CLEAR } else { MODE_RUN };
            (shared.now, shared.before) = (member.now, member.before);
            shared.after = match stride.unwrap_or(0.0) {
                1.0 => member.after,
                share => member.before.lerp(&member.after, share),
            };
            for (emitter, ((orders, baked), cursor)) in orders.iter_mut().zip(baked).zip(cursors).enumerate()
            {
                let mut instance = Instance { key: member.key_of(emitter), ..shared };
                if member.playing {
                    (instance.head, instance.first_id) = (cursor.head, cursor.id);
                    instance.first_run = orders.runs.len() as u32;
                    instance.births = baked.schedule.take(cursor, member.played, ticks, &mut orders.runs);
                    instance.run_count = orders.runs.len() as u32 - instance.first_run;
                    // Only the GPU's kernel uses it.
                    instance.young = if cpu.is_none() { member.young(baked, ticks) } else { 0 };
                    cursor.id = cursor.id.wrapping_add(instance.births);
                    cursor.head = (cursor.head + instance.births) % baked.rules.capacity;
                }
                if baked.rules.shape == SHAPE_SURFACE && instance.births > 0 {
                    instance.first_event = orders.sites.len() as u32;
                    let count = instance.births.min(MOST_SITES).min(MOST_EVENTS - instance.first_event);
                    let mut ids = (0..count).map(|birth| instance.first_id.wrapping_add(birth));
                    sites(member.owner, instance.key, &mut ids, &mut orders.sites);
                    instance.event_count = orders.sites.len() as u32 - instance.first_event;
                }
                let most = if baked.parent.is_some() { u32::MAX } else { instance.births };
                orders.rules.birth_width = most.min(baked.rules.capacity).max(orders.rules.birth_width);
                orders.instances.push(instance);
            }
            (member.before, member.now) = (shared.after, member.now.wrapping_add(ticks));
            if member.playing {
                (member.played, member.idle) = (member.played + u64::from(ticks), 0);
                member.unbroken += u64::from(ticks);
            } else {
                member.idle += u64::from(ticks);
                member.unbroken = 0;
            }
            if done {
                *place = None;
                self.first_vacancy = self.first_vacancy.min(index);
            }
        }
        self.steps += 1;
        match cpu {
            Some(cpu) => self.carry_out(cpu, Step { orders }),
            None => self.queued.push(Step { orders }),
        }
    }
}
