// What a motion plays in a step: the twin of animation/motion.rs, blend_space.rs and playback.rs.

const NOTHING_MOTION: u32 = 0u;
const CLIP_MOTION: u32 = 1u;
const SPACE_MOTION: u32 = 2u;
const GAITS_MOTION: u32 = 3u;

// Stands for the infinite passes of what is over as soon as it shows.
const ENDLESS: f32 = 1e30;

// Up to three clips that play together, after a step.
struct Played {
    clips: vec3<u32>,
    weights: vec3<f32>,
    // The first clip may be an idle one with a phase of its own.
    first_span: Span,
    span: Span,
    phases: vec2<f32>,
    passes: f32,
}

// Three clips whose weights sum to one.
struct Blend {
    clips: vec3<u32>,
    weights: vec3<f32>,
}

fn perp_dot(a: vec2<f32>, b: vec2<f32>) -> f32 {
    return a.x * b.y - a.y * b.x;
}

fn blend_in_space(space: u32, at: vec2<f32>) -> Blend {
    let head = vec3<u32>(table[space].xyz);
    // Rounding may put a point outside both triangles at an edge, so the one that it is least outside wins.
    var best = Blend(vec3(head.z), vec3(1.0, 0.0, 0.0));
    var best_margin = -1e-6;
    for (var triangle = 0u; triangle < head.x; triangle++) {
        let a = table[space + 1u + 3u * triangle];
        let b = table[space + 2u + 3u * triangle];
        let c = table[space + 3u + 3u * triangle];
        let whole = perp_dot(b.xy - a.xy, c.xy - a.xy);
        let weights = vec3(perp_dot(c.xy - b.xy, at - b.xy), perp_dot(a.xy - c.xy, at - c.xy), perp_dot(b.xy - a.xy, at - a.xy)) / whole;
        let margin = min(weights.x, min(weights.y, weights.z));
        if whole != 0.0 && margin > best_margin {
            best = Blend(vec3<u32>(vec3(a.z, b.z, c.z)), saturate(weights));
            best_margin = margin;
        }
    }
    if best_margin > -1e-6 {
        return best;
    }
    var nearest = vec2(0.0);
    for (var edge = 0u; edge < head.y; edge++) {
        let start = table[space + 1u + 3u * head.x + 2u * edge];
        let end = table[space + 2u + 3u * head.x + 2u * edge];
        let line = end.xy - start.xy;
        let along = dot(at - start.xy, line);
        let share = select(saturate(along / dot(line, line)), 1.0, along >= dot(line, line));
        let point = start.xy + line * share;
        // The difference of the squared distances, in a form that stays precise for a point far outside.
        if edge == 0u || dot(point - nearest, point + nearest - 2.0 * at) < 0.0 {
            best = Blend(vec3<u32>(vec3(start.z, end.z, start.z)), vec3(1.0 - share, share, 0.0));
            nearest = point;
        }
    }
    return best;
}

// The clips share one phase, and take the weighted mean of their durations over a pass.
fn play_blend(blend: Blend, phases: vec2<f32>, rate: f32, repeat: u32) -> Played {
    let durations = vec3(duration_of(blend.clips.x), duration_of(blend.clips.y), duration_of(blend.clips.z));
    let period = dot(durations, blend.weights);
    let passes = passes_of(rate * block.seconds, period);
    let span = advance_phase(phases.x, passes, repeat);
    return Played(blend.clips, blend.weights, span, span, vec2(span.end, phases.y), select(ENDLESS, abs(passes), period > 0.0));
}

fn play_gaits(gaits: u32, phases: vec2<f32>, speed: f32, scale: f32) -> Played {
    let stride = stride_of(gaits, scale, speed);
    let strides = stride.rate * block.seconds;
    let striding = advance_phase(phases.x, strides, LOOP);
    let idling = advance_phase(phases.y, passes_of(1.0, table[gaits].y) * block.seconds, LOOP);
    var first_span = striding;
    if stride.slow.x == 0.0 {
        first_span = idling;
    }
    let clips = vec3<u32>(vec3(stride.slow.z, stride.fast.z, 0.0));
    return Played(clips, vec3(1.0 - stride.share, stride.share, 0.0), first_span, striding, vec2(striding.end, idling.end), abs(strides));
}

// `motion` is a state's first entry. `at` is the point in its blend space, or in x the speed of its gaits.
fn play_motion(machine: u32, motion: vec4<f32>, at: vec2<f32>, phases: vec2<f32>, scale: f32) -> Played {
    let kind = u32(motion.x);
    let data = u32(motion.w);
    if kind == NOTHING_MOTION {
        return Played(vec3(0u), vec3(0.0), Span(), Span(), phases, ENDLESS);
    }
    if kind == GAITS_MOTION {
        return play_gaits(machine + data, phases, at.x, scale);
    }
    var blend = Blend(vec3(data), vec3(1.0, 0.0, 0.0));
    if kind == SPACE_MOTION {
        blend = blend_in_space(machine + data, at);
    }
    return play_blend(blend, phases, motion.z, u32(motion.y));
}

// Pushes the layers that have weight, and tells whoever listens that they played. `flags` are the resident's.
fn show(played: Played, weight: f32, layer_bits: u32, flags: u32) {
    for (var index = 0u; index < 3u; index++) {
        if played.weights[index] * weight > 0.0 {
            var span = played.span;
            if index == 0u {
                span = played.first_span;
            }
            let clip = played.clips[index];
            let time = min(span.end, 2.0 - span.end) * duration_of(clip);
            let layer = LayerRecord(clip | layer_bits, time, played.weights[index] * weight);
            if (flags & (LISTENS | CHASER)) != 0u || block.cue_codes.x != 0.0 {
                hear_events(clip, layer.weight, span, flags);
            }
            if (flags & ROOT_MOTION) != 0u {
                hear_travel(layer, span);
            }
            push_layer(layer);
            trim_layers();
        }
    }
}
