//! An animator that plays nothing and waits only for chance or for the game. Most of a crowd's are so at any time.
//!
//! Its step is then a few random numbers, and reads none of its channels.

use super::state_machine::{Edge, Test};

/// The chances that it draws in each step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dormant {
    /// Each one's rate a second, in the order drawn.
    rates: [f32; 5],
    count: u8,
}

impl Dormant {
    /// Adds a transition that could be taken. `None` if more than one chance decides it, or if it is sure to be
    /// taken. `holds` tells the tests other than chance, which stay as they are.
    pub fn with_edge(mut self, edge: &Edge, holds: impl Fn(&Test) -> bool) -> Option<Self> {
        let open = edge.tests.iter().position(|test| matches!(test, Test::Chance(_)) || !holds(test))?;
        match edge.tests[open..] {
            [Test::Chance(rate)] => {
                *self.rates.get_mut(usize::from(self.count))? = rate;
                self.count += 1;
                Some(self)
            }
            [Test::Chance(_), ..] => None,
            _ => Some(self),
        }
    }

    #[inline]
    pub fn rates(&self) -> &[f32] {
        &self.rates[..usize::from(self.count)]
    }
}
