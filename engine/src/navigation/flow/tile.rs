//! One tile of a field while it is solved.

use crate::navigation::grid::TILE;

/// The cost of a node that cannot be entered. Its square is finite, and a step of it passes `UNREACHED`.
pub const BLOCKED: f32 = 1e16;
/// A value is unsupported once its neighbours give this many times as much.
pub const UNSUPPORTED: f32 = 1.000_001;

/// A tile with the ring of nodes around it.
pub(super) const SIDE: usize = TILE + 2;

/// The two phases of bringing a field up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// Values that their neighbours no longer support become unreached.
    Raise,
    /// Values fall to what their neighbours give.
    Lower,
}

pub(super) struct Tile {
    /// With the ring. None is negative.
    pub values: [[f32; SIDE]; SIDE],
    /// Of crossing each node. A seed is blocked, so that it is never lowered.
    pub costs: [[f32; TILE]; TILE],
    /// A node is raised if its neighbours give more than this.
    pub limits: [[f32; TILE]; TILE],
}
