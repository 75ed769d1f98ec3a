//! Which agents are drawn and in how much detail: culling, levels of detail and pose slots.

pub(crate) mod cull;
pub(crate) mod far_poses;
pub(crate) mod far_triangles;
pub(crate) mod impostor_poses;
pub(crate) mod occlusion;
pub(crate) mod pose_rows;
pub(crate) mod pose_slots;
pub(crate) mod pose_summary;
pub(crate) mod rules;
