// Reads a `ParticleBatch` in a host's shader, which declares the batch's buffer as
// `var<storage, read> throng_particles: array<u32>`. `batch` is `ParticleBatch::parameters`.

struct ThrongParticle {
    // If not, the rest means nothing.
    alive: bool,
    // In the world.
    position: vec3<f32>,
    velocity: vec3<f32>,
    // Until it dies of age.
    seconds_left: f32,
    id: u32,
}

fn throng_particle(batch: vec4<u32>, slot: u32) -> ThrongParticle {
    let death = throng_particles[6u * batch.x + slot];
    let left = bitcast<i32>(death - batch.y);
    return ThrongParticle(
        death != 0u && left >= 0,
        throng_particle_columns(batch, 0u, slot),
        throng_particle_columns(batch, 3u, slot),
        f32(left) / f32(batch.z),
        throng_particles[7u * batch.x + slot],
    );
}

// A rigid body's, as a quaternion with the real part last. Other particles have no turn.
fn throng_particle_orientation(batch: vec4<u32>, slot: u32) -> vec4<f32> {
    if batch.w == 0u {
        return vec4(0.0, 0.0, 0.0, 1.0);
    }
    return vec4(throng_particle_columns(batch, 8u, slot), bitcast<f32>(throng_particles[11u * batch.x + slot]));
}

// For the two functions above.
fn throng_particle_columns(batch: vec4<u32>, first: u32, slot: u32) -> vec3<f32> {
    let at = vec3(first, first + 1u, first + 2u) * batch.x + slot;
    return bitcast<vec3<f32>>(vec3(throng_particles[at.x], throng_particles[at.y], throng_particles[at.z]));
}

