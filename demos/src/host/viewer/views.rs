//! The debug views that are drawn with lines: skeletons, bounds and paths.

use std::f32::consts::TAU;

use throng::embed::{Lines, Pen};
use throng::glam::{Vec3, Vec4};
use throng::hecs::{Entity, World};
use throng::internal::{characters, culling_sphere};
use throng::kinematics::{Parent, world_transform};
use throng::steering::Steer;
use throng::{Agent, Character, JointId, Path, Transform};

use super::Views;
use crate::orbit::Orbit;
use crate::scenes::Scene;

/// Skeletons and bounds are drawn for this many agents, the nearest in view. More would be a blur.
pub(crate) const MOST_SKETCHED: usize = 100;

/// White on black, to show against any colour.
const BONES: [Pen; 2] =
    [Pen::new(Vec4::new(0.0, 0.0, 0.0, 0.6), 3.0).on_top(), Pen::new(Vec4::ONE, 1.25).on_top()];
const BOUND: Pen = Pen::new(Vec4::new(0.1, 1.0, 0.45, 0.8), 1.25);
const CIRCLE_SIDES: u8 = 32;

#[derive(Default)]
pub(super) struct Sketcher {
    /// Steered agents that report back from the GPU only for the sake of these views.
    overheard: Vec<Entity>,
}

/// An agent in view, and its sphere in the world.
struct Subject<'a> {
    entity: Entity,
    character: &'a Character,
    center: Vec3,
    radius: f32,
}

impl Sketcher {
    pub fn sketch(
        &mut self,
        scene: &mut Scene,
        views: Views,
        orbit: Orbit,
        size: [u32; 2],
        lines: &mut Lines,
    ) {
        let per_agent = views.skeletons || views.bounds;
        self.overhear(&mut scene.world, per_agent && scene.simulation.settings().crowd_path == Path::Gpu);
        if views.paths {
            scene.draw_routes(lines);
        }
        if !per_agent {
            return;
        }
        for subject in nearest(scene, orbit, size) {
            if views.bounds {
                outline(lines, orbit.eye(), &subject);
            }
            if views.skeletons {
                bones(lines, scene, &subject);
            }
        }
    }

    /// On the GPU path the CPU knows where an agent is only while it is watched.
    fn overhear(&mut self, world: &mut World, on: bool) {
        if on {
            for (entity, steer) in world.query_mut::<(Entity, &mut Steer)>() {
                self.overheard.extend((!std::mem::replace(&mut steer.watched, true)).then_some(entity));
            }
            return;
        }
        for entity in std::mem::take(&mut self.overheard) {
            world.query_one_mut::<&mut Steer>(entity).into_iter().for_each(|steer| steer.watched = false);
        }
    }
}

fn nearest(scene: &Scene, orbit: Orbit, size: [u32; 2]) -> Vec<Subject<'_>> {
    let (camera, eye) = (orbit.camera(size), orbit.eye());
    let (clip, zoom) =
        (camera.projection * camera.view, camera.projection.x_axis.x.max(camera.projection.y_axis.y));
    let characters = Vec::from_iter(characters(&scene.simulation));
    let mut agents = scene.world.query::<(Entity, &Agent, Option<&Transform>, Option<&Parent>)>();
    let in_view = agents.iter().filter_map(|(entity, agent, own, parent)| {
        let place = if parent.is_some() {
            world_transform(&scene.world, entity)?
        } else {
            own.copied().unwrap_or_default()
        };
        let (_, character) = *characters.iter().find(|(id, _)| *id == agent.character())?;
        let (center, radius) = culling_sphere(character);
        let (center, radius) = (place.transform_point(center), radius * place.scale);
        let seen = clip * center.extend(1.0);
        (radius > 0.0 && seen.w > -radius && seen.x.abs().max(seen.y.abs()) < seen.w + radius * zoom)
            .then_some(Subject { entity, character, center, radius })
    });
    let mut subjects: Vec<_> = in_view.collect();
    if subjects.len() > MOST_SKETCHED {
        let away = |subject: &Subject<'_>| subject.center.distance_squared(eye);
        subjects.select_nth_unstable_by(MOST_SKETCHED, |a, b| away(a).total_cmp(&away(b)));
        subjects.truncate(MOST_SKETCHED);
    }
    subjects
}

/// The sphere's rim as `eye` sees it. From inside it has none.
fn outline(lines: &mut Lines, eye: Vec3, &Subject { center, radius, .. }: &Subject<'_>) {
    let share = radius * radius / center.distance_squared(eye);
    if share < 1.0 {
        let (middle, rim) = (center.lerp(eye, share), radius * (1.0 - share).sqrt());
        let (across, up) = (eye - center).normalize().any_orthonormal_pair();
        let turns =
            (0..=CIRCLE_SIDES).map(|side| (TAU * f32::from(side) / f32::from(CIRCLE_SIDES)).sin_cos());
        lines.strip(BOUND, turns.map(|(sin, cos)| middle + (across * cos + up * sin) * rim));
    }
}

fn bones(lines: &mut Lines, scene: &Scene, &Subject { entity, character, .. }: &Subject<'_>) {
    // An agent that cannot be posed is not drawn either.
    let Ok(joints) = scene.simulation.joints(&scene.world, entity) else { return };
    let place = |joint: JointId| joints[joint.index()].translation.into();
    for pen in BONES {
        for (joint, parent) in
            character.joints().filter_map(|(joint, _)| Some((joint, character.parent(joint)?)))
        {
            lines.line(pen, place(parent), place(joint));
        }
    }
}
