//! The panel's style, and the boxes and rows that it is made of.

use egui::{Align2, Color32, Context, Frame, Id, Order, RichText, Ui, vec2};

/// The gap around a card, in points.
pub(super) const GAP: f32 = 8.0;

pub(super) const TEXT: Color32 = Color32::from_gray(222);
pub(super) const WEAK: Color32 = Color32::from_gray(158);
pub(super) const CAUTION: Color32 = Color32::from_rgb(255, 200, 90);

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
        visuals.window_shadow = egui::Shadow::NONE;
        visuals.popup_shadow = egui::Shadow::NONE;
        visuals.weak_text_color = Some(WEAK);
        visuals.slider_trailing_fill = true;
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        visuals.selection.stroke.color = Color32::WHITE;
    });
    context
}

pub(super) fn frame(ui: &Ui) -> Frame {
    Frame::window(ui.style()).inner_margin(GAP)
}

/// A box of fixed width in a corner of the window. It scrolls if the window is too low for it.
pub(super) fn card(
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
pub(super) fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(RichText::new(title).color(Color32::WHITE)).default_open(true);
    header.show_background(true).show_unindented(ui, contents);
    ui.add_space(2.0);
}

/// A name, and what `contents` adds in a column to its right.
pub(super) fn row(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let label = ui.weak(name);
        ui.add_space((64.0 - label.rect.width()).max(0.0));
        contents(ui);
    });
}
