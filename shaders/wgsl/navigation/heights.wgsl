// The height of the ground: the twin of navigation/heights.rs. It reads `height_shape` and `height_texture`.

struct HeightShape {
    // The first point of the map, and the way from one to the next.
    origin: vec2<f32>,
    spacing: vec2<f32>,
    // In points. It is zero where the ground is flat.
    size: vec2<u32>,
    padding: vec2<u32>,
}

fn has_heights() -> bool {
    return height_shape.size.x > 0u;
}

fn height_of_point(point: vec2<u32>) -> f32 {
    return textureLoad(height_texture, point, 0).x;
}

// The slope along x and z, and the height. The ground has heights.
fn slope_and_height(point: vec2<f32>) -> vec3<f32> {
    let wanted = (point - height_shape.origin) / height_shape.spacing;
    let at = clamp(wanted, vec2(0.0), vec2<f32>(height_shape.size - 1u));
    let cell = min(vec2<u32>(at), height_shape.size - 2u);
    let share = at - vec2<f32>(cell);
    let first = height_of_point(cell);
    let last = height_of_point(cell + 1u);
    let middle = height_of_point(cell + select(vec2(0u, 1u), vec2(1u, 0u), share.x > share.y));
    let rises = vec2(middle - first, last - middle);
    let rise = select(rises.yx, rises, share.x > share.y);
    return vec3(select(vec2(0.0), rise / height_shape.spacing, wanted == at), first + dot(rise, share));
}

fn normal_of_slope(slope: vec2<f32>) -> vec3<f32> {
    return normalize(vec3(-slope.x, 1.0, -slope.y));
}
