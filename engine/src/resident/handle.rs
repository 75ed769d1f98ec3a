//! The component that owns a resident's inputs.

use std::fmt;
use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use hecs::Entity;

use super::ResidentSpec;
use super::change::{Address, Change, ChangeQueue};
use super::spec::{check_blend, check_input, check_playback, check_transform};
use crate::animation::{Fade, StateMachine};
use crate::base::error::ensure;
use crate::ik::Ik;
use crate::navigation::{Destination, Formation};
use crate::steering::traits::Traits;
use crate::steering::{Goal, Route, Steer};
use crate::{Character, Error, Opacity, Playback, Result, Tint, Transform};

/// An agent that the engine keeps: on the GPU path, on the device. Dropping it removes the agent.
///
/// Each method checks its values, and queues a change for the next step. A method that fails changes nothing.
/// It needs no [`Agent`](crate::Agent), [`Transform`] or controller beside it, and a step refuses those.
pub struct Resident {
    pub(crate) address: Address,
    pub(crate) queue: ChangeQueue,
    character: Character,
    machine: Option<StateMachine>,
    walks: bool,
    steered: bool,
}

impl Resident {
    /// `spec` has been checked, and the slot is free.
    pub(crate) fn new(
        address: Address,
        queue: &ChangeQueue,
        character: &Character,
        spec: ResidentSpec,
    ) -> Self {
        let resident = Self {
            address,
            queue: queue.clone(),
            character: character.clone(),
            machine: spec.animator.as_ref().map(|animator| animator.machine().clone()),
            walks: spec.locomotion.is_some(),
            steered: spec.steer.is_some(),
        };
        queue.push(address, Change::Join(Box::new(spec)));
        resident
    }

    /// Moves, turns and scales it.
    ///
    /// # Errors
    /// If the transform is not valid.
    pub fn set_transform(&mut self, transform: Transform) -> Result<()> {
        check_transform(&transform)?;
        self.send(Change::Transform(transform));
        Ok(())
    }

    /// Colours it.
    ///
    /// # Errors
    /// If a part of the colour is not a number.
    pub fn set_tint(&mut self, tint: Tint) -> Result<()> {
        tint.check()?;
        self.send(Change::Tint(tint));
        Ok(())
    }

    /// Changes its parts, its colours and its build.
    ///
    /// # Errors
    /// If the variant is one of another character.
    pub fn set_variant(&mut self, variant: crate::Variant) -> Result<()> {
        self.send(Change::Variant(self.character.baked().variant_index(Some(variant))?));
        Ok(())
    }

    /// Fades it.
    ///
    /// # Errors
    /// If the opacity is not a number.
    pub fn set_opacity(&mut self, opacity: Opacity) -> Result<()> {
        opacity.check()?;
        self.send(Change::Opacity(opacity));
        Ok(())
    }

    /// Replaces its playback.
    ///
    /// # Errors
    /// If it has a locomotion or an animator, its character lacks a clip, or a number is out of range.
    pub fn play(&mut self, playback: Playback) -> Result<()> {
        self.check_plays()?;
        check_playback(&playback, self.character.baked())?;
        self.send(Change::Play(playback));
        Ok(())
    }

    /// Sets its playback's [`rate`](Playback::rate), and keeps the phase.
    ///
    /// # Errors
    /// As [`play`](Self::play).
    pub fn set_rate(&mut self, rate: f32) -> Result<()> {
        self.check_plays()?;
        check_input("rate", rate)?;
        self.send(Change::Rate(rate));
        Ok(())
    }

    /// Sets its playback's [`blend`](Playback::blend), and keeps the phase.
    ///
    /// # Errors
    /// As [`play`](Self::play).
    pub fn set_blend(&mut self, blend: f32) -> Result<()> {
        self.check_plays()?;
        check_blend(blend)?;
        self.send(Change::Blend(blend));
        Ok(())
    }

    /// Sets its [`Steer::speed`], or if it is not steered the speed of its locomotion.
    ///
    /// # Errors
    /// If it has neither, or the speed is out of range.
    pub fn set_speed(&mut self, speed: f32) -> Result<()> {
        ensure!(
            self.steered || self.walks,
            "only a resident that is steered or has a locomotion has a speed"
        );
        check_input("speed", speed)?;
        if self.steered {
            Steer::check_speed(speed)?;
        }
        self.send(Change::Speed(speed));
        Ok(())
    }

    /// As [`Steer::go_to`].
    ///
    /// # Errors
    /// If it is not steered, or the point is not finite.
    pub fn go_to(&mut self, point: Vec3) -> Result<()> {
        self.order(Goal::Point(point.xz()))
    }

    /// As [`Steer::head_for`].
    ///
    /// # Errors
    /// If it is not steered.
    pub fn head_for(&mut self, destination: Destination) -> Result<()> {
        self.order(Goal::Destination(destination))
    }

    /// As [`Steer::keep_place`].
    ///
    /// # Errors
    /// If it is not steered, or the place is not finite.
    pub fn keep_place(&mut self, formation: Formation, place: Vec3) -> Result<()> {
        self.order(Goal::Formation(formation, place.xz()))
    }

    /// As [`Steer::chase`].
    ///
    /// # Errors
    /// If it is not steered.
    pub fn chase(&mut self) -> Result<()> {
        self.order(Goal::Chase)
    }

    /// Sets its [`Steer::mass`].
    ///
    /// # Errors
    /// If it is not steered, or the mass is not from 0.000001 to a million.
    pub fn set_mass(&mut self, mass: f32) -> Result<()> {
        Traits::check(mass, 0)?;
        self.set_traits(Traits::MASS, Traits::new(mass, 0, false))
    }

    /// Sets its [`Steer::team`].
    ///
    /// # Errors
    /// If it is not steered, or the team is above 31.
    pub fn set_team(&mut self, team: u8) -> Result<()> {
        Traits::check(1.0, team)?;
        self.set_traits(Traits::TEAM, Traits::new(1.0, team, false))
    }

    /// Sets its [`Steer::holds_ground`].
    ///
    /// # Errors
    /// If it is not steered.
    pub fn hold_ground(&mut self, holds: bool) -> Result<()> {
        self.set_traits(Traits::HOLDS, Traits::new(1.0, 0, holds))
    }

    /// As [`Steer::follow`].
    ///
    /// # Errors
    /// If it is not steered.
    pub fn follow(&mut self, route: Route) -> Result<()> {
        self.order(Goal::Route(route))
    }

    /// As [`Steer::stop`].
    ///
    /// # Errors
    /// If it is not steered.
    pub fn stop(&mut self) -> Result<()> {
        self.order(Goal::None)
    }

    /// As [`Animator::set`](crate::animation::Animator::set).
    ///
    /// # Errors
    /// If it has no animator or no such parameter, or the value is not within a million of zero.
    pub fn set(&mut self, parameter: &str, value: f32) -> Result<()> {
        let index = self.machine()?.parameter(parameter)?;
        check_input("parameter", value)?;
        self.send(Change::Parameter { index, value });
        Ok(())
    }

    /// As [`Animator::trigger`](crate::animation::Animator::trigger).
    ///
    /// # Errors
    /// If it has no animator or no such parameter.
    pub fn trigger(&mut self, parameter: &str) -> Result<()> {
        let index = self.machine()?.parameter(parameter)?;
        self.send(Change::Trigger { index });
        Ok(())
    }

    /// Fades to a state, as [`Animator::go_to`](crate::animation::Animator::go_to).
    ///
    /// # Errors
    /// If it has no animator or no such state, or the fade's time is negative or not finite.
    pub fn enter(&mut self, state: &str, fade: Fade) -> Result<()> {
        fade.check()?;
        let (region, state) = self.machine()?.state(state)?;
        self.send(Change::Enter { region, state, fade });
        Ok(())
    }

    /// Replaces its turns, looks and limbs. Their targets stay where they are in the world as it moves.
    ///
    /// # Errors
    /// If a goal is not valid, or there are chains or springs: only an [`Ik`] component runs those.
    pub fn set_ik(&mut self, ik: Ik) -> Result<()> {
        ensure!(
            !ik.needs_solving(),
            "a resident cannot have chains or springs, which the CPU solves; use an Agent with an Ik"
        );
        let mut edits = Vec::new();
        ik.append_edits(&self.character, &Transform::IDENTITY, None, &mut edits)?;
        self.send(Change::Ik((!edits.is_empty()).then(|| Arc::new(ik))));
        Ok(())
    }

    /// Whether [`Simulation::report`](crate::Simulation::report) tells of it. At first it does not.
    pub fn watch(&mut self, watched: bool) {
        self.send(Change::Watch(watched));
    }

    /// Has its clips' events listed in [`Simulation::events`](crate::Simulation::events) under an entity, usually
    /// its own. `None`, as at first, lists none.
    pub fn listen(&mut self, entity: Option<Entity>) {
        self.send(Change::Listen(entity));
    }

    fn order(&mut self, goal: Goal) -> Result<()> {
        ensure!(self.steered, "only a resident that was added with a Steer takes a goal");
        goal.check()?;
        self.send(Change::Goal(goal));
        Ok(())
    }

    fn set_traits(&mut self, mask: u32, traits: Traits) -> Result<()> {
        ensure!(
            self.steered,
            "only a resident that was added with a Steer has a mass, a team or ground to hold"
        );
        self.send(Change::Traits(mask, traits));
        Ok(())
    }

    fn check_plays(&self) -> Result<()> {
        ensure!(
            !self.walks && self.machine.is_none(),
            "a resident with a locomotion or an animator has no playback"
        );
        Ok(())
    }

    fn machine(&self) -> Result<&StateMachine> {
        self.machine.as_ref().ok_or_else(|| Error::Invalid("the resident has no animator".into()))
    }

    fn send(&self, change: Change) {
        self.queue.push(self.address, change);
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.send(Change::Leave);
    }
}

impl fmt::Debug for Resident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resident").field("address", &self.address).finish_non_exhaustive()
    }
}
