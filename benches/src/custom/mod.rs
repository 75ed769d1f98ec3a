//! A workload of your own: the trait, and how it is timed as the built-in ones are.

mod context;
mod program;

use throng::{Error, Path};

pub use self::context::Context;
pub use self::program::Program;
use crate::device::Frame;
use crate::resources::Resources;
use crate::workload::{Case, Outcome, Spec, Workload, hash, worse};

/// A result with any error, whose message `bench` prints.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Something of yours to time. Hand it to [`Program::with`].
///
/// Each repeat sets it up anew. Every method is called inside a rayon pool of the row's threads.
pub trait Benchmark: Sized + Send + 'static {
    /// As typed after `bench`.
    const NAME: &'static str;
    /// The paths that it has code for.
    const PATHS: &'static [Path] = &[Path::Scalar];
    /// The count when `--agents` gives none.
    const COUNT: u64 = 100_000;
    /// The most that the error of a [`Check`] may be.
    const ERROR_BOUND: f64 = 1e-5;

    /// Allocates [`Context::count`] agents on [`Context::path`]. This is not timed.
    fn set_up(context: &mut Context) -> Result<Self>;

    /// Does one frame's work. The time runs until it has returned and the GPU has finished its passes.
    fn frame(&mut self, context: &mut Context) -> Result<()>;

    /// What the frames so far have computed, beside a reference. This is not timed, and more frames may follow.
    fn check(&mut self, _context: &mut Context) -> Result<Option<Check>> {
        Ok(None)
    }

    /// The least bytes that a frame must read and write.
    fn bytes(&self) -> Option<u64> {
        None
    }
}

/// A result and its reference.
///
/// The row's `max_error` is their largest difference, over the largest magnitude in `expected`. A NaN, or another
/// length, is an infinite error. Its `state_hash` is of `found`.
#[derive(Clone, Debug)]
pub struct Check {
    /// What the timed code computed.
    pub found: Vec<f32>,
    /// What it should have.
    pub expected: Vec<f32>,
}

impl Check {
    fn error(&self) -> f64 {
        if self.found.len() != self.expected.len() {
            return f64::INFINITY;
        }
        let gaps = self
            .found
            .iter()
            .zip(&self.expected)
            .map(|(found, expected)| f64::from((found - expected).abs()));
        let extent = self.expected.iter().fold(0.0_f32, |extent, value| extent.max(value.abs()));
        worse(0.0, gaps.fold(0.0, worse) / if extent > 0.0 { f64::from(extent) } else { 1.0 })
    }
}

/// A [`Benchmark`] as a [`Workload`].
struct Custom<B> {
    benchmark: B,
    context: Context,
}

fn spec<B: Benchmark>() -> Spec {
    Spec {
        name: B::NAME,
        count: B::COUNT.max(1),
        error_bound: B::ERROR_BOUND,
        paths: B::PATHS,
        has_instruction_sets: false,
        prepare: prepare::<B>,
        ..Spec::USUAL
    }
}

/// Runs a method of `B`, and completes what it asked of the GPU. A failed device is the likelier cause of two errors.
fn call<B: Benchmark, T>(
    context: &mut Context,
    method: impl FnOnce(&mut Context) -> Result<T>,
) -> throng::Result<(T, Frame)> {
    let returned = method(context);
    let frame = context.finish()?;
    Ok((returned.map_err(|cause| Error::Invalid(format!("{}: {cause}", B::NAME)))?, frame))
}

fn prepare<B: Benchmark>(case: &Case, resources: &Resources) -> throng::Result<Box<dyn Workload>> {
    let mut context = Context::new(case, resources)?;
    let (benchmark, _) = call::<B, _>(&mut context, B::set_up)?;
    Ok(Box::new(Custom { benchmark, context }))
}

impl<B: Benchmark> Workload for Custom<B> {
    fn frame(&mut self) -> throng::Result<Frame> {
        let ((), frame) = call::<B, _>(&mut self.context, |context| self.benchmark.frame(context))?;
        Ok(frame)
    }

    fn check(&mut self) -> throng::Result<Outcome> {
        let (check, _) = call::<B, _>(&mut self.context, |context| self.benchmark.check(context))?;
        Ok(Outcome {
            bytes: self.benchmark.bytes(),
            max_error: check.as_ref().map(Check::error),
            state_hash: check.map(|check| hash(bytemuck::cast_slice(&check.found))),
            ..Outcome::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_relative_and_a_nan_or_a_lost_value_is_infinite() {
        let error = |found: &[f32]| Check { found: found.into(), expected: vec![1.0, -4.0] }.error();
        assert_eq!(error(&[2.0, -4.0]), 0.25);
        assert_eq!(error(&[f32::NAN, -4.0]), f64::INFINITY);
        assert_eq!(error(&[1.0]), f64::INFINITY);
    }
}
