//! The functions and the operators of formulas, each written out as the few operations of a program.

use std::f32::consts::{FRAC_PI_2, PI};

use super::builder::Builder;
use super::program::Binary::{Add, Divide, Equal, Less, LessOrEqual, Max, Min, Multiply, Subtract};
use super::program::{Node, Ternary, Unary};
use super::value::Value::{self, Condition, Float, Vector};

/// A constant whole exponent up to this is multiplied out, so that the base may be negative.
const LARGEST_WHOLE_POWER: f32 = 64.0;
/// Where the three parts of `noise3` are taken, from its argument.
const NOISE_OFFSETS: [[f32; 3]; 3] = [[0.0; 3], [31.4, 47.8, 12.7], [-59.2, 23.6, 71.3]];

/// Gives `None` if the arguments do not suit it.
type Apply = fn(&mut Builder, &[Value]) -> Option<Value>;

const ONE: &str = "a float or a vec3";
const TWO: &str = "two floats or vec3s";
const THREE: &str = "three floats or vec3s";

/// Each with its name, and what it takes.
pub(super) const FUNCTIONS: &[(&str, &str, Apply)] = &[
    ("vec3", "one float or three", |_, arguments| match *arguments {
        [Float(all)] => Some(Vector([all; 3])),
        [Float(x), Float(y), Float(z)] => Some(Vector([x, y, z])),
        _ => None,
    }),
    ("abs", ONE, |b, arguments| Value::each(arguments, |[x]| b.unary(Unary::Abs, x))),
    ("sign", ONE, |b, arguments| Value::each(arguments, |[x]| b.sign(x))),
    ("floor", ONE, |b, arguments| Value::each(arguments, |[x]| b.unary(Unary::Floor, x))),
    ("ceil", ONE, |b, arguments| Value::each(arguments, |[x]| b.ceil(x))),
    ("round", ONE, |b, arguments| Value::each(arguments, |[x]| b.round(x))),
    ("fract", ONE, |b, arguments| Value::each(arguments, |[x]| b.fract(x))),
    ("sqrt", ONE, |b, arguments| Value::each(arguments, |[x]| b.unary(Unary::Sqrt, x))),
    ("exp", ONE, |b, arguments| Value::each(arguments, |[x]| b.unary(Unary::Exp, x))),
    ("log", ONE, |b, arguments| Value::each(arguments, |[x]| b.unary(Unary::Log, x))),
    ("sin", ONE, |b, arguments| Value::each(arguments, |[x]| b.unary(Unary::Sin, x))),
    ("cos", ONE, |b, arguments| Value::each(arguments, |[x]| b.unary(Unary::Cos, x))),
    ("tan", ONE, |b, arguments| Value::each(arguments, |[x]| b.tan(x))),
    ("asin", ONE, |b, arguments| Value::each(arguments, |[x]| b.asin(x))),
    ("acos", ONE, |b, arguments| Value::each(arguments, |[x]| b.acos(x))),
    ("atan", ONE, |b, arguments| Value::each(arguments, |[x]| b.unary(Unary::Atan, x))),
    ("tanh", ONE, |b, arguments| Value::each(arguments, |[x]| b.tanh(x))),
    ("radians", ONE, |b, arguments| Value::each(arguments, |[x]| b.with(Multiply, x, PI / 180.0))),
    ("saturate", ONE, |b, arguments| Value::each(arguments, |[x]| b.saturate(x))),
    ("atan2", TWO, |b, arguments| Value::each(arguments, |[y, x]| b.atan2(y, x))),
    ("pow", TWO, |b, arguments| operate(b, "^", arguments)),
    ("mod", TWO, |b, arguments| operate(b, "%", arguments)),
    ("min", TWO, |b, arguments| Value::each(arguments, |[x, y]| b.binary(Min, y, x))),
    ("max", TWO, |b, arguments| Value::each(arguments, |[x, y]| b.binary(Max, y, x))),
    ("step", TWO, |b, arguments| Value::each(arguments, |[edge, x]| b.binary(LessOrEqual, edge, x))),
    ("clamp", THREE, |b, arguments| Value::each(arguments, |[x, least, most]| b.clamp(x, least, most))),
    ("mix", THREE, |b, arguments| Value::each(arguments, |[from, to, share]| b.mix(from, to, share))),
    ("smoothstep", THREE, |b, arguments| Value::each(arguments, |[from, to, x]| b.smoothstep(from, to, x))),
    ("length", "a vec3", |b, arguments| vectors(arguments).map(|[v]| Float(b.length(v)))),
    ("normalize", "a vec3", |b, arguments| vectors(arguments).map(|[v]| Vector(b.normalize(v)))),
    ("distance", "two vec3s", |b, arguments| vectors(arguments).map(|[u, v]| Float(b.distance(u, v)))),
    ("dot", "two vec3s", |b, arguments| vectors(arguments).map(|[u, v]| Float(b.dot(u, v)))),
    ("cross", "two vec3s", |b, arguments| vectors(arguments).map(|[u, v]| Vector(b.cross(u, v)))),
    ("noise", ONE, |b, arguments| point(arguments).map(|at| Float(b.ternary(Ternary::Noise, at)))),
    ("noise3", ONE, |b, arguments| point(arguments).map(|at| Vector(b.noise3(at)))),
];

fn vectors<const N: usize>(arguments: &[Value]) -> Option<[[Node; 3]; N]> {
    let arguments: [Value; N] = arguments.try_into().ok()?;
    arguments.iter().all(|argument| matches!(argument, Vector(_))).then(|| arguments.map(Value::axes))
}

fn point(arguments: &[Value]) -> Option<[Node; 3]> {
    match *arguments {
        [at @ (Float(_) | Vector(_))] => Some(at.axes()),
        _ => None,
    }
}

/// Applies an operator. `None` if the operands do not suit it.
pub(super) fn operate(b: &mut Builder, symbol: &str, operands: &[Value]) -> Option<Value> {
    match (symbol, operands) {
        ("-", [_]) => Value::each(operands, |[x]| b.unary(Unary::Negate, x)),
        ("+", [_]) => Value::each(operands, |[x]| x),
        ("!", [Condition(x)]) => Some(Condition(b.after(Subtract, 1.0, *x))),
        ("+", _) => Value::each(operands, |[x, y]| b.binary(Add, x, y)),
        ("-", _) => Value::each(operands, |[x, y]| b.binary(Subtract, x, y)),
        ("*", _) => Value::each(operands, |[x, y]| b.binary(Multiply, x, y)),
        ("/", _) => Value::each(operands, |[x, y]| b.binary(Divide, x, y)),
        ("%", _) => Value::each(operands, |[x, y]| b.remainder(x, y)),
        ("^", _) => Value::each(operands, |[x, y]| b.power(x, y)),
        ("<", [Float(x), Float(y)]) | (">", [Float(y), Float(x)]) => Some(Condition(b.binary(Less, *x, *y))),
        ("<=", [Float(x), Float(y)]) | (">=", [Float(y), Float(x)]) => {
            Some(Condition(b.binary(LessOrEqual, *x, *y)))
        }
        ("==", [Float(x), Float(y)]) => Some(Condition(b.binary(Equal, *x, *y))),
        ("!=", _) => operate(b, "==", operands).and_then(|equal| operate(b, "!", &[equal])),
        ("&&", [Condition(x), Condition(y)]) => Some(Condition(b.binary(Min, *x, *y))),
        ("||", [Condition(x), Condition(y)]) => Some(Condition(b.binary(Max, *x, *y))),
        ("?", [Condition(test), Condition(yes), Condition(no)]) => {
            Some(Condition(b.select(*test, *yes, *no)))
        }
        ("?", [Condition(test), choices @ ..]) => Value::each(choices, |[yes, no]| b.select(*test, yes, no)),
        _ => None,
    }
}

impl Builder {
    fn sign(&mut self, x: Node) -> Node {
        let above = self.after(Less, 0.0, x);
        let below = self.with(Less, x, 0.0);
        self.binary(Subtract, above, below)
    }

    fn ceil(&mut self, x: Node) -> Node {
        let negated = self.unary(Unary::Negate, x);
        let floor = self.unary(Unary::Floor, negated);
        self.unary(Unary::Negate, floor)
    }

    fn round(&mut self, x: Node) -> Node {
        let raised = self.with(Add, x, 0.5);
        self.unary(Unary::Floor, raised)
    }

    fn fract(&mut self, x: Node) -> Node {
        let floor = self.unary(Unary::Floor, x);
        self.binary(Subtract, x, floor)
    }

    /// It has the sign of `y`.
    fn remainder(&mut self, x: Node, y: Node) -> Node {
        let quotient = self.binary(Divide, x, y);
        let whole = self.unary(Unary::Floor, quotient);
        let multiple = self.binary(Multiply, whole, y);
        let rest = self.binary(Subtract, x, multiple);
        // A GPU may round the quotient of a multiple down, which leaves `y` itself.
        let is_whole = self.binary(Equal, rest, y);
        let zero = self.constant(0.0);
        self.select(is_whole, zero, rest)
    }

    fn power(&mut self, base: Node, exponent: Node) -> Node {
        let one = self.constant(1.0);
        let is_small_and_whole = |value: &f32| value.fract() == 0.0 && value.abs() <= LARGEST_WHOLE_POWER;
        let Some(whole) = self.value_of(exponent).filter(is_small_and_whole) else {
            let log = self.unary(Unary::Log, base);
            let scaled = self.binary(Multiply, log, exponent);
            let power = self.unary(Unary::Exp, scaled);
            let is_zero = self.with(Equal, exponent, 0.0);
            return self.select(is_zero, one, power);
        };
        let mut product = one;
        for bit in (0..=LARGEST_WHOLE_POWER.log2() as u32).rev() {
            product = self.binary(Multiply, product, product);
            if whole.abs() as u32 >> bit & 1 != 0 {
                product = self.binary(Multiply, product, base);
            }
        }
        if whole < 0.0 { self.binary(Divide, one, product) } else { product }
    }

    fn tan(&mut self, x: Node) -> Node {
        let sin = self.unary(Unary::Sin, x);
        let cos = self.unary(Unary::Cos, x);
        self.binary(Divide, sin, cos)
    }

    fn asin(&mut self, x: Node) -> Node {
        let below = self.after(Subtract, 1.0, x);
        let above = self.after(Add, 1.0, x);
        let square = self.binary(Multiply, below, above);
        let cos = self.unary(Unary::Sqrt, square);
        // The tangent of half the angle is finite at both ends.
        let divisor = self.with(Add, cos, 1.0);
        let tangent = self.binary(Divide, x, divisor);
        let half = self.unary(Unary::Atan, tangent);
        self.with(Multiply, half, 2.0)
    }

    fn acos(&mut self, x: Node) -> Node {
        let asin = self.asin(x);
        self.after(Subtract, FRAC_PI_2, asin)
    }

    /// It is zero at the origin.
    fn atan2(&mut self, y: Node, x: Node) -> Node {
        let across = self.unary(Unary::Abs, x);
        let up = self.unary(Unary::Abs, y);
        let across = self.after(Max, 1e-30, across);
        let slope = self.binary(Divide, up, across);
        let acute = self.unary(Unary::Atan, slope);
        let obtuse = self.after(Subtract, PI, acute);
        let is_left = self.with(Less, x, 0.0);
        let angle = self.select(is_left, obtuse, acute);
        let negated = self.unary(Unary::Negate, angle);
        let is_below = self.with(Less, y, 0.0);
        self.select(is_below, negated, angle)
    }

    fn tanh(&mut self, x: Node) -> Node {
        // From here on it rounds to one, and the exponential would soon be infinite.
        let held = self.after(Min, 10.0, x);
        let twice = self.with(Multiply, held, 2.0);
        let exp = self.unary(Unary::Exp, twice);
        let below = self.with(Subtract, exp, 1.0);
        let above = self.with(Add, exp, 1.0);
        self.binary(Divide, below, above)
    }

    fn clamp(&mut self, x: Node, least: Node, most: Node) -> Node {
        let raised = self.binary(Max, least, x);
        self.binary(Min, most, raised)
    }

    fn saturate(&mut self, x: Node) -> Node {
        let raised = self.after(Max, 0.0, x);
        self.after(Min, 1.0, raised)
    }

    pub(super) fn mix(&mut self, from: Node, to: Node, share: Node) -> Node {
        let way = self.binary(Subtract, to, from);
        self.plus(from, way, share)
    }

    fn smoothstep(&mut self, from: Node, to: Node, x: Node) -> Node {
        let covered = self.binary(Subtract, x, from);
        let way = self.binary(Subtract, to, from);
        let share = self.binary(Divide, covered, way);
        let share = self.saturate(share);
        let square = self.binary(Multiply, share, share);
        let twice = self.with(Multiply, share, 2.0);
        let factor = self.after(Subtract, 3.0, twice);
        self.binary(Multiply, square, factor)
    }

    fn dot(&mut self, u: [Node; 3], v: [Node; 3]) -> Node {
        let zero = self.constant(0.0);
        (0..3).fold(zero, |sum, axis| self.plus(sum, u[axis], v[axis]))
    }

    fn length(&mut self, v: [Node; 3]) -> Node {
        let square = self.dot(v, v);
        self.unary(Unary::Sqrt, square)
    }

    fn distance(&mut self, u: [Node; 3], v: [Node; 3]) -> Node {
        let way = [0, 1, 2].map(|axis| self.binary(Subtract, u[axis], v[axis]));
        self.length(way)
    }

    /// Zero stays zero, since many particles start at rest or at the origin.
    fn normalize(&mut self, v: [Node; 3]) -> [Node; 3] {
        let length = self.length(v);
        let length = self.after(Max, 1e-18, length);
        let factor = self.after(Divide, 1.0, length);
        v.map(|part| self.binary(Multiply, part, factor))
    }

    fn cross(&mut self, u: [Node; 3], v: [Node; 3]) -> [Node; 3] {
        [(1, 2), (2, 0), (0, 1)].map(|(next, last)| {
            let forwards = self.binary(Multiply, u[next], v[last]);
            let backwards = self.binary(Multiply, u[last], v[next]);
            self.binary(Subtract, forwards, backwards)
        })
    }

    fn noise3(&mut self, at: [Node; 3]) -> [Node; 3] {
        NOISE_OFFSETS.map(|offset| {
            let moved = [0, 1, 2].map(|axis| self.with(Add, at[axis], offset[axis]));
            self.ternary(Ternary::Noise, moved)
        })
    }
}
