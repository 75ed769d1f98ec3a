// A thread takes one far agent. If that is too small for triangles, it adds its coverage and its colour to the
// pixels under it, so that it neither sparkles nor vanishes. Otherwise it lists the agent for `rasterise`.

// In pixels: the diagonal from which an agent is rasterised, and the least and the most that half of a smaller one
// reaches from its middle.
const SMALLEST_RASTERISED: f32 = 6.0;
const NARROWEST_SPLAT: f32 = 0.25;
const WIDEST_SPLAT: f32 = 3.0;
// The most of a pixel that one agent covers, which keeps its optical depth finite.
const MOST_COVERED: f32 = 0.98;
// No agent adds more than this many times `brightest`, so that many thousands fit a word.
const BRIGHTEST_SHARE: f32 = 32.0;

struct Listed {
    count: atomic<u32>,
    agents: array<u32>,
}

@group(1) @binding(2) var<storage, read_write> coverage: array<atomic<u32>>;
@group(3) @binding(4) var<storage, read> jobs: array<vec2<u32>>;
@group(3) @binding(5) var<storage, read_write> listed: Listed;
// The workgroups of `rasterise`.
@group(3) @binding(6) var<storage, read_write> workgroups: array<atomic<u32>, 3>;

// `colors` are those of half of a pose: what takes no tint, and what does.
fn albedo_of_half(colors: vec2<u32>, tint: vec3<f32>) -> vec3<f32> {
    let plain = unpack4x8unorm(colors.x).rgb;
    let tinted = unpack4x8unorm(colors.y).rgb * tint;
    return plain * plain + tinted * tinted;
}

// The area that a box shares with the pixel whose top left is `corner`.
fn overlap(corner: vec2<f32>, middle: vec2<f32>, radii: vec2<f32>) -> f32 {
    let sides = max(min(corner + 1.0, middle + radii) - max(corner, middle - radii), vec2(0.0));
    return sides.x * sides.y;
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
    let middle_and_share = bitcast<vec4<f32>>(poses[row]);
    let middle = agent.position + rotate(rotation, middle_and_share.xyz) * agent.scale;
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

    // Each half of the pose is a box on screen, which spreads as far as its surface does.
    let at = on_screen(clip);
    let spine_and_girth = bitcast<vec4<f32>>(poses[row + 1u]);
    let spine = rotate(rotation, spine_and_girth.xyz);
    let reach = on_screen(clip + view.clip_from_world * vec4(spine * agent.scale, 0.0)).xy - at.xy;
    let girth = spine_and_girth.w * pixels_per_unit;
    let along = reach * reach / max(dot(spine, spine) * pixels_per_unit * pixels_per_unit, 1e-12);
    let radii = clamp(sqrt(reach * reach + girth * girth * saturate(1.0 - along)), vec2(NARROWEST_SPLAT), vec2(WIDEST_SPLAT));
    let offset = clamp(reach, vec2(-WIDEST_SPLAT), vec2(WIDEST_SPLAT));
    let first = max(floor(at.xy - abs(offset) - radii), vec2(0.0));
    let last = min(floor(at.xy + abs(offset) + radii), vec2<f32>(frame.size) - 1.0);
    if !(all(first <= last) && at.z >= 0.0 && at.z <= 1.0) {
        return;
    }
    widen_band(1u, u32(first.y), u32(last.y));

    // The silhouette's area and its mean normal are an ellipsoid's. Away from the middle of a perspective picture
    // it is stretched.
    let to_eye = toward_eye(middle);
    let variant = summary_of(agent);
    let areas = bitcast<vec3<f32>>(poses[row + 2u].xyz) * vec3(1.0, variant.aa);
    let seen_areas = areas * rotate(vec4(-rotation.xyz, rotation.w), to_eye);
    let stretch = 1.0 / max(dot(to_eye, cross(view.right, view.up)), 0.1);
    let tint = unpack4x8unorm(agent.tint);
    let area = length(seen_areas) * pixels_per_unit * pixels_per_unit * stretch * (1.0 - tint.a);
    let densities = vec2(middle_and_share.w, 1.0 - middle_and_share.w) * (area / (4.0 * radii.x * radii.y));
    let facing = rotate(rotation, areas * seen_areas / max(length(seen_areas), 1e-20));
    let body = shade_body(middle, facing / max(length(facing), 1e-20), view.right, shape.factors, shape.emission.rgb);
    let colors = poses[row + 3u];
    let first_color = min(body_color(body, albedo_of_half(colors.xy, tint.rgb) * variant.rgb) / brightest(), vec3(BRIGHTEST_SHARE));
    let second_color = min(body_color(body, albedo_of_half(colors.zw, tint.rgb) * variant.rgb) / brightest(), vec3(BRIGHTEST_SHARE));

    // Rounding at random keeps the sum right when each agent gives less than one step.
    let rounding = fract(dot(agent.position.xz, vec2(12.9898, 7.8233)));
    for (var y = u32(first.y); y <= u32(last.y); y++) {
        for (var x = u32(first.x); x <= u32(last.x); x++) {
            // A pixel's sum is blended in at one depth, so an agent that is hidden must stay out of it.
            if nearness_of(at.z) < least_nearness(vec2(x, y)) {
                continue;
            }
            let corner = vec2(f32(x), f32(y));
            let covered = densities * vec2(overlap(corner, at.xy + offset, radii), overlap(corner, at.xy - offset, radii));
            let color = mix(first_color, second_color, covered.y / max(covered.x + covered.y, 1e-20));
            // Agents are taken to hide one another at random, so their optical depths add up.
            let optical_depth = -log(1.0 - min(covered.x + covered.y, MOST_COVERED));
            let steps = vec4<u32>(vec4(color, 1.0) * (optical_depth * COVERAGE_UNIT) + rounding);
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
