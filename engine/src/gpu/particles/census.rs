//! Brings the pools' counters to the CPU, without anything waiting for them.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use crate::gpu::Context;

/// A host that never polls its device would let them pile up.
const MOST_UNDER_WAY: usize = 8;

/// A troupe's serial, and one of its emitters.
type PoolName = (u64, usize);

#[derive(Debug, Default)]
pub(super) struct Census {
    under_way: VecDeque<Sample>,
    latest: Vec<(PoolName, [u32; 2])>,
    /// Whether [`news`](Self::news) has yet to return `latest`.
    fresh: bool,
}

#[derive(Debug)]
struct Sample {
    buffer: wgpu::Buffer,
    pools: Vec<PoolName>,
    /// Whether mapping it worked, once that is known.
    mapped: Arc<OnceLock<bool>>,
}

impl Census {
    pub fn start(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        counters: Vec<(PoolName, &wgpu::Buffer)>,
    ) {
        if self.under_way.len() == MOST_UNDER_WAY {
            return;
        }
        let buffer = context.read_buffer(counters.len() as u64 * 8);
        for (offset, (_, source)) in (0..).step_by(8).zip(&counters) {
            encoder.copy_buffer_to_buffer(source, 0, &buffer, offset, 8);
        }
        let mapped = Arc::new(OnceLock::new());
        let flag = Arc::clone(&mapped);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            flag.get_or_init(|| result.is_ok());
        });
        self.under_way.push_back(Sample {
            buffer,
            pools: counters.into_iter().map(|(name, _)| name).collect(),
            mapped,
        });
    }

    /// The living and the dropped of each pool, in the latest sample to have arrived.
    pub fn latest(&mut self) -> &[(PoolName, [u32; 2])] {
        let arrived = self.under_way.iter().rposition(|sample| sample.mapped.get().is_some());
        if let Some(sample) = self.under_way.drain(..arrived.map_or(0, |index| index + 1)).next_back()
            && let Ok(bytes) = sample.buffer.get_mapped_range(..)
        {
            self.latest = sample.pools.into_iter().zip(bytemuck::pod_collect_to_vec(&bytes)).collect();
            self.fresh = true;
        }
        &self.latest
    }

    /// The same, but each sample only once.
    pub fn news(&mut self) -> &[(PoolName, [u32; 2])] {
        self.latest();
        if std::mem::take(&mut self.fresh) { &self.latest } else { &[] }
    }

    /// Takes these for the counters of a pool that has just come to the device, whatever older samples say.
    pub fn assume(&mut self, pool: PoolName, counters: [u32; 2]) {
        self.discount();
        self.latest.retain(|(name, _)| *name != pool);
        self.latest.push((pool, counters));
    }

    /// Makes no news of any sample that has been started.
    pub fn discount(&mut self) {
        self.news();
        self.under_way.clear();
    }
}
