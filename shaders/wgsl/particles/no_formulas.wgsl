// The formulas of an emitter that has none. For one that has, the engine prints these four functions from its checked
// programs, and puts them in place of this file.

fn position_formula(motion: Motion) -> array<f32, 3> {
    return array<f32, 3>();
}

fn velocity_formula(motion: Motion) -> array<f32, 3> {
    return array<f32, 3>();
}

fn acceleration_formula(motion: Motion) -> array<f32, 3> {
    return array<f32, 3>();
}

// Whether the particle dies, and then the columns of its look.
fn ending_formula(motion: Motion) -> array<f32, 7> {
    return array<f32, 7>();
}
