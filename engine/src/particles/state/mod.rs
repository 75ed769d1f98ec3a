//! What the kernels of every path read and write: the particles, one step's orders, and random numbers.

pub(crate) mod random;
pub(crate) mod step;
pub(crate) mod store;
pub(crate) mod vacancies;
pub(crate) mod walls;
