//! The plain interpreter: one operation at a time, for one particle. It defines what each operation means.

use std::cell::RefCell;

use super::program::{Binary, Input, Operation, Program, Ternary, Unary};
use crate::math::random::hash;

/// The noise repeats after so many cells along each axis.
pub(crate) const NOISE_CELLS: u32 = 1024;

thread_local! {
    /// The result of each operation so far.
    static RESULTS: RefCell<Vec<f32>> = RefCell::default();
}

impl Program {
    /// Hands `write` the number and the value of each output.
    #[inline]
    pub fn run(&self, read: impl Fn(Input) -> f32, mut write: impl FnMut(usize, f32)) {
        RESULTS.with_borrow_mut(|results| {
            results.resize(results.len().max(self.operations.len()), 0.0);
            for (node, operation) in self.operations.iter().enumerate() {
                results[node] = match *operation {
                    Operation::Constant(bits) => f32::from_bits(bits),
                    Operation::Input(input) => read(input),
                    Operation::Unary(kind, [a]) => kind.apply(results[a]),
                    Operation::Binary(kind, [a, b]) => kind.apply(results[a], results[b]),
                    Operation::Ternary(kind, [a, b, c]) => kind.apply(results[a], results[b], results[c]),
                };
            }
            self.outputs.iter().enumerate().for_each(|(number, node)| write(number, results[*node]));
        });
    }

    /// The outputs, of which there are at most `N`. Zeros follow them.
    #[inline]
    pub fn evaluate<const N: usize>(&self, read: impl Fn(Input) -> f32) -> [f32; N] {
        let mut outputs = [0.0; N];
        self.run(read, |number, value| outputs[number] = value);
        outputs
    }
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, a: f32) -> f32 {
        match self {
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Floor => a.floor(),
            Self::Sqrt => a.sqrt(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Atan => a.atan(),
            Self::Exp => a.exp(),
            Self::Log => a.ln(),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: f32, b: f32) -> f32 {
        let first_if = |holds: bool| if holds { a } else { b };
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Min => first_if(a < b),
            Self::Max => first_if(a > b),
            Self::Less => f32::from(a < b),
            Self::LessOrEqual => f32::from(a <= b),
            Self::Equal => f32::from(a == b),
        }
    }
}

impl Ternary {
    #[inline(always)]
    pub fn apply(self, a: f32, b: f32, c: f32) -> f32 {
        match self {
            Self::Select if a != 0.0 => b,
            Self::Select => c,
            Self::Noise => noise([a, b, c]),
        }
    }
}

/// A smooth blend of random values from -1 to 1 at the corners of unit cells.
fn noise(point: [f32; 3]) -> f32 {
    let period = NOISE_CELLS as f32;
    let floors = point.map(f32::floor);
    let first = floors.map(|floor| (floor - (floor / period).floor() * period) as u32);
    let blends = [0, 1, 2].map(|axis| {
        let share = point[axis] - floors[axis];
        share * share * (3.0 - 2.0 * share)
    });
    let mut sum = 0.0;
    for corner in 0..8 {
        let mut cell = 0;
        let mut weight = 1.0;
        for axis in 0..3 {
            let side = corner >> axis & 1;
            cell = cell * NOISE_CELLS + (first[axis] + side) % NOISE_CELLS;
            weight *= if side == 1 { blends[axis] } else { 1.0 - blends[axis] };
        }
        sum += weight * ((hash(!cell) >> 8) as f32 / (1 << 23) as f32 - 1.0);
    }
    sum
}
