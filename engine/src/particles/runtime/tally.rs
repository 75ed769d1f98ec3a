//! A count of particles.

/// A count of particles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Those alive now.
    pub alive: u64,
    /// The births so far that found no free slot.
    pub dropped: u64,
    /// The particles so far that died because a formula gave a NaN or an infinity.
    pub invalid: u64,
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            alive: a.alive + b.alive,
            dropped: a.dropped + b.dropped,
            invalid: a.invalid + b.invalid,
        })
    }
}
