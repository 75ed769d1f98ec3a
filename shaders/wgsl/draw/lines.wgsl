// Unlit lines with round ends, each a rectangle on the screen.

struct Line {
    @location(0) start: vec3<f32>,
    // In pixels.
    @location(1) width: f32,
    @location(2) end: vec3<f32>,
    @location(3) on_top: u32,
    @location(4) color: vec4<f32>,
}

struct Stroke {
    @builtin(position) clip: vec4<f32>,
    // In pixels: along the line from its middle, and across it.
    @location(0) offset: vec2<f32>,
    @location(1) @interpolate(flat) half_size: vec2<f32>,
    @location(2) @interpolate(flat) color: vec4<f32>,
}

// How far a point is beyond the near plane, in clip space.
fn past_near(point: vec4<f32>) -> f32 {
    return select(point.w - point.z, point.z, view.far_depth > 0.5);
}

@vertex
fn corner(@builtin(vertex_index) index: u32, line: Line) -> Stroke {
    let start = view.clip_from_world * vec4(line.start, 1.0);
    let end = view.clip_from_world * vec4(line.end, 1.0);
    let past = vec2(past_near(start), past_near(end));
    if !(past.x > 0.0 || past.y > 0.0) {
        return Stroke();
    }
    let cut = mix(start, end, past.x / (past.x - past.y));
    let first = select(cut, start, past.x >= 0.0);
    let last = select(cut, end, past.y >= 0.0);

    let to_pixels = view.viewport / 2.0;
    let span = (last.xy / last.w - first.xy / first.w) * to_pixels;
    let size = length(span);
    let along = select(vec2(1.0, 0.0), span / size, size > 1e-3);
    let side = vec2<f32>((vec2(0x16u, 0x34u) >> vec2(index)) & vec2(1u)) * 2.0 - 1.0;
    // Half a pixel more, in which the edge fades.
    let margin = side * (line.width / 2.0 + 0.5);
    let point = select(first, last, side.x > 0.0);
    let place = point.xy / point.w + (along * margin.x + vec2(-along.y, along.x) * margin.y) / to_pixels;
    let depth = select(point.z / point.w, 1.0 - view.far_depth, line.on_top != 0u);
    let offset = margin + vec2(side.x * size / 2.0, 0.0);
    return Stroke(vec4(place, depth, 1.0), offset, vec2(size, line.width) / 2.0, line.color);
}

@fragment
fn stroke(in: Stroke) -> @location(0) vec4<f32> {
    let away = length(vec2(max(abs(in.offset.x) - in.half_size.x, 0.0), in.offset.y));
    return vec4(to_target(in.color.rgb), saturate(in.color.a) * saturate(in.half_size.y + 0.5 - away));
}
