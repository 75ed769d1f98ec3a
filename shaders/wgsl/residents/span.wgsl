// How a phase moves through a step: the twin of animation/step.rs.

// The first clip's entries in `table`.
const FIRST_CLIP: u32 = 1u;

// The phases that a step passes. Its end is `laps + end`, kept apart so that it stays exact.
struct Span {
    start: f32,
    laps: f32,
    end: f32,
    repeat: u32,
}

fn advance_phase(phase: f32, passes: f32, repeat: u32) -> Span {
    let reached = phase + passes;
    if repeat == ONCE {
        return Span(saturate(phase), 0.0, saturate(reached), repeat);
    }
    let laps = select(floor(reached), 2.0 * floor(0.5 * reached), repeat == PING_PONG);
    return Span(phase, laps, reached - laps, repeat);
}

// The passes that `seconds` make of something that takes `period`. A single pose makes none.
fn passes_of(seconds: f32, period: f32) -> f32 {
    return select(0.0, seconds / period, period > 0.0);
}

fn duration_of(clip: u32) -> f32 {
    return table[FIRST_CLIP + 2u * clip].x;
}
