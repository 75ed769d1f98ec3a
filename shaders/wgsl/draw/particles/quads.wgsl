// Draws listed quads, six vertices each, with premultiplied alpha: an additive one covers nothing.

override SORTED: bool = true;

@group(1) @binding(0) var<storage, read> quads: array<Quad>;
@group(1) @binding(1) var<storage, read> order: array<vec2<u32>>;
@group(3) @binding(0) var atlas: texture_2d_array<f32>;
@group(3) @binding(1) var atlas_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec4<f32>,
    // In this frame, and in the next.
    @location(1) uv: vec4<f32>,
    // The next frame's share, the softness, one if it covers what is behind it, and its depth in the view.
    @location(2) @interpolate(flat) blend: vec4<f32>,
    @location(3) @interpolate(flat) picture: u32,
}

fn corner_of(vertex: u32) -> Corner {
    var place = vertex / 6u;
    if SORTED {
        place = order[place].y;
    }
    let quad = quads[place];
    let far = ((0x34u >> (vertex % 6u)) & 1u) != 0u;
    let right = ((0x16u >> (vertex % 6u)) & 1u) != 0u;
    let along = unpack_halves(quad.along);
    let near_side = unpack_halves(quad.side);
    let color = unpack_halves(quad.color);
    let side = select(vec4(near_side.xyz, color.a), unpack_halves(quad.far_side), far);
    let position = quad.center + select(-along.xyz, along.xyz, far) + select(-side.xyz, side.xyz, right);

    let sheet = (vec2(quad.style, quad.style >> 5u) & vec2(31u)) + 1u;
    let uv = vec2(f32(right), select(f32(!far), 0.5, (quad.style & STYLE_RIBBON) != 0u));
    let frames = (u32(along.w) + vec2(0u, 1u)) % (sheet.x * sheet.y);
    let cells = vec4<f32>(vec4(frames % sheet.x, frames / sheet.x).xzyw);
    return Corner(
        view.clip_from_world * vec4(position, 1.0),
        vec4(color.rgb, side.w),
        (cells + uv.xyxy) / vec2<f32>(sheet).xyxy,
        vec4(fract(along.w), near_side.w, f32((quad.style & STYLE_ALPHA) != 0u), view_depth(quad.center)),
        quad.style >> 13u,
    );
}

@vertex
fn corner(@builtin(vertex_index) vertex: u32) -> Corner {
    return corner_of(vertex);
}

// An additive quad gets no area.
@vertex
fn smoke_corner(@builtin(vertex_index) vertex: u32) -> Corner {
    var out = corner_of(vertex);
    out.clip = select(vec4(2.0, 2.0, 2.0, 1.0), out.clip, out.blend.z > 0.0);
    return out;
}

// Each layer of the atlas is a grid of pictures, with one texel for each in the smallest level.
fn sample_picture(picture: u32, uv: vec2<f32>, dx: vec2<f32>, dy: vec2<f32>) -> vec4<f32> {
    let last_level = textureNumLevels(atlas) - 1u;
    let grid = textureDimensions(atlas).x >> last_level;
    let side = f32(1u << last_level);
    let level = min(round(0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)) * side * side, 1.0))), f32(last_level));
    // Half a texel from the edge, so that the filter takes nothing from the neighbours.
    let margin = 0.5 * exp2(level) / side;
    let cell = vec2<f32>(vec2(picture, picture / grid) % grid);
    let place = (cell + clamp(uv, vec2(margin), vec2(1.0 - margin))) / f32(grid);
    return textureSampleLevel(atlas, atlas_sampler, place, picture / (grid * grid), level);
}

fn texel_of(in: Corner) -> vec4<f32> {
    let dx = dpdx(in.uv.xy);
    let dy = dpdy(in.uv.xy);
    var texel = sample_picture(in.picture, in.uv.xy, dx, dy);
    if in.blend.x > 0.0 {
        texel = mix(texel, sample_picture(in.picture, in.uv.zw, dx, dy), in.blend.x);
    }
    return texel;
}

// The texel of the map that `smoke.wgsl` reads.
@fragment
fn smoke(in: Corner) -> @location(0) vec4<f32> {
    let opacity = min(texel_of(in).a * in.color.a, 0.999);
    let depth = clamp(in.blend.w, 1e-3, 6e4);
    return select(vec4(0.0), vec4(1.0 / depth, depth, 0.0, -log(1.0 - opacity)), opacity > 0.002);
}

@fragment
fn cover(in: Corner) -> @location(0) vec4<f32> {
    let texel = texel_of(in);
    var opacity = in.color.a;
    if in.blend.y > 0.0 {
        let behind = depth_behind(vec2<u32>(in.clip.xy));
        if behind != view.far_depth {
            opacity *= smoothstep(0.0, 1.0, (distance_of(behind) - distance_of(in.clip.z)) / in.blend.y);
        }
    }
    let color = to_target(in.color.rgb * texel.rgb / max(texel.a, 1e-4));
    return vec4(color, in.blend.z) * (texel.a * opacity);
}
