//! A click shows an agent, and a right click sends its group to a place.

use std::f32::consts::TAU;

use throng::embed::{Lines, Pen};
use throng::glam::{Quat, Vec3, Vec3Swizzles, Vec4};
use throng::hecs::Entity;
use throng::navigation::Ground;
use throng::steering::{Query, QueryId, Steer};
use throng::{Resident, Result, Transform};

use crate::scene::Scene;
use crate::scenes::scenario::Member;

/// In metres.
const RING_RADIUS: f32 = 0.5;
const FARTHEST_GROUND: f32 = 5000.0;
/// A ray is followed over hills in so many steps, each a little longer than the last.
const GROUND_STEPS: i32 = 1024;

#[derive(Default)]
pub(crate) struct Picking {
    asked: Option<QueryId>,
    pub picked: Option<Entity>,
}

/// What is known of a steered agent.
struct Seen {
    position: Vec3,
    speed: f32,
    arrived: bool,
    is_stuck: bool,
}

impl Picking {
    /// Picks the first steered agent along a ray, once the simulation has answered.
    pub fn click(&mut self, scene: &mut Scene, (origin, direction): (Vec3, Vec3)) -> Result<()> {
        // A person is about nine of the smallest radii tall.
        let query = Query::ray(origin, direction).with_agent_height(8.0);
        self.asked = Some(scene.simulation.ask(query)?);
        Ok(())
    }

    /// Sends the picked agent, and in a scenario all of its group, to where a ray meets the ground.
    pub fn send(&self, scene: &mut Scene, (origin, direction): (Vec3, Vec3)) -> Result<()> {
        let Some((picked, goal)) =
            self.picked.zip(ground_along(scene.simulation.ground(), origin, direction))
        else {
            return Ok(());
        };
        let group = scene.world.get::<&Member>(picked).ok().map(|member| member.group);
        let agents =
            scene.world.query_mut::<(Entity, Option<&Member>, Option<&mut Resident>, Option<&mut Steer>)>();
        for (entity, member, resident, steer) in agents {
            if entity == picked || member.is_some_and(|member| Some(member.group) == group) {
                steer.into_iter().for_each(|steer| steer.go_to(goal));
                resident.into_iter().try_for_each(|resident| resident.go_to(goal))?;
            }
        }
        Ok(())
    }

    /// Follows each step.
    pub(super) fn update(&mut self, scene: &mut Scene) {
        let Some(answer) = scene.simulation.answers().iter().find(|answer| Some(answer.query) == self.asked)
        else {
            return;
        };
        let before = std::mem::replace(&mut self.picked, answer.found.first().and_then(|found| found.entity));
        for (entity, is_watched) in [(before, false), (self.picked, true)] {
            if let Some(Ok(resident)) =
                entity.map(|entity| scene.world.query_one_mut::<&mut Resident>(entity))
            {
                resident.watch(is_watched);
            }
        }
    }

    fn seen(&self, scene: &Scene) -> Option<Seen> {
        let entity = scene.world.entity(self.picked?).ok()?;
        if let Some(resident) = entity.get::<&Resident>() {
            let report = scene.simulation.report(&resident)?;
            let position = report.transform.position;
            return Some(Seen {
                position,
                speed: report.velocity.length(),
                arrived: report.arrived,
                is_stuck: report.goal_is_unreachable,
            });
        }
        let steer = entity.get::<&Steer>()?;
        let position = entity.get::<&Transform>()?.position;
        Some(Seen {
            position,
            speed: steer.velocity().length(),
            arrived: steer.arrived(),
            is_stuck: steer.goal_is_unreachable(),
        })
    }

    /// A few words on the picked agent.
    pub fn describe(&self, scene: &Scene) -> Option<String> {
        let Seen { position, speed, arrived, is_stuck } = self.seen(scene)?;
        let doing = match (arrived, is_stuck) {
            (true, _) => ", arrived",
            (false, true) => ", with no way to its goal",
            (false, false) => "",
        };
        Some(format!(
            "agent {} at {:.1}, {:.1}: {speed:.2} m/s{doing}",
            self.picked?.id(),
            position.x,
            position.z
        ))
    }

    /// Adds a ring around its feet.
    pub(super) fn draw(&self, scene: &Scene, lines: &mut Lines) {
        if let Some(Seen { position, .. }) = self.seen(scene) {
            let ring = (0..=24_u8).map(|nth| {
                position + Quat::from_rotation_y(TAU * f32::from(nth) / 24.0) * Vec3::Z * RING_RADIUS
            });
            lines.strip(Pen::new(Vec4::new(1.0, 0.9, 0.1, 1.0), 3.0).on_top(), ring);
        }
    }
}

/// Where a ray first goes under the ground.
fn ground_along(ground: &Ground, origin: Vec3, direction: Vec3) -> Option<Vec3> {
    let above = |point: Vec3| point.y - ground.height(point.xz());
    let point =
        |step: i32| origin + direction * FARTHEST_GROUND * (step as f32 / GROUND_STEPS as f32).powi(2);
    let step = (1..=GROUND_STEPS).find(|step| above(point(*step)) <= 0.0)?;
    let [before, after] = [point(step - 1), point(step)];
    Some(before.lerp(after, above(before) / (above(before) - above(after)))).filter(|point| point.is_finite())
}
