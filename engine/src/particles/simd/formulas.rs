//! Works out an emitter's formulas for blocks of living particles, and for vectors of births.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::flight::{self, Glide};
use super::interpreter::{BLOCK, Block, Interpreter, Ticks, run};
use super::vector::*;
use super::{WideRandom, WideState, survivors};
use crate::particles::effect::programs::Compiled;
use crate::particles::effect::rules::column;
use crate::particles::effect::rules::*;
use crate::particles::formula::Input;
use crate::particles::scalar::Span;
use crate::particles::state::vacancies::set_bits;

/// The most lanes of a vector.
const WIDEST: usize = 16;

/// Cuts `slots` into blocks.
pub(super) fn blocks(slots: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    slots.clone().step_by(BLOCK).map(move |start| start..slots.end.min(start + BLOCK))
}

pub(super) fn is_vacant(span: &Span<'_, '_>, slots: Range<usize>) -> bool {
    span.batch.columns[column::DEATH][slots].iter().all(|stamp| *stamp == 0)
}

#[inline(always)]
fn block_of<'a>(span: &'a Span<'_, '_>, slots: Range<usize>, tick: u32) -> Block<'a> {
    let mut columns: [&[u32]; 8] = [&[]; 8];
    for (part, column) in columns.iter_mut().zip(&span.batch.columns) {
        *part = &column[slots.clone()];
    }
    Block { columns, ticks: Ticks::All(tick), built_in: [&[]; 3] }
}

/// The formulas among an emitter's forces.
pub(super) struct FormulaForce<'a> {
    pub interpreter: Interpreter<'a>,
    /// Whether the velocity in the middle of a move needs the built-in forces.
    reads_built_in: bool,
}

impl<'a> FormulaForce<'a> {
    /// The arguments are those of [`Interpreter::new`].
    pub fn new(span: &Span<'a, '_>, lanes: usize, tick: Option<u32>) -> Option<Self> {
        let compiled = span.programs.acceleration.as_ref()?;
        let reads_built_in = (0..3).any(|axis| compiled.program.reads(Input::BuiltIn(axis)));
        Some(Self { interpreter: Interpreter::new(compiled, span, lanes, tick), reads_built_in })
    }
}

#[inline(always)]
fn built_in<S: Simd>(simd: S, rules: &EmitterRules, glide: &Glide<S>, state: WideState<S>) -> Vectors<S> {
    flight::acceleration(simd, rules, glide, state, None).plus(state.velocity, -glide.rate)
}

/// Leaves the acceleration of a block of `slots` in the interpreter's outputs.
#[simd]
pub(super) fn accelerate<S: Simd>(
    simd: S,
    force: &mut FormulaForce<'_>,
    span: &Span<'_, '_>,
    slots: Range<usize>,
) {
    let rules = span.rules;
    let lanes = slots.len();
    let block = block_of(span, slots, 0);
    if !force.reads_built_in {
        return run(simd, &mut force.interpreter, &block);
    }
    let [mut x, mut y, mut z] = [[0; BLOCK]; 3];
    let mut glide = Glide::splat(simd, span.glide);
    for lane in (0..lanes).step_by(Words::<S>::LEN) {
        if rules.has(HAS_MASS_RANGE) {
            let random = WideRandom::<S>::new(span.instance.key, load(simd, block.columns[column::ID], lane));
            glide =
                Glide::new(simd, rules, random.within(STREAM_MASS, rules.mass), splat(simd, span.glide.dt));
        }
        let state = WideState {
            position: Vectors::read(simd, &block.columns[column::POSITION..], lane),
            velocity: Vectors::read(simd, &block.columns[column::VELOCITY..], lane),
        };
        built_in(simd, rules, &glide, state).store(&mut [&mut x, &mut y, &mut z], lane);
    }
    run(simd, &mut force.interpreter, &Block { built_in: [&x[..lanes], &y[..lanes], &z[..lanes]], ..block });
}

/// Fills the columns of the look, and kills. Each stretch is widened to whole vectors, since doing this twice for a
/// particle changes nothing.
#[simd]
pub(in crate::particles) fn end_step<S: Simd>(
    simd: S,
    span: &mut Span<'_, '_>,
    ending: &Compiled,
    stretches: &mut dyn Iterator<Item = Range<usize>>,
) {
    let rules = span.rules;
    let width = Words::<S>::LEN;
    let mut interpreter = Interpreter::new(ending, span, BLOCK.min(rules.stride as usize), Some(rules.ticks));
    for slots in
        stretches.flat_map(|slots| blocks(slots.start / width * width..slots.end.next_multiple_of(width)))
    {
        if is_vacant(span, slots.clone()) {
            continue;
        }
        run(simd, &mut interpreter, &block_of(span, slots.clone(), rules.ticks));
        let look = &mut span.batch.columns[rules.look_column()..rules.visible_columns()];
        for (column, output) in look.iter_mut().zip(1..) {
            column[slots.clone()].copy_from_slice(&interpreter.output(output)[..slots.len()]);
        }
        for lane in (0..slots.len()).step_by(width) {
            let first = slots.start + lane;
            let stamps = load(simd, span.batch.columns[column::DEATH], first);
            let (_, living) = survivors(simd, stamps, span.instance.now, rules.ticks);
            let is_killed = load_floats(simd, interpreter.output(0), lane).simd_ne(0.0);
            let mut is_kept = !is_killed;
            for output in 1..=rules.look_columns as usize {
                is_kept &= load_floats(simd, interpreter.output(output), lane).is_finite();
            }
            if (living & !is_kept).any_true() {
                end_lives(span, first, (living & !is_kept).to_bitmask(), is_killed.to_bitmask());
            }
        }
    }
}

#[cold]
fn end_lives(span: &mut Span<'_, '_>, first_slot: usize, lanes: u64, killed: u64) {
    for lane in set_bits(lanes) {
        if killed >> lane & 1 != 0 {
            span.kill(first_slot + lane);
        } else {
            span.discard(first_slot + lane);
        }
    }
}

/// The formulas that a vector of births needs, and that vector as a block.
pub(super) struct BirthFormulas<'a> {
    position: Option<Interpreter<'a>>,
    velocity: Option<Interpreter<'a>>,
    force: Option<FormulaForce<'a>>,
    columns: [[u32; WIDEST]; 8],
    ticks: [u32; WIDEST],
}

impl<'a> BirthFormulas<'a> {
    /// `None` if the emitter has no formulas.
    pub fn new(span: &Span<'a, '_>) -> Option<Self> {
        let interpreter = |compiled: &'a Compiled| Interpreter::new(compiled, span, WIDEST, None);
        span.rules.has(HAS_FORMULAS).then(|| Self {
            position: span.programs.position.as_ref().map(interpreter),
            velocity: span.programs.velocity.as_ref().map(interpreter),
            force: FormulaForce::new(span, WIDEST, None),
            columns: Default::default(),
            ticks: Default::default(),
        })
    }

    /// Says which births the calls that follow are about.
    #[inline(always)]
    pub fn begin<S: Simd>(&mut self, id: Words<S>, tick: Words<S>, stamp: Words<S>) {
        let width = Words::<S>::LEN;
        id.store_slice(&mut self.columns[column::ID][..width]);
        stamp.store_slice(&mut self.columns[column::DEATH][..width]);
        tick.store_slice(&mut self.ticks[..width]);
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, column: usize, value: Vectors<S>) {
        store::<S>(value.x, &mut self.columns[column], 0);
        store::<S>(value.y, &mut self.columns[column + 1], 0);
        store::<S>(value.z, &mut self.columns[column + 2], 0);
    }

    #[inline(always)]
    pub fn position<S: Simd>(&mut self, simd: S) -> Option<Vectors<S>> {
        Some(evaluate(simd, self.position.as_mut()?, &self.columns, &self.ticks, [&[]; 3]))
    }

    #[inline(always)]
    pub fn velocity<S: Simd>(&mut self, simd: S, position: Vectors<S>) -> Option<Vectors<S>> {
        self.set(column::POSITION, position);
        Some(evaluate(simd, self.velocity.as_mut()?, &self.columns, &self.ticks, [&[]; 3]))
    }

    /// It follows [`velocity`](Self::velocity).
    #[inline(always)]
    pub fn acceleration<S: Simd>(
        &mut self,
        simd: S,
        rules: &EmitterRules,
        glide: &Glide<S>,
        state: WideState<S>,
    ) -> Option<Vectors<S>> {
        let width = Words::<S>::LEN;
        self.set(column::VELOCITY, state.velocity);
        let force = self.force.as_mut()?;
        let [mut x, mut y, mut z] = [[0; WIDEST]; 3];
        if force.reads_built_in {
            built_in(simd, rules, glide, state).store(&mut [&mut x, &mut y, &mut z], 0);
        }
        let built_in = [&x[..width], &y[..width], &z[..width]];
        Some(evaluate(simd, &mut force.interpreter, &self.columns, &self.ticks, built_in))
    }
}

#[inline(always)]
fn evaluate<S: Simd>(
    simd: S,
    interpreter: &mut Interpreter<'_>,
    columns: &[[u32; WIDEST]; 8],
    ticks: &[u32],
    built_in: [&[u32]; 3],
) -> Vectors<S> {
    let columns = columns.each_ref().map(|column| &column[..Words::<S>::LEN]);
    run(simd, interpreter, &Block { columns, ticks: Ticks::Each(ticks), built_in });
    Vectors::read(simd, &interpreter.vector(), 0)
}
