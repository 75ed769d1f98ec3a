//! How progress is spread over a stretch of time.

use std::f32::consts::PI;

/// A curve that rises from 0 to 1 and never turns back.
///
/// ```
/// use throng::curves::Easing;
///
/// assert_eq!(Easing::Smooth.apply(0.25), 0.15625);
/// assert_eq!(Easing::In.apply(0.5), 0.25);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Easing {
    /// At a constant rate.
    #[default]
    Linear,
    /// Nothing until the end, then all at once.
    Step,
    /// From rest, at a constant acceleration: `u²`.
    In,
    /// To rest, at a constant deceleration: `1 - (1 - u)²`.
    Out,
    /// From rest to rest: `3u² - 2u³`.
    Smooth,
    /// The same with no acceleration at the ends either: `10u³ - 15u⁴ + 6u⁵`.
    Smoother,
    /// From rest to rest, as half a swing of a pendulum: `(1 - cos πu) / 2`.
    Sine,
}

impl Easing {
    /// In the order of their numbers.
    pub(crate) const ALL: [Self; 7] =
        [Self::Linear, Self::Step, Self::In, Self::Out, Self::Smooth, Self::Smoother, Self::Sine];

    /// The progress after the share `u` of the time. `u` is clamped to between 0 and 1.
    #[inline]
    pub fn apply(self, u: f32) -> f32 {
        let u = u.clamp(0.0, 1.0);
        match self {
            Self::Linear => u,
            Self::Step => u.floor(),
            Self::In => u * u,
            Self::Out => 1.0 - (1.0 - u) * (1.0 - u),
            Self::Smooth => u * u * (3.0 - 2.0 * u),
            // Rounding takes the polynomial a little past one.
            Self::Smoother => (u * u * u * (10.0 + u * (6.0 * u - 15.0))).min(1.0),
            Self::Sine => (1.0 - (PI * u).cos()) / 2.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Easing::*;

    #[test]
    fn each_easing_has_its_value_at_a_quarter_and_is_exact_at_the_ends() {
        for (easing, quarter) in [
            (Linear, 0.25),
            (Step, 0.0),
            (In, 1.0 / 16.0),
            (Out, 7.0 / 16.0),
            (Smooth, 5.0 / 32.0),
            (Smoother, 53.0 / 512.0),
            (Sine, (2.0 - 2.0_f32.sqrt()) / 4.0),
        ] {
            assert!((easing.apply(0.25) - quarter).abs() < 1e-6, "{easing:?}");
            assert_eq!([-1.0, 0.0, 1.0, 2.0].map(|u| easing.apply(u)), [0.0, 0.0, 1.0, 1.0], "{easing:?}");
            assert!((0..=100).map(|step| easing.apply(step as f32 / 100.0)).is_sorted(), "{easing:?}");
        }
    }
}
