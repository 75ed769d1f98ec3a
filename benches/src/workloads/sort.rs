//! Ordering particles from far to near. Drawing does it with the GPU's radix sort. The CPU paths show what it
//! would take there: `scalar` is the standard library's sort on one thread, and `simd` a radix sort on all.

use rayon::prelude::*;
use throng::embed::wgpu;
use throng::internal::{SortBuffers, Sorter};
use throng::profile::zone;
use throng::{Error, Path, Result, random};

use crate::device::{Device, Frame};
use crate::resources::Resources;
use crate::results::Counts;
use crate::workload::{Case, Items, Outcome, Spec, Workload, hash};

/// The fewest pairs worth a thread.
const LEAST_PIECE: usize = 1 << 14;
/// Three passes then cover a key, and a pass writes to few enough places for the caches.
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;

pub(super) static SORT: Spec = Spec {
    name: "sort",
    about: "order particles by depth: radix sorts, and on scalar the library sort",
    items: Items::Particles,
    count: 1_000_000,
    full_counts: &[10_000, 100_000, 1_000_000, 10_000_000],
    check_count: 20_003,
    error_bound: 0.0,
    has_instruction_sets: false,
    prepare,
    ..Spec::USUAL
};

struct Sort {
    path: Path,
    key: u32,
    /// A key and an index each. On the GPU path they stay unsorted.
    pairs: Vec<[u32; 2]>,
    /// What the radix sort on the CPU writes to.
    spare: Vec<[u32; 2]>,
    gpu: Option<(Sorter, SortBuffers, Device)>,
}

fn prepare(case: &Case, resources: &Resources) -> Result<Box<dyn Workload>> {
    let count = case.fit(48)?;
    let gpu = (case.path == Path::Gpu).then(|| {
        let device = resources.device()?;
        let fits = device.context.binding_bytes() / 8;
        if case.count > fits {
            return Err(Error::Invalid(format!(
                "{count} particles do not fit in one sort; the most that fit is {fits}"
            )));
        }
        let sorter = Sorter::new(&device.context);
        let buffers = device.allocate(|context| {
            let amount = context.buffer_with("amount", &[count as u32], wgpu::BufferUsages::STORAGE);
            Ok(sorter.buffers(context, count as u32, &amount, 1, None))
        })?;
        Ok((sorter, buffers, device))
    });
    let mut sort = Sort {
        path: case.path,
        key: random::key(case.seed, 0),
        pairs: vec![[0; 2]; count],
        spare: Vec::new(),
        gpu: gpu.transpose()?,
    };
    sort.advance()?;
    sort.frame()?;
    Ok(Box::new(sort))
}

/// As drawing makes it, for a depth of up to 100 m.
fn pair(key: u32, index: usize) -> [u32; 2] {
    [!(100.0 * random::unit(key, index as u32)).to_bits(), index as u32]
}

/// A stable sort by key, from the lowest digit up, with a piece of the pairs for each thread.
fn radix_sort(pairs: &mut Vec<[u32; 2]>, spare: &mut Vec<[u32; 2]>) {
    spare.resize(pairs.len(), [0; 2]);
    let piece = pairs.len().div_ceil(rayon::current_num_threads()).max(LEAST_PIECE);
    for shift in (0..u32::BITS).step_by(DIGIT_BITS as usize) {
        let digit = move |[key, _]: &[u32; 2]| (key >> shift) as usize % DIGITS;
        let count = |piece: &[[u32; 2]]| {
            let mut counts = [0_u32; DIGITS];
            piece.iter().for_each(|pair| counts[digit(pair)] += 1);
            counts
        };
        let counts: Vec<_> = pairs.par_chunks(piece).map(count).collect();
        // Each piece has its own stretch of the output for each digit.
        let mut stretches: Vec<_> = counts.iter().map(|_| Vec::with_capacity(DIGITS)).collect();
        let mut rest = spare.as_mut_slice();
        for digit in 0..DIGITS {
            for (stretches, counts) in stretches.iter_mut().zip(&counts) {
                stretches
                    .extend(rest.split_off_mut(..counts[digit] as usize).map(|stretch| stretch.iter_mut()));
            }
        }
        pairs.par_chunks(piece).zip(stretches).for_each(|(piece, mut stretches)| {
            for pair in piece {
                if let Some(place) = stretches[digit(pair)].next() {
                    *place = *pair;
                }
            }
        });
        std::mem::swap(pairs, spare);
    }
}

impl Workload for Sort {
    fn advance(&mut self) -> Result<()> {
        let key = random::hash(self.key.wrapping_add(1));
        self.key = key;
        self.pairs.par_iter_mut().enumerate().for_each(|(index, slot)| *slot = pair(key, index));
        if let Some((_, buffers, device)) = &mut self.gpu {
            device.context.upload(&buffers.pairs, 0, &self.pairs);
            device.frame(|_, _| Ok(()))?;
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<Frame> {
        if let Some((sorter, buffers, device)) = &mut self.gpu {
            return device.frame(|context, encoder| {
                context.compute_pass(encoder, throng::profile::Stage::DrawParticles, "sort", |pass| {
                    sorter.sort(context, pass, buffers, self.pairs.len() as u32)
                });
                Ok(())
            });
        }
        zone!("sort");
        match self.path {
            Path::Scalar => self.pairs.sort_by_key(|[key, _]| *key),
            _ => radix_sort(&mut self.pairs, &mut self.spare),
        }
        Ok(Frame::default())
    }

    fn check(&mut self) -> Result<Outcome> {
        let count = self.pairs.len();
        let found = match &self.gpu {
            Some((_, buffers, device)) => device.context.read(&buffers.pairs, 0..8 * count as u64)?,
            None => {
                self.spare.clone_from(&self.pairs);
                std::mem::take(&mut self.spare)
            }
        };
        let mut expected: Vec<_> = (0..count).map(|index| pair(self.key, index)).collect();
        expected.par_sort_unstable();
        let misplaced = found.iter().zip(&expected).filter(|(found, expected)| found != expected).count();
        Ok(Outcome {
            bytes: Some(16 * count as u64),
            max_error: Some(misplaced as f64 / count as f64),
            counts: Counts { particles: Some(count as u64), ..Counts::default() },
            state_hash: Some(hash(bytemuck::cast_slice(&found))),
            ..Outcome::default()
        })
    }
}
