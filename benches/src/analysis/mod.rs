//! What rows say about each other: speed-ups, winners, capacities, and where the GPU overtakes.

mod capacity;
mod crossover;
mod ratios;
mod winners;

pub use self::capacity::{Capacity, capacity};
pub use self::crossover::{Crossover, Overtakes};
pub use self::ratios::Ratios;
pub use self::winners::{Winner, winners};
use crate::results::{Key, Settings};

/// Settings that tell implementations of the same work apart.
const IMPLEMENTATION: [&str; 4] = ["simd", "variant", "limits", "particle_path"];

/// The settings that shape the work itself.
pub fn work(key: &Key) -> Settings {
    let mut settings = key.settings.clone();
    settings.retain(|name, _| !IMPLEMENTATION.contains(&name.as_str()));
    settings
}
