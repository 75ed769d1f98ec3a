//! The scenes, one file each. Each serves the window, the benchmarks and the tests.
//!
//! To add one, write a file with a `SCENE` constant, and name it here.

mod bounce;
mod crossing;
mod crowd;
mod festival;
mod grid;
pub(crate) mod model_viewer;
mod morph;
mod orrery;
pub(crate) mod particles;
mod path;
mod reach;
mod twist;
mod walker;

use throng::Result;

use crate::scene::SceneInfo;

/// Every scene, in the order that the viewer offers them.
pub const SCENES: &[SceneInfo] = &[
    festival::SCENE,
    grid::SCENE,
    crowd::SCENE,
    crossing::SCENE,
    particles::SCENE,
    walker::SCENE,
    path::SCENE,
    orrery::SCENE,
    reach::SCENE,
    twist::SCENE,
    morph::SCENE,
    bounce::SCENE,
    model_viewer::SCENE,
];

/// The scene called `name`, in any letter case.
pub fn find(name: &str) -> Result<&'static SceneInfo> {
    throng::names::choose("scene", name, SCENES.iter().map(|scene| (scene.name, scene)))
}
