//! The colours that tell the levels of detail apart.

use glam::Vec3;

use crate::character::MAX_LEVELS;

/// From warm to cool as the detail falls.
const LEVELS: [[f32; 3]; MAX_LEVELS] = [
    [0.9, 0.05, 0.04],
    [0.95, 0.3, 0.02],
    [0.9, 0.8, 0.04],
    [0.08, 0.65, 0.08],
    [0.03, 0.6, 0.8],
    [0.04, 0.12, 0.9],
];
const IMPOSTORS: [f32; 3] = [0.7, 0.08, 0.8];

/// The linear colour that shows a level of detail, or with `None` an impostor.
pub fn level_color(level: Option<usize>) -> Vec3 {
    level.map_or(IMPOSTORS, |level| LEVELS[level.min(MAX_LEVELS - 1)]).into()
}
