//! Which births get which slots, where an emitter is not a ring.
//!
//! After a step's update, a slot is *idle* if it was empty before the step and *freed* if its particle
//! died in it. An entity's idle slots are ranked first and its freed ones after them, each from the
//! lowest up. The births that are admitted take them in that order.

use std::ops::Range;

use crate::particles::effect::rules::SLOT_GROUP;

const GROUP: usize = SLOT_GROUP as usize;

/// A bit for each slot of a group: the idle, and the freed.
pub(crate) type GroupMasks = [u64; 2];

/// Which of an entity's births in one step get a slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Admission {
    /// How many do.
    pub count: u32,
    idle: u32,
    /// From the birth of one freed slot to that of the next, with 32 bits of fraction.
    spacing: u64,
}

impl Admission {
    /// The first births take the idle slots. If the freed ones are too few for the rest, they go to
    /// births that are spread evenly over the rest, so that the stream thins out without gaps.
    pub fn new(births: u32, [idle, freed]: [u32; 2]) -> Self {
        let crowded = births > idle + freed && freed > 0;
        let spacing = if crowded { (u64::from(births - idle) << 32) / u64::from(freed) } else { 1 << 32 };
        Self { count: births.min(idle + freed), idle, spacing }
    }

    /// The birth that takes the slot of `rank`.
    fn birth(&self, rank: u32) -> u32 {
        match rank.checked_sub(self.idle) {
            Some(later) => self.idle + ((u64::from(later) * self.spacing) >> 32) as u32,
            None => rank,
        }
    }
}

/// The free slots of one batch.
#[derive(Debug, Default)]
pub(crate) struct Vacancies {
    masks: Vec<GroupMasks>,
    /// One for each entity that has births and slots in the batch.
    shares: Vec<Share>,
}

#[derive(Debug)]
struct Share {
    member: usize,
    groups: Range<usize>,
    /// Of the idle and the freed.
    counts: [u32; 2],
    /// The same for the entity's earlier batches.
    earlier: [u32; 2],
}

impl Vacancies {
    /// Forgets all, and keeps the memory.
    pub fn clear(&mut self) {
        self.masks.clear();
        self.shares.clear();
    }

    /// Notes an entity's `slots` of the batch, of which only the first `usable` are within its capacity.
    /// `survey` fills in their masks.
    pub fn add(
        &mut self,
        member: usize,
        slots: Range<usize>,
        usable: usize,
        survey: impl FnOnce(&mut [GroupMasks]),
    ) {
        let groups = slots.start / GROUP..slots.end / GROUP;
        self.masks.resize(groups.end, [0; 2]);
        let masks = &mut self.masks[groups.clone()];
        survey(masks);
        for (group, [idle, _]) in masks.iter_mut().enumerate().skip(usable / GROUP) {
            *idle &= (1 << usable.saturating_sub(group * GROUP)) - 1;
        }
        let counts = [0, 1].map(|kind| masks.iter().map(|masks| masks[kind].count_ones()).sum());
        self.shares.push(Share { member, groups, counts, earlier: [0; 2] });
    }

    /// Adds its counts to each entity's `totals`. The batches must take their turns in order.
    pub fn count_into(&mut self, totals: &mut [[u32; 2]]) {
        for share in &mut self.shares {
            share.earlier = totals[share.member];
            totals[share.member] = [0, 1].map(|kind| share.earlier[kind] + share.counts[kind]);
        }
    }

    /// The slots of the batch that the entity's births take, each with its birth, in the order of those.
    pub fn places(&self, member: usize, admission: Admission) -> impl Iterator<Item = (usize, u32)> {
        let found = self.shares.binary_search_by_key(&member, |share| share.member).ok();
        let kinds = found.into_iter().flat_map(|index| [0, 1].map(|kind| (&self.shares[index], kind)));
        kinds.flat_map(move |(share, kind)| {
            let first = share.earlier[kind] + kind as u32 * admission.idle;
            let ranks = first..admission.count.min(first + share.counts[kind]);
            let slots = share
                .groups
                .clone()
                .flat_map(move |group| set_bits(self.masks[group][kind]).map(move |bit| group * GROUP + bit));
            ranks.zip(slots).map(move |(rank, slot)| (slot, admission.birth(rank)))
        })
    }
}

#[inline]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}
