//! Ordering particles from far to near. Drawing does it with the GPU's radix sort; the CPU paths
//! show what the standard library's sorts would take: `scalar` on one thread, and `simd` on all.

use rayon::prelude::*;
use throng::embed::wgpu;
use throng::internal::profile::zone;
use throng::internal::{SortBuffers, Sorter, random};
use throng::{Error, Path, Result};

use crate::lab::{Device, Lab};
use crate::results::Counts;
use crate::workload::{Case, Frame, Items, Outcome, Spec, Workload, hash};

/// The fewest pairs worth a thread.
const LEAST_PIECE: usize = 4096;

pub(super) static SORT: Spec = Spec {
    name: "sort",
    about: "order particles by depth: the radix sort on gpu, library sorts on the CPU",
    items: Items::Particles,
    count: 1_000_000,
    full_counts: &[10_000, 100_000, 1_000_000, 10_000_000],
    check_count: 20_003,
    error_bound: 0.0,
    prepare,
    ..Spec::USUAL
};

struct Sort {
    path: Path,
    key: u32,
    /// A key and an index each. On the GPU path they stay unsorted.
    pairs: Vec<[u32; 2]>,
    gpu: Option<(Sorter, SortBuffers, Device)>,
}

fn prepare(case: &Case, lab: &Lab) -> Result<Box<dyn Workload>> {
    let count = case.fit(48)?;
    let gpu = (case.path == Path::Gpu).then(|| {
        let device = lab.device()?;
        let fits = device.context.binding_bytes() / 8;
        if case.count > fits {
            return Err(Error::Invalid(format!(
                "{count} particles do not fit in one sort; the most that fit is {fits}"
            )));
        }
        let sorter = Sorter::new(&device.context);
        let buffers = device.allocate(|context| {
            let amount = context.buffer_with("amount", &[count as u32], wgpu::BufferUsages::STORAGE);
            Ok(sorter.buffers(context, count as u32, &amount, 1))
        })?;
        Ok((sorter, buffers, device))
    });
    let mut sort = Sort {
        path: case.path,
        key: random::key(case.seed, 0),
        pairs: vec![[0; 2]; count],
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

/// Parts the pairs at a median until each thread has a piece. Rayon's own sorts are slower on two
/// threads than the standard library's on one. With its index as part of each key, the order is the stable one.
fn sort_in_pieces(pairs: &mut [[u32; 2]], pieces: usize) {
    let whole = |[key, index]: &[u32; 2]| u64::from(*key) << 32 | u64::from(*index);
    if pieces == 1 || pairs.len() < 2 * LEAST_PIECE {
        return pairs.sort_unstable_by_key(whole);
    }
    let (far, _, near) = pairs.select_nth_unstable_by_key(pairs.len() / pieces * (pieces / 2), whole);
    rayon::join(|| sort_in_pieces(far, pieces / 2), || sort_in_pieces(near, pieces.div_ceil(2)));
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
                context.compute_pass(encoder, "sort", |pass| {
                    sorter.sort(context, pass, buffers, self.pairs.len() as u32)
                });
                Ok(())
            });
        }
        zone!("sort");
        match self.path {
            Path::Scalar => self.pairs.sort_by_key(|[key, _]| *key),
            _ => sort_in_pieces(&mut self.pairs, rayon::current_num_threads()),
        }
        Ok(Frame::default())
    }

    fn check(&mut self) -> Result<Outcome> {
        let count = self.pairs.len();
        let found = match &self.gpu {
            Some((_, buffers, device)) => device.context.read(&buffers.pairs, 0..8 * count as u64)?,
            None => self.pairs.clone(),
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
