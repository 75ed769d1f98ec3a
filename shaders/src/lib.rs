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

/// Functions for a host's shaders to read particles with. It is not a complete module.
pub const PARTICLE_HOST: &str = include_str!("../wgsl/particles/host.wgsl");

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
    POSE = ["common/dispatch", "common/affine", "crowd/layer", "crowd/pose", "crowd/pose_edits", "crowd/pose_stages"];
    /// Morphing and skinning into a buffer.
    SKIN = ["common/dispatch", "common/affine", "crowd/skinning", "crowd/skin"];
    /// Culling, levels of detail and the pool's slots.
    CULL = ["common/dispatch", "crowd/instance", "crowd/cull"];
    /// The neighbour grid, avoidance and walking.
    STEER = ["common/dispatch", "steering/records", "steering/tuning", "steering/gaits", "steering/steer"];
    /// Gathers the steered agents that the CPU watches.
    STEER_REPORT = ["common/dispatch", "steering/records", "steering/report"];
    /// From steered bodies to agents' places and layers.
    STEER_CARRY = ["common/dispatch", "crowd/instance", "crowd/layer", "steering/records", "steering/gaits", "steering/carry"];
    /// Agents as meshes, and their shadows.
    AGENTS = ["common/affine", "crowd/instance", "crowd/skinning", "draw/view", "draw/dither", "draw/agents"];
    /// Agents as impostors.
    IMPOSTORS = ["crowd/instance", "draw/view", "draw/dither", "draw/impostors"];
    /// The ground and the sky.
    BACKDROP = ["draw/view", "draw/backdrop"];
    /// Debug lines.
    LINES = ["draw/view", "draw/lines"];
    /// Moves particles through a step, and gives birth.
    PARTICLE_STEP = [
        "common/dispatch", "particles/data", "particles/slots", "particles/dice", "particles/rotation",
        "particles/prefix", "particles/marks", "particles/flight", "particles/touch", "particles/collide",
        "particles/contact", "particles/body", "particles/update", "particles/vacancies", "particles/emit"
    ];
    /// Lists the deaths or collisions that have children.
    PARTICLE_EVENTS = [
        "common/dispatch", "particles/data", "particles/slots", "particles/prefix", "particles/marks",
        "particles/rank", "particles/events"
    ];
    /// Finds and ranks an emitter's free slots.
    PARTICLE_SURVEY = [
        "common/dispatch", "particles/data", "particles/slots", "particles/prefix", "particles/marks",
        "particles/rank", "particles/survey"
    ];
    /// Turns listed events into a sub-emitter's births.
    PARTICLE_ADOPT = ["common/dispatch", "particles/data", "particles/prefix", "particles/marks", "particles/adopt"];
    /// A stable radix sort of pairs.
    SORT = ["common/dispatch", "particles/prefix", "particles/sort"];
    /// Lists the sprites, ribbons and meshes to draw.
    PARTICLE_GATHER = [
        "common/dispatch", "draw/view", "particles/data", "particles/slots", "particles/dice",
        "particles/rotation", "particles/paint", "particles/records", "particles/gather"
    ];
    /// Sprites and ribbons.
    PARTICLE_QUADS = ["draw/view", "particles/records", "particles/depth", "particles/depth_single", "particles/quads"];
    /// The same, for a multisampled depth target.
    PARTICLE_QUADS_MSAA = ["draw/view", "particles/records", "particles/depth", "particles/depth_multi", "particles/quads"];
    /// Particles as points of light.
    PARTICLE_POINTS = [
        "common/dispatch", "draw/view", "particles/data", "particles/slots", "particles/dice",
        "particles/paint", "particles/depth", "particles/depth_single", "particles/points"
    ];
    /// The same, for a multisampled depth target.
    PARTICLE_POINTS_MSAA = [
        "common/dispatch", "draw/view", "particles/data", "particles/slots", "particles/dice",
        "particles/paint", "particles/depth", "particles/depth_multi", "particles/points"
    ];
    /// Adds the points' light to the picture.
    PARTICLE_GLOW = ["draw/view", "particles/glow"];
    /// Particles as meshes, and their shadows.
    PARTICLE_MESHES = ["draw/view", "particles/rotation", "particles/records", "particles/meshes"];
    /// From unbounded light to a display's range.
    TONE = ["draw/tone"];
}
