// What agents do to one another: the twin of steering/avoid.rs.

struct Influence {
    force: vec2<f32>,
    push: vec2<f32>,
    squeeze: f32,
    crowd: f32,
}

fn meet(offset: vec2<f32>, closing: vec2<f32>, radii: f32, comfort: f32, range: f32, side: f32, escape: vec2<f32>) -> Influence {
    let squared = dot(offset, offset);
    let touch = radii + (TOUCH - 1.0) * comfort;
    let wide = radii + (COMFORT - 1.0) * comfort;
    var influence = Influence();
    if squared < touch * touch {
        influence.squeeze = touch - sqrt(squared);
        influence.push = select(escape, -unit_or_zero(offset), squared > 1e-20) * influence.squeeze;
    }
    let gap = max(squared - wide * wide, 0.0);
    let approach = dot(offset, closing);
    let speed = dot(closing, closing);
    let discriminant = approach * approach - speed * gap;
    if approach > 0.0 && discriminant > 0.0 {
        let time = gap / (approach + sqrt(discriminant));
        let urgency = max(1.0 / (time + REACTION) - 1.0 / (HORIZON + REACTION), 0.0);
        let fade = saturate(4.0 - squared * (4.0 / (range * range)));
        let away = closing * time - offset;
        influence.force = (away - perp(away) * side) * (AVOIDANCE * urgency * fade * discriminant / max(wide * wide * wide * sqrt(speed), 1e-30));
    }
    return influence;
}

fn escape_of(slot: u32) -> vec2<f32> {
    let bits = hash(slot);
    return normalize(vec2(f32(bits & 0xffffu), f32(bits >> 16u)) - 32767.5);
}

fn crowd_weight(offset: vec2<f32>, facing: vec2<f32>, radius: f32) -> f32 {
    let aside = (offset - facing * (CROWD_AHEAD * radius)) / (CROWD_REACH * radius);
    let nearness = max(1.0 - dot(aside, aside), 0.0);
    return nearness * nearness;
}

fn inverse_mass(traits: u32) -> f32 {
    return select(bitcast<f32>((traits & MASS) ^ 0x3f800000u), 0.0, (traits & HOLDS) != 0u);
}

fn influence_on(own: Neighbour, facing: vec2<f32>) -> Influence {
    let escape = escape_of(own.slot);
    let own_inverse = inverse_mass(own.traits);
    var sum = Influence();
    var classes = atomicLoad(&cells.classes) & (0xffffffffu >> (31u - min(class_of(own.radius) + SMALLER_CLASSES_SEEN, 31u)));
    for (; classes != 0u; classes &= classes - 1u) {
        let size_class = firstTrailingBit(classes);
        let range = range_of(size_class);
        let middle = cell_of(own.position, size_class);
        for (var near = 0u; near < 9u; near++) {
            let places = places_near(middle, near);
            for (var index = places.x; index < places.y; index++) {
                let other = sorted[index];
                if other.slot == own.slot || class_of(other.radius) != size_class {
                    continue;
                }
                let offset = other.position - own.position;
                sum.crowd += crowd_weight(offset, facing, own.radius);
                if dot(offset, offset) < range * range {
                    let radii = own.radius + other.radius;
                    let met = meet(offset, own.velocity - other.velocity, radii, radii, range, KEEP_RIGHT, escape);
                    let share = 2.0 * own_inverse / max(own_inverse + inverse_mass(other.traits), 1e-30);
                    sum.force += met.force * share;
                    sum.push += met.push * share;
                    sum.squeeze += met.squeeze * share;
                }
            }
        }
    }
    return sum;
}
