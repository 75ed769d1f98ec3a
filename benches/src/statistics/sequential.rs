//! An interval for the centre of paired differences that stays valid however early one stops.
//!
//! A fixed-sample interval that is looked at after every pair would sooner or later mislead. This one comes
//! from testing by betting (Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting").
//! To rule out that the centre is as low as some value, a gambler bets that each difference lies above it. If
//! the differences are symmetric about that value, the game is fair, and by Ville's inequality the chance that
//! the gambler *ever* multiplies the stake by `1 / risk` is at most `risk`. Gains and losses are clipped, so
//! nothing is assumed about the tails, and a run that another program disturbed counts no more than any other.

use super::{Risks, sorted};

/// The differences at which a bet is wholly won or lost. The gambler's money is split among these, since the
/// scatter is not known beforehand. They span the scatter of a quiet machine and of a busy one.
const SCALES: [f64; 5] = [0.02, 0.04, 0.08, 0.16, 0.32];
/// The shares of the money that are staked on each pair.
const STAKES: [f64; 2] = [0.5, 0.9];
/// The share of the differences at each end that the estimate leaves out.
const TRIMMED: f64 = 0.25;

/// The mean of the middle half.
pub fn centre(differences: &[f64]) -> Option<f64> {
    let sorted = sorted(differences.iter().copied());
    let cut = (sorted.len() as f64 * TRIMMED) as usize;
    super::mean(&sorted[cut..sorted.len() - cut])
}

/// The ends of the interval, or `None` while there are too few differences to rule anything out.
pub fn interval(differences: &[f64], risks: Risks) -> Option<[f64; 2]> {
    let centre = centre(differences)?;
    let negated: Vec<f64> = differences.iter().map(|difference| -difference).collect();
    let low = lower_end(differences, risks.below)?;
    let high = -lower_end(&negated, risks.above)?;
    Some([low.min(centre), high.max(centre)])
}

/// The greatest value that the bets rule out.
fn lower_end(differences: &[f64], risk: f64) -> Option<f64> {
    let is_ruled_out = |value: f64| winnings(differences, value) >= risk.recip();
    let mut low = differences.iter().copied().reduce(f64::min)? - SCALES[SCALES.len() - 1];
    let mut high = differences.iter().copied().reduce(f64::max)?;
    if !is_ruled_out(low) {
        return None;
    }
    while high - low > 1e-5 {
        let middle = low.midpoint(high);
        if is_ruled_out(middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    Some(low)
}

/// What a stake of one has become, after betting that each difference is above `value`.
fn winnings(differences: &[f64], value: f64) -> f64 {
    let mut total = 0.0;
    for scale in SCALES {
        for stake in STAKES {
            let gain = |difference: &f64| 1.0 + stake * ((difference - value) / scale).clamp(-1.0, 1.0);
            total += differences.iter().map(gain).product::<f64>();
        }
    }
    total / (SCALES.len() * STAKES.len()) as f64
}

#[cfg(test)]
mod tests {
    use throng::random;

    use super::*;

    #[test]
    fn the_interval_rarely_misses_though_it_is_looked_at_after_every_pair() {
        let risk = 0.1;
        let misses = (0..400).filter(|seed| {
            // Cauchy's distribution, whose tails are so heavy that it has no mean.
            let draw = |pair| f64::from(random::unit(random::key(*seed, 0), pair) - 0.5);
            let differences: Vec<f64> =
                (0..80).map(|pair| 0.05 * (draw(pair) * std::f64::consts::PI).tan()).collect();
            (1..=80).any(|pairs| winnings(&differences[..pairs], 0.0) >= 1.0 / risk)
        });
        let misses = misses.count();
        assert!((4..=40).contains(&misses), "{misses} of 400");
    }

    #[test]
    fn few_pairs_give_no_interval_and_outliers_do_not_move_it() {
        let risks = Risks::among(1);
        assert_eq!(interval(&[0.1; 4], risks), None);
        let mut differences = [0.099, 0.101].repeat(15);
        differences.extend([5.0, -3.0]);
        let [low, high] = interval(&differences, risks).unwrap();
        assert!((0.08..0.1).contains(&low), "{low}");
        assert!((0.1..0.12).contains(&high), "{high}");
    }
}
