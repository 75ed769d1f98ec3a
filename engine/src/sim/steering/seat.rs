//! One slot of the flock: from an entity's components to its intent, and from its body back.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use hecs::Entity;

use crate::animation::{Gaits, Locomotion};
use crate::error::ensure;
use crate::sim::herd::Herd;
use crate::steering::records::{Body, Intent};
use crate::steering::table::Table;
use crate::steering::{Goal, Steer};
use crate::{Agent, CharacterId, Result, Transform};

pub(super) type Parts<'a> = (&'a Steer, Option<&'a Transform>, Option<(&'a Locomotion, &'a Agent)>);

#[derive(Debug, Default)]
pub(super) struct Seat {
    pub entity: Option<Entity>,
    /// Admitted, and not yet read.
    pub new: bool,
    pub watched: bool,
    /// Whether the GPU has reported its body since the last step.
    pub reported: bool,
    /// Those that its intent holds; `None` until it has joined, and while it is not valid.
    pub orders: Option<u32>,
    gaits: Option<(CharacterId, Gaits)>,
}

impl Seat {
    /// Updates all of an intent that needs no table, and returns whether [`resolve`](Self::resolve) is due.
    #[inline]
    pub fn read(&mut self, (steer, transform, walks): Parts<'_>, intent: &mut Intent) -> Result<bool> {
        let transform =
            check(steer, transform).inspect_err(|_| (intent.radius, self.orders) = (0.0, None))?;
        let joins = self.orders.is_none();
        if joins {
            intent.stamp(Intent::JOINED);
            intent.phases = walks.map_or(Vec2::ZERO, |(locomotion, _)| locomotion.phases.into());
            // The controller reports a speed that is not finite.
            intent.pace = walks
                .map(|(locomotion, _)| locomotion.speed)
                .filter(|speed| speed.abs() <= 1e6)
                .unwrap_or(0.0);
        }
        if joins || transform.position.xz() != steer.known.0 {
            intent.stamp(Intent::MOVED);
            intent.position = transform.position.xz();
        }
        if joins || transform.rotation != steer.known.1 {
            intent.stamp(Intent::TURNED);
            intent.facing = facing(transform);
        }
        intent.speed = if matches!(steer.goal, Goal::None) { 0.0 } else { steer.speed };
        (intent.radius, intent.scale, self.watched) = (steer.radius, transform.scale, steer.watched);
        let same_gaits = match (&self.gaits, walks) {
            (Some((character, gaits)), Some((locomotion, agent))) => {
                *character == agent.character && gaits.is(&locomotion.gaits)
            }
            (known, walks) => known.is_none() && walks.is_none(),
        };
        Ok(self.orders != Some(steer.orders) || !same_gaits)
    }

    /// Takes in the goal and the gaits of one that was [`read`](Self::read) without an error.
    pub fn resolve(
        &mut self,
        (steer, transform, walks): Parts<'_>,
        intent: &mut Intent,
        table: &mut Table,
        herds: &[Herd],
    ) {
        let ordered = self.orders.replace(steer.orders) != Some(steer.orders);
        if ordered {
            intent.stamp(Intent::ORDERED);
        }
        match &steer.goal {
            Goal::None => (intent.route, intent.goal) = (0, Vec2::ZERO),
            Goal::Point(point) => (intent.route, intent.goal) = (0, *point),
            Goal::Route(route) => {
                intent.route = table.intern(&route.0);
                if ordered {
                    intent.stretch =
                        route.nearest_stretch(transform.map_or(Vec2::ZERO, |own| own.position.xz()));
                }
            }
        }
        self.gaits = walks.map(|(locomotion, agent)| (agent.character, locomotion.gaits.clone()));
        // The controller reports gaits that the character lacks.
        let entries = self
            .gaits
            .as_ref()
            .and_then(|(id, gaits)| gaits.entries(herds.get(id.0 as usize)?.character.clips()));
        intent.gaits = entries.map_or(0, |entries| table.intern(&entries));
    }
}

#[inline]
fn check<'a>(steer: &Steer, transform: Option<&'a Transform>) -> Result<&'a Transform> {
    let transform =
        transform.ok_or_else(|| crate::Error::Invalid("steering needs a Transform to move".into()))?;
    ensure!(
        transform.is_valid() && transform.position.xz().abs().max_element() < 1e15,
        "a steered agent has the invalid {transform:?}"
    );
    ensure!(
        (1e-4..=1e6).contains(&steer.radius),
        "a steered agent has the radius {}, not from 0.0001 to a million",
        steer.radius
    );
    ensure!(
        (0.0..=1e6).contains(&steer.speed),
        "a steered agent has the speed {}, not from 0 to a million",
        steer.speed
    );
    if let Goal::Point(point) = steer.goal {
        ensure!(point.length_squared() < 1e30, "a steered agent has the goal {point}");
    }
    Ok(transform)
}

fn facing(transform: &Transform) -> Vec2 {
    (transform.rotation * Vec3::Z).xz().normalize_or(Vec2::Y)
}

/// From +Z to `facing`, about y.
#[inline]
fn heading(facing: Vec2) -> Quat {
    let half = if facing.y > 0.0 {
        Vec2::new(facing.x, 1.0 + facing.y)
    } else {
        Vec2::new(1.0 - facing.y, facing.x)
    };
    let half = half.normalize();
    Quat::from_xyzw(0.0, half.x, 0.0, half.y)
}

/// The frame of the body of a steered agent with this transform: level, and at height zero.
#[cfg(feature = "gpu")]
pub(in crate::sim) fn body_frame(transform: &Transform) -> Transform {
    Transform { position: transform.position.with_y(0.0), rotation: heading(facing(transform)), scale: 1.0 }
}

#[inline]
pub(super) fn write(body: &Body, steer: &mut Steer, transform: &mut Transform) {
    transform.position = Vec3::new(body.position.x, transform.position.y, body.position.y);
    (transform.rotation, steer.velocity) = (heading(body.facing), body.velocity);
    steer.arrived[0] = body.stretch & Body::ARRIVED != 0 && !matches!(steer.goal, Goal::None);
}
