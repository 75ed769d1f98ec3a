// Motion under forces. The twin of the engine's `particles::scalar::flight`.

struct Glide {
    dt: f32,
    inverse_mass: f32,
    rate: f32,
    reach: f32,
    fall: f32,
}

fn glide_of(mass: f32, dt: f32) -> Glide {
    let inverse_mass = 1.0 / mass;
    let rate = own_forces().drag * inverse_mass;
    let x = rate * dt;
    var second = 1.0 / 120.0 - x * (1.0 / 720.0 - x * (1.0 / 5040.0 - x * (1.0 / 40320.0)));
    second = 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0 - x * second));
    var first = 1.0 - x * second;
    if x >= 0.5 {
        first = (1.0 - exp(-min(x, 30.0))) / x;
        second = (1.0 - first) / x;
    }
    return Glide(dt, inverse_mass, rate, dt * first, dt * dt * second);
}

fn frame_point(frame: Frame, local: vec3<f32>) -> vec3<f32> {
    return frame.position + turn(frame.rotation, local) * frame.scale;
}

fn fly(frame: Frame, glide: Glide, state: ptr<function, State>) {
    let forces = own_forces();
    let velocity = (*state).velocity;
    let middle = (*state).position + velocity * (glide.reach * 0.5);
    var force = forces.push;
    for (var index = 0u; index < FIELD_COUNT; index++) {
        force += field_force(frame, own_field(index), middle);
    }
    var acceleration = forces.gravity + force * glide.inverse_mass;
    if has(HAS_FORMULAS) {
        let built_in = with_spring(frame, glide, middle, acceleration) - velocity * glide.rate;
        acceleration += vector_of(acceleration_formula(Motion((*state).position, velocity, built_in, glide.dt * 0.5)));
        subject.age += glide.dt;
        subject.time += glide.dt;
    }
    acceleration = with_spring(frame, glide, middle, acceleration);
    (*state).position += velocity * glide.reach + acceleration * glide.fall;
    (*state).velocity += (acceleration - velocity * glide.rate) * glide.reach;
}

fn with_spring(frame: Frame, glide: Glide, middle: vec3<f32>, acceleration: vec3<f32>) -> vec3<f32> {
    if !has(HAS_SPRING) {
        return acceleration;
    }
    let forces = own_forces();
    let tension = forces.stiffness * glide.inverse_mass;
    let pulled = acceleration + (frame_point(frame, forces.anchor) - middle) * tension;
    return pulled / (1.0 + tension * glide.fall * 0.5);
}

fn field_force(frame: Frame, field: Field, at: vec3<f32>) -> vec3<f32> {
    if is_kind(field.kind, FIELD_CURL, FIELD_KINDS) {
        return curl(at * field.frequency + field.position, field.salt) * field.strength;
    }
    let offset = at - frame_point(frame, field.position);
    if is_kind(field.kind, FIELD_ATTRACTOR, FIELD_KINDS) {
        let square = dot(offset, offset) + field.core;
        return offset * (-field.strength / (square * sqrt(square)));
    }
    if is_kind(field.kind, FIELD_VORTEX, FIELD_KINDS) {
        let axis = turn(frame.rotation, field.axis);
        let away = offset - axis * dot(offset, axis);
        return (cross(axis, away) * field.strength - away * field.pull) / (dot(away, away) + field.core);
    }
    return vec3(0.0);
}

fn curl(at: vec3<f32>, salt: u32) -> vec3<f32> {
    let cell = floor(at);
    let t = at - cell;
    let blend = t * t * (3.0 - 2.0 * t);
    let slope = 6.0 * t * (1.0 - t);
    var sum = vec3(0.0);
    for (var index = 0u; index < 8u; index++) {
        let side = vec3(index, index >> 1u, index >> 2u) & vec3(1u);
        let wrapped = (bitcast<vec3<u32>>(vec3<i32>(cell)) + side) % NOISE_PERIOD;
        let bits = hash((wrapped.x + NOISE_PERIOD * (wrapped.y + NOISE_PERIOD * wrapped.z)) ^ salt);
        let potential = vec3<f32>(vec3(bits, bits >> 10u, bits >> 20u) & vec3(1023u)) * (2.0 / 1023.0) - 1.0;
        let far = side == vec3(1u);
        let weight = select(1.0 - blend, blend, far);
        sum += cross(select(-slope, slope, far) * (weight.yzx * weight.zxy), potential);
    }
    return sum;
}
