// Particles as light that is added to one pixel each, by atomics in a compute shader. That is
// several times as fast as the rasteriser (Schütz, Kerbl and Wimmer, 2021). Specks are sprites of about
// two pixels across, which add theirs to four.

override SPECKS: bool = false;

// One unit of light in `glow`. See `glow.wgsl`.
const GLOW_UNIT: u32 = 4096u;
// The most light from one particle. Tens of thousands of these in one pixel would overflow it.
const BRIGHTEST = 16.0;

@group(3) @binding(0) var<storage, read_write> glow: array<atomic<u32>>;

struct Point {
    @builtin(position) clip: vec4<f32>,
    @location(0) light: vec3<f32>,
}

fn point_of(seen: Seen) -> Point {
    let clip = view.clip_from_world * vec4(seen.position, 1.0);
    let width = seen.size * view.pixels_per_unit / max(clip.w, 1e-6);
    let light = seen.color.rgb * select(vec3(1.0), paint.speck.rgb, SPECKS) * (seen.color.a * width * width * clearness(distance(seen.position, view.eye)));
    return Point(clip, light * min(BRIGHTEST / max(max(light.r, light.g), max(light.b, TINY)), 1.0));
}

@compute @workgroup_size(SLOT_GROUP)
fn splat(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let slot = group_index(group, grid) * SLOT_GROUP + lane;
    let left = remaining(slot);
    if left < 0 {
        return;
    }
    let seen = see(slot, left);
    let point = point_of(seen);
    let at = point.clip.xyz / point.clip.w;
    if !(point.clip.w > 0.0 && all(abs(at.xy) < vec2(2.0)) && at.z >= 0.0 && at.z <= 1.0) || (SPECKS && !is_speck(seen)) {
        return;
    }
    let place = (at.xy * vec2(0.5, -0.5) + 0.5) * view.viewport;
    // Rounding at random keeps the sum right when each point gives less than one step.
    let steps = vec3<u32>(point.light * (f32(GLOW_UNIT) * select(1.0, 0.25, SPECKS)) + unit(seen.random, STREAM_ATTITUDE));
    if SPECKS {
        add(place + vec2(-0.5, -0.5), at.z, steps);
        add(place + vec2(0.5, -0.5), at.z, steps);
        add(place + vec2(-0.5, 0.5), at.z, steps);
        add(place + vec2(0.5, 0.5), at.z, steps);
    } else {
        add(place, at.z, steps);
    }
}

fn add(place: vec2<f32>, depth: f32, steps: vec3<u32>) {
    if !all((place >= vec2(0.0)) & (place < view.viewport)) {
        return;
    }
    let pixel = vec2<u32>(place);
    if (depth - depth_behind(pixel)) * (view.far_depth - 0.5) > 0.0 {
        return;
    }
    let first = (pixel.y * u32(view.viewport.x) + pixel.x) * 3u;
    atomicAdd(&glow[first], steps.r);
    atomicAdd(&glow[first + 1u], steps.g);
    atomicAdd(&glow[first + 2u], steps.b);
}

// The same through the rasteriser, for a depth target that cannot be read.
@vertex
fn point(@builtin(vertex_index) slot: u32) -> Point {
    let left = remaining(slot);
    if left < 0 || (SPECKS && !is_speck(see(slot, left))) {
        return Point(vec4(2.0, 2.0, 2.0, 1.0), vec3(0.0));
    }
    return point_of(see(slot, left));
}

@fragment
fn shine(in: Point) -> @location(0) vec4<f32> {
    return vec4(to_target(in.light), 0.0);
}
