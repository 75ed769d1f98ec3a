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

/// The end of [`PARTICLE_STEP`], which the engine replaces for an emitter with formulas.
pub const PARTICLE_NO_FORMULAS: &str = include_str!("../wgsl/particles/no_formulas.wgsl");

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

/// The functions through which a host's shader reads skinning matrices. It is not a complete module.
pub const HOST_SKINNING: &str = concat!(
    include_str!("../wgsl/crowd/matrices.wgsl"),
    include_str!("../wgsl/crowd/features_read.wgsl"),
    include_str!("../wgsl/crowd/skinning.wgsl"),
);

/// The function through which a host's shader reads skinned vertices. It follows [`HOST_SKINNING`].
pub const HOST_SKINNED: &str = include_str!("../wgsl/crowd/skinned.wgsl");

shaders! {
    /// The in-place pass that measures memory bandwidth.
    BANDWIDTH = ["common/dispatch", "bench/bandwidth"];
    /// Moves agents' records to other slots.
    MOVE = ["common/dispatch", "common/move"];
    /// Layers to skinning matrices.
    POSE = [
        "common/dispatch", "common/affine", "crowd/layer", "crowd/edit", "crowd/jobs", "crowd/matrices",
        "crowd/pose", "crowd/pose_by_agent", "crowd/pose_by_joint", "crowd/pose_edits", "crowd/pose_stages"
    ];
    /// Morphing and skinning into a buffer.
    SKIN = [
        "common/dispatch", "crowd/matrices", "crowd/features_compiled", "crowd/skinning", "crowd/skinned",
        "crowd/skin"
    ];
    /// Sorts agents into clusters, and culls those.
    CULL_CLUSTERS = [
        "crowd/instance", "crowd/cull/data", "crowd/cull/places", "crowd/cull/occlusion", "crowd/cull/clusters",
        "crowd/cull/sort"
    ];
    /// Culls single agents, and gives them levels of detail and the pool's slots.
    CULL = [
        "crowd/instance", "crowd/layer", "crowd/jobs", "crowd/matrices", "crowd/far_pose", "crowd/cull/data",
        "crowd/cull/places", "crowd/cull/occlusion", "crowd/cull/agents", "crowd/cull/late"
    ];
    /// From culling's counts to indirect arguments.
    CULL_COMMANDS = ["common/dispatch", "crowd/jobs", "crowd/cull/data", "crowd/cull/commands"];
    /// The depth pyramid.
    PYRAMID = ["draw/view", "draw/depth", "draw/depth_single", "draw/pyramid"];
    /// The same, for a multisampled depth target.
    PYRAMID_MSAA = ["draw/view", "draw/depth", "draw/depth_multi", "draw/pyramid"];
    /// Puts the layers that changed in their places.
    LAYER_CHANGES = ["common/dispatch", "crowd/layer", "crowd/layer_changes"];
    /// Takes in changes to the walls, the costs, the goals and the crowding.
    FLOW_CHANGE = ["common/dispatch", "steering/records", "navigation/layout", "navigation/queue", "navigation/change"];
    /// Solves flow fields.
    FLOW_SOLVE = ["navigation/layout", "navigation/queue", "navigation/solve"];
    /// The neighbour grid.
    STEER_SORT = ["common/dispatch", "steering/records", "steering/tuning", "steering/neighbours", "steering/sort"];
    /// The chasers' strikes, and their choice of whom to go for.
    STEER_CHASE = [
        "common/dispatch", "steering/records", "steering/tuning", "steering/vectors", "steering/neighbours",
        "navigation/layout", "navigation/read", "steering/chase"
    ];
    /// Avoidance and walking.
    STEER = [
        "common/dispatch", "steering/records", "steering/tuning", "steering/vectors", "steering/neighbours",
        "steering/gaits", "navigation/layout", "navigation/heights", "navigation/read", "steering/avoid",
        "steering/wish", "steering/walk"
    ];
    /// Answers queries.
    STEER_SEARCH = ["common/dispatch", "steering/records", "steering/tuning", "steering/neighbours", "steering/search"];
    /// Puts changed intents into their slots.
    STEER_INTENTS = ["common/dispatch", "steering/records", "steering/intents"];
    /// Gathers the bodies of the steered entities.
    STEER_REPORT = ["common/dispatch", "steering/records", "steering/report"];
    /// From steered bodies to agents' places and layers.
    STEER_CARRY = [
        "common/dispatch", "crowd/instance", "crowd/layer", "steering/records", "steering/gaits",
        "steering/carry"
    ];
    /// Carries out the commands of residents.
    RESIDENT_APPLY = [
        "common/trigonometry", "common/dispatch", "residents/state", "residents/channel", "residents/apply"
    ];
    /// Runs the controllers of residents.
    RESIDENT_CONTROL = [
        "common/trigonometry", "common/dispatch", "crowd/instance", "crowd/layer", "crowd/edit", "steering/records",
        "steering/gaits", "navigation/heights", "residents/state", "residents/channel", "residents/span",
        "residents/events", "residents/root", "residents/layer_list", "residents/motion", "residents/machine",
        "residents/control"
    ];
    /// Gathers the reports of watched residents.
    RESIDENT_REPORT = [
        "common/trigonometry", "common/dispatch", "crowd/layer", "steering/records", "residents/state",
        "residents/channel", "residents/report"
    ];
    /// Agents as meshes, and their shadows.
    AGENTS = [
        "crowd/instance", "crowd/matrices", "crowd/features_compiled", "crowd/skinning", "crowd/skinned",
        "draw/view", "draw/casting", "draw/lights/layout", "draw/lights/arrivals",
        "draw/reflectance", "draw/matt", "draw/pbr", "draw/dither", "draw/variants", "draw/agents/vertices",
        "draw/agents/material", "draw/agents/plain", "draw/agents/finished", "draw/agents/casters"
    ];
    /// Lays the agents' translucent parts over the picture.
    BLENDING = ["draw/view", "draw/blending"];
    /// Lists the lights that reach each cluster of the view.
    LIGHT_CLUSTERS = ["common/dispatch", "draw/view", "draw/lights/layout", "draw/lights/clusters"];
    /// Agents as impostors, and the shadows of those and of far agents.
    IMPOSTORS = [
        "crowd/instance", "draw/view", "draw/casting", "draw/lights/layout", "draw/lights/arrivals",
        "draw/reflectance", "draw/matt", "draw/dither", "draw/variants", "draw/impostors"
    ];
    /// Clears the layers of far agents.
    FAR_CLEAR = ["draw/view", "draw/far/frame", "draw/far/clear"];
    /// Sums the coverage of the smallest far agents, and lists the others.
    FAR_SPLAT = [
        "common/dispatch", "crowd/instance", "crowd/jobs", "draw/view", "draw/depth", "draw/depth_single",
        "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt", "draw/far/frame",
        "draw/variants", "draw/far/agents", "draw/far/splat"
    ];
    /// The same, for a multisampled depth target.
    FAR_SPLAT_MSAA = [
        "common/dispatch", "crowd/instance", "crowd/jobs", "draw/view", "draw/depth", "draw/depth_multi",
        "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt", "draw/far/frame",
        "draw/variants", "draw/far/agents", "draw/far/splat"
    ];
    /// Rasterises those others.
    FAR_RASTERISE = [
        "crowd/instance", "draw/view", "draw/depth", "draw/depth_single", "draw/dither", "draw/far/frame",
        "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt", "draw/far/surface",
        "draw/variants", "draw/far/agents", "draw/far/samples_32", "draw/far/rasterise"
    ];
    /// The same, for a multisampled depth target.
    FAR_RASTERISE_MSAA = [
        "crowd/instance", "draw/view", "draw/depth", "draw/depth_multi", "draw/dither", "draw/far/frame",
        "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt", "draw/far/surface",
        "draw/variants", "draw/far/agents", "draw/far/samples_32", "draw/far/rasterise"
    ];
    /// The same in one pass, for a device with 64-bit atomics.
    FAR_RASTERISE_64 = [
        "crowd/instance", "draw/view", "draw/depth", "draw/depth_single", "draw/dither", "draw/far/frame",
        "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt", "draw/far/surface",
        "draw/variants", "draw/far/agents", "draw/far/samples_64", "draw/far/rasterise"
    ];
    /// That, for a multisampled depth target.
    FAR_RASTERISE_64_MSAA = [
        "crowd/instance", "draw/view", "draw/depth", "draw/depth_multi", "draw/dither", "draw/far/frame",
        "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt", "draw/far/surface",
        "draw/variants", "draw/far/agents", "draw/far/samples_64", "draw/far/rasterise"
    ];
    /// Shades the layers of far agents into the targets.
    FAR_SHADE = [
        "draw/view", "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt",
        "draw/far/frame", "draw/far/surface", "draw/far/shade"
    ];
    /// The ground and the sky.
    BACKDROP = [
        "draw/view", "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt", "draw/backdrop"
    ];
    /// A ground with heights.
    TERRAIN = [
        "draw/view", "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt",
        "navigation/heights", "draw/terrain"
    ];
    /// Debug lines.
    LINES = ["draw/view", "draw/lines"];
    /// Moves particles through a step, and gives birth.
    PARTICLE_STEP = [
        "common/trigonometry", "common/dispatch", "particles/data", "particles/slots", "particles/random",
        "particles/rotation", "particles/prefix", "particles/marks", "particles/flight", "particles/touch",
        "particles/collide", "particles/contact", "particles/body", "particles/update", "particles/vacancies",
        "particles/emit", "navigation/heights", "steering/tuning", "particles/nearby", "particles/values",
        "particles/formulas", "particles/no_formulas"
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
    PARTICLE_ADOPT = [
        "common/dispatch", "particles/data", "particles/prefix", "particles/marks", "particles/adopt"
    ];
    /// Turns the agents' strikes into an emitter's births.
    PARTICLE_STRIKES = ["common/dispatch", "particles/data", "particles/strikes"];
    /// A stable radix sort of pairs.
    SORT = ["common/dispatch", "particles/prefix", "particles/sort"];
    /// Lists the sprites, ribbons and meshes to draw.
    PARTICLE_GATHER = [
        "common/trigonometry", "common/dispatch", "draw/view", "particles/data", "particles/slots",
        "particles/random", "particles/rotation", "draw/lights/layout", "draw/lights/arrivals", "draw/particles/look",
        "draw/particles/records", "draw/particles/gather"
    ];
    /// Makes lights of particles.
    PARTICLE_LIGHTS = [
        "common/trigonometry", "common/dispatch", "draw/view", "particles/data", "particles/slots",
        "particles/random", "draw/lights/layout", "draw/particles/look", "draw/particles/lights"
    ];
    /// Sprites and ribbons.
    PARTICLE_QUADS = [
        "draw/view", "draw/particles/records", "draw/depth", "draw/depth_single",
        "draw/particles/quads"
    ];
    /// The same, for a multisampled depth target.
    PARTICLE_QUADS_MSAA = [
        "draw/view", "draw/particles/records", "draw/depth", "draw/depth_multi",
        "draw/particles/quads"
    ];
    /// Particles as points of light.
    PARTICLE_POINTS = [
        "common/trigonometry", "common/dispatch", "draw/view", "particles/data", "particles/slots",
        "particles/random", "draw/particles/look", "draw/depth", "draw/depth_single", "draw/particles/smoke",
        "draw/particles/points"
    ];
    /// The same, for a multisampled depth target.
    PARTICLE_POINTS_MSAA = [
        "common/trigonometry", "common/dispatch", "draw/view", "particles/data", "particles/slots",
        "particles/random", "draw/particles/look", "draw/depth", "draw/depth_multi", "draw/particles/smoke",
        "draw/particles/points"
    ];
    /// Adds the points' light to the picture.
    PARTICLE_GLOW = ["draw/view", "draw/particles/glow"];
    /// Particles as meshes, and their shadows.
    PARTICLE_MESHES = [
        "draw/view", "draw/casting", "draw/lights/layout", "draw/lights/arrivals", "draw/reflectance", "draw/matt",
        "particles/rotation", "draw/particles/records", "draw/particles/meshes"
    ];
    /// Spreads the brightest light.
    BLOOM = ["draw/bloom"];
    /// From unbounded light to a display's range.
    TONE = ["draw/tone_map"];
}
