//! One steered entity: from its components to its intent, and from its body back.

use glam::{Vec2, Vec3Swizzles};
use hecs::Entity;

use crate::animation::{Animator, Gaits, Locomotion};
use crate::base::shared_table::SharedTable;
use crate::sim::crowd::Crowds;
use crate::steering::records::{Body, Intent, facing_of};
use crate::steering::{Goal, Steer};
use crate::{Agent, CharacterId, Result, Transform};

pub(super) type Parts<'a> =
    (&'a Steer, Option<&'a Transform>, Option<(&'a Locomotion, &'a Agent)>, Option<&'a Animator>);

#[derive(Debug, Default)]
pub(crate) struct SteerSlot {
    pub entity: Option<Entity>,
    /// Its slot in the flock.
    pub body: u32,
    /// The step that admitted it.
    pub since: u64,
    /// Admitted, and not yet read.
    pub new: bool,
    /// Whether the GPU has reported its body since the last step.
    pub reported: bool,
    /// Those that its intent holds; `None` until it has joined, and while it is not valid.
    pub orders: Option<u32>,
    gaits: Option<(CharacterId, Gaits)>,
}

impl SteerSlot {
    pub(super) fn new(entity: Entity, body: u32, since: u64) -> Self {
        Self { entity: Some(entity), body, since, new: true, ..Self::default() }
    }

    /// Updates all of an intent that needs no table, and returns whether [`resolve`](Self::resolve) is due.
    #[inline]
    pub(super) fn read(
        &mut self,
        (steer, transform, walks, animator): Parts<'_>,
        intent: &mut Intent,
    ) -> Result<bool> {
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
            intent.facing = facing_of(transform);
        }
        let stands = matches!(steer.goal, Goal::None) || animator.is_some_and(Animator::halts);
        intent.speed = if stands { 0.0 } else { steer.speed };
        intent.radius = steer.radius;
        intent.scale = transform.scale;
        let same_gaits = match (&self.gaits, walks) {
            (Some((character, gaits)), Some((locomotion, agent))) => {
                *character == agent.character && gaits.is(&locomotion.gaits)
            }
            (known, walks) => known.is_none() && walks.is_none(),
        };
        Ok(self.orders != Some(steer.orders) || !same_gaits)
    }

    /// Takes in the goal and the gaits of one that was [`read`](Self::read) without an error.
    pub(super) fn resolve(
        &mut self,
        (steer, _, walks, _): Parts<'_>,
        intent: &mut Intent,
        table: &mut SharedTable,
        crowds: &Crowds,
    ) {
        if self.orders.replace(steer.orders) != Some(steer.orders) {
            intent.stamp(Intent::ORDERED);
        }
        intent.aim(&steer.goal, table);
        self.gaits = walks.map(|(locomotion, agent)| (agent.character, locomotion.gaits.clone()));
        // The controller reports gaits that the character lacks.
        let entries =
            self.gaits.as_ref().and_then(|(id, gaits)| gaits.entries(crowds.get(*id)?.character.clips()));
        intent.gaits = entries.map_or(0, |entries| table.intern(&entries));
    }
}

#[inline]
fn check<'a>(steer: &Steer, transform: Option<&'a Transform>) -> Result<&'a Transform> {
    let transform =
        transform.ok_or_else(|| crate::Error::Invalid("steering needs a Transform to move".into()))?;
    steer.check(transform)?;
    Ok(transform)
}

#[inline]
pub(super) fn write(body: &Body, steer: &mut Steer, transform: &mut Transform) {
    body.place(transform);
    steer.velocity = body.velocity;
    steer.arrived[0] = body.stretch & Body::ARRIVED != 0 && !matches!(steer.goal, Goal::None);
}
