// Parts in the shadow map.

struct Caster {
    @builtin(position) clip: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) opacity: f32,
    @location(2) @interpolate(flat) dither: vec2<f32>,
}

@vertex
fn caster(in: Input) -> Caster {
    var clip = NOT_CAST;
    if !misses_cascade(in.position_scale.xyz, material.radius * in.position_scale.w) {
        clip = cast_clip(in.position_scale.xyz + from_agent(in, section_of(in).a != 0.0).position);
    }
    return Caster(clip, in.uv, opacity_of(in), dither_of(in));
}

// A surface with a map of its transmission casts as if it had none.
@fragment
fn cut_out_caster(in: Caster) {
    let sampled = textureSample(image, image_sampler, in.uv).a;
    let coverage = coverage_of(alpha_of(sampled, in.opacity), select(material.transmission, 0.0, has_map(TRANSMISSION_MAP)));
    if is_cut_away(in.clip.xy, in.uv, sampled, in.opacity, coverage, in.dither) {
        discard;
    }
}
