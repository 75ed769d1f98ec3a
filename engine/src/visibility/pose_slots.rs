//! Gives the agents that are drawn their slots in the pool, and lists them: the CPU's `cull/agents.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::cull::Visibility;
use super::rules::CullRules;
use crate::agents::Instance;
use crate::base::slots::Slots;
use crate::character::MAX_LEVELS;
use crate::profile::zone;

/// What became of a pool's agents in one frame, level by level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CullCounts {
    pub seen: [u32; MAX_LEVELS],
    pub casting: [u32; MAX_LEVELS],
    pub posed: [u32; MAX_LEVELS],
    pub skinned: [u32; MAX_LEVELS],
    pub impostors: u32,
    /// Impostors that would be meshes if the pool had room.
    pub overflowed: u32,
    /// Agents for the compute rasteriser.
    pub far: u32,
}

/// A slot of the pool, and the generation and level that its matrices are for.
#[derive(Clone, Copy, Debug)]
struct PoseSlot {
    slot: u32,
    posed_as: (u32, u8),
}

/// An agent that has a pose slot this frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlottedAgent {
    pub agent: u32,
    pub slot: u32,
    pub visibility: Visibility,
}

#[derive(Debug, Default)]
pub(crate) struct PoseSlots {
    /// By agent.
    held: Vec<Option<PoseSlot>>,
    slots: Slots,
    /// For each slot ever handed out, the agent and level to pose into it this frame.
    pub due: Vec<Option<(u32, u8)>>,
    /// By level.
    pub slotted: [Vec<SlottedAgent>; MAX_LEVELS],
    pub impostors: Vec<u32>,
    pub far: Vec<u32>,
}

impl PoseSlots {
    pub fn update(
        &mut self,
        rules: &CullRules,
        agents: &[Instance],
        visibilities: &[Visibility],
    ) -> CullCounts {
        zone!(Cull, "pose slots");
        let bins = bins_that_fit(rules, visibilities);
        let gets_slot = |visibility: &Visibility| visibility.wants_slot() && visibility.bin() < bins;
        for gone in self.held.drain(agents.len().min(self.held.len())..).flatten() {
            self.slots.give_back(gone.slot);
        }
        self.held.resize(agents.len(), None);
        for (held, visibility) in self.held.iter_mut().zip(visibilities) {
            if let Some(released) = held.take_if(|_| !gets_slot(visibility)) {
                self.slots.give_back(released.slot);
            }
        }

        self.due.fill(None);
        self.slotted.iter_mut().for_each(Vec::clear);
        self.impostors.clear();
        self.far.clear();
        let mut counts = CullCounts::default();
        for (((agent, instance), visibility), held) in
            (0_u32..).zip(agents).zip(visibilities).zip(&mut self.held)
        {
            if !gets_slot(visibility) {
                if visibility.seen() && visibility.level() == Visibility::FAR as usize {
                    self.far.push(agent);
                } else if visibility.seen() {
                    self.impostors.push(agent);
                    counts.overflowed += u32::from(visibility.wants_slot());
                }
                continue;
            }
            let level = visibility.level();
            let posed_as = (instance.base, level as u8);
            let stale = held.is_none_or(|held| held.posed_as != posed_as);
            let slot = held.map_or_else(|| self.slots.take(), |held| held.slot);
            if slot as usize == self.due.len() {
                self.due.push(None);
            }
            *held = Some(PoseSlot { slot, posed_as });
            if stale || agent.wrapping_add(rules.frame) & rules.levels[level].period_mask == 0 {
                self.due[slot as usize] = Some((agent, level as u8));
                counts.posed[level] += 1;
            }
            self.slotted[level].push(SlottedAgent { agent, slot, visibility: *visibility });
            counts.seen[level] += u32::from(visibility.seen());
            counts.casting[level] += u32::from(visibility.casts());
            counts.skinned[level] += u32::from(rules.vertex_budget > 0);
        }
        CullCounts { impostors: self.impostors.len() as u32, far: self.far.len() as u32, ..counts }
    }
}

/// How many of the nearest distance bins the pool and the skinned vertices have room for.
fn bins_that_fit(rules: &CullRules, visibilities: &[Visibility]) -> usize {
    #[derive(Clone, Copy, Default)]
    struct Demand {
        agents: u32,
        cost: u32,
    }

    let mut bins = [Demand::default(); Visibility::BINS as usize];
    for visibility in visibilities.iter().filter(|visibility| visibility.wants_slot()) {
        let bin = &mut bins[visibility.bin()];
        bin.agents += 1;
        bin.cost += rules.levels[visibility.level()].cost;
    }
    let mut total = Demand::default();
    let fits = |bin: &&Demand| {
        total.agents += bin.agents;
        total.cost += bin.cost;
        total.agents <= rules.slots && total.cost <= rules.vertex_budget
    };
    bins.iter().take_while(fits).count()
}
