//! How many particles an effect has, and the same effect with another count.

use super::Effect;
use super::check::{LARGE, LEAST_RATE, MOST_BURST, MOST_CAPACITY, MOST_RIBBON, SMALL};
use crate::base::error::ensure;
use crate::particles::Draw;
use crate::particles::clock::TICKS_PER_SECOND;
use crate::{Error, Result};

impl Effect {
    /// About how many particles one entity has alive once it has played for long, or with only single
    /// bursts, just after them. It takes every particle to live out its time and to collide once, and a
    /// rate that is a formula to keep its mean of the first 12 s.
    pub fn steady_count(&self) -> u64 {
        self.expected().round() as u64
    }

    fn expected(&self) -> f64 {
        // For each emitter, the births a second that go on and the births that happen once.
        let mut births: Vec<(f64, f64)> = Vec::new();
        let mut alive = 0.0;
        for (emitter, baked) in self.0.emitters.iter().zip(&self.0.baked) {
            let ticks = f64::from(baked.rules.least_life + baked.rules.longest_life()) / 2.0;
            let life = ticks / f64::from(TICKS_PER_SECOND);
            let (mut rate, mut once) = match (baked.parent, emitter.duration) {
                (Some((parent, _)), _) => {
                    let births_per_event = f64::from(baked.rules.births_per_event);
                    (births[parent].0 * births_per_event, births[parent].1 * births_per_event)
                }
                // Nothing tells how often the crowd has its events, so its capacity is taken to be right.
                _ if emitter.follows_crowd() => (f64::from(emitter.capacity) / life, 0.0),
                // Likewise for a formula that stays at zero.
                _ if baked.usual_rate == 0.0 && emitter.rate > 0.0 => {
                    (f64::from(emitter.capacity) / life, 0.0)
                }
                (None, Some(duration)) => (0.0, baked.usual_rate * life.min(duration.into())),
                (None, None) => (baked.usual_rate, 0.0),
            };
            for burst in &emitter.bursts {
                match burst.every {
                    Some(every) => rate += f64::from(burst.count) / f64::from(every),
                    None => once += f64::from(burst.count),
                }
            }
            births.push((rate, once));
            alive += (rate * life).max(once).min(emitter.capacity.into());
        }
        alive
    }

    /// The effect with its rates, bursts and capacities scaled so that its
    /// [`steady_count`](Self::steady_count) is about `count`.
    ///
    /// Sprites and points change size to cover as much of the picture as before, but at most double.
    ///
    /// # Errors
    /// [`Error::TooMany`] if an emitter cannot be that large; [`Error::Invalid`] if the effect has no
    /// births to scale.
    pub fn scaled_to(&self, count: u64) -> Result<Self> {
        let expected = self.expected();
        ensure!(
            expected > 0.0 || count == 0,
            "the effect has no births, so it cannot have {count} particles"
        );
        let factor = if count == 0 { 0.0 } else { count as f64 / expected };
        let mut emitters = self.0.emitters.clone();
        for emitter in &mut emitters {
            let mut factor = factor;
            match emitter.look.draw {
                Draw::Ribbon(_) => factor = factor.min(f64::from(MOST_RIBBON / emitter.capacity)),
                Draw::Points | Draw::Sprites(_) if emitter.body.is_none() => {
                    let growth = factor.sqrt().recip().min(2.0) as f32;
                    emitter.size = [emitter.size.min, emitter.size.max]
                        .map(|size| (size * growth).clamp(SMALL, LARGE))
                        .into();
                }
                _ => {}
            }
            let fits = f64::from(MOST_CAPACITY) / f64::from(emitter.capacity) * expected;
            let capacity = (f64::from(emitter.capacity) * factor - 1e-6).ceil();
            if capacity > f64::from(MOST_CAPACITY) {
                Error::check_fit("particles", "one emitter", count, fits as u64)?;
            }
            // However few the parents, there is room for all the births of one event.
            let least = emitter.births_per_event().clamp(1, emitter.capacity);
            emitter.capacity = (capacity as u32).max(least);
            emitter.rate *= factor;
            if emitter.rate < LEAST_RATE && emitter.formulas.rate.is_none() {
                emitter.rate = 0.0;
            }
            for burst in &mut emitter.bursts {
                // Rounded down, as the capacity is rounded up, so that what fitted still does.
                let count = (f64::from(burst.count) * factor + 1e-6)
                    .floor()
                    .max(f64::from(factor > 0.0 && burst.count > 0));
                burst.count = (count as u32).min(MOST_BURST + 1);
            }
        }
        Self::with_parameters(emitters, self.0.parameters.clone())
    }
}
