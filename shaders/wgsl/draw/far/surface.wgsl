// A sample's surface in one word. It has six bits for the square root of each colour, five for each coordinate of the
// normal on an octahedron, and four for its kind.
//
// Below `LUMINOUS`, the kind says what share of the colour is sheen. From there on, the colour is finished light, and the
// kind is its exponent.

const LUMINOUS: u32 = 8u;
const DIMMEST_EXPONENT: f32 = -2.0;

fn pack_surface(color: vec3<f32>, normal: vec3<f32>, kind: u32) -> u32 {
    let roots = vec3<u32>(sqrt(saturate(color)) * 63.0 + 0.5);
    let n = normal / max(abs(normal.x) + abs(normal.y) + abs(normal.z), 1e-20);
    let folded = select(n.xz, (1.0 - abs(n.zx)) * select(vec2(-1.0), vec2(1.0), n.xz >= vec2(0.0)), n.y < 0.0);
    let place = vec2<u32>(folded * 15.0 + 15.5);
    return roots.r | (roots.g << 6u) | (roots.b << 12u) | (place.x << 18u) | (place.y << 23u) | (kind << 28u);
}

// A luminous one is lit here, by the sun and the sky and without shadows.
fn pack_matt(matt: Matt, normal: vec3<f32>) -> u32 {
    let color = matt.diffuse + matt.sheen;
    if any(matt.emission > vec3(0.002)) {
        let lit = matt.emission + color * (ambient(normal) + view.sun_color * max(dot(normal, view.to_sun), 0.0));
        let peak = max(max(lit.r, lit.g), lit.b);
        let steps = clamp(ceil(log2(peak) - DIMMEST_EXPONENT), 0.0, f32(LUMINOUS - 1u));
        return pack_surface(lit / max(exp2(steps + DIMMEST_EXPONENT), peak), normal, LUMINOUS + u32(steps));
    }
    let share = dot(matt.sheen, vec3(1.0)) / max(dot(color, vec3(1.0)), 1e-9);
    return pack_surface(color, normal, u32(share * f32(LUMINOUS - 1u) + 0.5));
}

fn matt_in(surface: u32) -> Matt {
    let root = vec3<f32>((vec3(surface) >> vec3(0u, 6u, 12u)) & vec3(63u)) / 63.0;
    let kind = surface >> 28u;
    if kind >= LUMINOUS {
        return Matt(vec3(0.0), vec3(0.0), root * root * exp2(f32(kind - LUMINOUS) + DIMMEST_EXPONENT));
    }
    let share = f32(kind) / f32(LUMINOUS - 1u);
    return Matt(root * root * (1.0 - share), root * root * share, vec3(0.0));
}

fn normal_in(surface: u32) -> vec3<f32> {
    let folded = vec2<f32>((vec2(surface) >> vec2(18u, 23u)) & vec2(31u)) / 15.0 - 1.0;
    let height = 1.0 - abs(folded.x) - abs(folded.y);
    let level = folded - select(vec2(-1.0), vec2(1.0), folded >= vec2(0.0)) * max(-height, 0.0);
    return normalize(vec3(level.x, height, level.y));
}
