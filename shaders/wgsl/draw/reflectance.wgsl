// How much light a surface of glTF's metallic-roughness model reflects, and how much it scatters.

// What a dielectric reflects when it is seen head on.
const DIELECTRIC: f32 = 0.04;
// A smoother surface would show a light as a point smaller than a pixel.
const LEAST_ROUGHNESS: f32 = 0.12;

// Made by draw/reflectance.rs.
@group(0) @binding(4) var reflectance_table: texture_2d<f32>;
@group(0) @binding(5) var linear_sampler: sampler;

// One bounce reflects `x * f + y`, where `f` is reflected head on. `z` and `w` are their means over a round body.
fn reflectance_terms(facing: f32, roughness: f32) -> vec4<f32> {
    let side = vec2<f32>(textureDimensions(reflectance_table));
    let at = (vec2(sqrt(facing), max(roughness, LEAST_ROUGHNESS)) * (side - 1.0) + 0.5) / side;
    return textureSampleLevel(reflectance_table, linear_sampler, at, 0.0);
}

struct Reflectance {
    diffuse: vec3<f32>,
    specular: vec3<f32>,
    // What multiplies one bounce off the dielectric and off the metal, to stand for all further bounces (Turquin, 2019).
    dielectric_gain: f32,
    metal_gain: vec3<f32>,
}

// The diffuse base, of the colour `base`, gets only the light that is not reflected.
fn reflectance_of(albedo: vec3<f32>, base: vec3<f32>, metallic: f32, terms: vec2<f32>) -> Reflectance {
    let lost = 1.0 / (terms.x + terms.y) - 1.0;
    let dielectric_gain = 1.0 + DIELECTRIC * lost;
    let metal_gain = 1.0 + albedo * lost;
    let coat = (DIELECTRIC * terms.x + terms.y) * dielectric_gain;
    let specular = mix(vec3(coat), (albedo * terms.x + terms.y) * metal_gain, metallic);
    return Reflectance(base * ((1.0 - metallic) * (1.0 - coat)), specular, dielectric_gain, metal_gain);
}

// The share of a reflection that spreads as diffuse light does.
fn spread_of(roughness: f32) -> f32 {
    return roughness * roughness;
}
