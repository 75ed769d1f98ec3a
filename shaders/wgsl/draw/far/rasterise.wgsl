// A workgroup rasterises one far agent at a time. First a thread is a vertex, which it takes from two poses of the
// table to the screen. Then a thread is a triangle, which is a few samples large.

override AGENT_THREADS: u32 = 64u;

const MOST_FAR_VERTICES: u32 = 256u;
// In samples. No triangle of a far agent is larger, so this only bounds the work for one that is broken.
const LARGEST_TRIANGLE: f32 = 512.0;

struct Listed {
    count: u32,
    agents: array<u32>,
}

struct FarTriangle {
    // A byte for each corner's vertex, and one for the share of its samples that are left out.
    corners: u32,
    // The square roots of its colour, and its share of the agent's tint.
    color: u32,
    section: u32,
    // Of its `Finish`.
    factors: u32,
    emission: array<f32, 3>,
}

@group(3) @binding(4) var<storage, read> triangles: array<FarTriangle>;
@group(3) @binding(5) var<storage, read> listed: Listed;

// In samples, with the depth; and the clip-space w.
var<workgroup> points: array<vec4<f32>, MOST_FAR_VERTICES>;

// Twice the area of the triangle, which is positive if it faces the camera.
fn edge(a: vec2<f32>, b: vec2<f32>, point: vec2<f32>) -> f32 {
    return (b.y - a.y) * (point.x - a.x) - (b.x - a.x) * (point.y - a.y);
}

fn surface_of(agent: Instance, triangle: u32, corners: vec3<u32>, facing: f32, varied: vec3<f32>) -> u32 {
    let vertices = row_start(agent.base) + SUMMARY_ENTRIES + corners;
    let normal = unpack4x8snorm(poses[vertices.x].w) + unpack4x8snorm(poses[vertices.y].w) + unpack4x8snorm(poses[vertices.z].w);
    let color = unpack4x8unorm(triangles[triangle].color);
    let tint = unpack4x8unorm(agent.tint).rgb;
    let albedo = varied * color.rgb * color.rgb * mix(vec3(1.0), tint * tint, color.a);
    let turned = rotate(unpack_rotation(agent.rotation), normal.xyz * facing);
    if view.pbr == 0u && shape.luminous == 0u {
        return pack_surface(albedo, turned, 0u);
    }
    let emission = triangles[triangle].emission;
    let matt = matt_of(albedo, unpack4x8unorm(triangles[triangle].factors), vec3(emission[0], emission[1], emission[2]));
    return pack_matt(matt, turned / max(length(turned), 1e-20));
}

// A target of one sample tests only the nearest of a pixel's samples, so the hidden ones must stay out of it.
fn is_behind_scene(sample: vec2<u32>, depth: f32) -> bool {
    return depth_info.samples == 1u && nearness_of(depth) < least_nearness(sample >> vec2(frame.samples_across - 1u));
}

fn draw_triangle(agent: Instance, triangle: u32) {
    let packed = triangles[triangle].corners;
    let corners = (vec3(packed) >> vec3(0u, 8u, 16u)) & vec3(255u);
    let a = points[corners.x];
    let b = points[corners.y];
    let c = points[corners.z];
    let area = edge(a.xy, b.xy, c.xy);
    let size = frame.size * frame.samples_across;
    // Four samples lie on a rotated grid, as the hardware's do.
    let shift = select(0.0, 0.25, frame.samples_across == 2u);
    let first = max(ceil(min(a.xy, min(b.xy, c.xy)) - 0.5 - shift), vec2(0.0));
    let last = min(floor(max(a.xy, max(b.xy, c.xy)) - 0.5 + shift), vec2<f32>(size) - 1.0);
    let faces_us = area > 0.0 || (area < 0.0 && shape.double_sided != 0u);
    if !(faces_us && all(first <= last) && all(last - first < vec2(LARGEST_TRIANGLE)) && min(a.w, min(b.w, c.w)) > 0.0) {
        return;
    }
    var section = vec4(1.0);
    if shape.varied != 0u {
        section = variant_section(agent.scale, triangles[triangle].section);
    }
    if section.a == 0.0 {
        return;
    }
    let surface = surface_of(agent, triangle, corners, sign(area), section.rgb);
    let fade = 1.0 - (1.0 - unpack4x8unorm(agent.tint).a) * (1.0 - unpack4x8unorm(packed).a);
    widen_band(0u, u32(first.y) / frame.samples_across, u32(last.y) / frame.samples_across);
    for (var y = u32(first.y); y <= u32(last.y); y++) {
        for (var x = u32(first.x); x <= u32(last.x); x++) {
            let cell = vec2(f32(x), f32(y)) + 0.5;
            let at = cell + select(vec2(shift, -shift), vec2(-shift, shift), (vec2(y, x) & vec2(1u)) != vec2(0u));
            let weights = vec3(edge(b.xy, c.xy, at), edge(c.xy, a.xy, at), edge(a.xy, b.xy, at)) * (1.0 / area);
            let depth = a.z + weights.y * (b.z - a.z) + weights.z * (c.z - a.z);
            if all(weights >= vec3(0.0)) && depth >= 0.0 && depth <= 1.0 && !faded_out(cell, fade) && !is_behind_scene(vec2(x, y), depth) {
                write_sample(y * size.x + x, depth_key(depth), surface);
            }
        }
    }
}

fn clip_from_model_of(agent: Instance) -> mat4x4<f32> {
    let rotation = unpack_rotation(agent.rotation);
    let world_from_model = mat4x4(
        vec4(rotate(rotation, vec3(agent.scale * summary_of(agent).a, 0.0, 0.0)), 0.0),
        vec4(rotate(rotation, vec3(0.0, agent.scale, 0.0)), 0.0),
        vec4(rotate(rotation, vec3(0.0, 0.0, agent.scale)), 0.0),
        vec4(agent.position, 1.0),
    );
    return view.clip_from_world * world_from_model;
}

@compute @workgroup_size(AGENT_THREADS)
fn rasterise(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let count = listed.count;
    let vertices = shape.vertices;
    let half = vec2<f32>(frame.size * frame.samples_across) / 2.0;
    for (var place = group.x; place < count; place += grid.x) {
        let agent = instances[shape.last_instance - listed.agents[place]];
        let first = row_start(agent.base) + SUMMARY_ENTRIES;
        let second = row_start(agent.base >> 12u) + SUMMARY_ENTRIES;
        let share = f32(agent.base >> 24u) / 255.0;
        let clip_from_model = clip_from_model_of(agent);
        for (var vertex = thread; vertex < vertices; vertex += AGENT_THREADS) {
            let model = mix(bitcast<vec3<f32>>(poses[first + vertex].xyz), bitcast<vec3<f32>>(poses[second + vertex].xyz), share);
            let clip = clip_from_model * vec4(model, 1.0);
            points[vertex] = vec4(clip.xyz / clip.w * vec3(half.x, -half.y, 1.0) + vec3(half, 0.0), clip.w);
        }
        workgroupBarrier();
        for (var triangle = thread; triangle < shape.triangles; triangle += AGENT_THREADS) {
            draw_triangle(agent, triangle);
        }
        workgroupBarrier();
    }
}
