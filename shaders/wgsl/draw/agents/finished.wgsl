// Parts that also reflect light, give it off or let it through.

// Whether it is shaded by `pbr.wgsl`, and not by `matt.wgsl`.
override GLOSSY: bool = false;
override TEXTURED: bool = false;
// Whether what is not opaque is left to `translucent`. Otherwise it is dithered.
override BLENDED: bool = false;

// The most that the change of the normal within a pixel adds to the fourth power of the roughness (Kaplanyan, 2016).
const MOST_WIDENING: f32 = 0.18;

struct Detail {
    @location(11) emission: vec3<f32>,
    // Those of a `Finish`.
    @location(12) factors: vec4<f32>,
    @location(13) tangent: vec4<f32>,
    @location(14) second_uv: vec2<f32>,
}

struct Finished {
    @builtin(position) clip: vec4<f32>,
    @location(0) from_eye: vec3<f32>,
    @location(1) @interpolate(perspective, centroid) normal: vec3<f32>,
    // With the opacity.
    @location(2) @interpolate(perspective, centroid) albedo: vec4<f32>,
    @location(3) uvs: vec4<f32>,
    @location(4) @interpolate(flat) dither: vec2<f32>,
    @location(5) @interpolate(perspective, centroid) factors: vec4<f32>,
    @location(6) @interpolate(perspective, centroid) emission: vec3<f32>,
    // For a normal map, the vertex before it was skinned.
    @location(7) bind_position: vec3<f32>,
    @location(8) bind_normal: vec3<f32>,
    @location(9) bind_tangent: vec4<f32>,
}

@vertex
fn finished_surface(in: Input, detail: Detail) -> Finished {
    let section = section_of(in);
    let own = from_agent(in, section.a != 0.0);
    var out: Finished;
    out.clip = view.clip_from_world * vec4(in.position_scale.xyz + own.position, 1.0);
    out.from_eye = (in.position_scale.xyz - view.eye) + own.position;
    out.normal = select(own.normal, vec3(0.0), FLAT);
    out.albedo = vec4(albedo_of(in, section), opacity_of(in));
    out.uvs = vec4(in.uv, detail.second_uv);
    out.dither = dither_of(in);
    out.factors = detail.factors;
    out.emission = detail.emission;
    if has_map(NORMAL_MAP) {
        out.bind_position = in.position;
        out.bind_normal = in.normal;
        out.bind_tangent = detail.tangent;
    }
    return out;
}

// No tangent is skinned. The triangle's own sides, before and after skinning, say where its tangent has gone. That holds
// for every way of skinning and every morph target. `normal` is that of the front.
fn mapped_normal(in: Finished, normal: vec3<f32>) -> vec3<f32> {
    let texel = textureSample(normal_image, normal_sampler, place_in(NORMAL_MAP, in.uvs)).xyz * 2.0 - 1.0;
    let before = mat2x3(dpdx(in.bind_position), dpdy(in.bind_position));
    let after = mat2x3(dpdx(in.from_eye), dpdy(in.from_eye));
    let facet = cross(throng_unit(before[0]), throng_unit(before[1]));
    let bind_normal = select(in.bind_normal, facet, FLAT);
    let turn_before = sign(dot(facet, in.bind_normal));
    let turn_after = sign(dot(cross(throng_unit(after[0]), throng_unit(after[1])), normal));
    let along_sides = in.bind_tangent.xyz * mat2x3(cross(before[1], bind_normal), cross(bind_normal, before[0]));
    let shares = throng_unit(vec3(along_sides, 0.0)).xy;
    let moved = throng_unit(after * shares * select(turn_before, 1.0, FLAT));
    let tangent = throng_unit(moved - normal * dot(moved, normal));
    let bitangent = cross(normal, tangent) * (sign(in.bind_tangent.w) * turn_before * turn_after);
    return throng_unit((tangent * texel.x + bitangent * texel.y) * material.normal_scale + normal * max(texel.z, 1e-3));
}

// A pixel of a part, with all its maps read.
struct Sampled {
    albedo: vec3<f32>,
    // That of the image alone.
    opacity: f32,
    factors: vec4<f32>,
    emission: vec3<f32>,
    // The share of light that is transmitted.
    passing: f32,
    normal: vec3<f32>,
    // The same without the normal map.
    smooth_normal: vec3<f32>,
}

fn sample_part(in: Finished, front: bool) -> Sampled {
    let normal = normal_of(in.from_eye, in.normal, front);
    var out = Sampled(in.albedo.rgb, 1.0, in.factors, in.emission, material.transmission, normal, normal);
    if TEXTURED {
        let texel = textureSample(image, image_sampler, in.uvs.xy);
        out.albedo *= texel.rgb;
        out.opacity = texel.a;
    }
    if has_map(NORMAL_MAP) {
        let side = select(-1.0, 1.0, front);
        out.normal = mapped_normal(in, normal * side) * side;
    }
    if has_map(METALLIC_ROUGHNESS_MAP) {
        let texel = textureSample(metallic_roughness_image, metallic_roughness_sampler, place_in(METALLIC_ROUGHNESS_MAP, in.uvs));
        out.factors *= vec4(texel.b, texel.g, 1.0, 1.0);
        out.passing *= 1.0 - out.factors.x;
    }
    if has_map(OCCLUSION_MAP) {
        let texel = textureSample(occlusion_image, occlusion_sampler, place_in(OCCLUSION_MAP, in.uvs));
        out.factors.z *= mix(1.0, texel.r, material.occlusion_strength);
    }
    if has_map(EMISSION_MAP) {
        out.emission *= textureSample(emission_image, emission_sampler, place_in(EMISSION_MAP, in.uvs)).rgb;
    }
    if has_map(TRANSMISSION_MAP) {
        out.passing *= textureSample(transmission_image, transmission_sampler, place_in(TRANSMISSION_MAP, in.uvs)).r;
    }
    if GLOSSY {
        // A highlight that is narrower than a pixel would sparkle.
        let change = mat2x3(dpdx(out.normal), dpdy(out.normal));
        let widening = min(0.3 * (dot(change[0], change[0]) + dot(change[1], change[1])), MOST_WIDENING);
        let squared = out.factors.y * out.factors.y;
        out.factors.y = sqrt(sqrt(min(squared * squared + widening, 1.0)));
    }
    return out;
}

// The colour without haze, and the share of what is behind it that it hides. Of the light that is transmitted, the grey
// part passes and the coloured part is scattered, since blending cannot tint.
fn color_of(in: Finished, part: Sampled, passing: f32) -> vec4<f32> {
    let position = view.eye + in.from_eye;
    if view.show_levels != 0u {
        return vec4(level_shade(in.from_eye, part.smooth_normal), 1.0);
    }
    if !GLOSSY {
        return vec4(matt_color(matt_of(part.albedo, part.factors, part.emission), position, part.normal, part.normal), 1.0);
    }
    let grey = dot(part.albedo, vec3(1.0 / 3.0));
    let base = mix(part.albedo, max(part.albedo - grey, vec3(0.0)), passing);
    let color = pbr_color(part.albedo, base, part.factors, position, part.normal, part.smooth_normal);
    return vec4(color.rgb + part.emission, 1.0 - passing * grey * (1.0 - color.a));
}

fn opaque_color(in: Finished, part: Sampled) -> vec4<f32> {
    let color = color_of(in, part, 0.0).rgb;
    return vec4(to_target(select(hazed(color, view.eye + in.from_eye), color, view.show_levels != 0u)), 1.0);
}

@fragment
fn finished(in: Finished, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    return opaque_color(in, sample_part(in, front));
}

@fragment
fn finished_cut_out(in: Finished, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    let part = sample_part(in, front);
    let alpha = alpha_of(part.opacity, in.albedo.a);
    let dithered = coverage_of(alpha, part.passing * dot(part.albedo, vec3(1.0 / 3.0)));
    let coverage = select(dithered, step(OPAQUE, coverage_of(alpha, part.passing)), BLENDED);
    if is_cut_away(in.clip.xy, in.uvs.xy, part.opacity, in.albedo.a, coverage, in.dither) {
        discard;
    }
    return opaque_color(in, part);
}

// The targets of `blending.wgsl`.
struct Layer {
    @location(0) sum: vec4<f32>,
    @location(1) hidden: f32,
}

@fragment
fn translucent(in: Finished, @builtin(front_facing) front: bool) -> Layer {
    let part = sample_part(in, front);
    let alpha = alpha_of(part.opacity, in.albedo.a);
    if alpha <= 0.0 || coverage_of(alpha, part.passing) >= OPAQUE || faded_out(in.clip.xy, in.dither.x) {
        discard;
    }
    let color = color_of(in, part, part.passing) * alpha;
    let away = length(in.from_eye);
    let seen = mix(view.horizon_color * color.a, color.rgb, clearness(away));
    // Nearer layers count more. The bounds keep the sums within half floats.
    let weight = clamp(400.0 / (away * away + 1.0), 0.05, 20.0);
    return Layer(vec4(min(seen, vec3(500.0)), color.a) * weight, color.a);
}
