//! Prints an emitter's programs as WGSL. Only numbers and fixed words are printed, so no text of a user's reaches a
//! shader.

use std::fmt::Write;

use throng_shaders::{PARTICLE_NO_FORMULAS, PARTICLE_STEP};

use crate::particles::effect::programs::ParticlePrograms;
use crate::particles::effect::rules::column::MOST_OF_LOOK;
use crate::particles::formula::{Binary, Input, Operation, Program, Ternary, Unary};

/// The functions of `no_formulas.wgsl`, with how many floats each returns.
const FUNCTIONS: [(&str, usize); 4] = [
    ("position_formula", 3),
    ("velocity_formula", 3),
    ("acceleration_formula", 3),
    ("ending_formula", 1 + MOST_OF_LOOK),
];

/// What stands in place of `no_formulas.wgsl`.
pub(super) fn print(programs: &ParticlePrograms) -> String {
    if programs.all().iter().all(Option::is_none) {
        return PARTICLE_NO_FORMULAS.to_owned();
    }
    let mut text = String::new();
    for ((name, floats), program) in FUNCTIONS.into_iter().zip(programs.all()) {
        let Program { operations, outputs } =
            program.unwrap_or(const { &Program { operations: Vec::new(), outputs: Vec::new() } });
        // Writing to a string cannot fail.
        let _ = writeln!(text, "fn {name}(motion: Motion) -> array<f32, {floats}> {{");
        for (node, operation) in operations.iter().enumerate() {
            let _ = writeln!(text, "    let v{node} = {};", expression(*operation));
        }
        let results =
            (0..floats).map(|number| outputs.get(number).map_or("0.0".into(), |node| format!("v{node}")));
        let _ =
            writeln!(text, "    return array<f32, {floats}>({});\n}}", Vec::from_iter(results).join(", "));
    }
    text
}

/// The whole shader of a step, for what [`print`] gave.
pub(super) fn step_shader(formulas: &str) -> String {
    [PARTICLE_STEP.source.trim_end_matches(PARTICLE_NO_FORMULAS), formulas].concat()
}

fn expression(operation: Operation) -> String {
    match operation {
        Operation::Constant(bits) if f32::from_bits(bits).is_finite() => {
            format!("{:e}f", f32::from_bits(bits))
        }
        Operation::Constant(bits) => format!("float_of({bits}u)"),
        Operation::Input(input) => match input {
            Input::Position(axis) => format!("motion.position[{axis}]"),
            Input::Velocity(axis) => format!("motion.velocity[{axis}]"),
            Input::BuiltIn(axis) => format!("motion.built_in[{axis}]"),
            Input::HalfStep => "motion.half_step".into(),
            Input::Origin(axis) => format!("subject.origin[{axis}]"),
            Input::Age => "subject.age".into(),
            Input::Lifetime => "subject.lifetime".into(),
            Input::Id => "subject.id".into(),
            Input::Time => "subject.time".into(),
            Input::Parameter(index) => format!("parameter({index}u)"),
            Input::Random(stream) => format!("unit(subject.random, {stream}u)"),
        },
        Operation::Unary(kind, [a]) => {
            let function = match kind {
                Unary::Negate => "-",
                Unary::Abs => "abs",
                Unary::Floor => "floor",
                Unary::Sqrt => "sqrt",
                Unary::Sin => "sine_of",
                Unary::Cos => "cosine_of",
                Unary::Atan => "atan",
                Unary::Exp => "exp",
                Unary::Log => "log",
            };
            format!("{function}(v{a})")
        }
        Operation::Binary(kind, [a, b]) => match kind {
            Binary::Add => format!("v{a} + v{b}"),
            Binary::Subtract => format!("v{a} - v{b}"),
            Binary::Multiply => format!("v{a} * v{b}"),
            Binary::Divide => format!("v{a} / v{b}"),
            Binary::Min => format!("lesser(v{a}, v{b})"),
            Binary::Max => format!("greater(v{a}, v{b})"),
            Binary::Less => format!("f32(v{a} < v{b})"),
            Binary::LessOrEqual => format!("f32(v{a} <= v{b})"),
            Binary::Equal => format!("f32(v{a} == v{b})"),
        },
        Operation::Ternary(Ternary::Select, [a, b, c]) => format!("select(v{c}, v{b}, v{a} != 0.0)"),
        Operation::Ternary(Ternary::Noise, [a, b, c]) => format!("value_noise(vec3(v{a}, v{b}, v{c}))"),
    }
}
