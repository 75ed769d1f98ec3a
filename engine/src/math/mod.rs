//! Wide arithmetic, the memory layouts that go with it, and random numbers.

pub(crate) mod affine;
pub mod random;
pub(crate) mod stream;
pub(crate) mod wide;
