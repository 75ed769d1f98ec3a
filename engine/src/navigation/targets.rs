//! Goals that many agents share.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Area;
use super::area::check_point;
use crate::Result;
use crate::base::error::ensure;

const MOST_AREAS: usize = 1 << 16;

/// Areas, of which each agent walks to the nearest by path. Clones share one flow field.
#[derive(Clone, Debug)]
pub struct Destination(pub(super) Arc<[Area]>);

impl Destination {
    /// An agent arrives when its centre enters one of `areas`. One that is thinner than half the agent's radius is
    /// reached from within that radius.
    ///
    /// # Errors
    /// If there are not 1 to 65,536 areas.
    pub fn new(areas: &[Area]) -> Result<Self> {
        ensure!(
            (1..=MOST_AREAS).contains(&areas.len()),
            "a destination has 1 to {MOST_AREAS} areas, not {}",
            areas.len()
        );
        Ok(Self(areas.into()))
    }

    /// Its areas.
    pub fn areas(&self) -> &[Area] {
        &self.0
    }
}

/// A point and a direction, by which its members keep their places. Clones are the same formation.
#[derive(Clone, Debug)]
pub struct Formation(pub(super) Arc<Mutex<[Vec2; 2]>>);

impl Formation {
    /// A formation at `point` that faces along `ahead`. Heights do not count.
    ///
    /// # Errors
    /// If the point is not within a billion of zero, or `ahead` has no direction on the ground.
    pub fn new(point: Vec3, ahead: Vec3) -> Result<Self> {
        Ok(Self(Arc::new(Mutex::new(checked_frame(point, ahead)?))))
    }

    /// Sends all its members to their places around another point. It costs the same however many they are.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn move_to(&self, point: Vec3, ahead: Vec3) -> Result<()> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = checked_frame(point, ahead)?;
        Ok(())
    }

    /// Its point, and the unit vector ahead.
    pub(super) fn frame(&self) -> [Vec2; 2] {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn checked_frame(point: Vec3, ahead: Vec3) -> Result<[Vec2; 2]> {
    check_point(point.xz())?;
    let direction = ahead.xz().normalize_or_zero();
    ensure!(direction != Vec2::ZERO, "a formation cannot face along {ahead}");
    Ok([point.xz(), direction])
}
