//! How a resident starts, and the checks of each of its inputs.

use glam::{Vec3, Vec3Swizzles};

use super::command::{MOST_PLANES, PARAMETER_PLANE};
use crate::animation::program::LARGEST_INPUT;
use crate::animation::{Animator, Locomotion};
use crate::base::error::ensure;
use crate::character::Baked;
use crate::steering::Steer;
use crate::{Layer, Opacity, Playback, Result, Tint, Transform, Variant};

/// How a [`Resident`](super::Resident) starts. Each field does what that component does beside an
/// [`Agent`](crate::Agent). Without a controller it holds the start of its character's first clip.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ResidentSpec {
    /// Where it is in the world.
    pub transform: Transform,
    /// White at first.
    pub tint: Tint,
    /// With `None`, as at first, it has the first option of each choice.
    pub variant: Option<Variant>,
    /// One at first.
    pub opacity: Opacity,
    /// It goes with neither a locomotion nor an animator.
    pub playback: Option<Playback>,
    /// Its gaits.
    pub locomotion: Option<Locomotion>,
    /// It plays on top of the gaits, if there are any.
    pub animator: Option<Animator>,
    /// Its radius, its speed and its first goal.
    pub steer: Option<Steer>,
    /// Whether the travel of its clips moves it. It does not go with steering.
    pub root_motion: bool,
}

impl ResidentSpec {
    /// One that stands still at `transform`.
    pub const fn new(transform: Transform) -> Self {
        Self {
            transform,
            tint: Tint(Vec3::ONE),
            variant: None,
            opacity: Opacity(1.0),
            playback: None,
            locomotion: None,
            animator: None,
            steer: None,
            root_motion: false,
        }
    }

    /// The same with a [`tint`](Self::tint).
    #[must_use]
    pub fn tinted(self, tint: Tint) -> Self {
        Self { tint, ..self }
    }

    /// The same with a [`playback`](Self::playback).
    #[must_use]
    pub fn playing(self, playback: Playback) -> Self {
        Self { playback: Some(playback), ..self }
    }

    /// The same with a [`locomotion`](Self::locomotion).
    #[must_use]
    pub fn walking(self, locomotion: Locomotion) -> Self {
        Self { locomotion: Some(locomotion), ..self }
    }

    /// The same with an [`animator`](Self::animator).
    #[must_use]
    pub fn animated(self, animator: Animator) -> Self {
        Self { animator: Some(animator), ..self }
    }

    /// The same with a [`steer`](Self::steer).
    #[must_use]
    pub fn steered(self, steer: Steer) -> Self {
        Self { steer: Some(steer), ..self }
    }

    /// The same with [`root_motion`](Self::root_motion).
    #[must_use]
    pub fn with_root_motion(self) -> Self {
        Self { root_motion: true, ..self }
    }

    /// Refuses all that could make a later step fail, since a kernel cannot return an error.
    pub(crate) fn check(&self, baked: &Baked) -> Result<()> {
        check_transform(&self.transform)?;
        self.tint.check()?;
        self.opacity.check()?;
        baked.variant_index(self.variant)?;
        if let Some(playback) = &self.playback {
            ensure!(
                self.locomotion.is_none() && self.animator.is_none(),
                "a resident with a playback can have neither a locomotion nor an animator"
            );
            check_playback(playback, baked)?;
        }
        if let Some(locomotion) = &self.locomotion {
            check_input("speed", locomotion.speed)?;
            locomotion.phases.iter().try_for_each(|phase| check_input("phase", *phase))?;
            locomotion.gaits.clips().try_for_each(|clip| baked.check_layer(&Layer::new(clip, 0.0, 1.0)))?;
        }
        if let Some(animator) = &self.animator {
            animator.machine().check_for_resident(baked, self.locomotion.is_some())?;
            animator.values().try_for_each(|value| check_input("parameter", value))?;
            let bytes = 16 * animator.machine().planes();
            let most = 16 * (MOST_PLANES - PARAMETER_PLANE);
            ensure!(bytes <= most, "a resident's state machine may take {most} bytes an agent, not {bytes}");
        }
        if let Some(steer) = &self.steer {
            ensure!(!self.root_motion, "a resident is moved by steering or by root motion, not by both");
            steer.check(&self.transform)?;
        }
        Ok(())
    }
}

pub(super) fn check_input(what: &str, value: f32) -> Result<()> {
    ensure!(
        value.abs() <= LARGEST_INPUT,
        "a resident's {what} must be within a million of zero, but is {value}"
    );
    Ok(())
}

pub(super) fn check_transform(transform: &Transform) -> Result<()> {
    transform.check()?;
    ensure!(
        transform.position.xz().abs().max_element() < 1e15
            && !(f32::MIN_POSITIVE..1e-9).contains(&transform.scale),
        "a resident cannot be as far away or as small as {transform:?}"
    );
    Ok(())
}

pub(super) fn check_blend(blend: f32) -> Result<()> {
    ensure!((0.0..=1.0).contains(&blend), "a playback's blend is {blend}, not between 0 and 1");
    Ok(())
}

pub(super) fn check_playback(playback: &Playback, baked: &Baked) -> Result<()> {
    check_input("phase", playback.phase)?;
    check_input("rate", playback.rate)?;
    check_blend(playback.blend)?;
    playback.clips.iter().try_for_each(|clip| baked.check_layer(&Layer::new(*clip, 0.0, 1.0)))
}
