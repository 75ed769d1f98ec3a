//! One cubic Bézier segment, in double precision.

use glam::DVec3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cubic {
    start: DVec3,
    /// From each control point to the next.
    legs: [DVec3; 3],
}

impl Cubic {
    pub fn bezier([a, b, c, d]: [DVec3; 4]) -> Self {
        Self { start: a, legs: [b - a, c - b, d - c] }
    }

    /// The stretch between the middle two points, of which no two neighbours coincide. Knots are
    /// spaced by the square root of distance, which keeps loops and cusps out of a segment (Yuksel,
    /// Schaefer and Keyser, 2011).
    pub fn catmull_rom([a, b, c, d]: [DVec3; 4]) -> Self {
        let span = |chord: DVec3| chord.length().sqrt();
        let handle = |before: DVec3, after: DVec3| {
            let early = span(before);
            let late = span(after);
            (before * (late / early) + after * (early / late)) / (early + late) * span(c - b) / 3.0
        };
        Self::bezier([b, b + handle(b - a, c - b), c - handle(c - b, d - c), c])
    }

    pub fn is_point(&self) -> bool {
        self.legs == [DVec3::ZERO; 3]
    }

    pub fn position(&self, u: f64) -> DVec3 {
        let [a, b, c] = self.legs;
        let v = 1.0 - u;
        self.start + a * (1.0 - v * v * v) + b * (u * u * (3.0 - 2.0 * u)) + c * (u * u * u)
    }

    pub fn velocity(&self, u: f64) -> DVec3 {
        let [a, b, c] = self.legs;
        let v = 1.0 - u;
        (a * (v * v) + b * (2.0 * u * v) + c * (u * u)) * 3.0
    }

    /// The unit tangent. Where the parameter stalls, as when a handle lies on its end, the one just beside.
    pub fn tangent(&self, u: f64) -> DVec3 {
        let beside = || self.velocity(u + 1e-6_f64.copysign(0.5 - u)).normalize_or(DVec3::Z);
        self.velocity(u).try_normalize().unwrap_or_else(beside)
    }

    /// The part of the second derivative that turns the tangent: it points along the Frenet normal.
    pub fn bend(&self, u: f64) -> DVec3 {
        let [a, b, c] = self.legs;
        (((b - a) * (1.0 - u) + (c - b) * u) * 6.0).reject_from_normalized(self.tangent(u))
    }

    /// The arc length between two parameters, by three-point Gauss-Legendre quadrature.
    pub fn length(&self, from: f64, to: f64) -> f64 {
        let middle = from.midpoint(to);
        let half = (to - from) / 2.0;
        let speed = |offset: f64| self.velocity(middle + offset * half * 0.6_f64.sqrt()).length();
        (5.0 * (speed(-1.0) + speed(1.0)) + 8.0 * speed(0.0)) / 9.0 * half
    }

    /// The parameter in `from..=to`, a stretch `whole` long, that is `distance` past `from`.
    pub fn parameter(&self, from: f64, to: f64, whole: f64, distance: f64) -> f64 {
        let mut low = from;
        let mut high = to;
        let mut u = from + (to - from) * (distance / whole);
        for _ in 0..40 {
            let excess = self.length(from, u) - distance;
            if excess.abs() <= whole * 1e-7 {
                break;
            }
            *(if excess > 0.0 { &mut high } else { &mut low }) = u;
            // Newton's step, unless a stalling parameter throws it out of the bracket.
            let next = u - excess / self.velocity(u).length();
            u = if low < next && next < high { next } else { low.midpoint(high) };
        }
        u
    }
}
