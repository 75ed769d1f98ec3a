// Instanced meshes, skinned here or beforehand.

// Whether `throng_vertices` holds finished vertices.
override PRESKINNED: bool = false;
// Whether triangles are shaded flat. They then share vertices, whose normals mean nothing.
override FLAT: bool = false;
// Whether `opacities` has one for each vertex.
override VERTEX_OPACITY: bool = false;
// Whether the character has choices.
override VARIED: bool = false;

// The first and last of these are one buffer.
@group(1) @binding(0) var<storage, read> throng_matrices: array<vec4<f32>>;
@group(1) @binding(1) var<storage, read> throng_extras: array<vec2<u32>>;
@group(1) @binding(2) var<storage, read> throng_vertices: array<u32>;
@group(1) @binding(3) var variants: texture_2d<f32>;

struct Material {
    level_color: vec3<f32>,
    // What is less opaque than this is cut away.
    cutoff: f32,
    // Whether the vertices' opacity is the share of pixels that stay.
    dithered: u32,
    // Whether the opacity of the image's smaller levels is the share of its texels that stay.
    coverage_in_mips: u32,
    padding: vec2<u32>,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var image: texture_2d<f32>;
@group(2) @binding(2) var image_sampler: sampler;
@group(2) @binding(3) var<storage, read> opacities: array<f32>;
// Of each vertex. If all are the first section, it has only zeros and may be shorter.
@group(2) @binding(4) var<storage, read> sections: array<u32>;

struct Input {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3<f32>,
    @location(1) extra: u32,
    @location(2) normal: vec3<f32>,
    // The square roots of red, green and blue, and the share of the agent's tint.
    @location(3) color: vec4<f32>,
    @location(4) weights: vec4<f32>,
    @location(5) joints: vec4<u32>,
    @location(6) uv: vec2<f32>,
    // The agent's Instance.
    @location(7) position_scale: vec4<f32>,
    @location(8) rotation: vec4<f32>,
    @location(9) tint: vec4<f32>,
    @location(10) base: u32,
}

struct Surface {
    @builtin(position) clip: vec4<f32>,
    // Unlike a position, it is precise enough to differentiate anywhere in the world.
    @location(0) from_eye: vec3<f32>,
    @location(1) @interpolate(perspective, centroid) normal: vec3<f32>,
    @location(2) @interpolate(perspective, centroid) albedo: vec3<f32>,
    @location(3) uv: vec2<f32>,
    @location(4) opacity: f32,
    @location(5) @interpolate(flat) dither: vec2<f32>,
}

struct Caster {
    @builtin(position) clip: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) opacity: f32,
    @location(2) @interpolate(flat) dither: vec2<f32>,
}

// What the agent's variant multiplies the vertex's colour by, and one if it has the vertex.
fn section_of(in: Input) -> vec4<f32> {
    if VARIED {
        return variant_section(in.position_scale.w, sections[min(in.index, arrayLength(&sections) - 1u)]);
    }
    return vec4(1.0);
}

// As the world is turned and scaled, but from the agent's own position.
fn from_agent(in: Input, shows: bool) -> ThrongVertex {
    var model: ThrongVertex;
    if VARIED && !shows {
        // A triangle whose corners are all here has no area.
        return model;
    }
    if PRESKINNED {
        model = throng_skinned(in.base, in.index);
    } else {
        model = throng_skin(in.base, in.joints, in.weights, in.extra, in.position, in.normal);
    }
    if VARIED {
        let width = variant_summary(in.position_scale.w).a;
        model.position.x *= width;
        model.normal.x /= width;
    }
    return ThrongVertex(rotate(in.rotation, model.position) * in.position_scale.w, rotate(in.rotation, model.normal));
}

fn opacity_of(in: Input) -> f32 {
    if VERTEX_OPACITY {
        return opacities[in.index];
    }
    return 1.0;
}

// The agent's fade, and a shift of the noise. Cards behind one another then leave out different pixels.
fn dither_of(in: Input) -> vec2<f32> {
    return vec2(in.tint.a, fract(f32(in.index & 1023u) * 0.618034) + fract(dot(in.position_scale.xz, vec2(0.37, 0.61))));
}

// `sampled` is the image's opacity at the mip level of this pixel.
fn is_cut_away(pixel: vec2<f32>, uv: vec2<f32>, sampled: f32, opacity: f32, dither: vec2<f32>) -> bool {
    let texels = uv * vec2<f32>(textureDimensions(image));
    let minified = max(length(dpdx(texels)), length(dpdy(texels))) > 2.0;
    // Roberts's R2 sequence. It is never 0 or 1, so that what is whole stays and what is empty goes.
    let noise = clamp(fract(dot(pixel, vec2(0.7548777, 0.5698403)) + dither.y), 0.001, 0.999);
    if faded_out(pixel, dither.x) {
        return true;
    }
    if material.dithered != 0u {
        return opacity < noise;
    }
    if material.coverage_in_mips == 0u {
        return sampled * opacity < material.cutoff;
    }
    if minified {
        return sampled < noise || opacity < material.cutoff;
    }
    return textureSampleLevel(image, image_sampler, uv, 0.0).a * opacity < material.cutoff;
}

@vertex
fn surface(in: Input) -> Surface {
    let section = section_of(in);
    let own = from_agent(in, section.a != 0.0);
    let clip = view.clip_from_world * vec4(in.position_scale.xyz + own.position, 1.0);
    let albedo = section.rgb * in.color.rgb * in.color.rgb * mix(vec3(1.0), in.tint.rgb * in.tint.rgb, in.color.a);
    return Surface(clip, (in.position_scale.xyz - view.eye) + own.position, select(own.normal, vec3(0.0), FLAT), albedo, in.uv, opacity_of(in), dither_of(in));
}

// It may take derivatives, which mean nothing after a neighbour's `discard`.
fn normal_of(in: Surface, front: bool) -> vec3<f32> {
    if FLAT {
        return throng_unit(cross(throng_unit(dpdy(in.from_eye)), throng_unit(dpdx(in.from_eye))));
    }
    return throng_unit(select(-in.normal, in.normal, front));
}

fn lit(in: Surface, normal: vec3<f32>, texel: vec3<f32>) -> vec4<f32> {
if view.show_levels != 0u {
        // Lit from the eye, so that it can be told at night and in haze.
        let facing = max(dot(normal, -throng_unit(in.from_eye)), 0.0);
        return vec4(to_target(material.level_color * (0.35 + 0.65 * facing)), 1.0);
    }
    return vec4(to_target(shade(in.albedo * texel, view.eye + in.from_eye, normal)), 1.0);
}

@fragment
fn plain(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    return lit(in, normal_of(in, front), vec3(1.0));
}

@fragment
fn textured(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    return lit(in, normal_of(in, front), textureSample(image, image_sampler, in.uv).rgb);
}

// Also draws any part of a faded agent.
@fragment
fn cut_out(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    let texel = textureSample(image, image_sampler, in.uv);
    let normal = normal_of(in, front);
    if is_cut_away(in.clip.xy, in.uv, texel.a, in.opacity, in.dither) {
        discard;
    }
    return lit(in, normal, texel.rgb);
}

@vertex
fn caster(in: Input) -> Caster {
    return Caster(view.shadow_from_world * vec4(in.position_scale.xyz + from_agent(in, section_of(in).a != 0.0).position, 1.0), in.uv, opacity_of(in), dither_of(in));
}

@fragment
fn cut_out_caster(in: Caster) {
    if is_cut_away(in.clip.xy, in.uv, textureSample(image, image_sampler, in.uv).a, in.opacity, in.dither) {
        discard;
    }
}
