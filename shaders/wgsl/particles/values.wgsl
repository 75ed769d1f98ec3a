// The runs of a step and its entities' values, which share one table. The twin of the engine's `rules::values`.

const RUN_WORDS: u32 = 5u;
const FIELD_WORDS: u32 = 12u;

// Where the values of this thread's entity start.
var<private> first_value: u32;

struct Forces {
    gravity: vec3<f32>,
    drag: f32,
    push: vec3<f32>,
    stiffness: f32,
    anchor: vec3<f32>,
}

fn run_at(index: u32) -> Run {
    let at = index * RUN_WORDS;
    return Run(table[at], table[at + 1u], table[at + 2u], table[at + 3u], table[at + 4u]);
}

fn find_values(member: u32) {
    first_value = rules.first_value + member * rules.value_words;
}

fn value(index: u32) -> f32 {
    return bitcast<f32>(table[first_value + index]);
}

fn value_vector(index: u32) -> vec3<f32> {
    return vec3(value(index), value(index + 1u), value(index + 2u));
}

fn own_forces() -> Forces {
    if has(HAS_VARYING_FORCES) {
        let at = rules.first_force;
        return Forces(value_vector(at), value(at + 3u), value_vector(at + 4u), value(at + 7u), value_vector(at + 8u));
    }
    return Forces(rules.gravity, rules.drag, rules.push, rules.stiffness, rules.anchor);
}

fn own_field(index: u32) -> Field {
    let shared_field = rules.fields[index];
    if has(HAS_VARYING_FORCES) {
        let at = rules.first_force + FORCE_WORDS + index * FIELD_WORDS;
        return Field(
            value_vector(at),
            shared_field.kind,
            value_vector(at + 4u),
            value(at + 7u),
            value(at + 8u),
            value(at + 9u),
            value(at + 10u),
            shared_field.salt,
        );
    }
    return shared_field;
}
