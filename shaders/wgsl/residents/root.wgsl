// The travel that a step's clips add up to: the twin of animation/root_motion.rs. A travel is a move, then a yaw.

// Of the blended layers and of the covering ones: their weights, and their weighted travels.
var<private> travel_weights: vec2<f32>;
var<private> blended_travel: vec4<f32>;
var<private> covering_travel: vec4<f32>;

fn turn_by_yaw(yaw: f32, v: vec3<f32>) -> vec3<f32> {
    let turn = cosine_and_sine(yaw);
    return vec3(turn.x * v.x + turn.y * v.z, v.y, turn.x * v.z - turn.y * v.x);
}

fn travel_on(first: vec4<f32>, next: vec4<f32>) -> vec4<f32> {
    return first + vec4(turn_by_yaw(first.w, next.xyz), next.w);
}

// `keys` is where the clip's root keys start in `table`, and their number. Each is a time and a travel.
fn travel_at(keys: vec2<u32>, time: f32) -> vec4<f32> {
    var next = 0u;
    var end = keys.y;
    while next < end {
        let middle = (next + end) / 2u;
        if table[keys.x + 2u * middle].x <= time {
            next = middle + 1u;
        } else {
            end = middle;
        }
    }
    let before = keys.x + 2u * (max(next, 1u) - 1u);
    let after = keys.x + 2u * min(next, keys.y - 1u);
    let share = passes_of(time - table[before].x, table[after].x - table[before].x);
    return table[before + 1u] + (table[after + 1u] - table[before + 1u]) * share;
}

fn travel_between(keys: vec2<u32>, start_time: f32, end_time: f32) -> vec4<f32> {
    let start = travel_at(keys, start_time);
    let way = travel_at(keys, end_time) - start;
    return vec4(turn_by_yaw(-start.w, way.xyz), way.w);
}

fn travel_times(lap: vec4<f32>, laps: u32) -> vec4<f32> {
    var total = vec4(0.0);
    var power = lap;
    for (var left = laps; left > 0u; left /= 2u) {
        if left % 2u == 1u {
            total = travel_on(total, power);
        }
        power = travel_on(power, power);
    }
    return total;
}

fn fold_phase(phase: f32) -> f32 {
    return 1.0 - abs(1.0 - 2.0 * fract(0.5 * phase));
}

fn travel_of(clip: u32, span: Span) -> vec4<f32> {
    let keys = vec2<u32>(table[FIRST_CLIP + 2u * clip + 1u].xy) + vec2(FIRST_CLIP, 0u);
    if keys.y == 0u {
        return vec4(0.0);
    }
    let duration = duration_of(clip);
    var start = span.start;
    var end = span.end;
    var laps = 0.0;
    if span.repeat == PING_PONG {
        start = fold_phase(start);
        end = fold_phase(end);
    } else if span.repeat == LOOP {
        laps = span.laps - floor(start);
        start = fract(start);
    }
    if laps == 0.0 {
        return travel_between(keys, start * duration, end * duration);
    }
    // To the end of the clip that it runs into, through any whole laps, and on from the other end.
    let leaves = select(0.0, duration, laps > 0.0);
    let enters = duration - leaves;
    let whole_laps = travel_times(travel_between(keys, enters, leaves), u32(abs(laps) - 1.0));
    let so_far = travel_on(travel_between(keys, start * duration, leaves), whole_laps);
    return travel_on(so_far, travel_between(keys, enters, end * duration));
}

fn hear_travel(layer: LayerRecord, span: Span) {
    if layer.clip >> 24u != 0u || layer_mode(layer) == ADD {
        return;
    }
    let travel = travel_of(layer.clip & 0xffffu, span) * layer.weight;
    if layer_mode(layer) == COVER {
        travel_weights.y += layer.weight;
        covering_travel += travel;
    } else {
        travel_weights.x += layer.weight;
        blended_travel += travel;
    }
}

fn total_travel() -> vec4<f32> {
    let left = max(1.0 - travel_weights.y, 0.0);
    return blended_travel * (left / max(travel_weights.x, 1e-30)) + covering_travel / max(travel_weights.y, 1.0);
}
