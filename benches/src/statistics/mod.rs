//! The statistics behind intervals and verdicts.
//!
//! Frames of one run share caches, clocks and neighbours, so they are not independent; repeats in fresh processes are.
//! Each repeat is therefore reduced to the logarithm of its median, on which noise is near symmetric
//! and a difference is a ratio.

pub mod sequential;

use std::f64::consts::{FRAC_PI_2, PI};

/// The chance, under no real difference, that is accepted for calling one.
pub const SIGNIFICANCE: f64 = 0.05;

/// The chances that the truth lies beyond each end of an interval.
#[derive(Clone, Copy, Debug)]
pub struct Risks {
    /// Below its lower end.
    pub below: f64,
    /// Above its upper end.
    pub above: f64,
}

impl Risks {
    /// For one of so many changes that are judged together.
    ///
    /// Any one lower end can fail a gate, so those share their risk, by Bonferroni's rule. A gate passes only if
    /// every upper end is low enough, which needs no correction.
    pub fn among(changes: usize) -> Self {
        Self { below: SIGNIFICANCE / 2.0 / changes.max(1) as f64, above: SIGNIFICANCE / 2.0 }
    }
}

/// The values in rising order.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The least value that `share` of `sorted` do not exceed.
pub fn percentile(sorted: &[f64], share: f64) -> Option<f64> {
    let rank = (share * sorted.len() as f64).ceil() as usize;
    sorted.get(rank.max(1) - 1).copied()
}

/// The middle value, or the mean of the middle two.
pub fn median(values: &[f64]) -> Option<f64> {
    let sorted = sorted(values.iter().copied());
    Some(sorted[sorted.len().checked_sub(1)? / 2].midpoint(sorted[sorted.len() / 2]))
}

/// `None` if there are no values.
pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The logarithm of a time. A clock's coarse tick can make that zero, and a nanosecond keeps it finite.
pub fn log_time(ms: f64) -> f64 {
    ms.clamp(1e-6, 1e15).ln()
}

/// The logarithm of each repeat's median.
pub fn log_medians(repeats: &[Vec<f64>]) -> Vec<f64> {
    repeats.iter().filter_map(|frames| median(frames)).map(log_time).collect()
}

/// The mean of some values, and how well it is known.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The square of its standard error.
    pub variance: f64,
    /// Degrees of freedom.
    pub freedom: usize,
}

impl Estimate {
    /// `None` for fewer than two values.
    pub fn of(values: &[f64]) -> Option<Self> {
        let freedom = values.len().checked_sub(1).filter(|freedom| *freedom > 0)?;
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Some(Self { mean, variance: squares / freedom as f64 / count, freedom })
    }

    /// The least-squares slope of values at 0, 1, 2... `None` for fewer than three.
    pub fn slope(values: &[f64]) -> Option<Self> {
        let freedom = values.len().checked_sub(2).filter(|freedom| *freedom > 0)?;
        let middle = (values.len() - 1) as f64 / 2.0;
        let mean = Self::of(values)?.mean;
        let points = || values.iter().enumerate().map(|(x, y)| (x as f64 - middle, y - mean));
        let spread: f64 = points().map(|(x, _)| x * x).sum();
        let slope = points().map(|(x, y)| x * y).sum::<f64>() / spread;
        let residue: f64 = points().map(|(x, y)| (y - slope * x).powi(2)).sum();
        Some(Self { mean: slope, variance: residue / freedom as f64 / spread, freedom })
    }

    /// The difference of two independent means, with Welch's degrees of freedom.
    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let share = |side: Self| side.variance.powi(2) / side.freedom as f64;
        let freedom = (variance.powi(2) / (share(self) + share(other)) + 1e-9) as usize;
        Self { mean: self.mean - other.mean, variance, freedom: freedom.max(self.freedom.min(other.freedom)) }
    }

    /// The chance of a mean this far from zero, either way, if the true one is zero.
    pub fn p_value(self) -> f64 {
        if self.mean == 0.0 {
            1.0
        } else {
            1.0 - student_within(self.mean.abs() / self.variance.sqrt(), self.freedom)
        }
    }

    /// The ends of its confidence interval.
    pub fn interval(self, risks: Risks) -> [f64; 2] {
        let reach = |risk| student_quantile(risk, self.freedom) * self.variance.sqrt();
        [self.mean - reach(risks.below), self.mean + reach(risks.above)]
    }
}

/// The value that a share `tail` of Student's distribution lies above.
fn student_quantile(tail: f64, freedom: usize) -> f64 {
    // The search is over the value's arctangent, which is bounded.
    let mut low = 0.0;
    let mut high = FRAC_PI_2;
    for _ in 0..40 {
        let middle = f64::midpoint(low, high);
        if student_within(middle.tan(), freedom) < 1.0 - 2.0 * tail {
            low = middle;
        } else {
            high = middle;
        }
    }
    high.tan()
}

/// The share of Student's distribution within `t` of zero, by the finite series for whole degrees of freedom.
fn student_within(t: f64, freedom: usize) -> f64 {
    let angle = (t / (freedom as f64).sqrt()).atan();
    let (sin, cos) = angle.sin_cos();
    let odd = freedom % 2;
    let mut sum = 0.0;
    let mut term = if odd == 1 { cos } else { 1.0 };
    for power in (odd..freedom - 1).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    if odd == 1 { (angle + sin * sum) * 2.0 / PI } else { sin * sum }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_tables_of_students_t() {
        for (freedom, t) in [(1, 12.706), (2, 4.303), (3, 3.182), (4, 2.776), (9, 2.262), (120, 1.980)] {
            let estimate = Estimate { mean: t, variance: 1.0, freedom };
            assert!(estimate.interval(Risks::among(1))[0].abs() < 1e-3, "{freedom}");
            assert!((estimate.p_value() - 0.05).abs() < 1e-4, "{freedom}");
        }
    }

    #[test]
    fn percentiles_are_samples() {
        let values = sorted((1..=200).rev().map(f64::from));
        assert_eq!(
            [0.0, 0.95, 0.99, 1.0].map(|share| percentile(&values, share).unwrap()),
            [1., 190., 198., 200.]
        );
        assert_eq!((median(&values), median(&[]), percentile(&[], 0.5)), (Some(100.5), None, None));
    }

    #[test]
    fn a_slope_is_told_from_scatter() {
        let rising = Estimate::slope(&[1.0, 2.1, 2.9, 4.0, 5.0]).unwrap();
        assert!((rising.mean - 0.99).abs() < 1e-9);
        assert!(rising.p_value() < 1e-3);
        assert!(Estimate::slope(&[1.0, 5.0, 2.0, 4.0, 3.0]).unwrap().p_value() > 0.5);
    }

    #[test]
    fn many_changes_widen_only_the_lower_end() {
        let [low, high] = Estimate { mean: 0.0, variance: 1.0, freedom: 1 }.interval(Risks::among(5));
        assert!((low + 63.657).abs() < 1e-3, "{low}");
        assert!((high - 12.706).abs() < 1e-3, "{high}");
    }
}
