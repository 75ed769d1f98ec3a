// What formulas read and call. The twin of the engine's `particles::scalar::formulas` and `formula::interpreter`.

const NOISE_CELLS: u32 = 1024u;
const NAN_BITS: u32 = 0x7fc00000u;

struct Motion {
    position: vec3<f32>,
    velocity: vec3<f32>,
    built_in: vec3<f32>,
    half_step: f32,
}

struct Subject {
    origin: vec3<f32>,
    random: u32,
    id: f32,
    age: f32,
    lifetime: f32,
    time: f32,
}

// This thread's particle.
var<private> subject: Subject;

// Has formulas be about the particle in `slot` at the step's `tick`. It dies of age at the tick `end`.
fn set_subject(member: u32, slot: u32, tick: u32, end: u32) {
    if has(HAS_FORMULAS) {
        let id = word(ID, slot);
        let random = dice_of(instances[member].key, id);
        let life = life_of(random);
        let origin = instances[member].after.position;
        subject = Subject(origin, random, f32(id & ID_MASK), seconds(life + tick - end), seconds(life), value(0u) + seconds(tick));
    }
}

fn parameter(index: u32) -> f32 {
    return value(1u + index);
}

fn vector_of(parts: array<f32, 3>) -> vec3<f32> {
    return vec3(parts[0], parts[1], parts[2]);
}

// WGSL has no constant for a NaN or an infinity.
fn float_of(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

// These go by the bits, since a compiler may take every float for finite.
fn is_finite(number: f32) -> bool {
    return (bitcast<u32>(number) & 0x7f800000u) != 0x7f800000u;
}

fn is_nan(number: f32) -> bool {
    return (bitcast<u32>(number) & 0x7fffffffu) > 0x7f800000u;
}

fn is_invalid(state: State) -> bool {
    let sum = state.position + state.velocity;
    return has(HAS_FORMULAS) && !is_finite(sum.x + sum.y + sum.z);
}

fn lesser(a: f32, b: f32) -> f32 {
    return select(b, a, (a < b) & !is_nan(b));
}

fn greater(a: f32, b: f32) -> f32 {
    return select(b, a, (a > b) & !is_nan(b));
}

fn value_noise(point: vec3<f32>) -> f32 {
    let period = f32(NOISE_CELLS);
    let floors = floor(point);
    let first = vec3<u32>(floors - floor(floors / period) * period);
    let share = point - floors;
    let blend = share * share * (3.0 - 2.0 * share);
    var sum = 0.0;
    for (var corner = 0u; corner < 8u; corner++) {
        let side = vec3(corner, corner >> 1u, corner >> 2u) & vec3(1u);
        let cell = (first + side) % NOISE_CELLS;
        let weight = select(1.0 - blend, blend, side == vec3(1u));
        let bits = hash(~((cell.x * NOISE_CELLS + cell.y) * NOISE_CELLS + cell.z));
        sum += weight.x * weight.y * weight.z * (f32(bits >> 8u) * (1.0 / 8388608.0) - 1.0);
    }
    return sum;
}

// Ends the life of a particle with a NaN or an infinity. The NaN tells later steps so, while they take it for young.
fn discard_particle(member: u32, slot: u32) {
    put(DEATH, slot, stamp(instances[member].now + rules.ticks - 1u));
    put(POSITION, slot, NAN_BITS);
    atomicAdd(&counters.invalid, 1u);
}

struct Fate {
    killed: bool,
    invalid: bool,
}

// Fills the columns of the look of a particle that has reached the end of the step.
fn end_step(member: u32, slot: u32, state: State, end: u32) -> Fate {
    set_subject(member, slot, rules.ticks, end);
    var outputs = ending_formula(Motion(state.position, state.velocity, vec3(0.0), 0.0));
    var invalid = false;
    for (var index = 0u; index < LOOK_COLUMNS; index++) {
        put(look_column() + index, slot, bitcast<u32>(outputs[1u + index]));
        invalid |= !is_finite(outputs[1u + index]);
    }
    let killed = has(HAS_KILL_FORMULA) && outputs[0] != 0.0;
    return Fate(killed, invalid && !killed);
}
