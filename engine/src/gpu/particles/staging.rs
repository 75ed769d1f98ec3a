//! The orders of all the steps of a frame. Uploads run before any pass, so each step's are copied from one buffer when
//! its turn comes.

use bytemuck::{bytes_of, cast_slice};

use super::pool::EmitterBuffers;
use crate::gpu::Context;
use crate::particles::state::step::EmitterStep;

const LABEL: &str = "particle orders";

#[derive(Debug)]
pub(super) struct Staging {
    buffer: wgpu::Buffer,
    /// The bytes that this frame has taken.
    used: u64,
}

fn parts(orders: &EmitterStep) -> [&[u8]; 5] {
    [
        bytes_of(&orders.rules),
        cast_slice(&orders.instances),
        cast_slice(&orders.runs),
        cast_slice(&orders.values),
        cast_slice(&orders.sites),
    ]
}

impl Staging {
    pub fn new(context: &Context) -> Self {
        Self { buffer: context.storage(LABEL, 0), used: 0 }
    }

    /// Starts a frame that will send `all` these.
    pub fn begin<'a>(&mut self, context: &Context, all: impl Iterator<Item = &'a EmitterStep>) {
        let bytes: usize = all.flat_map(parts).map(<[u8]>::len).sum();
        context.grow(&mut self.buffer, LABEL, bytes.min(context.most::<u8>()));
        self.used = 0;
    }

    /// The pool has room for them.
    pub fn send(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        orders: &EmitterStep,
        pool: &EmitterBuffers,
    ) {
        let after_runs = size_of_val(&*orders.runs) as u64;
        let targets = [
            (&pool.rules_buffer, 0),
            (&pool.instances, 0),
            (&pool.table, 0),
            (&pool.table, after_runs),
            (&pool.sites, 0),
        ];
        for (part, (target, offset)) in
            parts(orders).into_iter().zip(targets).filter(|(part, _)| !part.is_empty())
        {
            let size = part.len() as u64;
            if self.used + size > self.buffer.size() {
                self.buffer = context.storage(LABEL, context.most::<u8>().max(part.len()));
                self.used = 0;
            }
            context.upload(&self.buffer, self.used, part);
            encoder.copy_buffer_to_buffer(&self.buffer, self.used, target, offset, size);
            self.used += size;
        }
    }
}
