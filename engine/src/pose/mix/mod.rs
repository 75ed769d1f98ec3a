//! Blending under masks and modes, where each track has weights of its own.
//!
//! The fused and the staged kernels share it, and differ only in where a layer's sample comes from.

pub(super) mod scalar;
pub(super) mod simd;
