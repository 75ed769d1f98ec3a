//! Paths through space, measured by arc length.

mod cubic;
mod frames;
mod table;

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use self::cubic::Cubic;
use self::table::LengthTable;
use crate::Result;
use crate::base::error::ensure;

/// Whether a line returns to its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ends {
    /// It stops at its last point.
    Open,
    /// It goes on from its last point to its first.
    Closed,
}

/// How a body is rolled about a spline. Its +Z always points along the spline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Facing {
    /// +Y is as near to this direction as can be. On slopes steeper than 60 degrees the body rolls
    /// evenly, from how it came to how it will leave, so that it passes the vertical without a flip.
    Up(Vec3),
    /// The Frenet frame: +Y is the binormal and X the normal, with the signs that start nearest to
    /// upright and do not flip at an inflection. Along straights, and where segments meet, the body
    /// rolls evenly from one bend's frame to the next.
    Frenet,
}

/// A path of cubic segments, on which places are named by their distance from the start. Clones share it.
///
/// A distance outside its length wraps around a closed spline, and stops at the ends of an open one.
///
/// ```
/// use throng::curves::{Ends, Facing, Spline};
/// use throng::glam::Vec3;
///
/// // The handles bunch the parameter at the start, but a distance is a distance.
/// let line = Spline::bezier(&[Vec3::ZERO, Vec3::ZERO, Vec3::X, Vec3::X * 10.0], Ends::Open)?;
/// assert!(line.position(2.5).abs_diff_eq(Vec3::X * 2.5, 1e-5));
///
/// let ring = Spline::catmull_rom(&[Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y], Ends::Closed)?;
/// let ring = ring.with_facing(Facing::Frenet)?;
/// assert!((ring.rotation(0.0) * Vec3::Z).abs_diff_eq(Vec3::Y, 1e-5));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Spline {
    table: Arc<LengthTable>,
    /// One for each node of the table.
    ups: Arc<[Vec3]>,
    ends: Ends,
}

impl Spline {
    /// Cubic Bézier segments: a point, two handles, the next point, and so on. A closed spline ends with
    /// the two handles that lead back to its first point. It faces with +Y up.
    ///
    /// # Errors
    /// If the points do not make whole segments, one is not finite, or all are the same.
    pub fn bezier(points: &[Vec3], ends: Ends) -> Result<Self> {
        let count = points.len();
        let mut points = checked(points)?;
        let (kind, counts) = match ends {
            Ends::Open => ("an open", "4, 7, 10"),
            Ends::Closed => {
                points.extend(points.first().copied());
                ("a closed", "3, 6, 9")
            }
        };
        ensure!(
            points.len() >= 4 && points.len() % 3 == 1,
            "{kind} Bézier spline takes {counts}, ... points, not {count}"
        );
        Self::new(points.array_windows().step_by(3).map(|points| Cubic::bezier(*points)).collect(), ends)
    }

    /// A centripetal Catmull-Rom spline through all of `points`, which does not loop or overshoot where
    /// they are uneven. A point that repeats the one before is skipped. It faces with +Y up.
    ///
    /// # Errors
    /// If a point is not finite, or there are not two different ones.
    pub fn catmull_rom(points: &[Vec3], ends: Ends) -> Result<Self> {
        let mut points = checked(points)?;
        points.dedup();
        if ends == Ends::Closed && points.len() > 1 && points.first() == points.last() {
            points.pop();
        }
        let [first, second, ..] = points[..] else { return Self::new(Vec::new(), ends) };
        let before_last = points[points.len() - 2];
        let last = points[points.len() - 1];
        let padded = match ends {
            Ends::Open => [&[first * 2.0 - second], &points[..], &[last * 2.0 - before_last]].concat(),
            Ends::Closed => [&[last], &points[..], &[first, second]].concat(),
        };
        Self::new(padded.array_windows().map(|points| Cubic::catmull_rom(*points)).collect(), ends)
    }

    fn new(mut segments: Vec<Cubic>, ends: Ends) -> Result<Self> {
        segments.retain(|segment| !segment.is_point());
        ensure!(!segments.is_empty(), "a spline needs at least two different points");
        let table = LengthTable::new(segments);
        ensure!((table.length() as f32).is_finite(), "a spline cannot be {:e} long", table.length());
        let ups = frames::ups(&table, Facing::Up(Vec3::Y), ends).into();
        Ok(Self { table: Arc::new(table), ups, ends })
    }

    /// The same path, sharing its data, with another roll.
    ///
    /// # Errors
    /// If a fixed up has no direction.
    pub fn with_facing(&self, facing: Facing) -> Result<Self> {
        if let Facing::Up(up) = facing {
            ensure!(up.try_normalize().is_some(), "{up} is no direction to be up");
        }
        Ok(Self { ups: frames::ups(&self.table, facing, self.ends).into(), ..self.clone() })
    }

    /// Whether it is open or closed.
    pub fn ends(&self) -> Ends {
        self.ends
    }

    /// Its arc length.
    pub fn length(&self) -> f32 {
        self.exact_length() as f32
    }

    /// The point `distance` along it.
    pub fn position(&self, distance: f32) -> Vec3 {
        self.place(distance.into()).0
    }

    /// The rotation of a body `distance` along it. It turns +Z to the tangent.
    pub fn rotation(&self, distance: f32) -> Quat {
        self.place(distance.into()).1
    }

    pub(super) fn exact_length(&self) -> f64 {
        self.table.length()
    }

    pub(super) fn place(&self, distance: f64) -> (Vec3, Quat) {
        let length = self.exact_length();
        let distance = if self.ends == Ends::Closed { distance.rem_euclid(length) } else { distance };
        // Unlike `clamp`, this takes NaN to the start.
        let (node, share, parameter) =
            self.table.locate(if distance > 0.0 { distance.min(length) } else { 0.0 });
        let cubic = &self.table.segments[self.table.nodes[node].segment];
        let up = self.ups[node].lerp(self.ups[node + 1], share as f32);
        (cubic.position(parameter).as_vec3(), super::facing(cubic.tangent(parameter).as_vec3(), up))
    }
}

fn checked(points: &[Vec3]) -> Result<Vec<DVec3>> {
    for (index, point) in points.iter().enumerate() {
        ensure!(point.is_finite(), "point {index} of a spline is {point}");
    }
    Ok(points.iter().map(|point| point.as_dvec3()).collect())
}
