// The rest of group 0 in a pass that draws a layer of the shadow map.

@group(0) @binding(1) var<uniform> drawn_cascade: u32;

// A triangle with its corners here is not drawn.
const NOT_CAST = vec4(2.0, 2.0, 2.0, 1.0);

fn cast_clip(position: vec3<f32>) -> vec4<f32> {
    return view.cascades[drawn_cascade].from_world * vec4(position, 1.0);
}

// Whether a sphere misses the layer. Culling has already tested it against a single one.
fn misses_cascade(center: vec3<f32>, radius: f32) -> bool {
    return view.cascade_count > 1u && any(abs(cast_clip(center).xy) > vec2(1.0 + radius / view.cascades[drawn_cascade].radius));
}
