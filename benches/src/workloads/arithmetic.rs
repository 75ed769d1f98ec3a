//! Multiplies and adds in registers, with threads that share nothing: what more cores can give.

use std::hint::black_box;

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use throng::internal::Cpu;
use throng::profile::zone;
use throng::{Path, Result, random};

use crate::device::Frame;
use crate::resources::Resources;
use crate::workload::{Case, Items, Outcome, Spec, Workload, hash, worse};

/// Each word is multiplied by one and has one added so often, which is exact.
const ROUNDS: usize = 256;
/// Words that are worked on together: enough that the arithmetic units never wait for a result.
const TOGETHER: usize = 8 * 10;
/// Sets of those in a rayon task.
const BATCH: usize = 16;

type Set = [f32; TOGETHER];

pub(super) static ARITHMETIC: Spec = Spec {
    name: "arithmetic",
    about: "a plain loop of multiplications and additions: the yardstick for scaling with threads",
    items: Items::Words,
    count: 500_000,
    full_counts: &[4_000_000],
    check_count: 10_003,
    error_bound: 0.0,
    paths: &[Path::Scalar, Path::Simd],
    variants: &[(Path::Scalar, "loop"), (Path::Simd, "lanes")],
    prepare,
    ..Spec::USUAL
};

struct Arithmetic {
    cpu: Cpu,
    /// The whole numbers that every set starts from.
    first: Set,
    words: Vec<f32>,
}

fn prepare(case: &Case, _: &Resources) -> Result<Box<dyn Workload>> {
    let words = vec![0.0; case.fit(size_of::<f32>())?];
    let first =
        std::array::from_fn(|word| (random::unit(random::key(case.seed, 0), word as u32) * 1024.0).floor());
    Ok(Box::new(Arithmetic { cpu: case.cpu().unwrap_or(Cpu::Scalar), first, words }))
}

/// Its inputs are hidden from the compiler, which could otherwise work out one set and copy it.
fn count_up(first: &Set, sets: &mut [Set]) {
    let one = black_box(1.0);
    for words in sets {
        *words = *black_box(first);
        for _ in 0..ROUNDS {
            words.iter_mut().for_each(|word| *word = *word * one + one);
        }
    }
}

#[simd]
fn count_up_wide<S: Simd>(simd: S, first: &Set, sets: &mut [Set]) {
    let one = f32x8::splat(simd, black_box(1.0));
    for words in sets {
        let mut rows = [one; TOGETHER / 8];
        for (row, first) in rows.iter_mut().zip(black_box(first).as_chunks().0) {
            *row = f32x8::load_array_ref(simd, first);
        }
        for _ in 0..ROUNDS {
            for row in &mut rows {
                *row = row.mul_add(one, one);
            }
        }
        for (row, words) in rows.iter().zip(words.as_chunks_mut().0) {
            row.store_array(words);
        }
    }
}

impl Workload for Arithmetic {
    fn frame(&mut self) -> Result<Frame> {
        zone!("arithmetic");
        let (sets, rest) = self.words.as_chunks_mut();
        for (word, first) in rest.iter_mut().zip(self.first) {
            *word = (0..ROUNDS).fold(first, |word, _| word * black_box(1.0) + 1.0);
        }
        sets.par_chunks_mut(BATCH).with_max_len(1).for_each(|sets| match self.cpu.level() {
            None => count_up(&self.first, sets),
            Some(level) => fearless_simd::dispatch!(level, lanes => count_up_wide(lanes, &self.first, sets)),
        });
        Ok(Frame::default())
    }

    fn check(&mut self) -> Result<Outcome> {
        let pairs = self.words.iter().zip(self.first.iter().cycle());
        let gaps = pairs.map(|(found, first)| f64::from((found - first) / ROUNDS as f32 - 1.0).abs());
        Ok(Outcome {
            max_error: Some(gaps.fold(0.0, worse)),
            state_hash: Some(hash(bytemuck::cast_slice(&self.words))),
            ..Outcome::default()
        })
    }
}
