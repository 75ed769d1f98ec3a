//! When an emitter's births fall due. It is all whole numbers, so any cutting of time into steps
//! gives the same births in the same order.

use std::cell::Cell;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::particles::RawEmitter;
use crate::particles::clock::{TICKS_PER_SECOND, ticks};

thread_local! {
    /// Room for the ticks and counts of a step's bursts. Empty between uses.
    static DUE: Cell<Vec<(u64, u32)>> = Cell::default();
}

#[derive(Debug, PartialEq)]
pub(crate) struct Schedule {
    /// Ticks between steady births, with 32 bits of fraction. Zero for none, or if the rate is a formula.
    period: u64,
    start: u64,
    end: u64,
    bursts: Vec<Repeat>,
}

#[derive(Debug, PartialEq)]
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
    /// Where the rate is a formula: the same from the end of the last step, in periods.
    wait: f64,
    pub id: u32,
    /// The next birth's slot in the ring.
    pub head: u32,
}

fn period_of(rate: f64) -> u64 {
    // Rounded up, so that a lifetime never holds more births than rate times lifetime.
    if rate > 0.0 { (f64::from(TICKS_PER_SECOND) * 2_f64.powi(32) / rate).ceil() as u64 } else { 0 }
}

impl Schedule {
    pub fn new(emitter: &RawEmitter) -> Self {
        let start = ticks(emitter.delay);
        let bursts = emitter.bursts.iter().filter(|burst| burst.count > 0);
        Self {
            period: if emitter.formulas.rate.is_some() { 0 } else { period_of(emitter.rate) },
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
    /// `rate` is what its formula gives for them, if it has one.
    pub fn take(
        &self,
        cursor: &mut Cursor,
        played: u64,
        length: u32,
        rate: Option<f64>,
        runs: &mut Vec<Run>,
    ) -> u32 {
        let until = played + u64::from(length);
        let Some(period) = rate.map(period_of) else {
            return self.take_at(self.period, cursor, played..until, runs);
        };
        cursor.next = self.running_time(played) + (cursor.wait * period as f64).round() as u128;
        let births = self.take_at(period, cursor, played..until, runs);
        if period > 0 {
            cursor.wait = cursor.next.saturating_sub(self.running_time(until)) as f64 / period as f64;
        }
        births
    }

    /// The tick after its last birth. `None` if they go on for ever. `has_rate` says whether there are steady ones.
    pub fn end(&self, has_rate: bool) -> Option<u64> {
        let of_bursts = self.bursts.iter().map(|burst| burst.every.map_or(burst.tick + 1, |_| u64::MAX));
        Some(of_bursts.chain(has_rate.then_some(self.end)).max().unwrap_or(0)).filter(|end| *end < u64::MAX)
    }

    /// Has a cursor that has come through `played` ticks of another schedule go on in this one.
    pub fn resume(&self, cursor: &mut Cursor, played: u64) {
        let now = self.running_time(played);
        cursor.next = cursor.next.clamp(now, now + u128::from(self.period));
    }

    /// How long the steady births have been going on at a tick, with 32 bits of fraction.
    fn running_time(&self, tick: u64) -> u128 {
        u128::from(tick.min(self.end).saturating_sub(self.start)) << 32
    }

    fn take_at(&self, period: u64, cursor: &mut Cursor, ticks: Range<u64>, runs: &mut Vec<Run>) -> u32 {
        let Range { start: played, end: until } = ticks;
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
            births += self.steady(period, cursor, played..tick, births, runs);
            let tick = (tick - played) as u32;
            runs.push(Run { first: births, tick, tick_fraction: 0, period: 0, period_fraction: 0 });
            births += count;
        }
        DUE.set(due);
        births + self.steady(period, cursor, played..until, births, runs)
    }

    fn steady(
        &self,
        period: u64,
        cursor: &mut Cursor,
        ticks: Range<u64>,
        first: u32,
        runs: &mut Vec<Run>,
    ) -> u32 {
        let limit = self.running_time(ticks.end);
        if period == 0 || cursor.next >= limit {
            return 0;
        }
        let count = ((limit - cursor.next) as u64).div_ceil(period);
        runs.push(Run {
            first,
            tick: ((cursor.next >> 32) as u64 + self.start - ticks.start) as u32,
            tick_fraction: cursor.next as u32,
            period: (period >> 32) as u32,
            period_fraction: period as u32,
        });
        cursor.next += u128::from(count) * u128::from(period);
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
