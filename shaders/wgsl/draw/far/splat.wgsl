// A thread takes one far agent. If that is too small for triangles, it adds its coverage and its colour to the
// pixels under it, so that it neither sparkles nor vanishes. Otherwise it lists the agent for `rasterise`.

// In pixels: the diagonal from which an agent is rasterised, and the most that a smaller one reaches from its middle.
const SMALLEST_RASTERISED: f32 = 6.0;
const WIDEST_SPLAT: f32 = 4.0;
// The most of a pixel that one agent covers, which keeps its optical depth finite.
const MOST_COVERED: f32 = 0.98;
// The share of a pose's box that most of its silhouette lies in.
const BOX_FILL: f32 = 0.8;

struct Listed {
    count: atomic<u32>,
    agents: array<u32>,
}

@group(1) @binding(3) var<storage, read_write> coverage: array<atomic<u32>>;
@group(2) @binding(3) var<storage, read> jobs: array<vec2<u32>>;
@group(2) @binding(4) var<storage, read_write> listed: Listed;
// The workgroups of `rasterise`.
@group(2) @binding(5) var<storage, read_write> workgroups: array<atomic<u32>, 3>;

// How far an axis of the pose's box reaches across the screen and down it, in units of the world.
fn reach_of(rotation: vec4<f32>, axis: vec3<f32>, across: vec3<f32>, along: vec3<f32>) -> vec2<f32> {
    let turned = rotate(rotation, axis);
    return abs(vec2(dot(turned, across), dot(turned, along)));
}

@compute @workgroup_size(FAR_THREADS)
fn splat(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, grid) * FAR_THREADS + thread;
    if index >= jobs[FAR_HEADER].x {
        return;
    }
    let agent = instances[shape.last_instance - index];
    let rotation = unpack_rotation(agent.rotation);
    let row = row_start(agent.base);
    let middle = agent.position + rotate(rotation, bitcast<vec3<f32>>(poses[row].xyz)) * agent.scale;
    let clip = view.clip_from_world * vec4(middle, 1.0);
    let pixels_per_unit = view.pixels_per_unit * agent.scale / clip.w;
    if clip.w <= 0.0 || shape.size * pixels_per_unit >= SMALLEST_RASTERISED {
        let place = atomicAdd(&listed.count, 1u);
        listed.agents[place] = index;
        if place < GRID_WIDTH {
            atomicMax(&workgroups[0], place + 1u);
        }
        return;
    }

    let to_eye = toward_eye(middle);
    let half_size = bitcast<vec3<f32>>(poses[row + 1u].xyz) * BOX_FILL;
    let along = cross(to_eye, view.right);
    let reach = reach_of(rotation, vec3(half_size.x, 0.0, 0.0), view.right, along)
        + reach_of(rotation, vec3(0.0, half_size.y, 0.0), view.right, along)
        + reach_of(rotation, vec3(0.0, 0.0, half_size.z), view.right, along);
    let radii = clamp(reach * pixels_per_unit, vec2(0.5), vec2(WIDEST_SPLAT));
    // The silhouette's area as an ellipsoid's. Away from the middle of a perspective picture it is stretched.
    let seen_along = rotate(vec4(-rotation.xyz, rotation.w), to_eye);
    let stretch = 1.0 / max(dot(to_eye, cross(view.right, view.up)), 0.1);
    let area = length(bitcast<vec3<f32>>(poses[row + 2u].xyz) * seen_along) * pixels_per_unit * pixels_per_unit * stretch;
    let tint = unpack4x8unorm(agent.tint);
    let density = area * (1.0 - tint.a) / (4.0 * radii.x * radii.y);
    let albedo = shape.plain_color + shape.tinted_color * tint.rgb * tint.rgb;

    let at = on_screen(clip);
    let first = max(floor(at.xy - radii), vec2(0.0));
    let last = min(floor(at.xy + radii), vec2<f32>(frame.size) - 1.0);
    if !(all(first <= last) && at.z >= 0.0 && at.z <= 1.0) {
        return;
    }
    widen_band(1u, u32(first.y), u32(last.y));
    // Rounding at random keeps the sum right when each agent gives less than one step.
    let rounding = fract(dot(agent.position.xz, vec2(12.9898, 7.8233)));
    for (var y = u32(first.y); y <= u32(last.y); y++) {
        for (var x = u32(first.x); x <= u32(last.x); x++) {
            let corner = vec2(f32(x), f32(y));
            let overlap = max(min(corner + 1.0, at.xy + radii) - max(corner, at.xy - radii), vec2(0.0));
            // Agents are taken to hide one another at random, so their optical depths add up.
            let optical_depth = -log(1.0 - min(density * overlap.x * overlap.y, MOST_COVERED));
            let steps = vec4<u32>(vec4(albedo, 1.0) * (optical_depth * COVERAGE_UNIT) + rounding);
            if steps.a > 0u {
                let word = (y * frame.size.x + x) * COVERAGE_WORDS;
                atomicAdd(&coverage[word], steps.r);
                atomicAdd(&coverage[word + 1u], steps.g);
                atomicAdd(&coverage[word + 2u], steps.b);
                atomicAdd(&coverage[word + 3u], steps.a);
                atomicMax(&coverage[word + 4u], depth_key(at.z));
            }
        }
    }
}
