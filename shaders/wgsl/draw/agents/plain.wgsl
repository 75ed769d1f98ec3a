// Parts that only scatter light.

struct Surface {
    @builtin(position) clip: vec4<f32>,
    // Unlike a position, it is precise enough to differentiate anywhere in the world.
    @location(0) from_eye: vec3<f32>,
    @location(1) @interpolate(perspective, centroid) normal: vec3<f32>,
    @location(2) @interpolate(perspective, centroid) albedo: vec3<f32>,
    @location(3) uv: vec2<f32>,
    @location(4) opacity: f32,
    @location(5) @interpolate(flat) dither: vec2<f32>,
}

@vertex
fn surface(in: Input) -> Surface {
    let section = section_of(in);
    let own = from_agent(in, section.a != 0.0);
    let clip = view.clip_from_world * vec4(in.position_scale.xyz + own.position, 1.0);
    let from_eye = (in.position_scale.xyz - view.eye) + own.position;
    return Surface(clip, from_eye, select(own.normal, vec3(0.0), FLAT), albedo_of(in, section), in.uv, opacity_of(in), dither_of(in));
}

fn lit(in: Surface, normal: vec3<f32>, texel: vec3<f32>) -> vec4<f32> {
    if view.show_levels != 0u {
        return vec4(to_target(level_shade(in.from_eye, normal)), 1.0);
    }
    return vec4(to_target(shade(in.albedo * texel, view.eye + in.from_eye, normal)), 1.0);
}

@fragment
fn plain(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    return lit(in, normal_of(in.from_eye, in.normal, front), vec3(1.0));
}

@fragment
fn textured(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    return lit(in, normal_of(in.from_eye, in.normal, front), textureSample(image, image_sampler, in.uv).rgb);
}

// Also draws any part of a faded agent.
@fragment
fn cut_out(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    let texel = textureSample(image, image_sampler, in.uv);
    let normal = normal_of(in.from_eye, in.normal, front);
    if is_cut_away(in.clip.xy, in.uv, texel.a, in.opacity, in.opacity, in.dither) {
        discard;
    }
    return lit(in, normal, texel.rgb);
}
