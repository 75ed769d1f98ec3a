//! How speed rises and falls over a journey.

use std::sync::Arc;

use crate::Result;
use crate::base::error::ensure;

/// All three are shares: of the journey's time, of its mean speed, and of its length.
#[derive(Clone, Copy, Debug)]
struct Knot {
    time: f64,
    speed: f64,
    distance: f64,
}

/// The shape of a journey's speed over its time, whatever its length and duration. Clones share it.
///
/// ```
/// use throng::curves::SpeedProfile;
///
/// // Speeds up for the first quarter of the time, and slows down for the last.
/// let profile = SpeedProfile::ease(0.25, 0.25)?;
/// assert_eq!(profile.speed(0.5), 4.0 / 3.0);
/// assert_eq!(profile.distance(0.25), 1.0 / 6.0);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpeedProfile(Arc<[Knot]>);

impl SpeedProfile {
    /// One speed from start to end.
    pub fn constant() -> Self {
        Self([0.0, 1.0].map(|time| Knot { time, speed: 1.0, distance: time }).into())
    }

    /// From rest at a constant acceleration for the share `rise` of the time, then steady, then to
    /// rest over the share `fall`.
    ///
    /// # Errors
    /// If a share is negative, or the two add up to more than one.
    pub fn ease(rise: f32, fall: f32) -> Result<Self> {
        ensure!(
            rise >= 0.0 && fall >= 0.0 && rise + fall <= 1.0 + f32::EPSILON,
            "easing in and out cannot take the shares {rise} and {fall} of a journey's time"
        );
        let rise = rise.min(1.0);
        Self::curve([(0.0, 0.0), (rise, 1.0), ((1.0 - fall).max(rise), 1.0), (1.0, 0.0)])
    }

    /// Straight lines through points of time and speed, both in any unit. A time that repeats is a
    /// jump in speed, and a stretch at speed zero is a pause.
    ///
    /// # Errors
    /// If a time is earlier than the one before, a speed is negative, or no distance is covered.
    pub fn curve(points: impl IntoIterator<Item = (f32, f32)>) -> Result<Self> {
        let mut knots: Vec<Knot> = Vec::new();
        for (index, (time, speed)) in points.into_iter().enumerate() {
            ensure!(
                time.is_finite() && knots.last().is_none_or(|last| last.time <= f64::from(time)),
                "point {index} of a speed curve has the time {time}, which must be finite and not go back"
            );
            ensure!(
                speed.is_finite() && speed >= 0.0,
                "point {index} of a speed curve has the speed {speed}"
            );
            let time = f64::from(time);
            let speed = f64::from(speed);
            let covered = |last: &Knot| last.distance + (last.speed + speed) / 2.0 * (time - last.time);
            knots.push(Knot { time, speed, distance: knots.last().map_or(0.0, covered) });
        }
        let length = knots.last().map_or(0.0, |last| last.distance);
        ensure!(
            length > 0.0,
            "a speed curve must cover some distance: it needs two times, and a speed above zero"
        );
        let start = knots[0].time;
        let end = knots[knots.len() - 1].time;
        // A jump at the very end would leave a last stretch of no duration.
        knots.truncate(knots.partition_point(|knot| knot.time < end) + 1);
        let share = |knot: &Knot| Knot {
            time: (knot.time - start) / (end - start),
            speed: knot.speed * (end - start) / length,
            distance: knot.distance / length,
        };
        Ok(Self(knots.iter().map(share).collect()))
    }

    /// The share of the distance that is covered after the share `u` of the time.
    pub fn distance(&self, u: f32) -> f32 {
        self.at(u.into()).0 as f32
    }

    /// The speed after the share `u` of the time, over the mean speed.
    pub fn speed(&self, u: f32) -> f32 {
        self.at(u.into()).1 as f32
    }

    pub(super) fn top_speed(&self) -> f64 {
        self.0.iter().map(|knot| knot.speed).fold(0.0, f64::max)
    }

    /// The distance and the speed.
    pub(super) fn at(&self, u: f64) -> (f64, f64) {
        let u = u.clamp(0.0, 1.0);
        let next = self.0.partition_point(|knot| knot.time <= u).clamp(1, self.0.len() - 1);
        let from = self.0[next - 1];
        let to = self.0[next];
        let along = (u - from.time) / (to.time - from.time);
        let speed = from.speed * (1.0 - along) + to.speed * along;
        (from.distance + (from.speed + speed) / 2.0 * (u - from.time), speed)
    }
}
