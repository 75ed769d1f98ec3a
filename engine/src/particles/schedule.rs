//! When an emitter's births fall due. It is all whole numbers, so any cutting of time into steps
//! gives the same births in the same order.

use std::cell::Cell;

use super::RawEmitter;
use super::clock::{TICKS_PER_SECOND, ticks};
use super::step::Run;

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
    /// For a rate that the capacity cannot sustain: of so many steady births, which outlast any
    /// particle, only the first so many take a slot. Offering the others one would send the ring
    /// past slots just before they come free, and leave them empty for a whole lap.
    gate: Option<(u64, u64)>,
}

#[derive(Debug)]
struct Repeat {
    tick: u64,
    every: Option<u64>,
    count: u32,
}

/// How far an entity has come through a [`Schedule`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor {
    /// The time from the schedule's `start` to the next steady birth, with 32 bits of fraction.
    next: u128,
    pub id: u32,
    /// The next birth's slot in the ring.
    pub head: u32,
    /// Births of the last step that the gate turned away.
    pub refused: u32,
}

impl Schedule {
    pub fn new(emitter: &RawEmitter) -> Self {
        // Rounded up, so that a lifetime never holds more births than rate times lifetime.
        let period = (f64::from(TICKS_PER_SECOND) * 2_f64.powi(32) / emitter.rate).ceil();
        let start = ticks(emitter.delay);
        let bursts = emitter.bursts.iter().filter(|burst| burst.count > 0);
        let [shortest, longest] = [emitter.lifetime.min, emitter.lifetime.max]
            .map(|life| (ticks(life) as f64 * 2_f64.powi(32) / period).ceil() as u64);
        // Particles that can be killed may free their slots in time.
        let killed = emitter.colliders.iter().any(|collider| collider.kill);
        let capacity = u64::from(emitter.capacity);
        Self {
            gate: (shortest.midpoint(longest) > capacity && !killed).then_some((longest, capacity)),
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
        cursor.refused = 0;
        for (tick, count) in due.drain(..) {
            births += self.steady(cursor, played, tick, births, runs);
            let tick = (tick - played) as u32;
            runs.push(Run {
                first: births,
                tick,
                tick_fraction: 0,
                period: 0,
                period_fraction: 0,
                refused: cursor.refused,
            });
            births += count;
        }
        DUE.set(due);
        births + self.steady(cursor, played, until, births, runs)
    }

    fn steady(&self, cursor: &mut Cursor, played: u64, until: u64, first: u32, runs: &mut Vec<Run>) -> u32 {
        let limit = u128::from(until.min(self.end).saturating_sub(self.start)) << 32;
        let mut births = 0;
        while self.period > 0 && cursor.next < limit {
            let due = ((limit - cursor.next) as u64).div_ceil(self.period);
            let (count, admitted) = self.gate.map_or((due, true), |(lap, open)| {
                let place = (cursor.next / u128::from(self.period) % u128::from(lap)) as u64;
                if place < open { (due.min(open - place), true) } else { (due.min(lap - place), false) }
            });
            if admitted {
                runs.push(Run {
                    first: first + births,
                    tick: ((cursor.next >> 32) as u64 + self.start - played) as u32,
                    tick_fraction: cursor.next as u32,
                    period: (self.period >> 32) as u32,
                    period_fraction: self.period as u32,
                    refused: cursor.refused,
                });
                births += count as u32;
            } else {
                cursor.refused += count as u32;
            }
            cursor.next += u128::from(count) * u128::from(self.period);
        }
        births
    }
}
