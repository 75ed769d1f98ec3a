// Lists the lights that reach each cluster. The entry points run in the order written.

// In clip space. A sprite whose middle is this far beside the picture may still show.
const VIEW_MARGIN: f32 = 1.5;

@group(1) @binding(0) var<storage, read_write> lists: array<atomic<u32>>;

fn float_at(word: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&lists[word]));
}

// The first tile and the one past the last, of those that a light reaches in a slice.
fn tiles_reached(light: u32, slice: u32) -> vec4<u32> {
    let first = FIRST_LIGHT + LIGHT_WORDS * light;
    let center = vec3(float_at(first), float_at(first + 1u), float_at(first + 2u));
    let range = float_at(first + 3u);
    let depth = view_depth(center);
    let ends = view.first_slice * exp2(vec2(f32(slice) - 1.0, f32(slice)) / SLICES_PER_OCTAVE);
    let start = select(ends.x, select(1e-4 * view.first_slice, -1e30, is_orthographic()), slice == 0u);
    let end = select(ends.y, 1e30, slice == SLICES_DEEP - 1u);
    // From the light's own depth.
    let near = max(start - depth, -range);
    let far = min(end - depth, range);
    if light >= view.light_count || near >= far {
        return vec4(0u);
    }
    let nearest = clamp(0.0, near, far);
    let radius = sqrt(max(range * range - nearest * nearest, 0.0));
    let clip = view.clip_from_world * vec4(center, 1.0);
    let aside = abs(view.clip_from_world * vec4(view.right * radius, 0.0)) + abs(view.clip_from_world * vec4(view.up * radius, 0.0));
    let ahead = view.clip_from_world * vec4(cross(view.up, view.right), 0.0);
    let widths = max(vec2(clip.w) + ahead.w * vec2(near, far), vec2(1e-9));
    let nearer = clip.xy + ahead.xy * near;
    let farther = clip.xy + ahead.xy * far;
    let low = min((nearer - aside.xy) / widths.x, (farther - aside.xy) / widths.y);
    let high = max((nearer + aside.xy) / widths.x, (farther + aside.xy) / widths.y);
    if any(low > vec2(VIEW_MARGIN)) || any(high < vec2(-VIEW_MARGIN)) {
        return vec4(0u);
    }
    return vec4(tile_at(vec4(low, 0.0, 1.0)), tile_at(vec4(high, 0.0, 1.0)) + 1u);
}

// A workgroup takes a light, and a thread a slice.
@compute @workgroup_size(SLICES_DEEP)
fn count(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) slice: u32) {
    let tiles = tiles_reached(group_index(group, grid), slice);
    for (var y = tiles.y; y < tiles.w; y++) {
        for (var x = tiles.x; x < tiles.z; x++) {
            atomicAdd(&lists[2u * cluster_at(vec2(x, y), slice) + 1u], 1u);
        }
    }
}

// A thread takes a cluster.
@compute @workgroup_size(SLICES_DEEP)
fn reserve(@builtin(global_invocation_id) thread: vec3<u32>) {
    let head = 2u * thread.x;
    let wanted = atomicExchange(&lists[head + 1u], 0u);
    if wanted == 0u {
        return;
    }
    var first = arrayLength(&lists);
    // Reading first keeps the sum from wrapping.
    if atomicLoad(&lists[USED_ENTRIES]) < first {
        first = FIRST_LIGHT + LIGHT_WORDS * view.light_count + atomicAdd(&lists[USED_ENTRIES], wanted);
    }
    if first + wanted > arrayLength(&lists) {
        first = ALL_LIGHTS;
        atomicStore(&lists[head + 1u], view.light_count);
    }
    atomicStore(&lists[head], first);
}

// Its threads are those of `count`.
@compute @workgroup_size(SLICES_DEEP)
fn fill(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) slice: u32) {
    let light = group_index(group, grid);
    let tiles = tiles_reached(light, slice);
    for (var y = tiles.y; y < tiles.w; y++) {
        for (var x = tiles.x; x < tiles.z; x++) {
            let head = 2u * cluster_at(vec2(x, y), slice);
            let first = atomicLoad(&lists[head]);
            if first != ALL_LIGHTS {
                atomicStore(&lists[first + atomicAdd(&lists[head + 1u], 1u)], light);
            }
        }
    }
}
