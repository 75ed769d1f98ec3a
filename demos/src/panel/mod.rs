//! What a window shows over its scene: the controls, the figures, messages and help.

mod controls;
mod figures;
mod frame_graph;
mod help;
mod parameters;
mod shortcuts;
#[cfg(test)]
mod tests;
mod widgets;

use egui::{Align2, Color32, Context, Id, Order, RichText, vec2};

pub(crate) use self::widgets::context;
use self::widgets::{CAUTION, GAP, TEXT, card, frame};
use crate::viewer::{Severity, Viewer};

/// The inside of a card, in points.
const WIDTH: f32 = 256.0;

/// A narrower window has one card in place of two, so that some of the scene still shows.
const TWO_CARDS_FROM: f32 = 900.0;

#[derive(Default)]
pub(crate) struct Panel {
    /// Whether a file is being dragged over the window.
    pub file_hovers: bool,
    /// Whether the user has asked to leave.
    pub quits: bool,
    help: bool,
    controls: controls::ControlsCard,
    figures: figures::FiguresCard,
}

impl Panel {
    /// If not, a frame need not pay for egui at all.
    pub fn has_something_to_show(&self, viewer: &Viewer) -> bool {
        viewer.controls.panel || self.help || self.has_messages(viewer)
    }

    fn has_messages(&self, viewer: &Viewer) -> bool {
        self.file_hovers || viewer.loader.busy_with().is_some() || viewer.notices.current().next().is_some()
    }

    pub fn show(&mut self, context: &Context, viewer: &mut Viewer) {
        let two_cards = context.content_rect().width() >= TWO_CARDS_FROM;
        // In a narrow window the help would half cover the card.
        if viewer.controls.panel && (two_cards || !self.help) {
            card(context, "controls", Align2::LEFT_TOP, vec2(GAP, GAP), WIDTH, |ui| {
                self.controls.show(ui, viewer, &mut self.help);
                if !two_cards {
                    self.figures.show(ui, viewer);
                }
            });
            if two_cards {
                card(context, "figures", Align2::RIGHT_TOP, vec2(-GAP, GAP), WIDTH, |ui| {
                    self.figures.show(ui, viewer)
                });
            }
        }
        if self.has_messages(viewer) {
            self.messages(context, viewer);
        }
        if self.help {
            help::show(context, viewer.scene.info, &mut self.help);
        }
    }

    fn messages(&self, context: &Context, viewer: &mut Viewer) {
        let window = context.content_rect().width();
        let width =
            if window >= TWO_CARDS_FROM { window - 2.0 * WIDTH - 10.0 * GAP } else { window - 4.0 * GAP };
        let area = egui::Area::new(Id::unique("messages")).order(Order::Foreground).fade_in(false);
        area.anchor(Align2::CENTER_BOTTOM, vec2(0.0, -GAP)).show(context, |ui| {
            frame(ui).show(ui, |ui| {
                ui.set_max_width(width.clamp(1.0, 640.0));
                for notice in viewer.notices.current() {
                    let color = match notice.severity {
                        Severity::Note => TEXT,
                        Severity::Warning => CAUTION,
                        Severity::Error => Color32::from_rgb(255, 135, 125),
                    };
                    ui.add(egui::Label::new(RichText::new(notice.to_string()).color(color)).wrap());
                }
                if let Some(name) = viewer.loader.busy_with() {
                    ui.label(format!("Loading {name}…"));
                }
                if let Some((step, seconds)) = viewer.loader.progress() {
                    ui.horizontal(|ui| {
                        ui.spinner();
                        ui.label(format!("{step} ({seconds:.0} s)"));
                    });
                }
                if self.file_hovers {
                    ui.label("Drop a model (glTF, VRM, FBX), a motion, a folder of motions or an effect");
                }
                if viewer.notices.current().any(|notice| notice.severity == Severity::Error)
                    && ui.button("Dismiss").clicked()
                {
                    viewer.notices.dismiss_errors();
                }
            });
        });
    }
}
