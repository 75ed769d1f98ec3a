//! The component that travels along a spline.

use super::{Clock, Ends, Repeat, SpeedProfile, Spline};
use crate::base::error::ensure;
use crate::{Result, Transform};

/// Moves its entity along a spline and turns it to face that way. It sets the position and rotation of
/// the entity's [`Transform`] in every step, and adds one if there is none.
///
/// It loops a closed spline and stops at the end of an open one, unless its [`clock`](Self::clock) is changed.
///
/// ```
/// use throng::curves::{Ends, Follower, SpeedProfile, Spline};
/// use throng::{Simulation, Transform, glam::Vec3, hecs::World};
///
/// let road = Spline::catmull_rom(&[Vec3::ZERO, Vec3::X, Vec3::X * 12.0], Ends::Open)?;
/// let mut world = World::new();
/// let runner = world.spawn((Follower::with_top_speed(road, SpeedProfile::ease(0.25, 0.25)?, 4.0)?,));
///
/// Simulation::default().step(&mut world, 2.0)?;
/// assert!((world.get::<&Follower>(runner).unwrap().speed() - 4.0).abs() < 1e-5);
/// assert!(world.get::<&Transform>(runner).unwrap().position.abs_diff_eq(Vec3::X * 6.0, 1e-5));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Follower {
    /// How far through the journey it is.
    pub clock: Clock,
    spline: Spline,
    profile: SpeedProfile,
    duration: f32,
}

impl Follower {
    /// At the start of a journey that takes `seconds`.
    ///
    /// # Errors
    /// If `seconds` is not positive and finite.
    pub fn new(spline: Spline, profile: SpeedProfile, seconds: f32) -> Result<Self> {
        ensure!(seconds.is_finite() && seconds > 0.0, "a journey cannot take {seconds} seconds");
        let repeat = if spline.ends() == Ends::Closed { Repeat::Loop } else { Repeat::Once };
        Ok(Self { clock: Clock::new(repeat), spline, profile, duration: seconds })
    }

    /// At the start of a journey whose highest speed is `speed`, in units a second.
    ///
    /// # Errors
    /// If `speed` is not positive and finite.
    pub fn with_top_speed(spline: Spline, profile: SpeedProfile, speed: f32) -> Result<Self> {
        ensure!(speed.is_finite() && speed > 0.0, "a journey cannot have a top speed of {speed}");
        let seconds = spline.exact_length() * profile.top_speed() / f64::from(speed);
        Self::new(spline, profile, seconds as f32)
    }

    /// What it follows.
    pub fn spline(&self) -> &Spline {
        &self.spline
    }

    /// The seconds that the journey takes at a rate of one.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// How far it is from the start, along the spline.
    pub fn distance(&self) -> f32 {
        self.progress().0 as f32
    }

    /// In units a second: what a locomotion blend needs. It is negative while the follower backs
    /// towards the start, and zero while it waits or has finished.
    pub fn speed(&self) -> f32 {
        self.progress().1 as f32
    }

    /// Whether it has arrived, and does not repeat.
    pub fn finished(&self) -> bool {
        self.clock.finished(self.duration.into())
    }

    /// The distance and the speed.
    fn progress(&self) -> (f64, f64) {
        let duration = f64::from(self.duration);
        let length = self.spline.exact_length();
        let (time, rate) = self.clock.read(duration);
        let (distance, speed) = self.profile.at(time / duration);
        (distance * length, speed * f64::from(rate) * length / duration)
    }

    pub(super) fn advance(&mut self, seconds: f32, transform: &mut Transform) -> Result<()> {
        self.clock.advance(seconds, self.duration.into())?;
        (transform.position, transform.rotation) = self.spline.place(self.progress().0);
        Ok(())
    }
}
