//! Every key and gesture, on screen.

use egui::{Align2, Color32, Context, RichText, Ui, Vec2};

use super::shortcuts::SHORTCUTS;
use super::widgets::{GAP, card};
use crate::scene::SceneInfo;

const ORBIT: &[(&str, &str)] = &[("Drag", "orbit"), ("Right drag", "pan"), ("Wheel", "zoom")];
const PICKING: &[(&str, &str)] =
    &[("Click", "show a steered agent"), ("Right click", "send its group there")];
const FLY: &[(&str, &str)] =
    &[("W  A  S  D  Q  E", "move; faster with Shift"), ("Drag", "look about"), ("Wheel", "speed")];

pub(super) fn show(context: &Context, scene: &SceneInfo, open: &mut bool) {
    let width = (context.content_rect().width() - 6.0 * GAP).clamp(1.0, 370.0);
    card(context, "help", Align2::CENTER_CENTER, Vec2::ZERO, width, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 15.0;
        if !scene.key_help.is_empty() {
            table(ui, &format!("In the scene {}", scene.name), scene.key_help.iter().copied());
        }
        table(ui, "Keys", SHORTCUTS.iter().map(|shortcut| (shortcut.keys.join("  "), shortcut.about)));
        table(ui, "Orbiting", ORBIT.iter().copied());
        table(ui, "Flying", FLY.iter().copied());
        table(ui, "Picking", PICKING.iter().copied());
        ui.label("Drop a model, BVH, effect or scenario file on the window to load it.");
        ui.add_space(GAP);
        *open &= !ui.button("Close").clicked();
    });
}

fn table(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (impl Into<String>, &'static str)>) {
    ui.label(RichText::new(title).color(Color32::from_rgb(130, 200, 255)));
    for (keys, about) in rows {
        ui.horizontal_top(|ui| {
            let keys = ui.label(RichText::new(keys).color(Color32::WHITE));
            ui.add_space((122.0 - keys.rect.width()).max(0.0));
            ui.add(egui::Label::new(RichText::new(about).color(Color32::from_gray(190))).wrap());
        });
    }
    ui.add_space(GAP);
}
