//! What a scenario shows that does not move: its walls and its models.

use throng::glam::{Vec3, Vec3Swizzles};
use throng::{Result, Transform};

use crate::content::shapes;
use crate::scenario::{GroundSpec, Scenario};
use crate::scene::Scene;

/// So many walls make one mesh.
const WALLS_IN_MESH: usize = 8192;
/// In metres: a wall that is a line is drawn this thick.
const THINNEST: f32 = 0.1;

pub(super) fn add_walls(scene: &mut Scene, spec: &GroundSpec) -> Result<()> {
    let lowest = spec.ground.heights().map_or(0.0, |heights| heights.range()[0]);
    for solids in spec.solids.chunks(WALLS_IN_MESH) {
        let boxes = solids.iter().map(|solid| {
            let half = solid.size().max([THINNEST; 2].into()) / 2.0;
            let [min, max] = [solid.center() - half, solid.center() + half];
            let points = [min, max, min.with_x(max.x), max.with_x(min.x), solid.center()];
            let foot = points.iter().map(|point| spec.ground.height(*point)).fold(lowest, f32::max);
            [Vec3::new(min.x, lowest, min.y), Vec3::new(max.x, foot + spec.wall_height, max.y)]
        });
        let walls = scene.add_scenery(&shapes::blocks(boxes), false)?;
        scene.world.spawn((walls, Transform::IDENTITY));
    }
    Ok(())
}

pub(super) fn add_models(scene: &mut Scene, scenario: &Scenario) -> Result<()> {
    for (nth, scenery) in scenario.scenery.iter().enumerate() {
        let model = shapes::load_upright(&scenery.model).and_then(|mut raw| {
            scene.files.append(&mut raw.files);
            scene
                .warnings
                .extend(raw.warnings.iter().map(|warning| format!("{}: {warning}", scenery.model.display())));
            scene.add_scenery(&raw, true)
        });
        let model = model.map_err(|error| scenario.error(&format!("scenery[{nth}].model"), error))?;
        for place in &scenery.places {
            let height = scene.simulation.ground().height(place.position.xz());
            scene.world.spawn((model, Transform { position: place.position + Vec3::Y * height, ..*place }));
        }
    }
    Ok(())
}
