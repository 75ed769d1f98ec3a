//! Adds one to every word of a buffer far larger than the caches: no kernel moves bytes faster.

use std::hash::Hasher;

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use throng::embed::wgpu;
use throng::internal::{Binding, Groups, Kernel};
use throng::profile::zone;
use throng::{Result, random};

use super::path_state::PathState;
use crate::device::{Device, Frame};
use crate::resources::Resources;
use crate::workload::{Case, Items, Outcome, Spec, Workload, worse};

/// Words start as whole numbers below this, so that every sum is exact.
const RANGE: f32 = 1024.0;
/// Words in a rayon task.
const BATCH: usize = 1 << 16;
/// Words that go to or from the GPU at a time.
const TRANSFER: usize = 1 << 22;
/// Invocations in a workgroup; each takes four words.
const WORKGROUP: usize = 256;

pub(super) static BANDWIDTH: Spec = Spec {
    name: "bandwidth",
    about: "an in-place pass over a buffer far larger than the caches: the ceiling for the others",
    items: Items::Words,
    count: 64_000_000,
    full_counts: &[256_000_000],
    check_count: 100_003,
    error_bound: 0.0,
    prepare,
    ..Spec::USUAL
};

struct Bandwidth {
    state: PathState<Vec<f32>, GpuWords>,
    words: usize,
    key: u32,
    passes: u32,
}

struct GpuWords {
    kernel: Kernel,
    chunks: Vec<Chunk>,
}

struct Chunk {
    buffer: wgpu::Buffer,
    bound: wgpu::BindGroup,
    words: std::ops::Range<usize>,
}

fn first_value(key: u32, word: usize) -> f32 {
    (random::unit(key, word as u32) * RANGE) as u32 as f32
}

fn first_values(key: u32, words: std::ops::Range<usize>) -> Vec<f32> {
    words.into_par_iter().map(|word| first_value(key, word)).collect()
}

fn pieces(words: std::ops::Range<usize>, size: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    words.clone().step_by(size).map(move |first| first..words.end.min(first + size))
}

fn prepare(case: &Case, resources: &Resources) -> Result<Box<dyn Workload>> {
    let words = case.fit(size_of::<f32>())?;
    let key = random::key(case.seed, 0);
    let state = PathState::new(
        case,
        resources,
        || Ok(first_values(key, 0..words)),
        |device| upload(device, key, words),
    )?;
    Ok(Box::new(Bandwidth { state, words, key, passes: 0 }))
}

fn upload(device: &mut Device, key: u32, words: usize) -> Result<GpuWords> {
    let constants = [("WORKGROUP", WORKGROUP as f64)];
    let kernel =
        Kernel::new(&device.context, throng_shaders::BANDWIDTH, "bandwidth", &[Binding::Write], &constants);
    let mut chunks = Vec::new();
    for words in pieces(0..words, device.context.binding_bytes() as usize / 256 * 64) {
        let bytes = 4 * words.len() as u64;
        let buffer =
            device.allocate(|context| Ok(context.buffer("words", bytes, wgpu::BufferUsages::STORAGE)))?;
        for piece in pieces(words.clone(), TRANSFER) {
            let offset = 4 * (piece.start - words.start) as u64;
            device.context.upload(&buffer, offset, &first_values(key, piece));
            device.frame(|_, _| Ok(()))?;
        }
        chunks.push(Chunk { bound: kernel.bind(&device.context, &[&buffer]), buffer, words });
    }
    Ok(GpuWords { kernel, chunks })
}

fn add_one(words: &mut [f32]) {
    for word in words {
        *word += 1.0;
    }
}

#[simd]
fn add_one_wide<S: Simd>(simd: S, words: &mut [f32]) {
    let (rows, rest) = words.as_chunks_mut();
    for row in rows {
        (f32x8::load_array_ref(simd, row) + 1.0).store_array(row);
    }
    add_one(rest);
}

impl Workload for Bandwidth {
    fn frame(&mut self) -> Result<Frame> {
        self.passes += 1;
        match &mut self.state {
            PathState::Cpu { cpu, data: words } => {
                zone!("bandwidth");
                words.par_chunks_mut(BATCH).for_each(|words| match cpu.level() {
                    None => add_one(words),
                    Some(level) => fearless_simd::dispatch!(level, lanes => add_one_wide(lanes, words)),
                });
                Ok(Frame::default())
            }
            PathState::Gpu { data: GpuWords { kernel, chunks }, device } => {
                device.frame(|context, encoder| {
                    context.compute_pass(encoder, throng::profile::Stage::Other, "bandwidth", |pass| {
                        for chunk in &*chunks {
                            let groups = chunk.words.len().div_ceil(4 * WORKGROUP) as u32;
                            kernel.dispatch(context, pass, &chunk.bound, Groups::Count(groups));
                        }
                    });
                    Ok(())
                })
            }
        }
    }

    fn check(&mut self) -> Result<Outcome> {
        let mut hasher = twox_hash::XxHash3_64::new();
        let mut error = 0.0;
        let key = self.key;
        let added = self.passes as f32;
        let mut examine = |first: usize, words: &[f32]| {
            hasher.write(bytemuck::cast_slice(words));
            let gap = |(word, found): (usize, &f32)| {
                f64::from((found - first_value(key, first + word) - added).abs())
            };
            error = worse(error, words.par_iter().enumerate().map(gap).reduce(|| 0.0, worse));
        };
        match &self.state {
            PathState::Cpu { data: words, .. } => examine(0, words),
            PathState::Gpu { data, device } => {
                for chunk in &data.chunks {
                    for piece in pieces(0..chunk.words.len(), TRANSFER) {
                        let words = device
                            .context
                            .read(&chunk.buffer, 4 * piece.start as u64..4 * piece.end as u64)?;
                        examine(chunk.words.start + piece.start, &words);
                    }
                }
            }
        }
        Ok(Outcome {
            bytes: Some(8 * self.words as u64),
            max_error: Some(error / f64::from(RANGE)),
            state_hash: Some(hasher.finish()),
            ..Outcome::default()
        })
    }
}
