//! The parts of a frame.

/// The part of a frame that a zone or a GPU pass belongs to. They are ordered as a frame runs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Finding neighbours, avoiding them and walking.
    Steer,
    /// Controllers, curves, the scene graph, and gathering the agents.
    Animate,
    /// Culling, and choosing levels of detail.
    Cull,
    /// From layers to skinning matrices.
    Pose,
    /// Skinning into a buffer.
    Skin,
    /// Emitting and moving particles.
    Particles,
    /// Sending agents to the device.
    Upload,
    /// Listing the lights that reach each cluster of the view.
    Lights,
    /// Drawing the shadow map.
    Shadows,
    /// Recording the frame, and drawing the agents, the ground and the sky.
    Draw,
    /// Listing, sorting and drawing particles.
    DrawParticles,
    /// Bloom and tone mapping.
    PostProcess,
    /// The host's own logic.
    Script,
    /// The host's calls that submit, present or wait for the GPU.
    Wait,
    /// Work that is no part of a frame, such as baking, and zones that name no stage.
    Other,
}

impl Stage {
    /// A word or two, for a table.
    pub fn name(self) -> &'static str {
        match self {
            Self::Steer => "steer",
            Self::Animate => "animate",
            Self::Cull => "cull",
            Self::Pose => "pose",
            Self::Skin => "skin",
            Self::Particles => "particles",
            Self::Upload => "upload",
            Self::Lights => "lights",
            Self::Shadows => "shadows",
            Self::Draw => "draw",
            Self::DrawParticles => "draw particles",
            Self::PostProcess => "post-process",
            Self::Script => "script",
            Self::Wait => "submit, wait",
            Self::Other => "other",
        }
    }
}
