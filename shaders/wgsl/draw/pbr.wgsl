// glTF's metallic-roughness shading: the GGX distribution, Smith's correlated masking and Schlick's Fresnel term.

struct Glossy {
    albedo: vec3<f32>,
    metallic: f32,
    // The fourth power of its roughness.
    variance: f32,
    normal: vec3<f32>,
    to_eye: vec3<f32>,
    facing: f32,
    whole: Reflectance,
}

// To a light in which a white matt surface that faces it is white. So it is pi times the BRDF and the cosine.
fn glossy_response(surface: Glossy, to_light: vec3<f32>) -> vec3<f32> {
    let lit = saturate(dot(surface.normal, to_light));
    let half = normalize(surface.to_eye + to_light + surface.normal * 1e-6);
    let cosine = saturate(dot(surface.normal, half));
    let variance = surface.variance;
    let peak = cosine * cosine * (variance - 1.0) + 1.0;
    let both = vec2(lit, surface.facing);
    let visibility = 0.5 / dot(both.yx, sqrt(both * both * (1.0 - variance) + variance));
    let edge = 1.0 - saturate(dot(surface.to_eye, half));
    let fresnel = edge * edge * edge * edge * edge;
    let coat = mix(DIELECTRIC, 1.0, fresnel) * surface.whole.dielectric_gain;
    let metal = mix(surface.albedo, vec3(1.0), fresnel) * surface.whole.metal_gain;
    return (surface.whole.diffuse + mix(vec3(coat), metal, surface.metallic) * (variance / (peak * peak) * visibility)) * lit;
}

// The colour without haze, and the share of light that is reflected. `base` is the colour that is scattered. `factors`
// are those of a `Finish`. `lift` is as for `sunlight`.
fn pbr_color(albedo: vec3<f32>, base: vec3<f32>, factors: vec4<f32>, position: vec3<f32>, normal: vec3<f32>, lift: vec3<f32>) -> vec4<f32> {
    let to_eye = toward_eye(position);
    let facing = clamp(dot(normal, to_eye), 1e-3, 1.0);
    let roughness = factors.y;
    let whole = reflectance_of(albedo, base, factors.x, reflectance_terms(facing, roughness).xy);
    let width = max(roughness, LEAST_ROUGHNESS);
    let surface = Glossy(albedo, factors.x, width * width * width * width, normal, to_eye, facing, whole);

    let around = ambient(normal);
    let spread = spread_of(roughness);
    let reflected = mix(mirrored(reflect(-to_eye, normal), 0.01 + 1.5 * spread), around, spread);
    var color = (whole.diffuse * around + whole.specular * reflected) * factors.z;
    if dot(normal, view.to_sun) > 0.0 {
        color += view.sun_color * sunlight(position, lift) * glossy_response(surface, view.to_sun);
    }
    let list = lights_near(position);
    for (var nth = 0u; nth < list.y; nth++) {
        let arrival = arrival_of(list, nth, position);
        if arrival.reaches {
            color += arrival.color * glossy_response(surface, arrival.direction);
        }
    }
    return vec4(mix(color, albedo, factors.w), dot(whole.specular, vec3(1.0 / 3.0)));
}
