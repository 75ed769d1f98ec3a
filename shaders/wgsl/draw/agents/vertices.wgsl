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

fn albedo_of(in: Input, section: vec4<f32>) -> vec3<f32> {
    return section.rgb * in.color.rgb * in.color.rgb * mix(vec3(1.0), in.tint.rgb * in.tint.rgb, in.color.a);
}

// It may take derivatives, which mean nothing after a neighbour's `discard`.
fn normal_of(from_eye: vec3<f32>, of_vertices: vec3<f32>, front: bool) -> vec3<f32> {
    if FLAT {
        return throng_unit(cross(throng_unit(dpdy(from_eye)), throng_unit(dpdx(from_eye))));
    }
    return throng_unit(select(-of_vertices, of_vertices, front));
}
