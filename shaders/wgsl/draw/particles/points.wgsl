// Particles as light that is added to one pixel each, by atomics in a compute shader. That is
// several times as fast as the rasteriser (Schütz, Kerbl and Wimmer, 2021). Specks are sprites of about
// two pixels across, which add theirs to four. Streaks are stretched specks, which add theirs along a line.

override SPECKS: bool = false;
override STREAKS: bool = false;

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
    let light = seen.color.rgb * select(vec3(1.0), paint.speck_sums[SPECK_ROWS].rgb, SPECKS) * (seen.color.a * width * width * light_left(seen.position));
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
    let place = (at.xy * vec2(0.5, -0.5) + 0.5) * view.viewport;
    let is_near_view = all((place > vec2(-LONGEST_SPECK)) & (place < view.viewport + LONGEST_SPECK));
    var stretch = vec2(0.0);
    if STREAKS {
        stretch = stretch_of(slot, seen);
    }
    if !(point.clip.w > 0.0 && is_near_view && at.z >= 0.0 && at.z <= 1.0) || (SPECKS && !is_speck(seen, stretch)) {
        return;
    }
    if STREAKS {
        let pixels_per_unit = view.pixels_per_unit / point.clip.w;
        add_streak(seen, vec3(place, at.z), seen.size * pixels_per_unit, stretch * vec2(pixels_per_unit, -pixels_per_unit));
        return;
    }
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

// The part of the texture's mean that lies within this share of its height from the top.
fn texture_sum(share: f32) -> vec3<f32> {
    let rows = saturate(share) * f32(SPECK_ROWS);
    let row = min(u32(rows), SPECK_ROWS - 1u);
    return mix(paint.speck_sums[row].rgb, paint.speck_sums[row + 1u].rgb, rows - f32(row));
}

// It steps by pixels along the axis that the streak is nearer to, and shares each step's light between two pixels
// across. `middle` has the depth, and all else is in pixels.
fn add_streak(seen: Seen, middle: vec3<f32>, width: f32, stretch: vec2<f32>) {
    let added = length(stretch);
    let heading = select(vec2(0.0, -1.0), stretch / added, added > 1e-6);
    let drawn_length = max(width + added, LEAST_WIDTH);
    let light = seen.color.rgb * (seen.color.a * width * (width + added) * light_left(seen.position));
    // From here on x is that axis.
    let is_steep = abs(heading.y) > abs(heading.x);
    let center = select(middle.xy, middle.yx, is_steep);
    let way = select(heading, heading.yx, is_steep) * drawn_length;
    let first = floor(center.x - abs(way.x) / 2.0);
    let count = min(u32(center.x + abs(way.x) / 2.0 - first) + 1u, u32(LONGEST_SPECK) + 2u);
    let rounding = unit(seen.random, STREAM_ATTITUDE);
    var sum = texture_sum(0.5 - (first - center.x) / way.x);
    for (var step = 0u; step < count; step++) {
        let x = first + f32(step) + 0.5;
        let next_sum = texture_sum(0.5 - (x + 0.5 - center.x) / way.x);
        let units = min(light * abs(next_sum - sum), vec3(BRIGHTEST)) * f32(GLOW_UNIT);
        sum = next_sum;
        let y = center.y + (x - center.x) * way.y / way.x - 0.5;
        add(select(vec2(x, y), vec2(y, x), is_steep), middle.z, vec3<u32>(units * (1.0 - fract(y)) + rounding));
        add(select(vec2(x, y + 1.0), vec2(y + 1.0, x), is_steep), middle.z, vec3<u32>(units * fract(y) + rounding));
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
    let nothing = Point(vec4(2.0, 2.0, 2.0, 1.0), vec3(0.0));
    if left < 0 {
        return nothing;
    }
    let seen = see(slot, left);
    let stretch = stretch_of(slot, seen);
    if SPECKS && !is_speck(seen, stretch) {
        return nothing;
    }
    let whole = point_of(seen);
    // A streak keeps all its light.
    return Point(whole.clip, whole.light * select(1.0, 1.0 + length(stretch) / max(seen.size, TINY), STREAKS));
}

@fragment
fn shine(in: Point) -> @location(0) vec4<f32> {
    return vec4(to_target(in.light), 0.0);
}
