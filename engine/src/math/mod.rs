//! Wide arithmetic, the memory layouts that go with it, and random numbers.

pub(crate) mod affine;
pub(crate) mod color;
pub(crate) mod matrix;
pub(crate) mod packed;
pub mod random;
pub(crate) mod stream;
pub(crate) mod transpose;
pub(crate) mod vector;
pub(crate) mod wide;
pub(crate) mod width;
