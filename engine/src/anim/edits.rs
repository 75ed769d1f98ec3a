//! Changes to a sampled pose, such as inverse kinematics: the side table that the pose kernels read.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::Layers;

/// One change to an agent's local transforms, in its model's space. Joints are indices into
/// [`Rig::joints`](super::rig::Rig::joints), and one that a level of detail lacks voids the edit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Edit {
    /// A limb's root, middle and tip, each below the last. The other kinds have one joint three times.
    pub joints: [u32; 3],
    pub kind: u32,
    /// The point to reach or to look at.
    pub aim: Vec3,
    pub weight: f32,
    /// Already weighted. For a turn, in the joint's own frame; for a limb's tip, in the model's.
    pub rotation: Quat,
    /// Unit. Where a limb's middle points; what the joint of a look points with, in its own frame.
    pub axis: Vec3,
    /// Of the angle that a look may turn by.
    pub cosine: f32,
    /// Where a limb usually points: unit, and square to `axis`.
    pub usual: Vec3,
    /// Of that angle. For a limb, one if `aim` counts from where its tip is, else zero.
    pub sine: f32,
}

impl Edit {
    pub const TURN: u32 = 0;
    pub const LOOK: u32 = 1;
    pub const LIMB: u32 = 2;
    /// A limb whose tip keeps its orientation, turned by `rotation`.
    pub const LIMB_AND_TIP: u32 = 3;

    /// The most for one agent.
    pub const MOST: usize = 255;

    /// A look fades out as one plus the cosine to its target falls from this to zero: from 150 degrees on.
    pub const BEHIND: f32 = 0.134;
    /// A straight limb is taken to bend towards its pole by this share of its upper bone.
    pub const NUDGE: f32 = 0.1;
    /// How soon a limb that leaves its pole's axis bends exactly in the pole's plane.
    pub const POLE_GRIP: f32 = 4.0;
    /// A vector with a smaller squared length has no direction, and a matrix with a smaller determinant no inverse.
    pub const TINY: f32 = 1e-30;

    pub fn turn(joint: u32, rotation: Quat) -> Self {
        Self { joints: [joint; 3], kind: Self::TURN, weight: 1.0, rotation, ..Default::default() }
    }
}

/// The edits of [`AGENTS`](Self::AGENTS) consecutive agents.
#[derive(Clone, Debug, Default)]
pub(crate) struct EditPage {
    /// Where each agent's edits end, up to the last agent that has any.
    ends: Vec<u32>,
    pub edits: Vec<Edit>,
}

impl EditPage {
    pub const AGENTS: usize = 1024;

    pub fn clear(&mut self) {
        self.ends.clear();
        self.edits.clear();
    }

    /// Gives an agent the edits that `fill` appends, or none if it fails. Agents come in rising order.
    pub fn append<E>(
        &mut self,
        agent: usize,
        fill: impl FnOnce(&mut Vec<Edit>) -> Result<(), E>,
    ) -> Result<(), E> {
        let start = self.edits.len();
        fill(&mut self.edits).inspect_err(|_| self.edits.truncate(start))?;
        self.ends.resize(agent % Self::AGENTS, start as u32);
        self.ends.push(self.edits.len() as u32);
        Ok(())
    }

    #[inline]
    fn of(&self, agent: usize) -> &[Edit] {
        let Some(end) = self.ends.get(agent) else { return &[] };
        &self.edits[agent.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..*end as usize]
    }
}

/// All that shapes one agent's pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stance<'a> {
    pub layers: &'a Layers,
    pub edits: &'a [Edit],
}

/// The same for many agents. Plain layers convert to it.
#[derive(Clone, Copy, Debug)]
pub struct Stances<'a> {
    pub(crate) layers: &'a [Layers],
    /// May end early.
    pages: &'a [EditPage],
    /// The number in `pages` of the first agent.
    first: usize,
}

impl<'a> Stances<'a> {
    pub(crate) fn new(layers: &'a [Layers], pages: &'a [EditPage]) -> Self {
        Self { layers, pages, first: 0 }
    }

    /// Some of the agents.
    #[must_use]
    pub fn slice(self, agents: Range<usize>) -> Self {
        Self { first: self.first + agents.start, layers: &self.layers[agents], ..self }
    }

    #[inline]
    pub(crate) fn get(self, agent: usize) -> Stance<'a> {
        let number = self.first + agent;
        let page = self.pages.get(number / EditPage::AGENTS);
        Stance {
            layers: &self.layers[agent],
            edits: page.map_or(&[], |page| page.of(number % EditPage::AGENTS)),
        }
    }

    /// From agent `first` on.
    #[inline]
    pub(crate) fn iter_from(self, first: usize) -> impl Iterator<Item = Stance<'a>> {
        (first..self.layers.len()).map(move |agent| self.get(agent))
    }

    /// False only if no agent has an edit.
    #[cfg(feature = "gpu")]
    pub(crate) fn may_have_edits(self) -> bool {
        self.pages.iter().any(|page| !page.edits.is_empty())
    }
}

impl<'a, T: AsRef<[Layers]> + ?Sized> From<&'a T> for Stances<'a> {
    fn from(layers: &'a T) -> Self {
        Self::new(layers.as_ref(), &[])
    }
}
