//! The graph of frame times.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};

use super::widgets::WEAK;
use crate::viewer::figures::{Figures, HISTORY};

pub(super) const P50: Color32 = Color32::from_rgb(140, 225, 150);
pub(super) const P99: Color32 = Color32::from_rgb(255, 140, 170);

/// A bar for each frame, the newest on the right. Those before the last change are dimmed.
pub(super) fn show(ui: &mut Ui, figures: &Figures) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 78.0), Sense::hover());
    let all = response.rect;
    let history = &figures.history;
    let rect = all.with_min_y(all.top() + 14.0);
    painter.rect_filled(rect, 0.0, ui.visuals().extreme_bg_color);
    let top = ceiling(history.iter().map(|(ms, _)| *ms).fold(0.0, f64::max));
    let y = |ms: f64| rect.bottom() - (ms / top) as f32 * rect.height();
    let width = rect.width() / HISTORY as f32;
    let mut bars = egui::Mesh::default();
    let mut color = Color32::from_rgb(120, 135, 165);
    for (age, (ms, changed)) in history.iter().rev().enumerate() {
        let right = rect.right() - age as f32 * width;
        bars.add_colored_rect(
            Rect::from_min_max(pos2(right - width, y(*ms)), pos2(right, rect.bottom())),
            color,
        );
        if *changed {
            color = Color32::from_rgb(58, 64, 78);
            bars.add_colored_rect(
                Rect::from_x_y_ranges(right - width - 1.0..=right - width, rect.y_range()),
                WEAK,
            );
        }
    }
    painter.add(bars);
    for (ms, color) in [(figures.reading.p99, P99), (figures.reading.p50, P50)] {
        if let Some(ms) = ms {
            painter.hline(rect.x_range(), y(ms.min(top)), (1.0, color));
        }
    }
    let font = FontId::proportional(11.0);
    painter.text(all.left_top(), Align2::LEFT_TOP, format!("0 to {top} ms"), font.clone(), WEAK);
    painter.text(all.right_top(), Align2::RIGHT_TOP, format!("the last {HISTORY} frames"), font, WEAK);
    response.on_hover_text("The time from each frame to the next. A line marks a change, and the figures are of the frames since.");
}

/// The least of 1, 2, 5, 10, 20 and so on that holds `ms`.
fn ceiling(ms: f64) -> f64 {
    let steps = (0..9).flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10_f64.powi(power)));
    steps.into_iter().find(|step| *step >= ms).unwrap_or(ms)
}
