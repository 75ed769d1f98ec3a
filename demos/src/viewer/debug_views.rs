//! The debug views, and the lines of skeletons, bounds and paths.

use std::collections::HashSet;
use std::f32::consts::TAU;

use throng::embed::{Lines, Pen};
use throng::glam::{Affine3A, Vec3, Vec4};
use throng::hecs::Entity;
use throng::kinematics::{Parent, world_transform};
use throng::{Agent, Character, JointId, Resident, Result, Transform};

use crate::input::Orbit;
use crate::scene::Scene;

/// Skeletons and bounds are drawn for this many agents, the nearest in view. More would be a blur.
pub(crate) const MOST_OUTLINED: usize = 100;

/// They choose among all ordinary agents and so many residents, since each of those must report in every frame.
const MOST_WATCHED: usize = 100_000;

/// White on black, to show against any colour.
const BONES: [Pen; 2] =
    [Pen::new(Vec4::new(0.0, 0.0, 0.0, 0.6), 3.0).on_top(), Pen::new(Vec4::ONE, 1.25).on_top()];
const BOUND: Pen = Pen::new(Vec4::new(0.1, 1.0, 0.45, 0.8), 1.25);
const CIRCLE_SIDES: u8 = 32;

/// The debug views that are on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DebugViews {
    /// The nearest agents' bones.
    pub skeletons: bool,
    /// A colour for each level of detail.
    pub levels: bool,
    /// The nearest agents' spheres, which culling tests.
    pub bounds: bool,
    /// The scene's routes.
    pub paths: bool,
}

impl DebugViews {
    pub(super) fn has_lines(self) -> bool {
        self.skeletons || self.bounds || self.paths
    }

    /// Those that are on.
    pub fn names(self) -> Vec<&'static str> {
        let all = [
            ("skeletons", self.skeletons),
            ("levels", self.levels),
            ("bounds", self.bounds),
            ("paths", self.paths),
        ];
        all.into_iter().filter_map(|(name, on)| on.then_some(name)).collect()
    }
}

#[derive(Default)]
pub(super) struct DebugLines {
    /// The residents that are watched for the sake of these views.
    watched: HashSet<Entity>,
}

/// An agent in view, and its sphere in the world.
struct VisibleAgent {
    entity: Entity,
    character: Character,
    center: Vec3,
    radius: f32,
}

impl DebugLines {
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        views: DebugViews,
        orbit: Orbit,
        size: [u32; 2],
        lines: &mut Lines,
    ) -> Result<()> {
        let per_agent = views.skeletons || views.bounds;
        self.watch(scene, per_agent)?;
        if views.paths {
            scene.draw_routes(lines);
        }
        if !per_agent {
            return Ok(());
        }
        for agent in nearest(scene, orbit, size) {
            if views.bounds {
                outline(lines, orbit.eye(), &agent);
            }
            if views.skeletons {
                bones(lines, scene, &agent);
            }
        }
        Ok(())
    }

    /// The CPU knows where a resident is only while it is watched.
    fn watch(&mut self, scene: &mut Scene, on: bool) -> Result<()> {
        if !on {
            for entity in std::mem::take(&mut self.watched) {
                if let Ok(resident) = scene.world.query_one_mut::<&mut Resident>(entity) {
                    resident.watch(false);
                }
            }
            return Ok(());
        }
        self.watched.retain(|entity| scene.world.contains(*entity));
        let before = self.watched.len();
        for (entity, resident) in
            scene.world.query_mut::<(Entity, &mut Resident)>().into_iter().take(MOST_WATCHED)
        {
            if self.watched.insert(entity) {
                resident.watch(true);
            }
        }
        if self.watched.len() > before {
            scene.simulation.step(&mut scene.world, 0.0)?;
        }
        Ok(())
    }
}

fn nearest(scene: &Scene, orbit: Orbit, size: [u32; 2]) -> Vec<VisibleAgent> {
    let camera = orbit.camera(size);
    let eye = orbit.eye();
    let clip = camera.projection * camera.view;
    let zoom = camera.projection.x_axis.x.max(camera.projection.y_axis.y);
    let characters = Vec::from_iter(scene.simulation.characters());
    let mut agents = scene.world.query::<(Entity, &Agent, Option<&Transform>, Option<&Parent>)>();
    let of_agents = agents.iter().filter_map(|(entity, agent, own, parent)| {
        let place = if parent.is_some() {
            world_transform(&scene.world, entity)?
        } else {
            own.copied().unwrap_or_default()
        };
        let (_, character) = *characters.iter().find(|(id, _)| *id == agent.character())?;
        Some((entity, character.clone(), place))
    });
    let mut residents = scene.world.query::<(Entity, &Resident)>();
    let of_residents = residents.iter().take(MOST_WATCHED).filter_map(|(entity, resident)| {
        let report = scene.simulation.report(resident)?;
        Some((entity, report.character().clone(), report.transform))
    });
    let in_view = of_agents.chain(of_residents).filter_map(|(entity, character, place)| {
        let (center, radius) = character.culling_sphere();
        let center = place.transform_point(center);
        let radius = radius * place.scale;
        let seen = clip * center.extend(1.0);
        (radius > 0.0 && seen.w > -radius && seen.x.abs().max(seen.y.abs()) < seen.w + radius * zoom)
            .then_some(VisibleAgent { entity, character, center, radius })
    });
    let mut visible: Vec<_> = in_view.collect();
    if visible.len() > MOST_OUTLINED {
        let away = |agent: &VisibleAgent| agent.center.distance_squared(eye);
        visible.select_nth_unstable_by(MOST_OUTLINED, |a, b| away(a).total_cmp(&away(b)));
        visible.truncate(MOST_OUTLINED);
    }
    visible
}

/// The sphere's rim as `eye` sees it. From inside it has none.
fn outline(lines: &mut Lines, eye: Vec3, &VisibleAgent { center, radius, .. }: &VisibleAgent) {
    let share = radius * radius / center.distance_squared(eye);
    if share < 1.0 {
        let middle = center.lerp(eye, share);
        let rim = radius * (1.0 - share).sqrt();
        let (across, up) = (eye - center).normalize().any_orthonormal_pair();
        let turns =
            (0..=CIRCLE_SIDES).map(|side| (TAU * f32::from(side) / f32::from(CIRCLE_SIDES)).sin_cos());
        lines.strip(BOUND, turns.map(|(sin, cos)| middle + (across * cos + up * sin) * rim));
    }
}

/// `None` for an agent that cannot be posed, which is not drawn either.
fn joints_of(scene: &Scene, entity: Entity) -> Option<Vec<Affine3A>> {
    match scene.world.get::<&Resident>(entity) {
        Ok(resident) => scene.simulation.report(&resident)?.joints().ok(),
        Err(_) => scene.simulation.joints(&scene.world, entity).ok(),
    }
}

fn bones(lines: &mut Lines, scene: &Scene, VisibleAgent { entity, character, .. }: &VisibleAgent) {
    let Some(joints) = joints_of(scene, *entity) else { return };
    let place = |joint: JointId| joints[joint.index()].translation.into();
    for pen in BONES {
        for (joint, parent) in
            character.joints().filter_map(|(joint, _)| Some((joint, character.parent(joint)?)))
        {
            lines.line(pen, place(parent), place(joint));
        }
    }
}
