//! Wide arithmetic, the memory layouts that go with it, and random numbers.

pub(crate) mod affine;
pub(crate) mod color;
pub(crate) mod packed;
pub mod random;
pub(crate) mod space;
pub(crate) mod stream;
pub(crate) mod wide;
