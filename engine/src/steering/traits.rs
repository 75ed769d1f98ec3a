//! An agent's mass, its team and its kind of goal, in one word.

use bytemuck::{Pod, Zeroable};

use crate::Result;
use crate::base::error::ensure;

/// Zero is an agent of mass one, without a team or a goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Traits(u32);

impl Traits {
    /// The bits of its team.
    pub(crate) const TEAM: u32 = 31;
    pub(crate) const HOLDS: u32 = 1 << 5;
    /// Its goal is the nearest agent of another team, or a point in the world.
    pub(crate) const CHASES: u32 = 1 << 6;
    pub(crate) const HAS_POINT: u32 = 1 << 7;
    /// The upper bits of its inverse mass, XOR those of one.
    pub(crate) const MASS: u32 = 0xffff_0000;
    /// All that does not depend on its goal.
    pub(crate) const OF_AGENT: u32 = Self::TEAM | Self::HOLDS | Self::MASS;

    /// The values have been checked.
    pub(crate) fn new(mass: f32, team: u8, holds: bool) -> Self {
        let mass = (mass.recip().to_bits() ^ 1_f32.to_bits()) & Self::MASS;
        Self(mass | u32::from(team) & Self::TEAM | if holds { Self::HOLDS } else { 0 })
    }

    #[inline]
    pub(crate) fn check(mass: f32, team: u8) -> Result<()> {
        ensure!(
            (1e-6..=1e6).contains(&mass),
            "a steered agent has the mass {mass}, not from 0.000001 to a million"
        );
        ensure!(
            u32::from(team) <= Self::TEAM,
            "a steered agent has the team {team}, not from 0 to {}",
            Self::TEAM
        );
        Ok(())
    }

    /// Takes the bits of `mask` from `other`.
    pub(crate) fn replace(&mut self, mask: u32, other: Self) {
        self.0 = self.0 & !mask | other.0 & mask;
    }

    /// `flags` is its kind of goal, or zero.
    pub(crate) fn set_goal(&mut self, flags: u32) {
        self.replace(Self::CHASES | Self::HAS_POINT, Self(flags));
    }

    #[inline(always)]
    pub(crate) fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    #[inline(always)]
    pub(crate) fn team(self) -> u32 {
        self.0 & Self::TEAM
    }

    /// Whether a chaser with these traits goes for an agent with the `other`.
    #[inline(always)]
    pub(crate) fn is_against(self, other: Self) -> bool {
        other.team() != 0 && other.team() != self.team()
    }

    /// Zero for one that holds its ground.
    #[inline(always)]
    pub(crate) fn inverse_mass(self) -> f32 {
        if self.has(Self::HOLDS) { 0.0 } else { f32::from_bits(self.0 & Self::MASS ^ 1_f32.to_bits()) }
    }
}

/// How much of the giving way one of a pair does, from their inverse masses. Equals do one each.
#[inline(always)]
pub(super) fn share(own: f32, other: f32) -> f32 {
    2.0 * own / (own + other).max(1e-30)
}
