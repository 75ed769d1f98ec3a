//! The path of a foot through a cycle of a gait: rolling over the ground, then swinging forward.

use throng::glam::{Vec4, vec3, vec4};

use super::pose::{Foot, turn};
use super::skeleton::{ANKLE, BALL, HEEL};

/// What a left foot does. A phase is a fraction of the cycle, from the strike of that foot's heel.
pub struct FootPath {
    /// How far the ground moves in a cycle.
    pub length: f32,
    /// The x of the ankle.
    pub track: f32,
    /// The z of the ankle at the strike, were the foot flat.
    pub reach: f32,
    /// How far the toes point outward.
    pub yaw: f32,
    /// How far the toes point up at the strike.
    pub strike_pitch: f32,
    /// How far the heel has lifted when the toes leave.
    pub push_pitch: f32,
    /// The phase at which the sole comes down.
    pub flat: f32,
    /// The phase at which the heel starts to lift.
    pub heel_off: f32,
    /// The phase at which the toes leave.
    pub toe_off: f32,
    /// What the swing passes through: a phase; the ankle's y and z, the pitch, and the toes' bend.
    pub swing: [(f32, Vec4); 3],
}

/// The part of the ground's speed that a foot has matched when it lands. To match it all, the foot
/// would first have to overshoot further than the leg reaches.
const LANDING_SPEED: f32 = 0.3;

/// How fast the ankle falls as it lands, in metres a cycle. A level approach would scuff the heel.
const LANDING_DESCENT: f32 = 0.3;

/// A foot on the ground, whose ankle would be at `x` and `z` if it lay flat. It pivots on its heel for
/// a negative `pitch` and on its ball for a positive one, so whatever touches the ground stays still.
pub fn planted(x: f32, z: f32, pitch: f32, yaw: f32) -> Foot {
    let pivot = if pitch < 0.0 { HEEL } else { BALL };
    let ankle = vec3(x, ANKLE.y, z) + turn(0.0, yaw, 0.0) * pivot - turn(pitch, yaw, 0.0) * pivot;
    Foot { ankle, pitch, yaw, toes: pitch.max(0.0) }
}

impl FootPath {
    pub fn foot(&self, phase: f32) -> Foot {
        let phase = phase.rem_euclid(1.0);
        if phase <= self.toe_off { self.stance(phase) } else { self.swing(phase) }
    }

    fn stance(&self, phase: f32) -> Foot {
        let landing = (1.0 - phase / self.flat).max(0.0);
        let pushing = ((phase - self.heel_off) / (self.toe_off - self.heel_off)).max(0.0);
        let pitch = self.push_pitch * pushing.powi(2) - self.strike_pitch * landing.powf(1.5);
        planted(self.track, self.reach - self.length * phase, pitch, self.yaw)
    }

    /// A Catmull-Rom spline that leaves the stance at the stance's own velocity.
    fn swing(&self, phase: f32) -> Foot {
        const STEP: f32 = 1e-3;
        let state = |phase| {
            let foot = self.stance(phase);
            vec4(foot.ankle.y, foot.ankle.z, foot.pitch, foot.toes)
        };
        let [first, second, third] = self.swing;
        let keys = [(self.toe_off, state(self.toe_off)), first, second, third, (1.0, state(0.0))];
        let phases = keys.map(|(phase, _)| phase);
        let values = keys.map(|(_, value)| value);
        let slope = |key: usize| match key {
            0 => ((values[0] - state(self.toe_off - STEP)) / STEP).with_w(0.0),
            4 => vec4(-LANDING_DESCENT, -LANDING_SPEED * self.length, 0.0, 0.0),
            _ => (values[key + 1] - values[key - 1]) / (phases[key + 1] - phases[key - 1]),
        };

        let key = self.swing.iter().filter(|(start, _)| *start <= phase).count();
        let (start, from) = keys[key];
        let (end, to) = keys[key + 1];
        let span = end - start;
        let t = (phase - start) / (end - start);
        let bow = (slope(key) * (1.0 - t) - slope(key + 1) * t) * span * t * (1.0 - t);
        let [y, z, pitch, toes] = (from.lerp(to, t * t * (3.0 - 2.0 * t)) + bow).to_array();

        let [leaving, landing] = [self.toe_off, 0.0].map(|phase| self.stance(phase).ankle.x);
        let x = leaving + (landing - leaving) * (phase - self.toe_off) / (1.0 - self.toe_off);
        Foot { ankle: vec3(x, y, z), pitch, yaw: self.yaw, toes }
    }
}
