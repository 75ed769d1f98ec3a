//! The constants of steering, tuned on the circle swap, on crossing streams, and on measured
//! corridors and doors. `steering/tuning.wgsl` has the same.
//!
//! Lengths are in radii and times in seconds, so a crowd behaves alike in any unit.

/// How far away an agent is seen, and the side of a cell, in the largest radius of its size class.
pub const RANGE: f32 = 10.0;
/// Of a cell that holds more, only so many are seen. Packed tight, the smallest of a class are 116 to a cell.
pub const MOST_IN_CELL: u32 = 128;
/// An agent gives way to all larger ones, and to so many smaller classes. It would touch those of the
/// next before it saw them, so they alone give way.
pub const SMALLER_CLASSES_SEEN: u32 = 2;
/// Between the cells that two classes have at one place. It is a prime, so that their crowds seldom share cells.
pub const CLASS_STRIDE: u32 = 1_299_709;
/// The longest step; a longer one is cut up.
pub const LONGEST_STEP: f32 = 1.0 / 30.0;

/// Agents plan as if they were this much larger.
pub const COMFORT: f32 = 1.2;
/// A collision that is farther off is ignored.
pub const HORIZON: f32 = 4.0;
/// Added to the time to a collision, so that the force stays finite.
pub const REACTION: f32 = 0.25;
/// The share of the closing speed that is shed in the time to a collision.
pub const AVOIDANCE: f32 = 2.0;
/// How much of that goes to the right. Without it, two who meet head-on would only stop.
pub const KEEP_RIGHT: f32 = 1.0;
/// Agents are pushed apart from this share of their radii on, and by this share of the overlap a second.
pub const TOUCH: f32 = 1.13;
pub const PUSH: f32 = 20.0;
/// The speed that one loses for each unit that it is pushed back.
pub const YIELDING: f32 = 3.0;
/// An agent wants half its speed when its overlaps add up to its radius over this.
pub const SQUEEZE: f32 = 2.0;
/// An agent weighs those within `CROWD_REACH` of the point `CROWD_AHEAD` in front of it. The weight falls from one there to
/// zero at that reach, which leaves out the agent itself. It wants half its speed when the weights add up to `CROWD_HALVING`.
pub const CROWD_AHEAD: f32 = 5.5;
pub const CROWD_REACH: f32 = 4.4;
pub const CROWD_HALVING: f32 = 2.05;
/// The fastest that pushes move an agent.
pub const MOST_PUSH: f32 = 10.0;

/// The time in which an agent makes up the difference to the velocity that it wants.
pub const RELAXATION: f32 = 0.5;
pub const MOST_ACCELERATION: f32 = 25.0;
/// It may go this much faster than it wants to; and one that stands may step aside at this speed.
pub const HURRY: f32 = 1.2;
pub const SIDESTEP: f32 = 2.0;
/// It slows down when its goal is this many seconds away.
pub const BRAKING: f32 = 1.5;
/// It aims this far ahead on a route.
pub const LOOK_AHEAD: f32 = 6.0;

/// A chaser looks at so many agents of the whole flock in each step, besides its neighbours.
pub const CHASE_SAMPLES: u32 = 4;

/// A strike reaches this far from the middle of the one who strikes.
pub const STRIKE_REACH: f32 = 5.0;

/// In radians a second; and the share of the angle left that it turns by in a second.
pub const MOST_TURNING: f32 = 4.0;
pub const TURNING: f32 = 6.0;
/// How fast the pace of its legs follows its speed, a second.
pub const PACING: f32 = 15.0;
