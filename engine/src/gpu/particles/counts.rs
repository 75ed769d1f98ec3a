//! Brings the pools' counters to the CPU, without anything waiting for them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::gpu::{Context, Readback};

/// A batch's serial, and one of its emitters.
type PoolName = (u64, usize);

/// The living, the dropped and the invalid. All wrap.
pub(super) type Counters = [u32; 3];

/// A renderer keeps a handle, so that it can count without the simulation.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedCounts(Arc<Mutex<CountReadback>>);

impl SharedCounts {
    pub(super) fn lock(&self) -> MutexGuard<'_, CountReadback> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The particles alive in the latest frame that the device has finished.
    pub fn alive(&self) -> u64 {
        self.lock().latest().iter().map(|(_, [alive, ..])| u64::from(*alive)).sum()
    }
}

#[derive(Debug, Default)]
pub(super) struct CountReadback {
    readback: Readback<Counters, Vec<PoolName>>,
    latest: Vec<(PoolName, Counters)>,
    /// Whether [`news`](Self::news) has yet to return `latest`.
    fresh: bool,
}

impl CountReadback {
    pub fn start(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        counters: Vec<(PoolName, &wgpu::Buffer)>,
    ) {
        let (pools, buffers): (_, Vec<_>) = counters.into_iter().unzip();
        self.readback.request(context, encoder, &buffers, pools);
    }

    /// The counters of each pool, in the latest sample to have arrived.
    pub fn latest(&mut self) -> &[(PoolName, Counters)] {
        if let Some((counters, pools)) = self.readback.latest() {
            self.latest = pools.into_iter().zip(counters).collect();
            self.fresh = true;
        }
        &self.latest
    }

    /// The same, but each sample only once.
    pub fn news(&mut self) -> &[(PoolName, Counters)] {
        self.latest();
        if std::mem::take(&mut self.fresh) { &self.latest } else { &[] }
    }

    /// Takes these for the counters of a pool that has just come to the device, whatever older samples say.
    pub fn assume(&mut self, pool: PoolName, counters: Counters) {
        self.discount();
        self.latest.retain(|(name, _)| *name != pool);
        self.latest.push((pool, counters));
    }

    /// Makes no news of any sample that has been started.
    pub fn discount(&mut self) {
        self.news();
        self.readback = Readback::default();
    }
}
