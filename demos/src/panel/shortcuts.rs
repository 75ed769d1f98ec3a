//! The viewer's keys. None is one that a scene uses.

use throng::Path;

use super::Panel;
use crate::scenes::SCENES;
use crate::viewer::{LoadRequest, Viewer};

/// The speeds that the panel offers.
pub(super) const SPEEDS: [(f32, &str); 3] = [(1.0, "1"), (0.25, "1/4"), (0.0625, "1/16")];

pub(super) struct Shortcut {
    /// As the help names them.
    pub keys: &'static [&'static str],
    pub about: &'static str,
    /// Is given which of the keys it was.
    act: fn(&mut Panel, &mut Viewer, usize),
}

const fn key(
    keys: &'static [&'static str],
    about: &'static str,
    act: fn(&mut Panel, &mut Viewer, usize),
) -> Shortcut {
    Shortcut { keys, about, act }
}

/// The one key that acts again and again while it is held.
const STEP: &str = "N";

pub(super) const SHORTCUTS: &[Shortcut] = &[
    key(&["H", "F1"], "this help", |panel, _, _| panel.help ^= true),
    key(&["Tab"], "the panel", |_, viewer, _| viewer.controls.panel ^= true),
    key(&["PageUp", "PageDown"], "the scene before, after", |_, viewer, which| {
        change_scene(viewer, which == 1)
    }),
    key(&["P"], "pause", |_, viewer, _| viewer.controls.paused ^= true),
    key(&[STEP], "a single step", |_, viewer, _| step(viewer)),
    key(&["T"], "slow motion", |_, viewer, _| {
        let slower = SPEEDS.iter().find(|(speed, _)| *speed < viewer.controls.speed);
        viewer.controls.speed = slower.map_or(1.0, |(speed, _)| *speed);
    }),
    key(&["1", "2", "3"], "all on scalar, simd, gpu", |_, viewer, which| {
        viewer.controls.crowd_path = Path::ALL[which];
        viewer.controls.particle_path = Path::ALL[which];
    }),
    key(&["-", "+"], "half, twice the agents", |_, viewer, which| {
        scale(&mut viewer.controls.agents, viewer.scene.can_set_agents(), which == 1)
    }),
    key(&["[", "]"], "half, twice the particles", |_, viewer, which| {
        scale(&mut viewer.controls.particles, viewer.scene.can_set_particles(), which == 1)
    }),
    key(&["L", "C", "X"], "LOD, culling, shadows", |_, Viewer { controls, .. }, which| {
        *[&mut controls.lod, &mut controls.cull, &mut controls.shadows][which] ^= true;
    }),
    key(&["K", "V", "B", "G"], "skeletons, LOD colours, bounds, paths", |_, viewer, which| {
        let views = &mut viewer.controls.views;
        *[&mut views.skeletons, &mut views.levels, &mut views.bounds, &mut views.paths][which] ^= true;
    }),
    key(&["F"], "fly or orbit", |_, viewer, _| {
        viewer.camera.set_flying(!viewer.camera.is_flying(), &mut viewer.scene)
    }),
    key(&["R"], "the scene's own camera", |_, viewer, _| viewer.camera.reset(&mut viewer.scene)),
    key(&["F12"], "save a screenshot", |_, viewer, _| viewer.wants_picture = true),
    key(&["Escape"], "close the help or an error; quit", |panel, viewer, _| {
        panel.quits = !(std::mem::take(&mut panel.help) || viewer.notices.dismiss_errors());
    }),
];

impl Panel {
    /// Acts on a key, named as in the help, and returns whether it is one of the viewer's.
    pub fn shortcut(&mut self, name: &str, repeated: bool, viewer: &mut Viewer) -> bool {
        // On many keyboards the plus needs Shift, and shares its key with this.
        let name = if name == "=" { "+" } else { name };
        let found = SHORTCUTS
            .iter()
            .find_map(|shortcut| Some((shortcut, shortcut.keys.iter().position(|key| *key == name)?)));
        if let Some((shortcut, which)) = found.filter(|_| !repeated || name == STEP) {
            (shortcut.act)(self, viewer, which);
        }
        found.is_some()
    }
}

pub(super) fn step(viewer: &mut Viewer) {
    viewer.controls.paused = true;
    viewer.steps_once = true;
}

fn scale(count: &mut usize, enabled: bool, up: bool) {
    if enabled {
        *count = if up { count.saturating_mul(2).max(1) } else { *count / 2 };
    }
}

fn change_scene(viewer: &mut Viewer, forwards: bool) {
    let from = viewer.loader.coming_scene().unwrap_or(viewer.scene.info);
    let index = SCENES.iter().position(|info| info.name == from.name).unwrap_or(0);
    let offset = if forwards { 1 } else { SCENES.len() - 1 };
    viewer.loader.request(LoadRequest::Scene(&SCENES[(index + offset) % SCENES.len()]));
}
