//! The constants that the CPU's kernels share with the shaders.

use crate::particles::clock::TICKS_PER_SECOND;

/// Declares constants that the shaders share, and lists them for the test that compares the two.
macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)+) => {
        $($(#[$doc])* pub(crate) const $name: u32 = $value;)+
        #[cfg(test)]
        pub(crate) const CODES: &[(&str, u32)] = &[$((stringify!($name), $name)),+];
    };
}

codes! {
    SHAPE_SPHERE = 0;
    SHAPE_CONE = 1;
    SHAPE_BOX = 2;
    SHAPE_DISC = 3;
    SHAPE_SURFACE = 4;

    FIELD_ATTRACTOR = 1;
    FIELD_VORTEX = 2;
    FIELD_CURL = 4;

    SOLID_PLANE = 1;
    SOLID_CAPSULE = 2;
    SOLID_BOX = 4;

    HAS_BODY = 1;
    HAS_MASS_RANGE = 2;
    HAS_SPRING = 4;
    /// A sub-emitter waits for this one's deaths.
    HAS_DEATH_EVENTS = 8;
    /// A sub-emitter waits for this one's collisions.
    HAS_HIT_EVENTS = 16;
    /// Its births follow events: a parent's, or strikes.
    HAS_PARENT = 32;
    /// Births look for free slots. Without this they take the slots in turn, as a ring, which the
    /// schedule has shown to be free in time.
    HAS_SLOT_SEARCH = 64;
    /// It is a ribbon that is no ring, so each particle stores the slot of the one born before it.
    HAS_LINKS = 128;
    /// An obstacle follows the entity.
    HAS_ATTACHED = 256;
    /// An obstacle is the ground.
    HAS_TERRAIN = 512;
    /// Its events are the crowd's: strikes, or clip events.
    HAS_STRIKES = 1024;
    /// A formula is worked out for each particle.
    HAS_FORMULAS = 2048;
    HAS_KILL_FORMULA = 4096;
    /// Each entity has built-in forces of its own, among its values.
    HAS_VARYING_FORCES = 8192;
    /// Two obstacles stand for the walls that are near each particle.
    HAS_WALLS = 16384;
    /// One stands for the agent that it meets.
    HAS_CROWD = 32768;
    /// Its collisions go back to the program.
    HAS_REPORTS = 65536;
    /// Either of these has each collision noted.
    NOTES_HITS = HAS_HIT_EVENTS | HAS_REPORTS;

    /// What a hit has for its agent, if it was with something else.
    NO_AGENT = u32::MAX;
    /// The collisions of one emitter that the device can report in a frame.
    MOST_HITS = 1 << 14;
    /// Walls and agents are looked for at most so many cells from the start of a move.
    FARTHEST_CELLS = 8;

    /// The words of an entity's values that precede its fields: gravity, drag, push, stiffness and anchor.
    FORCE_WORDS = 11;
    /// Formulas see only so many of an id's bits, which a float holds exactly.
    ID_MASK = 0x00ff_ffff;

    // Each of a particle's random numbers. Those that are vectors take three in a row.
    STREAM_LIFE = 0;
    STREAM_MASS = 1;
    STREAM_SIZE = 2;
    STREAM_SPEED = 3;
    STREAM_SPIN = 4;
    STREAM_PLACE = 5;
    STREAM_HEADING = 8;
    STREAM_ATTITUDE = 11;
    STREAM_SPIN_AXIS = 14;

    /// The step between the numbers of a sequence: 2^32 over the golden ratio.
    GOLDEN = 0x9e37_79b9;
    /// Newton steps towards a curved obstacle. A plane needs one.
    SWEEP_STEPS = 3;
    /// The most contacts that are worked out for one move among several obstacles. A particle that needs
    /// more waits at the last of them for the next move.
    MOST_TURNS = 12;
    /// A point bounces at only so many of them, so that it settles in a crease before they run out.
    ELASTIC_TURNS = 8;
    /// The longest part of a step for a rigid body: 1/240 s.
    BODY_TICKS = TICKS_PER_SECOND / 240;
    /// Deaths or collisions of one emitter in one step that can have children: 128 MiB of them.
    MOST_EVENTS = 1 << 22;
}
