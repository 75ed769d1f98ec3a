// How alpha-blended sprites hide the light that is summed in one buffer, which cannot be sorted among them.

// Of all those sprites at a place in the picture: one over the least depth, the greatest depth, and in alpha their
// optical depth.
@group(0) @binding(5) var linear_sampler: sampler;
@group(0) @binding(6) var smoke_map: texture_2d<f32>;

// The share of a point's light that gets through haze and smoke. The smoke is taken to be even between its two depths.
fn light_left(position: vec3<f32>) -> f32 {
    var left = clearness(distance(position, view.eye));
    if view.smoke != 0u {
        let clip = view.clip_from_world * vec4(position, 1.0);
        let smoke = textureSampleLevel(smoke_map, linear_sampler, clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5, 0.0);
        let nearest = min(1.0 / max(smoke.x, 1e-5), smoke.y);
        left *= exp(-min(smoke.a, 20.0) * saturate((view_depth(position) - nearest) / max(smoke.y - nearest, 1e-3)));
    }
    return left;
}
