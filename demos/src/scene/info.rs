//! The description of a scene, which its own file gives.

use throng::Result;

use super::Scene;
use super::options::SceneOptions;

/// Fills an empty scene.
type Build = fn(&mut Scene, &SceneOptions) -> Result<()>;

/// A scene's name and default counts, and the function that builds it.
#[derive(Debug)]
pub struct SceneInfo {
    /// What the command line calls it.
    pub name: &'static str,
    /// One line.
    pub about: &'static str,
    /// Its agents by default, on a graphics card and on a software one; `None` if it has none.
    pub agents: Option<[usize; 2]>,
    /// The same for its particles.
    pub particles: Option<[usize; 2]>,
    /// Whether its agents are props of its own, which no model replaces.
    pub props: bool,
    /// Whether it has every [`View`](super::View), and not only the default.
    pub has_views: bool,
    /// Whether it takes a number of torches.
    pub has_torches: bool,
    /// Whether a retargeted clip keeps its travel. Most scenes move their agents themselves.
    pub keeps_travel: bool,
    /// The keys that it uses, and what each does.
    pub key_help: &'static [(&'static str, &'static str)],
    /// The file that it was read from, unless it is built in.
    pub file: Option<&'static str>,
    pub(crate) build: Build,
}

impl SceneInfo {
    /// A scene without agents or particles.
    pub(crate) const fn new(name: &'static str, about: &'static str, build: Build) -> Self {
        Self {
            name,
            about,
            agents: None,
            particles: None,
            props: false,
            has_views: false,
            has_torches: false,
            keeps_travel: false,
            key_help: &[],
            file: None,
            build,
        }
    }
}
