// Matt shading. It is also the cheap form of `pbr.wgsl`, with the same mean colour over a round body.

// How far the horizon spreads in a sheen.
const SHEEN_BLUR: f32 = 0.3;
// What a round mirror shows of a light, from every side, where a white surface that faces the light shows one.
const ROUND_MIRROR: f32 = 0.25;

struct Matt {
    diffuse: vec3<f32>,
    // What it reflects as a mirror does.
    sheen: vec3<f32>,
    emission: vec3<f32>,
}

// `factors` are those of a `Finish` in character/surface.rs.
fn matt_of(albedo: vec3<f32>, factors: vec4<f32>, emission: vec3<f32>) -> Matt {
    var matt = Matt(albedo * (1.0 - factors.w), vec3(0.0), emission + albedo * factors.w);
    if view.pbr != 0u {
        // The sky is reflected at all angles, and the sun mostly near head on.
        let terms = reflectance_terms(1.0, factors.y);
        let whole = reflectance_of(albedo, albedo, factors.x, vec2(terms.z + terms.w / 2.0, terms.w / 2.0));
        let spread = spread_of(factors.y);
        // Occlusion takes only from the sky's light, which is about half of all.
        let share = (1.0 - factors.w) * (0.5 + 0.5 * factors.z);
        matt.diffuse = (whole.diffuse + whole.specular * spread) * share;
        matt.sheen = whole.specular * ((1.0 - spread) * share);
    }
    return matt;
}

fn matt_response(matt: Matt, normal: vec3<f32>, to_eye: vec3<f32>, to_light: vec3<f32>) -> vec3<f32> {
    let facing = dot(normal, to_light);
    var response = matt.diffuse * max(facing, 0.0);
    if any(matt.sheen != vec3(0.0)) && facing > 0.0 {
        // A wide lobe about the half vector, whose mean over a round body is that of a round mirror.
        let half = normalize(to_eye + to_light + normal * 1e-6);
        let cosine = max(dot(normal, half), 0.0);
        response += matt.sheen * (3.0 * ROUND_MIRROR * cosine * cosine * cosine * cosine / max(dot(to_eye, half), 0.3));
    }
    return response;
}

// Without haze. `normal` is unit, and `lift` is as for `sunlight`.
fn matt_color(matt: Matt, position: vec3<f32>, normal: vec3<f32>, lift: vec3<f32>) -> vec3<f32> {
    let to_eye = toward_eye(position);
    var color = matt.emission + matt.diffuse * ambient(normal);
    if any(matt.sheen != vec3(0.0)) {
        color += matt.sheen * mirrored(reflect(-to_eye, normal), SHEEN_BLUR);
    }
    if dot(normal, view.to_sun) > 0.0 {
        color += view.sun_color * sunlight(position, lift) * matt_response(matt, normal, to_eye, view.to_sun);
    }
    let list = lights_near(position);
    for (var nth = 0u; nth < list.y; nth++) {
        let arrival = arrival_of(list, nth, position);
        color += arrival.color * matt_response(matt, normal, to_eye, arrival.direction);
    }
    return color;
}

fn hazed(color: vec3<f32>, position: vec3<f32>) -> vec3<f32> {
    return mix(view.horizon_color, color, clearness(distance(position, view.eye)));
}

// A wholly rough dielectric, such as the ground.
fn rough(albedo: vec3<f32>) -> Matt {
    return Matt(matt_of(albedo, vec4(0.0, 1.0, 1.0, 0.0), vec3(0.0)).diffuse, vec3(0.0), vec3(0.0));
}

// The linear colour of such a surface, as it is seen.
fn shade(albedo: vec3<f32>, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    return hazed(matt_color(rough(albedo), position, normal, normal), position);
}

// The same for one that casts no shadow, so that shadows on it start right at the feet.
fn shade_exactly(albedo: vec3<f32>, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    return hazed(matt_color(rough(albedo), position, normal, vec3(0.0)), position);
}

// A round body is seen in the mean colour `dark + albedo * (light + albedo * bounced)`. The last term is what a rough metal
// reflects more than once.
struct BodyColor {
    dark: vec3<f32>,
    light: vec3<f32>,
    bounced: vec3<f32>,
}

// The mean light on it is that on its left and its right. `ahead` is its mean normal, and `across` is unit.
fn shade_body(middle: vec3<f32>, ahead: vec3<f32>, across: vec3<f32>, factors: vec4<f32>, emission: vec3<f32>) -> BodyColor {
    let sides = mat2x3(ahead * 0.85 - across * 0.527, ahead * 0.85 + across * 0.527);
    let sun = view.sun_color * sunlight(middle, view.to_sun);
    var scattered = ambient(ahead * 0.85) + sun * dot(max(view.to_sun * sides, vec2(0.0)), vec2(0.5));
    var direct = sun;
    let list = lights_near(middle);
    for (var nth = 0u; nth < list.y; nth++) {
        let arrival = arrival_of(list, nth, middle);
        scattered += arrival.color * dot(max(arrival.direction * sides, vec2(0.0)), vec2(0.5));
        direct += arrival.color;
    }
    let reflected = mirrored_mean() + direct * ROUND_MIRROR;
    let dark = mean_color(matt_of(vec3(0.0), factors, emission), scattered, reflected);
    let third = mean_color(matt_of(vec3(1.0 / 3.0), factors, emission), scattered, reflected) - dark;
    let two_thirds = mean_color(matt_of(vec3(2.0 / 3.0), factors, emission), scattered, reflected) - dark;
    let clear = clearness(distance(middle, view.eye));
    return BodyColor(hazed(dark, middle), (6.0 * third - 1.5 * two_thirds) * clear, (4.5 * two_thirds - 9.0 * third) * clear);
}

fn mean_color(matt: Matt, scattered: vec3<f32>, reflected: vec3<f32>) -> vec3<f32> {
    return matt.emission + matt.diffuse * scattered + matt.sheen * reflected;
}

fn body_color(body: BodyColor, albedo: vec3<f32>) -> vec3<f32> {
    return max(body.dark + albedo * (body.light + albedo * body.bounced), vec3(0.0));
}
