//! Applies [edits](crate::anim::edits::Edit) to local transforms. `pose_edits.wgsl` is the third twin.
//!
//! A joint is turned by a rotation R in the model's space by giving it the linear part P⁻¹ R M, where M
//! is its model transform and P its parent's. That is exact under any scale, and needs no trigonometry.

pub(super) mod scalar;
pub(super) mod simd;
