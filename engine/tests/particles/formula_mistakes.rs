//! What is said about the mistakes in formulas and parameters.

use throng::random::hash;

use crate::*;

fn parse(keys: &str) -> throng::Result<Effect> {
    let knob = "parameters.knob = { default = 1, range = [0, 2] }";
    Effect::parse(&format!(
        "{knob}\n[[emitter]]\ncapacity = 9\nlifetime = 1\nbursts = [{{ count = 9 }}]\n{keys}"
    ))
}

fn with_acceleration(text: &str) -> throng::Result<Effect> {
    parse(&format!("forces = [{{ kind = 'formula', acceleration = '''{text}''' }}]"))
}

#[test]
fn a_mistake_is_told_with_its_column_and_its_types() {
    let deep = format!("{}1{}", "(".repeat(33), ")".repeat(33));
    let large = format!("p = position; {} p", "p = asin(p); ".repeat(45));
    let cases = [
        ("", "column 1: expected a value, but found the end of the formula"),
        ("age", "column 1: expected a vec3, but this is a float"),
        ("position + (age > 1)", "column 10: + cannot take (vec3, bool)"),
        ("position < 1 ? position : 0", "column 10: < cannot take (vec3, float)"),
        ("cross(position, 1)", "column 1: cross takes two vec3s, not (vec3, float)"),
        ("vec3(1, 2)", "column 1: vec3 takes one float or three, not (float, float)"),
        ("2 * postion", "column 5: no value is named \"postion\"; the nearest are position"),
        ("sine(position)", "column 1: no function is named \"sine\"; the nearest are sin"),
        ("vec3(age.x)", "column 10: a float has no parts"),
        ("position.xy", "column 10: expected one or three of x, y and z"),
        ("vec3(1, 2, 3", "column 13: expected \",\" or \")\", but found the end"),
        (
            "position velocity",
            "column 10: expected an operator or the end of the formula, but found the name",
        ),
        ("2x", "column 1: \"2x\" is not a number"),
        ("vec3(1e39)", "column 6: 1e39 is too large"),
        ("[1, 2, 3]", "column 1: '[' has no meaning in a formula; write a vector as vec3"),
        ("vec3(1) × 2", "column 9: '×' has no meaning"),
        ("a = 1;\n  vec3(b)", "row 2, column 8: no value is named \"b\""),
        ("vec3(random(age))", "column 6: random takes nothing, a whole constant below 256"),
        (&deep, "column 33: the formula is nested more than 32 deep"),
        (&"-".repeat(1999), "column 33: the formula is nested more than 32 deep"),
        (&"1+".repeat(1001), "the formula has 2002 characters; the limit is 2000"),
        (&large, "the formula comes to 1"),
    ];
    for (text, told) in cases {
        let error = with_acceleration(text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line 6: emitter[0].forces[0].acceleration: {told}")), "{error}");
    }
}

#[test]
fn each_key_says_what_its_formula_may_read_and_give() {
    let cases = [
        ("rate = 'age'", "rate: column 1: this formula is the same for all particles"),
        ("rate = 'random()'", "rate: column 1: this formula is the same for all particles"),
        ("position = 'position'", "position: column 1: position is not known yet"),
        ("velocity = 'velocity'", "velocity: column 1: velocity is not known yet"),
        ("kill = 'age'", "kill: column 1: expected a bool, but this is a float"),
        ("look.color = 'knob'", "look.color: column 1: expected a vec3, but this is a float"),
        ("size = 'age'\nbody = [1, 1, 1]", "size: a rigid body keeps its size"),
        (
            "forces = [{ kind = 'drag', coefficient = 'sqrt(knob - 2)' }]",
            "forces[0].coefficient: must be from 0",
        ),
        (
            "forces = [{ kind = 'wind', velocity = 'knob', coefficient = 1 }]",
            "forces[0].velocity: column 1: expected a vec3",
        ),
    ];
    for (keys, told) in cases {
        let error = parse(keys).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line 6: emitter[0].{told}")), "{error}");
    }
}

#[test]
fn a_parameter_needs_a_free_name_and_a_default_in_its_range() {
    let cases = [
        ("age = { default = 1, range = [0, 2] }", "age: \"age\" already has a meaning"),
        ("my-knob = { default = 1, range = [0, 2] }", "my-knob: a name has only the letters"),
        ("a = { default = 3, range = [0, 2] }", "a.default: must be from 0 to 2, not 3"),
        ("a = { default = 1, range = [2, 0] }", "a.range: the smaller value must come first"),
        ("a = { default = 1 }", "a.range: is missing"),
        ("a = 1", "a: expected a table"),
    ];
    for (entry, told) in cases {
        let text = format!("[parameters]\n{entry}\n[[emitter]]\ncapacity = 1\nrate = 1\nlifetime = 1");
        let error = Effect::parse(&text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line 2: parameters.{told}")), "{error}");
    }
}

#[test]
fn a_mutated_formula_is_refused_in_one_line_or_plays() {
    let good =
        "p = position - origin; age < knob ? cross(p, noise3(p)) / 2.5e-1 : -velocity.zxy ^ random(1, 2)";
    let pieces =
        ["-", "0", "9e9", "(", ")", ",", ".", ";", "=", "?", ":", "^", "é", "\n", "x", "!", "/0", ""];
    let mut played = 0;
    for seed in 0..2000 {
        let at = hash(seed) as usize % good.len();
        let cut = (at + hash(!seed) as usize % 3).min(good.len());
        match with_acceleration(&[&good[..at], pieces[seed as usize % pieces.len()], &good[cut..]].concat()) {
            Ok(effect) => {
                assert!(particles(Path::Simd, &effect, 2, 0.05).iter().all(|each| each.position.is_finite()));
                played += 1;
            }
            Err(error) => {
                assert!(error.to_string().contains("column ") && !error.to_string().contains('\n'), "{error}")
            }
        }
    }
    assert!(played > 50, "{played}");
}
