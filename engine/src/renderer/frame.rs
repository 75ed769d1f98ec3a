//! What one frame's work reads.

use super::RenderOptions;
use crate::base::path::Cpu;
use crate::draw::TargetFormat;
use crate::draw::view::ViewBinding;
use crate::gpu::Context;
use crate::visibility::rules::Viewpoint;

pub(super) struct Frame<'a> {
    pub context: &'a Context,
    pub format: &'a TargetFormat,
    pub view: &'a ViewBinding,
    pub options: &'a RenderOptions,
    pub viewpoint: Viewpoint,
    pub viewport: [u32; 2],
    /// `None` on the GPU path.
    pub cpu: Option<Cpu>,
    /// Whether posing runs with its stages apart.
    pub staged: bool,
}
