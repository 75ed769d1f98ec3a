//! The interpreter that runs each operation of a formula over a block of lanes, so that choosing the operation costs
//! little for each particle.

use std::cell::RefCell;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::vector::*;
use super::{WideRandom, functions};
use crate::particles::clock::seconds;
use crate::particles::effect::programs::Compiled;
use crate::particles::effect::rules::column;
use crate::particles::effect::rules::{EmitterRules, ID_MASK, STREAM_LIFE};
use crate::particles::formula::{Binary, BlockProgram, COLUMNS, Input, Instruction, Opcode, Ternary, Unary};
use crate::particles::scalar::{Span, entity_input};
use crate::particles::state::step::InstanceStep;

/// The most lanes of a block. Thirty such registers fit the first cache.
pub(super) const BLOCK: usize = 256;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Register([u32; BLOCK]);

thread_local! {
    /// The registers of interpreters that are gone.
    static SPARE: RefCell<Vec<Vec<Register>>> = RefCell::default();
}

/// The particles of one block. All the slices have one length, which is a whole number of vectors.
pub(super) struct Block<'a> {
    /// From the position to the id.
    pub columns: [&'a [u32]; 8],
    /// The tick of the step at which they are so.
    pub ticks: Ticks<'a>,
    /// Empty unless the program reads it.
    pub built_in: [&'a [u32]; 3],
}

#[derive(Clone, Copy)]
pub(super) enum Ticks<'a> {
    All(u32),
    Each(&'a [u32]),
}

/// One program, ready for one entity's particles.
pub(super) struct Interpreter<'a> {
    program: &'a BlockProgram,
    rules: &'a EmitterRules,
    instance: &'a InstanceStep,
    time: f32,
    registers: Vec<Register>,
}

impl<'a> Interpreter<'a> {
    /// For blocks of at most `lanes`. `tick` is that of all the lanes, or `None` for births, which each have their own.
    pub fn new(compiled: &'a Compiled, span: &Span<'a, '_>, lanes: usize, tick: Option<u32>) -> Self {
        let program = if tick.is_some() { &compiled.for_living } else { &compiled.for_births };
        let tick = tick.unwrap_or(0);
        let time = entity_input(span.instance, span.values, Input::Time);
        let mut registers = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        registers.resize(registers.len().max(program.registers), Register([0; BLOCK]));
        let read = |input| match input {
            Input::Time => seconds(tick) + time,
            Input::HalfStep => seconds(span.rules.ticks - tick) * 0.5,
            _ => entity_input(span.instance, span.values, input),
        };
        program.uniform.run(read, |number, value| registers[number].0[..lanes].fill(value.to_bits()));
        Self { program, rules: span.rules, instance: span.instance, time, registers }
    }

    /// As the last block left it.
    #[inline(always)]
    pub fn output(&self, number: usize) -> &[u32; BLOCK] {
        &self.registers[self.program.outputs[number]].0
    }

    /// The first three outputs.
    #[inline(always)]
    pub fn vector(&self) -> [&[u32]; 3] {
        [self.output(0), self.output(1), self.output(2)]
    }
}

impl Drop for Interpreter<'_> {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.registers)));
    }
}

#[simd]
pub(super) fn run<S: Simd>(simd: S, interpreter: &mut Interpreter<'_>, block: &Block<'_>) {
    let lanes = block.columns[0].len();
    let width = Words::<S>::LEN;
    let Interpreter { program, rules, instance, time, ref mut registers } = *interpreter;
    for &Instruction { opcode, target, sources } in &program.instructions {
        let (before, [out, after @ ..]) = registers.split_at_mut(target) else {
            unreachable!("it has a register")
        };
        let out = &mut out.0[..lanes];
        let source = |nth: usize| match sources[nth].checked_sub(COLUMNS) {
            None => block.columns[sources[nth]],
            Some(register) if register < target => &before[register].0[..lanes],
            Some(register) => &after[register - target - 1].0[..lanes],
        };
        // Each names its operands, and gives the result for one vector of them.
        macro_rules! each_vector {
            ($a:ident => $result:expr) => {
                for (out, a) in out.chunks_exact_mut(width).zip(source(0).chunks_exact(width)) {
                    let $a = load_floats(simd, a, 0);
                    store::<S>($result, out, 0);
                }
            };
            ($a:ident, $b:ident => $result:expr) => {
                for (out, (a, b)) in out
                    .chunks_exact_mut(width)
                    .zip(source(0).chunks_exact(width).zip(source(1).chunks_exact(width)))
                {
                    let $a = load_floats(simd, a, 0);
                    let $b = load_floats(simd, b, 0);
                    store::<S>($result, out, 0);
                }
            };
            ($a:ident, $b:ident, $c:ident => $result:expr) => {{
                let pairs = source(0).chunks_exact(width).zip(source(1).chunks_exact(width));
                for ((out, c), (a, b)) in
                    out.chunks_exact_mut(width).zip(source(2).chunks_exact(width)).zip(pairs)
                {
                    let $a = load_floats(simd, a, 0);
                    let $b = load_floats(simd, b, 0);
                    let $c = load_floats(simd, c, 0);
                    store::<S>($result, out, 0);
                }
            }};
        }
        let is_uniform =
            |nth: usize| (COLUMNS..COLUMNS + program.uniform.outputs.len()).contains(&sources[nth]);
        // Cheap operations are bound by their loads. So these load their last operands only once, if those are uniform.
        macro_rules! arithmetic {
            ($a:ident, $b:ident => $result:expr) => {
                if is_uniform(1) {
                    let $b = load_floats(simd, source(1), 0);
                    each_vector!($a => $result)
                } else {
                    each_vector!($a, $b => $result)
                }
            };
            ($a:ident, $b:ident, $c:ident => $result:expr) => {
                if is_uniform(2) {
                    let $c = load_floats(simd, source(2), 0);
                    arithmetic!($a, $b => $result)
                } else {
                    each_vector!($a, $b, $c => $result)
                }
            };
        }
        let one = splat(simd, 1.0);
        let zero = splat(simd, 0.0);
        match opcode {
            Opcode::Input(input) => fill(simd, input, Entity { rules, instance, time }, block, out),
            Opcode::Unary(Unary::Negate) => each_vector!(a => -a),
            Opcode::Unary(Unary::Abs) => each_vector!(a => a.abs()),
            Opcode::Unary(Unary::Floor) => each_vector!(a => a.floor()),
            Opcode::Unary(Unary::Sqrt) => each_vector!(a => a.sqrt()),
            Opcode::Unary(Unary::Sin) => each_vector!(a => functions::sine::<S, false>(simd, a)),
            Opcode::Unary(Unary::Cos) => each_vector!(a => functions::sine::<S, true>(simd, a)),
            Opcode::Unary(Unary::Atan) => each_vector!(a => functions::atan(simd, a)),
            Opcode::Unary(Unary::Exp) => each_vector!(a => functions::exp(simd, a)),
            Opcode::Unary(Unary::Log) => each_vector!(a => functions::log(simd, a)),
            Opcode::Binary(Binary::Add) => arithmetic!(a, b => a + b),
            Opcode::Binary(Binary::Subtract) => arithmetic!(a, b => a - b),
            Opcode::Binary(Binary::Multiply) => arithmetic!(a, b => a * b),
            Opcode::Binary(Binary::Divide) => each_vector!(a, b => a / b),
            Opcode::Binary(Binary::Min) => each_vector!(a, b => a.simd_lt(b).select(a, b)),
            Opcode::Binary(Binary::Max) => each_vector!(a, b => a.simd_gt(b).select(a, b)),
            Opcode::Binary(Binary::Less) => each_vector!(a, b => a.simd_lt(b).select(one, zero)),
            Opcode::Binary(Binary::LessOrEqual) => each_vector!(a, b => a.simd_le(b).select(one, zero)),
            Opcode::Binary(Binary::Equal) => each_vector!(a, b => a.simd_eq(b).select(one, zero)),
            Opcode::Ternary(Ternary::Select) => each_vector!(a, b, c => a.simd_eq(zero).select(c, b)),
            Opcode::Ternary(Ternary::Noise) => each_vector!(a, b, c => functions::noise(simd, a, b, c)),
            Opcode::AddProduct => arithmetic!(a, b, c => a.mul_add(c, b)),
            Opcode::SubtractProduct => arithmetic!(a, b, c => (-a).mul_add(c, b)),
        }
    }
}

#[derive(Clone, Copy)]
struct Entity<'a> {
    rules: &'a EmitterRules,
    instance: &'a InstanceStep,
    time: f32,
}

impl Ticks<'_> {
    #[inline(always)]
    fn at<S: Simd>(self, simd: S, lane: usize) -> Words<S> {
        match self {
            Self::All(tick) => Words::<S>::splat(simd, tick),
            Self::Each(ticks) => load(simd, ticks, lane),
        }
    }
}

#[inline(always)]
fn fill<S: Simd>(simd: S, input: Input, entity: Entity<'_>, block: &Block<'_>, out: &mut [u32]) {
    let Entity { rules, instance, time } = entity;
    let ids = block.columns[column::ID];
    macro_rules! each_vector {
        ($lane:ident => $result:expr) => {
            for (vector, out) in out.chunks_exact_mut(Words::<S>::LEN).enumerate() {
                let $lane = vector * Words::<S>::LEN;
                store::<S>($result, out, 0);
            }
        };
    }
    match input {
        Input::Position(axis) => out.copy_from_slice(block.columns[column::POSITION + axis]),
        Input::Velocity(axis) => out.copy_from_slice(block.columns[column::VELOCITY + axis]),
        Input::BuiltIn(axis) => out.copy_from_slice(block.built_in[axis]),
        Input::Age => each_vector!(lane => {
            let now = block.ticks.at(simd, lane) + instance.now;
            let left = (load(simd, block.columns[column::DEATH], lane) - (now << 1)) >> 1;
            to_floats::<S>(life(simd, entity, load(simd, ids, lane)) - left) * seconds(1)
        }),
        Input::Lifetime => {
            each_vector!(lane => to_floats::<S>(life(simd, entity, load(simd, ids, lane))) * seconds(1))
        }
        Input::Id => each_vector!(lane => to_floats::<S>(load(simd, ids, lane) & ID_MASK)),
        Input::Time => each_vector!(lane => to_floats::<S>(block.ticks.at(simd, lane)) * seconds(1) + time),
        Input::HalfStep => each_vector!(lane => {
            to_floats::<S>(Words::<S>::splat(simd, rules.ticks) - block.ticks.at(simd, lane)) * (seconds(1) * 0.5)
        }),
        Input::Random(stream) => {
            each_vector!(lane => WideRandom::<S>::new(instance.key, load(simd, ids, lane)).unit(stream))
        }
        Input::Origin(_) | Input::Parameter(_) => {
            unreachable!("what is the same in all lanes has no instruction")
        }
    }
}

/// In ticks. The twin of [`EmitterRules::life`], whose product of 64 bits it puts together from halves.
#[inline(always)]
fn life<S: Simd>(simd: S, Entity { rules, instance, .. }: Entity<'_>, ids: Words<S>) -> Words<S> {
    if rules.life_choices == 1 {
        return Words::<S>::splat(simd, rules.least_life);
    }
    let bits = WideRandom::<S>::new(instance.key, ids).bits(STREAM_LIFE);
    let [low, high] = [rules.life_choices & 0xffff, rules.life_choices >> 16];
    let middle = (bits >> 16) * low + (((bits & 0xffff) * low) >> 16);
    let other = (bits & 0xffff) * high + (middle & 0xffff);
    (bits >> 16) * high + (middle >> 16) + (other >> 16) + rules.least_life
}
