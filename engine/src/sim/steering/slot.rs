//! One steered entity: from its components to its intent.

use glam::{Vec2, Vec3Swizzles};
use hecs::Entity;

use crate::agents::Link;
use crate::animation::{Animator, Gaits, Locomotion};
use crate::sim::crowd::Crowds;
use crate::steering::flock::Flock;
use crate::steering::records::{Intent, facing_of};
use crate::steering::traits::Traits;
use crate::steering::{Goal, Steer};
use crate::{Agent, CharacterId, Result, Transform};

pub(in crate::sim) type Parts<'a> =
    (&'a Steer, Option<&'a Transform>, Option<(&'a Locomotion, &'a Agent)>, Option<&'a Animator>);

/// The plain values that an intent is made from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Inputs {
    speed: f32,
    radius: f32,
    scale: f32,
    mass: f32,
    team: u8,
    holds_ground: bool,
    stands: bool,
}

impl Inputs {
    #[inline]
    fn of(steer: &Steer, transform: &Transform, animator: Option<&Animator>) -> Self {
        let stands = matches!(steer.goal, Goal::None) || animator.is_some_and(Animator::halts);
        let Steer { speed, radius, mass, team, holds_ground, .. } = *steer;
        Self { speed, radius, scale: transform.scale, mass, team, holds_ground, stands }
    }
}

#[derive(Debug, Default)]
pub(crate) struct SteerSlot {
    pub entity: Option<Entity>,
    /// Its slot in the flock.
    pub body: u32,
    /// The step in which it last came to this slot, or its body started afresh.
    pub joined_in: u64,
    /// Admitted, and not yet read.
    pub new: bool,
    /// Those that its intent holds; `None` until it has joined, and while it is not valid.
    orders: Option<u32>,
    inputs: Inputs,
    gaits: Option<(CharacterId, Gaits)>,
    /// Whether its intent has those gaits.
    walks: bool,
}

impl SteerSlot {
    pub(super) fn new(entity: Entity, body: u32) -> Self {
        Self { entity: Some(entity), body, new: true, ..Self::default() }
    }

    #[inline]
    pub(super) fn has_joined(&self) -> bool {
        self.orders.is_some()
    }

    /// Of its own agent, which is `height` above its body.
    #[inline]
    pub(super) fn link(&self, height: f32) -> Link {
        Link::own(self.body, self.walks, height)
    }

    /// Whether its intent is that of these components already.
    #[inline]
    pub(super) fn is_current(&self, (steer, transform, walks, animator): Parts<'_>) -> bool {
        let Some(transform) = transform else { return false };
        self.orders == Some(steer.orders)
            && (transform.position.xz(), transform.rotation) == steer.known
            && transform.position.y.is_finite()
            && self.inputs == Inputs::of(steer, transform, animator)
            && self.has_gaits_of(walks)
    }

    #[inline]
    fn has_gaits_of(&self, walks: Option<(&Locomotion, &Agent)>) -> bool {
        match (&self.gaits, walks) {
            (Some((character, gaits)), Some((locomotion, agent))) => {
                *character == agent.character && gaits.is(&locomotion.gaits)
            }
            (known, walks) => known.is_none() && walks.is_none(),
        }
    }

    /// Updates all of an intent that needs no table, and returns whether [`resolve`](Self::resolve) is due.
    #[inline]
    pub(super) fn read(
        &mut self,
        (steer, transform, walks, animator): Parts<'_>,
        intent: &mut Intent,
        step: u64,
    ) -> Result<bool> {
        let transform = check(steer, transform).inspect_err(|_| {
            intent.radius = 0.0;
            self.orders = None;
        })?;
        let joins = self.orders.is_none();
        if joins {
            self.joined_in = step;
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
        self.inputs = Inputs::of(steer, transform, animator);
        intent.speed = if self.inputs.stands { 0.0 } else { steer.speed };
        intent.radius = steer.radius;
        intent.scale = transform.scale;
        intent.traits.replace(Traits::OF_AGENT, steer.traits());
        Ok(self.orders != Some(steer.orders) || !self.has_gaits_of(walks))
    }

    /// Takes in the goal and the gaits of one that was [`read`](Self::read) without an error.
    pub(super) fn resolve(
        &mut self,
        (steer, _, walks, _): Parts<'_>,
        intent: &mut Intent,
        flock: &mut Flock,
        crowds: &Crowds,
    ) {
        if self.orders.replace(steer.orders) != Some(steer.orders) {
            intent.stamp(Intent::ORDERED);
        }
        intent.aim(&steer.goal, &mut flock.table, &mut flock.navigator.ways);
        self.gaits = walks.map(|(locomotion, agent)| (agent.character, locomotion.gaits.clone()));
        // The controller reports gaits that the character lacks.
        let entries =
            self.gaits.as_ref().and_then(|(id, gaits)| gaits.entries(crowds.get(*id)?.character.clips()));
        intent.gaits = entries.map_or(0, |entries| flock.table.intern(&entries));
        self.walks = intent.gaits != 0;
    }
}

#[inline]
fn check<'a>(steer: &Steer, transform: Option<&'a Transform>) -> Result<&'a Transform> {
    let transform =
        transform.ok_or_else(|| crate::Error::Invalid("steering needs a Transform to move".into()))?;
    steer.check(transform)?;
    Ok(transform)
}
