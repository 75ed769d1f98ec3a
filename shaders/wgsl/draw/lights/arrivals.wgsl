// The light that arrives at a point: from the sun, the sky, the ground, and the point and spot lights.

// The share of the drawn sky's light that arrives. Neighbours hide the rest.
const SKY_SHARE: f32 = 0.7;
// The share of a cascade's reach from which it fades into the next.
const CASCADE_FADE: f32 = 0.75;
// In texels. Looking a shadow up this far off a surface keeps that from shadowing itself.
const SHADOW_LIFT: f32 = 1.2;
// A light gets no brighter within this share of its range, or within one unit if that is less.
const LIGHT_CORE: f32 = 0.06;

@group(0) @binding(1) var shadow_map: texture_depth_2d_array;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(0) @binding(3) var<storage, read> light_lists: array<vec4<u32>>;

fn sunlight_in(cascade: u32, position: vec3<f32>) -> f32 {
    let at = (view.cascades[cascade].from_world * vec4(position, 1.0)).xyz;
    let uv = at.xy * vec2(0.5, -0.5) + 0.5;
    let spread = 0.5 / f32(textureDimensions(shadow_map).x);
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(spread, spread), cascade, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(-spread, spread), cascade, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(spread, -spread), cascade, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(-spread, -spread), cascade, at.z);
    return lit / 4.0;
}

// The share of the sun that reaches a point. `lift` is the normal of a surface that casts shadows, and else zero.
fn sunlight(position: vec3<f32>, lift: vec3<f32>) -> f32 {
    let away = distance(position, view.eye);
    var lit = 0.0;
    var left = 1.0;
    if away < view.shadow_distance {
        for (var cascade = 0u; cascade < view.cascade_count; cascade++) {
            let share = left * (1.0 - smoothstep(CASCADE_FADE, 1.0, away / view.cascades[cascade].reach));
            if share > 0.0 {
                lit += share * sunlight_in(cascade, position + lift * (SHADOW_LIFT * view.cascades[cascade].texel));
                left -= share;
            }
        }
    }
    return lit + left;
}

// The drawn sky, at the sine of an angle above the horizon.
fn sky_at(height: f32) -> vec3<f32> {
    return mix(view.sky_color, view.horizon_color, exp(-5.0 * height));
}

fn whole_sky() -> vec3<f32> {
    return (view.sky_color + view.horizon_color) * (SKY_SHARE / 2.0);
}

fn ground_bounce() -> vec3<f32> {
    return view.ground_color * (whole_sky() + view.sun_color * max(view.to_sun.y, 0.0));
}

// What a matt surface gets from the sky and the ground.
fn ambient(normal: vec3<f32>) -> vec3<f32> {
    return mix(ground_bounce(), whole_sky(), normal.y * 0.5 + 0.5);
}

// What a mirror shows in a direction, with the horizon spread over `blur` to each side.
fn mirrored(direction: vec3<f32>, blur: f32) -> vec3<f32> {
    return mix(ground_bounce(), SKY_SHARE * sky_at(max(direction.y, 0.0)), saturate(0.5 + 0.5 * direction.y / blur));
}

// Its mean over all directions, in which the horizon's colour has a fifth of the sky.
fn mirrored_mean() -> vec3<f32> {
    return (ground_bounce() + SKY_SHARE * mix(view.sky_color, view.horizon_color, 0.2)) / 2.0;
}

// The start and the length of the list of lights that may reach a point.
fn lights_near(position: vec3<f32>) -> vec2<u32> {
    if view.light_count == 0u {
        return vec2(0u);
    }
    let cluster = cluster_at(tile_at(view.clip_from_world * vec4(position, 1.0)), slice_at(view_depth(position)));
    let pair = light_lists[cluster / 2u];
    return select(pair.xy, pair.zw, cluster % 2u == 1u);
}

struct Arrival {
    // Unit, towards the light.
    direction: vec3<f32>,
    // That of a white surface which faces it.
    color: vec3<f32>,
    // If not, the rest is zero.
    reaches: bool,
}

fn arrival_of(list: vec2<u32>, nth: u32, position: vec3<f32>) -> Arrival {
    var light = nth;
    if list.x != ALL_LIGHTS {
        light = light_lists[(list.x + nth) / 4u][(list.x + nth) % 4u];
    }
    let first = (FIRST_LIGHT + LIGHT_WORDS * light) / 4u;
    let sphere = bitcast<vec4<f32>>(light_lists[first]);
    let offset = sphere.xyz - position;
    let squared = dot(offset, offset);
    let reach = sphere.w * sphere.w;
    if squared >= reach {
        return Arrival();
    }
    let color = bitcast<vec4<f32>>(light_lists[first + 1u]);
    let direction = offset * inverseSqrt(max(squared, 1e-30));
    let cone = saturate(color.w - dot(bitcast<vec3<f32>>(light_lists[first + 2u].xyz), direction));
    // The window is the one that glTF's KHR_lights_punctual suggests.
    let window = 1.0 - (squared / reach) * (squared / reach);
    return Arrival(direction, color.rgb * (cone * cone * window / max(squared, min(LIGHT_CORE * LIGHT_CORE * reach, 1.0))), true);
}

// From the sun and the other lights together, whatever their directions.
fn direct_light(position: vec3<f32>) -> vec3<f32> {
    var light = view.sun_color * sunlight(position, vec3(0.0));
    let list = lights_near(position);
    for (var nth = 0u; nth < list.y; nth++) {
        light += arrival_of(list, nth, position).color;
    }
    return light;
}
