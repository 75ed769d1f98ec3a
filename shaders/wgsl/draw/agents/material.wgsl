// A part's material: its images, and what of it is cut away.

// The bits of the maps that are read, in the order of `MapKind`.
override MAPS: u32 = 0u;

const NORMAL_MAP: u32 = 0u;
const METALLIC_ROUGHNESS_MAP: u32 = 1u;
const OCCLUSION_MAP: u32 = 2u;
const EMISSION_MAP: u32 = 3u;
const TRANSMISSION_MAP: u32 = 4u;
const GLASS_REFLECTANCE: f32 = 0.08;
// What covers this much of a pixel is drawn with the opaque parts, and so hides what is behind it in any order.
const OPAQUE: f32 = 0.98;

// From both pairs of a vertex's coordinates to a map's.
struct MapPlace {
    across: vec4<f32>,
    down: vec4<f32>,
    offset: vec4<f32>,
}

struct Material {
    level_color: vec3<f32>,
    // What is less opaque than this is cut away.
    cutoff: f32,
    // Whether it instead covers a share of its pixels, or of each.
    partial: u32,
    // Whether the opacity of the image's smaller levels is the share of its texels that stay.
    coverage_in_mips: u32,
    opacity: f32,
    // One if the image's opacity multiplies that, and else zero.
    image_opacity: f32,
    transmission: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    // Of a sphere about an agent's position that holds it at a scale of one.
    radius: f32,
    places: array<MapPlace, 5>,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var image: texture_2d<f32>;
@group(2) @binding(2) var image_sampler: sampler;
@group(2) @binding(5) var normal_image: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;
@group(2) @binding(7) var metallic_roughness_image: texture_2d<f32>;
@group(2) @binding(8) var metallic_roughness_sampler: sampler;
@group(2) @binding(9) var occlusion_image: texture_2d<f32>;
@group(2) @binding(10) var occlusion_sampler: sampler;
@group(2) @binding(11) var emission_image: texture_2d<f32>;
@group(2) @binding(12) var emission_sampler: sampler;
@group(2) @binding(13) var transmission_image: texture_2d<f32>;
@group(2) @binding(14) var transmission_sampler: sampler;

fn has_map(map: u32) -> bool {
    return (MAPS & (1u << map)) != 0u;
}

fn place_in(map: u32, uvs: vec4<f32>) -> vec2<f32> {
    let place = material.places[map];
    return vec2(dot(place.across, uvs), dot(place.down, uvs)) + place.offset.xy;
}

// Of a partial surface. `sampled` is the image's opacity, and `opacity` the vertices'.
fn alpha_of(sampled: f32, opacity: f32) -> f32 {
    let alpha = material.opacity * mix(1.0, sampled, material.image_opacity) * opacity;
    return select(alpha, step(material.cutoff, alpha), material.cutoff > 0.0);
}

// The share of what is behind it that it hides. `passing` is the share of light that is transmitted.
fn coverage_of(alpha: f32, passing: f32) -> f32 {
    return alpha * (1.0 - passing * (1.0 - GLASS_REFLECTANCE));
}

// `sampled` is at the mip level of this pixel. `coverage` counts only for a partial surface.
fn is_cut_away(pixel: vec2<f32>, uv: vec2<f32>, sampled: f32, opacity: f32, coverage: f32, dither: vec2<f32>) -> bool {
    let texels = uv * vec2<f32>(textureDimensions(image));
    let minified = max(length(dpdx(texels)), length(dpdy(texels))) > 2.0;
    // Roberts's R2 sequence. It is never 0 or 1, so that what is whole stays and what is empty goes.
    let noise = clamp(fract(dot(pixel, vec2(0.7548777, 0.5698403)) + dither.y), 0.001, 0.999);
    if faded_out(pixel, dither.x) {
        return true;
    }
    if material.partial != 0u {
        return coverage < noise;
    }
    if material.coverage_in_mips == 0u {
        return sampled * opacity < material.cutoff;
    }
    if minified {
        return sampled < noise || opacity < material.cutoff;
    }
    return textureSampleLevel(image, image_sampler, uv, 0.0).a * opacity < material.cutoff;
}

// Lit from the eye, so that it can be told at night and in haze.
fn level_shade(from_eye: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    return material.level_color * (0.35 + 0.65 * max(dot(normal, -throng_unit(from_eye)), 0.0));
}
