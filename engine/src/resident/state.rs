//! One resident on the CPU, and its step there: the twin of `control.wgsl`.

use std::sync::Arc;

use hecs::Entity;

use super::goal_ranges::GoalRange;
use crate::agents::Instance;
use crate::animation::{Animator, Controller, Event, Events, Locomotion, RootMotion, Step};
use crate::ik::Ik;
use crate::steering::records::{Body, Signals};
use crate::steering::traits::Traits;
use crate::{ClipEvent, ClipInfo, Layers, Opacity, Playback, Result, Tint, Transform};

/// A clip of less weight deals no strike. `events.wgsl` has the same.
pub(super) const STRIKING_WEIGHT: f32 = 0.5;

/// What plays under the animator.
#[derive(Debug)]
pub(super) enum Base {
    None,
    Playback(Playback),
    Locomotion(Locomotion),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SteeringState {
    /// Its slot in the flock.
    pub body: u32,
    pub speed: f32,
    pub has_goal: bool,
}

#[derive(Debug)]
pub(super) struct GoalState {
    pub ik: Arc<Ik>,
    pub range: GoalRange,
}

/// On the GPU path its inputs are current, and all that a step changes is as the device was given it.
#[derive(Debug)]
pub(crate) struct ResidentState {
    /// That of its handle.
    pub(super) id: u32,
    pub(super) transform: Transform,
    pub(super) tint: Tint,
    pub(super) opacity: Opacity,
    /// The index of its variant, if its character has choices.
    pub(super) variant: Option<u16>,
    /// Tells it from the residents that had its slot before.
    pub(super) generation: u32,
    pub(super) base: Base,
    pub(super) animator: Option<Animator>,
    pub(super) root_motion: bool,
    pub(super) steering: Option<SteeringState>,
    pub(super) goals: Option<GoalState>,
    pub(super) listener: Option<Entity>,
    /// Where its gaits and its machine are in its table's program; zero for none.
    pub(super) gaits_start: u32,
    pub(super) machine_start: u32,
}

impl ResidentState {
    #[inline]
    pub(super) fn instance(&self) -> Instance {
        let Transform { position, rotation, scale } = self.transform;
        let scale = Instance::pack_scale(scale, self.variant);
        Instance::new(position, rotation, scale, self.tint.0, self.opacity.0, self.generation)
    }

    #[inline]
    pub(super) fn body<'a>(&self, bodies: &'a [Body]) -> Option<&'a Body> {
        self.steering.map(|steering| &bodies[steering.body as usize])
    }

    /// Follows its body, and runs its controllers. If it has a listener or chases, or with `is_heard`, they add to `events`.
    #[inline]
    pub(super) fn advance(
        &mut self,
        clips: &[ClipInfo],
        seconds: f32,
        body: Option<&Body>,
        (events, is_heard): (&mut Events, bool),
        layers: &mut Layers,
    ) -> Result<()> {
        if let Some(body) = body {
            body.place(&mut self.transform);
        }
        let mut root = self.root_motion.then(RootMotion::default);
        let mut step = Step {
            clips,
            seconds,
            scale: self.transform.scale,
            walks: matches!(self.base, Base::Locomotion(_)),
            identity: self.generation,
            arrived: body.is_some_and(|body| body.is(Body::ARRIVED)),
            struck: Some(body.is_some_and(|body| body.is(Body::STRUCK))),
            events: (is_heard || self.listener.is_some() || chases(body)).then_some(events),
            root: root.as_mut(),
        };
        match &mut self.base {
            Base::None => {}
            Base::Playback(playback) => playback.advance(&mut step, layers)?,
            Base::Locomotion(locomotion) => {
                locomotion.speed = body.map_or(locomotion.speed, |body| body.pace);
                locomotion.advance(&mut step, layers)?;
            }
        }
        if let Some(animator) = &mut self.animator {
            animator.advance(&mut step, layers)?;
        }
        if let Some(root) = root {
            root.carry(&mut self.transform);
        }
        Ok(())
    }

    /// For its body, after a step that passed these `events`.
    #[inline]
    pub(super) fn signals(&self, body: &Body, events: &Events) -> Signals {
        let is_strike = |event: &Event| event.weight >= STRIKING_WEIGHT && *event.name == *ClipEvent::STRIKE;
        Signals {
            halts: self.animator.as_ref().is_some_and(Animator::halts),
            withdraws: self.animator.as_ref().is_some_and(Animator::withdraws),
            strikes: chases(Some(body)) && events.as_slice().iter().any(is_strike),
        }
    }
}

#[inline]
fn chases(body: Option<&Body>) -> bool {
    body.is_some_and(|body| body.traits.has(Traits::CHASES))
}
