//! Plays effects: plans each step, runs it on the CPU or queues it, and reads the particles.

pub(crate) mod batch;
pub(crate) mod cpu;
pub(crate) mod hit;
pub(crate) mod instance;
pub(crate) mod read;
pub(crate) mod surroundings;
pub(crate) mod tally;
