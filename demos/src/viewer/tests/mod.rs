//! The viewer, driven as a window drives it.

mod controls;
mod loading;

use throng::Path;
use throng::embed::{Gpu, wgpu};

use super::*;

use crate::scenes;

/// A small scene with its panel on; `None` without an adapter.
pub(crate) fn viewer(scene: &str, adjust: impl FnOnce(&mut SceneOptions)) -> Option<Viewer> {
    static GPU: std::sync::LazyLock<Option<Gpu>> =
        std::sync::LazyLock::new(|| throng::test_support::test_gpu(&Default::default()));
    let gpu = GPU.as_ref()?;
    let size = [240, 160];
    let mut options =
        SceneOptions { size, adapter: crate::system::adapter::AdapterClass::Software, ..Default::default() };
    options.settings.particle_path = Path::Gpu;
    options.render.shadows = false;
    adjust(&mut options);
    let scene = Scene::new(scenes::find(scene).unwrap(), &options).unwrap();
    let canvas =
        Canvas::new(gpu, wgpu::TextureFormat::Rgba8UnormSrgb, size, Some(1), Viewer::needs_hdr(&scene));
    let start = ViewerOptions { vsync: false, panel: true, staged: false };
    Some(Viewer::new(canvas.unwrap(), scene, options, &start).unwrap())
}

pub(crate) fn frame(viewer: &mut Viewer, seconds: f32) -> Update {
    let update = viewer.update().unwrap();
    let mut times = Times::default();
    viewer.submit(seconds, &viewer.canvas.readable_target(), &mut times).unwrap();
    viewer.gpu().wait().unwrap();
    viewer.complete(&mut times).unwrap();
    viewer.figures.add(f64::from(seconds) * 1e3, &times);
    update
}

/// Returns whether the scene was replaced.
pub(crate) fn finish_loading(viewer: &mut Viewer) -> bool {
    let mut changed = false;
    while viewer.loader.busy_with().is_some() {
        changed |= viewer.update().unwrap().changed;
        std::thread::sleep(Duration::from_millis(5));
    }
    frame(viewer, STEP);
    changed
}

/// The picture after a frame that does not advance.
fn still(viewer: &mut Viewer) -> Picture {
    frame(viewer, 0.0);
    viewer.picture().unwrap()
}

/// All notices since the last call, however old.
fn unread_messages(viewer: &mut Viewer) -> String {
    Vec::from_iter(viewer.notices.unread().map(|notice| notice.to_string())).join("\n")
}

/// Those on screen.
fn messages(viewer: &Viewer) -> String {
    Vec::from_iter(viewer.notices.current().map(ToString::to_string)).join("\n")
}
