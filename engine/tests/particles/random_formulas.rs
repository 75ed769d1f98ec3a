//! Seeded random formulas, on which the three back ends must agree.

use throng::InstructionSet;
use throng::glam::Vec3;
use throng::random::hash;

use crate::*;

/// In each, `F` stands for a float, `V` for a vector and `B` for a condition. Arguments are held to where a function is
/// well conditioned, and one with jumps gets a random number, so that few particles land within a rounding of one.
const FLOATS: &[&str] = &[
    "(F + F)",
    "(F - F)",
    "(F * F)",
    "(F + F * F)",
    "(F - F * F)",
    "F / (1 + F^2)",
    "(-F)",
    "abs(F)",
    "sqrt(0.1 + abs(F))",
    "sin(F)",
    "cos(F)",
    "tan(tanh(F))",
    "atan(F)",
    "atan2(F, 0.5 + abs(F))",
    "asin(0.9 * sin(F))",
    "acos(0.9 * cos(F))",
    "exp(sin(F))",
    "log(0.5 + abs(F))",
    "pow(0.5 + abs(F), sin(F))",
    "min(F, F)",
    "max(F, F)",
    "clamp(F, -1, F)",
    "mix(F, F, saturate(F))",
    "smoothstep(-1, 2, F)",
    "floor(F + random())",
    "ceil(F + random())",
    "round(F + random())",
    "fract(F + random())",
    "((F + random()) % 0.7)",
    "sign(F + random())",
    "step(F, random())",
    "(B ? F : F)",
    "length(V)",
    "dot(V, V)",
    "distance(V, V)",
    "noise(V)",
    "V.x",
    "V.y",
    "V.z",
];
const VECTORS: &[&str] = &[
    "vec3(F, F, F)",
    "(V + V)",
    "(V - F)",
    "(F * V)",
    "(V * V)",
    "cross(V, V)",
    "normalize(abs(V) + 0.1)",
    "sin(V)",
    "noise3(V)",
    "V.zxy",
    "mix(V, V, saturate(F))",
    "random(V, V)",
    "(B ? V : V)",
    "max(V, F)",
];
const CONDITIONS: &[&str] = &["(F < F + random())", "(F + random() >= F)", "(B && B)", "(B || !B)"];
const FLOAT_LEAVES: &[&str] =
    &["age", "lifetime", "time", "(id / 99)", "knob", "random()", "random(3)", "0.75", "2", "0", "1"];
const VECTOR_LEAVES: &[&str] = &["position", "velocity", "position", "origin", "vec3(0.5, -1, knob)"];
const CONDITION_LEAVES: &[&str] = &["(random() < 0.5)", "(id % 2 == 0)", "(knob != 1)"];

fn generate(state: &mut u32, kind: char, depth: u32) -> String {
    let (forms, leaves) = match kind {
        'F' => (FLOATS, FLOAT_LEAVES),
        'V' => (VECTORS, VECTOR_LEAVES),
        'B' => (CONDITIONS, CONDITION_LEAVES),
        _ => return kind.into(),
    };
    *state = hash(state.wrapping_add(1));
    let choices = if depth == 0 { leaves } else { forms };
    choices[*state as usize % choices.len()]
        .chars()
        .map(|kind| generate(state, kind, depth.saturating_sub(1)))
        .collect()
}

fn random_effect(seed: u32) -> (String, Effect) {
    let state = &mut hash(seed);
    let text = format!(
        "parameters.knob = {{ default = 0.6, range = [0, 1] }}\n[[emitter]]\ncapacity = {}\nrate = 6000\n\
         lifetime = [0.5, 1.5]\nshape = {{ kind = 'box', size = [3, 3, 3] }}\nspeed = 1\n\
         size = '{}'\nlook.color = '{}'\nforces = [{{ kind = 'formula', acceleration = '{}' }}]",
        [320, 9000][seed as usize % 2],
        generate(state, 'F', 4),
        generate(state, 'V', 3),
        generate(state, 'V', 3),
    );
    let effect = Effect::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    (text, effect)
}

fn assert_agreement(seed: u32, settings: Settings) {
    let (text, effect) = random_effect(seed);
    let [expected, found] = [crate::settings(Path::Scalar), settings].map(|settings| {
        let mut runner = Runner::new(settings, GPU.as_ref().filter(|_| settings.particle_path == Path::Gpu));
        let entity = runner.world.spawn((Emitter::new(effect.clone()), throng::Transform::at(Vec3::X)));
        run(&mut runner, 3, 1.0 / 60.0);
        runner.particles(entity, 0).unwrap()
    });
    assert_eq!((expected.len(), found.len()), (300, 300), "{text}");
    let differs = |(a, b): &(&Particle, &Particle)| {
        let [a, b] =
            [a, b].map(|each| [each.position, each.velocity, each.color.unwrap(), Vec3::splat(each.size)]);
        !a.iter().zip(b).all(|(a, b)| a.distance(b) <= 2e-4 * (1.0 + a.length()))
    };
    let differing = Vec::from_iter(expected.iter().zip(&found).filter(differs));
    assert!(
        differing.len() <= 1,
        "seed {seed}, {settings:?}: {} such as {:?}\n{text}",
        differing.len(),
        differing[0]
    );
}

#[test]
fn every_instruction_set_agrees_with_the_plain_interpreter() {
    let sets = InstructionSet::available();
    for seed in 0..400 {
        let mut settings = settings(Path::Simd);
        settings.instruction_set = sets[seed as usize / 2 % sets.len()];
        assert_agreement(seed, settings);
    }
}

#[test]
fn the_shaders_agree_with_the_plain_interpreter() {
    for seed in (0..12).filter(|_| GPU.is_some()) {
        assert_agreement(seed, settings(Path::Gpu));
    }
}
