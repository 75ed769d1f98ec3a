//! A slider for each parameter of the scene's effects.

use egui::{Slider, Ui};

use super::widgets::row;
use crate::scene::Scene;

/// A drag acts at once, since a new value costs nothing.
pub(super) fn sliders(ui: &mut Ui, scene: &mut Scene) {
    for (parameter, mut value) in scene.parameters() {
        row(ui, &parameter.name, |ui| {
            if ui.add(Slider::new(&mut value, parameter.min..=parameter.max)).changed() {
                // A typed NaN is the only value that the slider does not hold to the range, and it changes nothing.
                let _ = scene.set_parameter(&parameter.name, value);
            }
        });
    }
}
