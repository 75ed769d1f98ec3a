//! A camera that flies freely.

use throng::glam::{Vec2, Vec3};

use super::keys::{Key, Keys};
use super::orbit_camera::{LOWEST, Orbit, STEEPEST};

/// How much faster it flies with Shift.
const BOOST: f32 = 4.0;

/// It keeps an orbit, so that either camera starts where the other was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fly {
    pub orbit: Orbit,
    /// In metres a second.
    speed: f32,
}

impl Fly {
    /// It would reach the orbit's target in two seconds.
    pub fn new(orbit: Orbit) -> Self {
        Self { orbit, speed: orbit.distance / 2.0 }
    }

    /// Turns about the eye, as for a drag measured in heights of the window.
    pub fn look(&mut self, drag: Vec2) {
        let eye = self.orbit.eye();
        let orbit = &mut self.orbit;
        orbit.yaw -= drag.x * 1.5;
        orbit.pitch = (orbit.pitch + drag.y * 1.5).clamp(-STEEPEST, STEEPEST);
        orbit.target = eye - orbit.to_eye() * orbit.distance;
    }

    /// Changes its speed by so many notches of a wheel.
    pub fn change_speed(&mut self, notches: f32) {
        self.speed = (self.speed * 1.25_f32.powf(notches)).clamp(0.1, 2000.0);
    }

    /// W and S go along the line of sight, A and D sideways, Q and E down and up.
    pub fn advance(&mut self, keys: &Keys, seconds: f32) {
        let axis = |less, more| keys.axis(Key::Char(less), Key::Char(more));
        let ahead = -self.orbit.to_eye();
        let way = ahead * axis('s', 'w')
            + ahead.cross(Vec3::Y).normalize() * axis('a', 'd')
            + Vec3::Y * axis('q', 'e');
        let step =
            way.normalize_or_zero() * self.speed * if keys.held(Key::Shift) { BOOST } else { 1.0 } * seconds;
        let room = (self.orbit.eye().y - LOWEST).max(0.0);
        self.orbit.target += step.with_y(step.y.max(-room));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_turns_on_the_spot_flies_where_it_looks_and_stays_above_the_ground() {
        let mut fly = Fly::new(Orbit { target: Vec3::Y * 2.0, yaw: 0.0, pitch: 0.0, distance: 10.0 });
        let is_at = |fly: Fly, eye: [f32; 3]| fly.orbit.eye().abs_diff_eq(eye.into(), 1e-4);
        let hold = |fly: &mut Fly, key| {
            let mut keys = Keys::default();
            keys.press(Key::Char(key));
            fly.advance(&keys, 1.0);
        };
        // A quarter turn to the right.
        fly.look(Vec2::X * std::f32::consts::FRAC_PI_2 / 1.5);
        assert!(is_at(fly, [0.0, 2.0, 10.0]), "{fly:?}");
        for (key, eye) in [('w', [5.0, 2.0, 10.0]), ('d', [5.0, 2.0, 15.0]), ('q', [5.0, LOWEST, 15.0])] {
            hold(&mut fly, key);
            assert!(is_at(fly, eye), "{key}: {fly:?}");
        }
    }
}
