//! Tells the obstacles that are at rest, which become walls, from those that move.

use std::collections::HashMap;

use glam::{Vec3, Vec3Swizzles};
use hecs::{Entity, World};

use crate::Result;
use crate::base::error::ensure;
use crate::base::parallel::entity_error;
use crate::kinematics::{Parent, Placement};
use crate::navigation::Wall;
use crate::steering::Obstacle;
use crate::steering::records::Capsule;

/// Of those that every agent tests.
const MOST_CAPSULES: usize = 4096;
/// In seconds: an obstacle that has moved is a wall again after so long at rest. The time doubles whenever it sets off
/// again, since each change to the walls costs the flow fields.
const SETTLING: f64 = 1.0;

#[derive(Clone, Copy)]
struct Seen {
    entity: Entity,
    capsule: Capsule,
    /// The simulated time at which it last moved.
    moved_at: f64,
    /// How long it must rest to be a wall.
    settling: f64,
    /// `None` while it moves.
    wall: Option<Wall>,
}

#[derive(Default)]
pub(super) struct Obstacles(Vec<Seen>);

impl Obstacles {
    /// Takes in every obstacle that is valid, and reports one that is not. `clock` is the simulated time.
    pub fn gather(&mut self, world: &mut World, clock: f64) -> Result<()> {
        let before = std::mem::take(&mut self.0);
        let mut by_entity: Option<HashMap<Entity, &Seen>> = None;
        let mut outcome = Ok(());
        for (entity, obstacle, (parent, own)) in world.query_mut::<(Entity, &Obstacle, Placement<'_>)>() {
            let Some(place) = Parent::resolve(parent, own) else { continue };
            let [start, end] = obstacle.ends.map(|end: Vec3| place.transform_point(end).xz());
            let radius = obstacle.radius * place.scale;
            if !((start.abs() + end.abs() + radius).length_squared() < 1e30 && radius >= 0.0) {
                let cause = format_args!("it has the invalid {obstacle:?} at {place:?}");
                outcome = outcome.and(Err(entity_error(entity.id(), &cause)));
                continue;
            }
            let capsule = Capsule { start, end, radius, padding: 0.0 };
            // They mostly come in the same order as before.
            let known = before.get(self.0.len()).filter(|seen| seen.entity == entity).or_else(|| {
                let map =
                    by_entity.get_or_insert_with(|| before.iter().map(|seen| (seen.entity, seen)).collect());
                map.get(&entity).copied()
            });
            let moved_at =
                known.map_or(f64::MIN, |seen| if seen.capsule == capsule { seen.moved_at } else { clock });
            let sets_off = known.is_some_and(|seen| seen.wall.is_some() && seen.capsule != capsule);
            let settling =
                known.map_or(SETTLING / 2.0, |seen| seen.settling) * if sets_off { 2.0 } else { 1.0 };
            let wall = Wall::segment(start, end, radius).ok().filter(|_| clock - moved_at >= settling);
            self.0.push(Seen { entity, capsule, moved_at, settling, wall });
        }
        outcome
    }

    pub fn walls(&self) -> Vec<Wall> {
        self.0.iter().filter_map(|seen| seen.wall).collect()
    }

    /// Lists those that move, and those at rest too unless they `are_walls`.
    pub fn list_capsules(&self, are_walls: bool, capsules: &mut Vec<Capsule>) -> Result<()> {
        let mut listed =
            self.0.iter().filter(|seen| !(are_walls && seen.wall.is_some())).map(|seen| seen.capsule);
        capsules.clear();
        capsules.extend(listed.by_ref().take(MOST_CAPSULES));
        ensure!(
            listed.next().is_none(),
            "there are more obstacles than the limit of {MOST_CAPSULES} that move or are too far apart to be walls"
        );
        Ok(())
    }
}
