//! The controls.

use egui::{Button, Color32, ComboBox, Rgba, RichText, Slider, SliderClamping, Ui};
use throng::embed::{Shading, SkinIn, level_color};
use throng::{Path, Skinning};

use super::shortcuts::{self, SPEEDS};
use super::widgets::{row, section};
use crate::content::effects::EFFECTS;
use crate::scene::PictureOptions;
use crate::scenes::SCENES;
use crate::system::{counts, workers};
use crate::viewer::{LoadRequest, MOST_OUTLINED, Viewer};

const FIXED: &str = "This scene sets its own count";

/// The value of each slider while it is dragged. It is applied on release, or every count on the way would be built.
#[derive(Default)]
pub(super) struct ControlsCard {
    agents: Option<usize>,
    particles: Option<usize>,
    threads: Option<usize>,
}

impl ControlsCard {
    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer, help: &mut bool) {
        ui.spacing_mut().slider_width = 104.0;
        section(ui, "Scene", |ui| {
            pickers(ui, viewer);
            clock(ui, viewer);
        });
        // The sliders end far past what the adapter draws smoothly. More can be typed.
        let most_agents = if viewer.options.adapter.is_software() { 10_000 } else { 2_000_000 };
        let most_particles = if viewer.options.adapter.is_software() { 1_000_000 } else { 20_000_000 };
        if viewer.scene.info.agents.is_some() || viewer.scene.agents > 0 {
            section(ui, "Crowd", |ui| self.crowd(ui, viewer, most_agents));
        }
        if viewer.scene.info.particles.is_some() {
            section(ui, "Particles", |ui| {
                let enabled = viewer.scene.can_set_particles();
                let controls = &mut viewer.controls;
                row(ui, "count", |ui| {
                    slider(ui, &mut controls.particles, &mut self.particles, [100, most_particles], enabled)
                });
                row(ui, "path", |ui| paths(ui, &mut controls.particle_path));
                super::parameters::sliders(ui, &mut viewer.scene);
            });
        }
        section(ui, "Picture", |ui| picture(ui, &mut viewer.controls.picture));
        section(ui, "Host", |ui| {
            let controls = &mut viewer.controls;
            row(ui, "threads", |ui| {
                let mut threads = self.threads.unwrap_or(controls.threads);
                ui.add(
                    Slider::new(&mut threads, 1..=workers::cores().max(controls.threads).max(2))
                        .update_while_editing(false),
                );
                commit(ui, threads, &mut controls.threads, &mut self.threads);
            });
            row(ui, "frames", |ui| {
                _ = ui.checkbox(&mut controls.vsync, "vsync").on_hover_text("Wait for the display")
            });
        });
        section(ui, "View", |ui| view(ui, viewer));
        ui.horizontal(|ui| {
            *help ^= ui.button("Help (H)").clicked();
            viewer.wants_picture |=
                ui.button("Screenshot (F12)").on_hover_text("Without the panel").clicked();
            viewer.controls.panel &= !ui.button("Hide (Tab)").clicked();
        });
    }

    fn crowd(&mut self, ui: &mut Ui, viewer: &mut Viewer, most: usize) {
        let enabled = viewer.scene.can_set_agents();
        let can_set_skinning = viewer.can_set_skinning();
        let controls = &mut viewer.controls;
        row(ui, "agents", |ui| slider(ui, &mut controls.agents, &mut self.agents, [1, most], enabled));
        row(ui, "path", |ui| paths(ui, &mut controls.crowd_path));
        row(ui, "skinning", |ui| {
            for (method, about) in
                [(Skinning::LinearBlend, "Linear blend"), (Skinning::DualQuaternion, "Dual quaternions")]
            {
                let refusal = (!can_set_skinning).then(|| "This scene shows the methods side by side".into());
                choice(ui, &mut controls.skinning, method, method.name(), about, refusal);
            }
        });
        row(ui, "skin in", |ui| {
            for (place, about) in [
                (SkinIn::Vertex, "In the vertex shader, again for each pass"),
                (SkinIn::Compute, "Once a frame, in a compute shader"),
                (SkinIn::Cpu, "On the crowd's CPU path, and uploaded"),
            ] {
                let refusal = place.check(controls.crowd_path).err().map(|error| error.to_string());
                choice(ui, &mut controls.skin_in, place, place.name(), about, refusal);
            }
        });
        ui.horizontal(|ui| {
            ui.checkbox(&mut controls.lod, "LOD")
                .on_hover_text("Simpler meshes and fewer updates for distant agents (L)");
            ui.checkbox(&mut controls.cull, "culling").on_hover_text("Skip the agents that do not show (C)");
            ui.checkbox(&mut controls.shadows, "shadows")
                .on_hover_text("A second pass over the agents, from the sun (X)");
        });
    }
}

fn pickers(ui: &mut Ui, viewer: &mut Viewer) {
    let Viewer { scene, options, loader, .. } = viewer;
    let mut pick = |ui: &mut Ui,
                    name,
                    shown: &str,
                    entries: &mut dyn Iterator<Item = (&str, &str, LoadRequest)>| {
        row(ui, name, |ui| {
            let list =
                ComboBox::from_id_salt(name).selected_text(shown).width(ui.available_width()).height(420.0);
            list.truncate().show_ui(ui, |ui| {
                for (name, about, request) in entries {
                    if ui.selectable_label(name == shown, name).on_hover_text(about).clicked() {
                        loader.request(request);
                    }
                }
            });
        });
    };
    pick(
        ui,
        "scene",
        scene.info.name,
        &mut SCENES.iter().map(|info| (info.name, info.about, LoadRequest::Scene(info))),
    );
    if scene.info.particles.is_some() {
        let effect = std::path::Path::new(options.effect.as_deref().unwrap_or("fountain"));
        let mut effects = EFFECTS.iter().map(|info| (info.name, info.about, LoadRequest::Effect(info.name)));
        pick(ui, "effect", &effect.file_name().unwrap_or_default().to_string_lossy(), &mut effects);
    }
    if !options.models.is_empty() {
        let names = Vec::from_iter(options.models.iter().map(|model| &*model.name)).join(", ");
        let built_in = (crate::content::model::BUILT_IN, "The built-in character", LoadRequest::BuiltInModel);
        pick(ui, "model", &names, &mut [built_in].into_iter());
    }
    ui.label(RichText::new(scene.info.about).small().weak());
    if let Some(status) = &scene.status {
        ui.add(egui::Label::new(status).truncate());
    }
}

fn picture(ui: &mut Ui, picture: &mut PictureOptions) {
    row(ui, "shading", |ui| {
        for (shading, about) in [
            (Shading::Matt, "Every surface only scatters light"),
            (Shading::Pbr, "glTF's metallic-roughness model"),
        ] {
            choice(ui, &mut picture.shading, Some(shading), shading.name(), about, None);
        }
        ui.checkbox(&mut picture.shading_lod, "LOD")
            .on_hover_text("A cheaper form of pbr for distant agents");
    });
    row(ui, "cascades", |ui| {
        for count in 1..=4 {
            choice(
                ui,
                &mut picture.cascades,
                Some(count),
                &count.to_string(),
                "The layers of the shadow map",
                None,
            );
        }
    });
    ui.columns_const(|[left, right]| {
        left.checkbox(&mut picture.lights, "lights").on_hover_text("Point and spot lights");
        right
            .checkbox(&mut picture.blending, "blending")
            .on_hover_text("Blend glass, and order sparks against smoke");
        left.checkbox(picture.bloom.get_or_insert_default(), "bloom")
            .on_hover_text("Spread the light that is brighter than white");
        right
            .checkbox(&mut picture.tone_map, "tone map")
            .on_hover_text("Compress that light, and do not clip it");
    });
}

fn clock(ui: &mut Ui, viewer: &mut Viewer) {
    ui.horizontal(|ui| {
        let paused = viewer.controls.paused;
        viewer.controls.paused ^= ui.add(Button::new("Pause").selected(paused)).on_hover_text("P").clicked();
        if ui.button("Step").on_hover_text("One frame, then pause (N)").clicked() {
            shortcuts::step(viewer);
        }
        ui.weak("speed");
        ui.spacing_mut().item_spacing.x = 3.0;
        for (speed, name) in SPEEDS {
            choice(ui, &mut viewer.controls.speed, speed, name, "Slow motion (T)", None);
        }
    });
}

fn view(ui: &mut Ui, viewer: &mut Viewer) {
    row(ui, "camera", |ui| {
        let mut flying = viewer.camera.is_flying();
        choice(
            ui,
            &mut flying,
            false,
            "orbit",
            "Drag to orbit, drag with the right button to pan, scroll to zoom (F)",
            None,
        );
        choice(
            ui,
            &mut flying,
            true,
            "fly",
            "W, A, S, D, Q and E move; drag to look, scroll for speed (F)",
            None,
        );
        viewer.camera.set_flying(flying, &mut viewer.scene);
        if ui.button("Reset").on_hover_text("The scene's own camera (R)").clicked() {
            viewer.camera.reset(&mut viewer.scene);
        }
    });
    let views = &mut viewer.controls.views;
    ui.columns_const(|[left, right]| {
        left.checkbox(&mut views.skeletons, "skeletons")
            .on_hover_text(format!("Of the {MOST_OUTLINED} nearest agents (K)"));
        right
            .checkbox(&mut views.levels, "LOD colours")
            .on_hover_text("A colour for each level of detail (V)");
        left.checkbox(&mut views.bounds, "bounds").on_hover_text(format!(
            "The spheres that culling tests, of the {MOST_OUTLINED} nearest agents (B)"
        ));
        right.checkbox(&mut views.paths, "paths").on_hover_text("The routes that agents follow (G)");
    });
    if views.levels {
        let levels =
            viewer.scene.simulation.characters().map(|(_, character)| character.levels().len()).max();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for level in (0..levels.unwrap_or(0)).map(Some).chain([None]) {
                let [red, green, blue] = level_color(level).into();
                let name = match level {
                    Some(0) => " full ".into(),
                    Some(level) => format!("  {level}  "),
                    None => " impostor ".into(),
                };
                ui.label(
                    RichText::new(name)
                        .color(Color32::BLACK)
                        .background_color(Rgba::from_rgb(red, green, blue)),
                );
            }
        });
    }
}

fn paths(ui: &mut Ui, current: &mut Path) {
    let about = ["The plain reference, on the CPU (1)", "Wide lanes, on the CPU (2)", "Compute shaders (3)"];
    Path::ALL
        .into_iter()
        .zip(about)
        .for_each(|(path, about)| choice(ui, current, path, path.name(), about, None));
}

/// One of a row of buttons. With a `refusal` it is grey, and says why.
fn choice<T: PartialEq>(
    ui: &mut Ui,
    current: &mut T,
    value: T,
    name: &str,
    about: &str,
    refusal: Option<String>,
) {
    let button = ui.add_enabled(refusal.is_none(), Button::new(name).selected(*current == value));
    if button.on_hover_text(about).on_disabled_hover_text(refusal.unwrap_or_default()).clicked() {
        *current = value;
    }
}

/// For a count of zero, or from `least` to `most`.
fn slider(
    ui: &mut Ui,
    count: &mut usize,
    draft: &mut Option<usize>,
    [least, most]: [usize; 2],
    enabled: bool,
) {
    let mut value = draft.unwrap_or(*count);
    let slider = Slider::new(&mut value, 0..=most)
        .logarithmic(true)
        .smallest_positive(least as f64)
        .clamping(SliderClamping::Never)
        .update_while_editing(false)
        .custom_formatter(|count, _| counts::grouped(count as u64))
        .custom_parser(|text| counts::parse(&text.replace(',', "")).ok().map(|count| count as f64));
    ui.add_enabled(enabled, slider)
        .on_hover_text("Click the number to type one, such as 25k")
        .on_disabled_hover_text(FIXED);
    commit(ui, value, count, draft);
}

fn commit(ui: &Ui, value: usize, count: &mut usize, draft: &mut Option<usize>) {
    *draft = (value != *count && ui.input(|input| input.pointer.any_down())).then_some(value);
    if draft.is_none() {
        *count = value;
    }
}
