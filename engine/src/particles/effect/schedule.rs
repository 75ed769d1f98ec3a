//! When an emitter's births fall due. It is all whole numbers, so any cutting of time into steps
//! gives the same births in the same order.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};

use crate::particles::RawEmitter;
use crate::particles::clock::{TICKS_PER_SECOND, ticks};

thread_local! {
    /// Room for the ticks and counts of a step's bursts. Empty between uses.
    static DUE: Cell<Vec<(u64, u32)>> = Cell::default();
}

#[derive(Debug)]
pub(crate) struct Schedule {
    /// Ticks between steady births, with 32 bits of fraction. Zero for none.
    period: u64,
    start: u64,
    end: u64,
    bursts: Vec<Repeat>,
}

#[derive(Debug)]
struct Repeat {
    tick: u64,
    every: Option<u64>,
    count: u32,
}

impl Repeat {
    fn repeats_before(&self, tick: u64) -> u64 {
        tick.saturating_sub(self.tick).div_ceil(self.every.unwrap_or(u64::MAX))
    }
}

/// How far an entity has come through a [`Schedule`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor {
    /// The time from the schedule's `start` to the next steady birth, with 32 bits of fraction.
    next: u128,
    pub id: u32,
    /// The next birth's slot in the ring.
    pub head: u32,
}

impl Schedule {
    pub fn new(emitter: &RawEmitter) -> Self {
        // Rounded up, so that a lifetime never holds more births than rate times lifetime.
        let period = (f64::from(TICKS_PER_SECOND) * 2_f64.powi(32) / emitter.rate).ceil();
        let start = ticks(emitter.delay);
        let bursts = emitter.bursts.iter().filter(|burst| burst.count > 0);
        Self {
            period: if emitter.rate > 0.0 { period as u64 } else { 0 },
            start,
            end: emitter.duration.map_or(u64::MAX, |duration| start + ticks(duration)),
            bursts: bursts
                .map(|burst| Repeat {
                    tick: ticks(burst.time),
                    every: burst.every.map(ticks),
                    count: burst.count,
                })
                .collect(),
        }
    }

    /// No stretch of `length` ticks holds more births than this.
    pub fn most_within(&self, length: u32) -> u64 {
        let length = u64::from(length);
        let steady = match self.period {
            0 => 0,
            period => (length.min(self.end - self.start) << 32).div_ceil(period),
        };
        let repeats = |burst: &Repeat| burst.every.map_or(1, |every| length.div_ceil(every));
        steady + self.bursts.iter().map(|burst| repeats(burst) * u64::from(burst.count)).sum::<u64>()
    }

    /// The `length` ticks before `played` hold at least so many births.
    pub fn fewest_before(&self, played: u64, length: u32) -> u64 {
        let since = played - u64::from(length);
        let running = played.min(self.end).saturating_sub(since.max(self.start));
        let steady = (running << 32).checked_div(self.period).unwrap_or(0);
        let repeats = |burst: &Repeat| burst.repeats_before(played) - burst.repeats_before(since);
        steady + self.bursts.iter().map(|burst| repeats(burst) * u64::from(burst.count)).sum::<u64>()
    }

    /// Appends the runs of the `length` ticks after `played`, and returns how many births they hold.
    pub fn take(&self, cursor: &mut Cursor, played: u64, length: u32, runs: &mut Vec<Run>) -> u32 {
        let until = played + u64::from(length);
        let mut due = DUE.take();
        for burst in &self.bursts {
            let every = burst.every.unwrap_or(u64::MAX / 2);
            let next = burst.tick + played.saturating_sub(burst.tick).next_multiple_of(every);
            let repeats = std::iter::successors(Some(next), |tick| tick.checked_add(every));
            due.extend(repeats.take_while(|tick| *tick < until).map(|tick| (tick, burst.count)));
        }
        due.sort_by_key(|(tick, _)| *tick);
        let mut births = 0;
        for (tick, count) in due.drain(..) {
            births += self.steady(cursor, played, tick, births, runs);
            let tick = (tick - played) as u32;
            runs.push(Run { first: births, tick, tick_fraction: 0, period: 0, period_fraction: 0 });
            births += count;
        }
        DUE.set(due);
        births + self.steady(cursor, played, until, births, runs)
    }

    fn steady(&self, cursor: &mut Cursor, played: u64, until: u64, first: u32, runs: &mut Vec<Run>) -> u32 {
        let limit = u128::from(until.min(self.end).saturating_sub(self.start)) << 32;
        if self.period == 0 || cursor.next >= limit {
            return 0;
        }
        let count = ((limit - cursor.next) as u64).div_ceil(self.period);
        runs.push(Run {
            first,
            tick: ((cursor.next >> 32) as u64 + self.start - played) as u32,
            tick_fraction: cursor.next as u32,
            period: (self.period >> 32) as u32,
            period_fraction: self.period as u32,
        });
        cursor.next += u128::from(count) * u128::from(self.period);
        count as u32
    }
}

/// Evenly spaced births, or with no period a burst. Ticks count from the start of the step, as a
/// whole part and a 32-bit fraction.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Run {
    /// How many of the instance's births in this step come before it.
    pub first: u32,
    pub tick: u32,
    pub tick_fraction: u32,
    pub period: u32,
    pub period_fraction: u32,
}

impl Run {
    /// The tick of the instance's birth number `birth`, which must be in this run.
    #[inline]
    pub fn tick_of(&self, birth: u32) -> u32 {
        let index = birth - self.first;
        let fractions = u64::from(self.tick_fraction) + u64::from(index) * u64::from(self.period_fraction);
        self.tick + index * self.period + (fractions >> 32) as u32
    }
}
