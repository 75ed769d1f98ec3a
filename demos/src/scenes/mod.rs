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
pub mod scenario;
mod twist;
mod walker;

use throng::Result;

use crate::scene::SceneInfo;
use crate::system::files;

/// Every scene, in the order that the viewer offers them.
pub const SCENES: &[SceneInfo] = &[
    festival::SCENE,
    grid::SCENE,
    crowd::SCENE,
    crossing::SCENE,
    scenario::EVACUATION,
    scenario::BATTLE,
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

/// The scene called `name` in any letter case, or that of a scenario file.
pub fn find(name: &str) -> Result<&'static SceneInfo> {
    let built_in = throng::names::choose("scene", name, SCENES.iter().map(|scene| (scene.name, scene)));
    if built_in.is_err() && files::is_file_name(name) { scenario::info_of(name) } else { built_in }
}
