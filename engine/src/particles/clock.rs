//! The fine clock. Births and deaths fall on whole ticks, so every path agrees on who is alive.
//!
//! What happens at a tick belongs to the step that starts at or before it and ends after it.

/// Divisible by the usual frame rates: 24, 30, 60, 90, 120, 144, 240 and 1,000.
pub const TICKS_PER_SECOND: u32 = 720_000;

pub(crate) fn ticks(seconds: f32) -> u64 {
    (f64::from(seconds) * f64::from(TICKS_PER_SECOND)).round() as u64
}

#[inline(always)]
pub(crate) fn seconds(ticks: u32) -> f32 {
    ticks as f32 * (1.0 / TICKS_PER_SECOND as f32)
}

/// What a slot stores for a death at `tick`: 31 bits of it, and a bit that tells it from an empty
/// slot's zero. The clock may wrap, as no life is half as long as its period.
#[inline(always)]
pub(crate) fn stamp(tick: u32) -> u32 {
    tick << 1 | 1
}

/// The ticks from `now` to the death in `stamp`. Negative if the slot is empty or its particle dead.
#[inline(always)]
pub(crate) fn ticks_left(stamp: u32, now: u32) -> i32 {
    if stamp == 0 { -1 } else { stamp.wrapping_sub(now << 1) as i32 >> 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_life_survives_the_clock_wrapping() {
        let life = ticks(1000.0) as u32;
        for now in [0, (1 << 31) - 5, u32::MAX - 5, 0_u32.wrapping_sub(life)] {
            let death = now.wrapping_add(life);
            assert_eq!(ticks_left(stamp(death), now), life as i32);
            assert_eq!(ticks_left(stamp(death), death.wrapping_add(7)), -7);
        }
    }
}
