//! How many agents and particles a frame simulated, posed and drew.

use crate::draw::impostors::ImpostorDraws;
use crate::draw::shadows::ShadowLayout;
use crate::visibility::pose_slots::CullCounts;

/// How much of a frame's crowd and particles reached each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Agents whose clocks ran.
    pub simulated: u64,
    /// Agents that got new skinning matrices.
    pub posed: u64,
    /// Agents drawn for the camera, in any way.
    pub drawn: u64,
    /// Those of them that were impostors.
    pub impostors: u64,
    /// Those of them that compute shaders drew.
    pub rasterised: u64,
    /// Those impostors that would have been meshes with a larger budget.
    pub overflowed: u64,
    /// Agents' triangles submitted to the hardware rasteriser, for the camera and for shadows.
    pub triangles: u64,
    /// Particles alive.
    pub particles: u64,
}

impl Counts {
    /// Adds one chunk, whose character has so many `triangles` at each level.
    pub(super) fn add(&mut self, chunk: &CullCounts, triangles: &[u64], shadows: ShadowLayout) {
        for (level, triangles) in triangles.iter().enumerate() {
            self.posed += u64::from(chunk.posed[level]);
            self.drawn += u64::from(chunk.seen[level]);
            self.triangles +=
                u64::from(chunk.seen[level] + chunk.casting[level] * shadows.cascades) * triangles;
        }
        self.drawn += u64::from(chunk.impostors + chunk.far);
        self.rasterised += u64::from(chunk.far);
        self.impostors += u64::from(chunk.impostors);
        self.overflowed += u64::from(chunk.overflowed);
        let far_casters = (chunk.impostors + chunk.far) * (shadows.cascades - shadows.first_far_cascade());
        self.triangles += u64::from((chunk.impostors + far_casters) * ImpostorDraws::TRIANGLES);
    }
}
