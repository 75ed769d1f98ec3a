//! What one frame's work reads.

use super::RenderOptions;
use crate::base::path::Cpu;
use crate::draw::shadows::ShadowLayout;
use crate::draw::view::ViewBinding;
use crate::draw::{Camera, TargetFormat, Targets};
use crate::gpu::Context;
use crate::visibility::rules::Viewpoint;

pub(super) struct Frame<'a> {
    pub context: &'a Context,
    pub format: &'a TargetFormat,
    pub view: &'a ViewBinding,
    pub options: &'a RenderOptions,
    pub viewpoint: Viewpoint,
    pub camera: &'a Camera,
    pub shadows: ShadowLayout,
    pub pbr: bool,
    /// Whether additive particles are ordered against those that cover.
    pub smoke: bool,
    /// `None` on the GPU path.
    pub cpu: Option<Cpu>,
    /// Whether posing runs with its stages apart.
    pub staged: bool,
}

/// What its drawing reads, and writes to.
pub(super) struct Output<'a> {
    pub context: &'a Context,
    pub format: &'a TargetFormat,
    pub view: &'a ViewBinding,
    pub targets: &'a Targets<'a>,
}
