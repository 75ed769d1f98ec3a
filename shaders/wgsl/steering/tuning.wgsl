// The constants of steering/tuning.rs, which explains them. A test holds the two together.

const RANGE: f32 = 10.0;
const MOST_IN_CELL: u32 = 128u;
const SMALLER_CLASSES_SEEN: u32 = 2u;
const CLASS_STRIDE: u32 = 1299709u;
const COMFORT: f32 = 1.2;
const HORIZON: f32 = 4.0;
const REACTION: f32 = 0.25;
const AVOIDANCE: f32 = 2.0;
const KEEP_RIGHT: f32 = 1.0;
const TOUCH: f32 = 1.13;
const PUSH: f32 = 20.0;
const YIELDING: f32 = 3.0;
const SQUEEZE: f32 = 3.0;
const MOST_PUSH: f32 = 10.0;
const RELAXATION: f32 = 0.5;
const MOST_ACCELERATION: f32 = 25.0;
const HURRY: f32 = 1.2;
const SIDESTEP: f32 = 2.0;
const BRAKING: f32 = 1.5;
const LOOK_AHEAD: f32 = 6.0;
const MOST_TURNING: f32 = 4.0;
const TURNING: f32 = 6.0;
const PACING: f32 = 15.0;
