//! The WGSL shaders of the Throng engine. They are the engine's insides: any release may change them.
//!
//! Each is one file of `wgsl/`, preceded by the shared files that it uses.

/// A complete WGSL module.
#[derive(Clone, Copy, Debug)]
pub struct Shader {
    /// The name of its constant.
    pub name: &'static str,
    /// Its text.
    pub source: &'static str,
}

macro_rules! shaders {
    ($($(#[$doc:meta])+ $name:ident = [$($file:literal),+];)*) => {
        $($(#[$doc])+ pub const $name: Shader = Shader {
            name: stringify!($name),
            source: concat!($(include_str!(concat!("../wgsl/", $file, ".wgsl"))),+),
        };)*

        /// Every shader.
        pub const ALL: &[Shader] = &[$($name),*];
    };
}

shaders! {
    /// The in-place pass that measures memory bandwidth.
    BANDWIDTH = ["common/dispatch", "bench/bandwidth"];
    /// Layers to skinning matrices.
    POSE = ["common/dispatch", "common/affine", "crowd/pose", "crowd/pose_stages"];
    /// Linear blend skinning into a buffer.
    SKIN = ["common/dispatch", "common/affine", "crowd/skinning", "crowd/skin"];
    /// Culling, levels of detail and the pool's slots.
    CULL = ["common/dispatch", "crowd/instance", "crowd/cull"];
    /// Agents as meshes, and their shadows.
    AGENTS = ["common/affine", "crowd/instance", "crowd/skinning", "draw/view", "draw/agents"];
    /// Agents as impostors.
    IMPOSTORS = ["crowd/instance", "draw/view", "draw/impostors"];
    /// The ground and the sky.
    BACKDROP = ["draw/view", "draw/backdrop"];
}
