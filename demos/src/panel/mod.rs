//! What a window shows over its scene: the controls, the figures, messages and help.

mod figures;
mod graph;
mod help;
mod knobs;
mod shortcuts;
#[cfg(test)]
mod tests;

use egui::{Align2, Color32, Context, Frame, Id, Order, RichText, Ui, vec2};

use crate::host::viewer::{Kind, Viewer};

/// In points: the inside of a card, and the gap around it.
const WIDTH: f32 = 256.0;
const GAP: f32 = 8.0;

/// A narrower window has one card in place of two, so that some of the scene still shows.
const TWO_CARDS_FROM: f32 = 900.0;

const TEXT: Color32 = Color32::from_gray(222);
const WEAK: Color32 = Color32::from_gray(158);
const CAUTION: Color32 = Color32::from_rgb(255, 200, 90);

#[derive(Default)]
pub(crate) struct Panel {
    /// Whether a file is being dragged over the window.
    pub file_hovers: bool,
    /// Whether the user has asked to leave.
    pub quits: bool,
    help: bool,
    knobs: knobs::Knobs,
    figures: figures::Figures,
}

/// An egui context in the panel's style.
pub(crate) fn context() -> Context {
    let context = Context::default();
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.text_styles.insert(egui::TextStyle::Small, egui::FontId::proportional(11.0));
        let visuals = &mut style.visuals;
        visuals.window_fill = Color32::from_rgb(20, 22, 27);
        (visuals.window_shadow, visuals.popup_shadow) = (egui::Shadow::NONE, egui::Shadow::NONE);
        (visuals.weak_text_color, visuals.slider_trailing_fill) = (Some(WEAK), true);
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        visuals.selection.stroke.color = Color32::WHITE;
    });
    context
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
                self.knobs.show(ui, viewer, &mut self.help);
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
            help::show(context, &viewer.scene, &mut self.help);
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
                    let color = match notice.kind {
                        Kind::Note => TEXT,
                        Kind::Warning => CAUTION,
                        Kind::Error => Color32::from_rgb(255, 135, 125),
                    };
                    ui.add(egui::Label::new(RichText::new(notice.to_string()).color(color)).wrap());
                }
                if let Some(name) = viewer.loader.busy_with() {
                    ui.label(format!("Loading {name}…"));
                }
                if self.file_hovers {
                    ui.label("Drop a model (.glb, .gltf), a motion (.bvh) or an effect (.toml)");
                }
                if viewer.notices.current().any(|notice| notice.kind == Kind::Error)
                    && ui.button("Dismiss").clicked()
                {
                    viewer.notices.dismiss_errors();
                }
            });
        });
    }
}

fn frame(ui: &Ui) -> Frame {
    Frame::window(ui.style()).inner_margin(GAP)
}

/// A box of fixed width in a corner of the window. It scrolls if the window is too low for it.
fn card(
    context: &Context,
    name: &str,
    corner: Align2,
    offset: egui::Vec2,
    width: f32,
    contents: impl FnOnce(&mut Ui),
) {
    let height = (context.content_rect().height() - 4.0 * GAP - 2.0).max(1.0);
    let order = if corner == Align2::CENTER_CENTER { Order::Foreground } else { Order::Middle };
    egui::Area::new(Id::unique(name)).order(order).fade_in(false).anchor(corner, offset).show(
        context,
        |ui| {
            frame(ui).show(ui, |ui| {
                ui.set_max_size(vec2(width + 2.0 * GAP, height));
                egui::ScrollArea::vertical().max_height(height).show(ui, |ui| {
                    ui.set_width(width);
                    contents(ui);
                });
            });
        },
    );
}

/// A part of a card, which a click on its title folds away.
fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(RichText::new(title).color(Color32::WHITE)).default_open(true);
    header.show_background(true).show_unindented(ui, contents);
    ui.add_space(2.0);
}

/// A name, and what `contents` adds in a column to its right.
fn row(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let label = ui.weak(name);
        ui.add_space((64.0 - label.rect.width()).max(0.0));
        contents(ui);
    });
}
