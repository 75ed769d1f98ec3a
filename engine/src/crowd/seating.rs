//! Gives the agents that are drawn their slots in the pool, and lists them: the CPU's `cull.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::Instance;
use super::classify::Verdict;
use super::rules::Rules;
use crate::anim::MAX_LEVELS;
use crate::profile::zone;

/// What became of a pool's agents in one frame, level by level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tally {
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

/// A slot, and the generation and level that its matrices are for.
#[derive(Clone, Copy, Debug)]
struct Seat {
    slot: u32,
    posed_as: (u32, u8),
}

/// An agent that has a slot this frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seated {
    pub agent: u32,
    pub slot: u32,
    pub verdict: Verdict,
}

#[derive(Debug, Default)]
pub(crate) struct Seating {
    seats: Vec<Option<Seat>>,
    free: Vec<u32>,
    /// For each slot ever handed out, the agent and level to pose into it this frame.
    pub due: Vec<Option<(u32, u8)>>,
    /// By level.
    pub seated: [Vec<Seated>; MAX_LEVELS],
    pub impostors: Vec<u32>,
    pub far: Vec<u32>,
}

impl Seating {
    pub fn update(&mut self, rules: &Rules, agents: &[Instance], verdicts: &[Verdict]) -> Tally {
        zone!("seat");
        let bins = bins_that_fit(rules, verdicts);
        let gets_slot = |verdict: &Verdict| verdict.wants_slot() && verdict.bin() < bins;
        let gone = self.seats.drain(agents.len().min(self.seats.len())..);
        self.free.extend(gone.flatten().map(|seat| seat.slot));
        self.seats.resize(agents.len(), None);
        for (seat, verdict) in self.seats.iter_mut().zip(verdicts) {
            self.free.extend(seat.take_if(|_| !gets_slot(verdict)).map(|seat| seat.slot));
        }

        self.due.fill(None);
        self.seated.iter_mut().for_each(Vec::clear);
        self.impostors.clear();
        self.far.clear();
        let mut tally = Tally::default();
        for (((agent, instance), verdict), seat) in (0_u32..).zip(agents).zip(verdicts).zip(&mut self.seats) {
            if !gets_slot(verdict) {
                if verdict.seen() && verdict.level() == Verdict::FAR as usize {
                    self.far.push(agent);
                } else if verdict.seen() {
                    self.impostors.push(agent);
                    tally.overflowed += u32::from(verdict.wants_slot());
                }
                continue;
            }
            let level = verdict.level();
            let posed_as = (instance.base, level as u8);
            let stale = seat.is_none_or(|seat| seat.posed_as != posed_as);
            let slot = seat.map(|seat| seat.slot).or_else(|| self.free.pop()).unwrap_or_else(|| {
                self.due.push(None);
                self.due.len() as u32 - 1
            });
            *seat = Some(Seat { slot, posed_as });
            if stale || agent.wrapping_add(rules.frame) & rules.levels[level].period_mask == 0 {
                self.due[slot as usize] = Some((agent, level as u8));
                tally.posed[level] += 1;
            }
            self.seated[level].push(Seated { agent, slot, verdict: *verdict });
            tally.seen[level] += u32::from(verdict.seen());
            tally.casting[level] += u32::from(verdict.casts());
            tally.skinned[level] += u32::from(rules.vertex_budget > 0);
        }
        Tally { impostors: self.impostors.len() as u32, far: self.far.len() as u32, ..tally }
    }
}

/// How many of the nearest distance bins the pool and the skinned vertices have room for.
fn bins_that_fit(rules: &Rules, verdicts: &[Verdict]) -> usize {
    let mut demand = [(0, 0); Verdict::BINS as usize];
    for verdict in verdicts.iter().filter(|verdict| verdict.wants_slot()) {
        let (agents, cost) = &mut demand[verdict.bin()];
        *agents += 1;
        *cost += rules.levels[verdict.level()].cost;
    }
    let (mut agents, mut cost) = (0, 0);
    let fits = |bin: &&(u32, u32)| {
        (agents, cost) = (agents + bin.0, cost + bin.1);
        agents <= rules.slots && cost <= rules.vertex_budget
    };
    demand.iter().take_while(fits).count()
}
