//! Queries on their way from the game to the kernels, and back.

use std::collections::HashMap;

use glam::Vec3;
use hecs::Entity;

use crate::Result;
use crate::base::error::ensure;
use crate::base::slots::Move;
use crate::steering::query::Hit;
use crate::steering::records::Body;
use crate::steering::{Answer, Found, Query, QueryId};

/// Of one step's answers: one for each query, and one for each agent that it has room for.
const MOST_RECORDS: u64 = 1 << 20;

/// The queries of one step.
struct Batch {
    step: u64,
    queries: Vec<(QueryId, Query)>,
    /// `None` until the kernels have answered.
    hits: Option<Vec<Hit>>,
}

#[derive(Default)]
pub(crate) struct Queries {
    asked_so_far: u64,
    /// For the next step, and the records that they need.
    asked: Vec<(QueryId, Query)>,
    records: u64,
    batches: Vec<Batch>,
    /// For each step since the oldest batch's: the slots that bodies left, and where each went.
    departures: Vec<(u64, HashMap<u32, u32>)>,
    /// Those that the last step delivered.
    pub answers: Vec<Answer>,
}

impl Queries {
    pub fn ask(&mut self, query: Query) -> Result<QueryId> {
        query.check()?;
        let records = self.records + 1 + u64::from(query.most);
        ensure!(
            records <= MOST_RECORDS,
            "the queries of one step have room for at most {MOST_RECORDS} agents in all"
        );
        self.records = records;
        self.asked_so_far += 1;
        self.asked.push((QueryId(self.asked_so_far), query));
        Ok(QueryId(self.asked_so_far))
    }

    /// Starts the batch of step number `step`, after which the flock's bodies have made these `departures`.
    pub(super) fn take(&mut self, step: u64, departures: impl Iterator<Item = Move>) -> Vec<Query> {
        if !self.batches.is_empty() {
            self.departures.push((step, departures.map(|Move { from, to }| (from, to)).collect()));
        }
        self.records = 0;
        let mut queries = std::mem::take(&mut self.asked);
        let mut first = 0;
        for (_, query) in &mut queries {
            query.first = first;
            first += 1 + query.most;
        }
        let records = queries.iter().map(|(_, query)| *query).collect();
        self.batches.extend((!queries.is_empty()).then_some(Batch { step, queries, hits: None }));
        records
    }

    /// No records at all mean that nothing was found.
    pub fn receive(&mut self, step: u64, hits: Vec<Hit>) {
        if let Some(batch) = self.batches.iter_mut().find(|batch| batch.step == step) {
            batch.hits = Some(hits);
        }
    }

    /// Asks again what a device will never answer.
    pub(super) fn ask_again(&mut self) {
        let lost = self.batches.extract_if(.., |batch| batch.hits.is_none()).flat_map(|batch| batch.queries);
        self.asked.splice(..0, lost);
    }

    /// Makes the answers of what has come. `entity_of` is given a body's present slot.
    pub fn deliver(&mut self, mut entity_of: impl FnMut(u32) -> Option<Entity>) {
        let complete = self.batches.iter().take_while(|batch| batch.hits.is_some()).count();
        for Batch { step, queries, hits } in self.batches.drain(..complete) {
            let hits = hits.unwrap_or_default();
            let since = || self.departures.iter().filter(|(later, _)| *later > step);
            for (id, query) in queries {
                let records = hits.get(query.first as usize..).unwrap_or_default();
                let count = records.first().map_or(0, |head| head.slot);
                let mut listed = Vec::from_iter(records.iter().skip(1).take(count.min(query.most) as usize));
                listed.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.slot.cmp(&b.slot)));
                let found = listed.into_iter().filter_map(|hit| {
                    let slot = since().try_fold(hit.slot, |slot, (_, moved)| follow(slot, moved))?;
                    let position = Vec3::new(hit.x, hit.y, hit.z);
                    let arrived = hit.stretch & Body::ARRIVED != 0;
                    Some(Found { entity: entity_of(slot), position, distance: hit.distance, arrived })
                });
                self.answers.push(Answer { query: id, step, found: found.collect(), count });
            }
        }
        let oldest = self.batches.first().map_or(u64::MAX, |batch| batch.step);
        self.departures.retain(|(step, _)| *step > oldest);
    }
}

/// Where a body is after one step's departures, in which it may move and then leave.
pub(in crate::sim) fn follow(slot: u32, moved: &HashMap<u32, u32>) -> Option<u32> {
    std::iter::successors(Some(slot), |slot| moved.get(slot).copied()).last().filter(|slot| *slot != u32::MAX)
}
