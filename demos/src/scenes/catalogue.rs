//! The list of scenes, with their default counts.

use throng::Result;

use super::{
    Scene, SceneOptions, bounce, crossing, crowd, exhibits, festival, grid, orrery, particles, path, reach,
    viewer, walker,
};

/// One of [`SCENES`].
#[derive(Debug)]
pub struct SceneInfo {
    /// What the command line calls it.
    pub name: &'static str,
    /// One line.
    pub about: &'static str,
    /// Its agents by default, on a hardware adapter and on a software one; `None` if it has none.
    pub agents: Option<[usize; 2]>,
    /// The same for its particles.
    pub particles: Option<[usize; 2]>,
    /// Whether its agents are props of its own, which no model replaces.
    pub props: bool,
    pub(super) build: fn(&mut Scene, &SceneOptions) -> Result<()>,
}

/// Every scene.
pub const SCENES: &[SceneInfo] = &[
    SceneInfo {
        name: "festival",
        about: "A square at dusk: people with torches, a fountain, smoke and fireworks",
        agents: Some([30_000, 150]),
        particles: Some([1_000_000, 20_000]),
        props: false,
        build: festival::build,
    },
    SceneInfo {
        name: "grid",
        about: "Rows of agents, all in view, each at its own phase",
        agents: Some([1_000, 40]),
        particles: None,
        props: false,
        build: grid::build,
    },
    SceneInfo {
        name: "crowd",
        about: "A field of agents from eye height to the horizon",
        agents: Some([100_000, 300]),
        particles: None,
        props: false,
        build: crowd::build,
    },
    SceneInfo {
        name: "crossing",
        about: "Steering: two streams through each other, and a circle whose agents swap sides",
        agents: Some([1_296, 144]),
        particles: None,
        props: false,
        build: crossing::build,
    },
    SceneInfo {
        name: "particles",
        about: "One effect on its own",
        agents: None,
        particles: Some([1_000_000, 50_000]),
        props: false,
        build: particles::build,
    },
    SceneInfo {
        name: "walker",
        about: "A character that you steer: it stands, walks, runs and waves",
        agents: Some([40, 12]),
        particles: None,
        props: false,
        build: walker::build,
    },
    SceneInfo {
        name: "path",
        about: "Characters set off, run and slow to a stop along splines",
        agents: Some([24, 12]),
        particles: None,
        props: false,
        build: path::build,
    },
    SceneInfo {
        name: "orrery",
        about: "A scene graph: planets and moons, riders, and a sword that an orb circles",
        agents: Some([12, 12]),
        particles: None,
        props: true,
        build: orrery::build,
    },
    SceneInfo {
        name: "reach",
        about: "Inverse kinematics: chains that chase a target, and feet planted on uneven ground",
        agents: Some([12, 12]),
        particles: None,
        props: true,
        build: reach::build,
    },
    SceneInfo {
        name: "twist",
        about: "Hard, linear blend and dual quaternion skinning, side by side",
        agents: Some([6, 6]),
        particles: None,
        props: true,
        build: exhibits::twist,
    },
    SceneInfo {
        name: "morph",
        about: "Balls that take other shapes, by morph targets",
        agents: Some([6, 6]),
        particles: None,
        props: true,
        build: exhibits::morph,
    },
    SceneInfo {
        name: "bounce",
        about: "Balls on a damped sine, with squash and stretch and spring tails",
        agents: Some([2, 2]),
        particles: None,
        props: true,
        build: bounce::build,
    },
    SceneInfo {
        name: "viewer",
        about: "One model or BVH file, with its clips, skeleton and onion skins",
        agents: Some([4, 4]),
        particles: None,
        props: false,
        build: viewer::build,
    },
];

impl SceneInfo {
    /// The scene called `name`, in any letter case.
    pub fn find(name: &str) -> Result<&'static Self> {
        throng::internal::choose("scene", name, SCENES.iter().map(|scene| (scene.name, scene)))
    }
}
