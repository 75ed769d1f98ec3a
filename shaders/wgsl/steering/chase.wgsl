// The twin of steering/chase.rs. The agents are sorted, and the entry points run in the order written.

const MOST_STRIKES: u32 = 16384u;
// No agent has this rank in its cell.
const STRUCK_MARK: u32 = 0xffffffffu;

// Particles read it as an event.
struct Strike {
    position: vec3<f32>,
    padding: u32,
    direction: vec3<f32>,
    id: u32,
}

struct StrikeList {
    padding: array<u32, 3>,
    // It also counts those that did not fit. It lies where an event has its tick.
    count: atomic<u32>,
    more_padding: array<u32, 4>,
    records: array<Strike>,
}

// The ranks of the sort, which has no more use for them.
@group(0) @binding(5) var<storage, read_write> marks: array<u32>;
@group(0) @binding(6) var<storage, read_write> strikes: StrikeList;
@group(0) @binding(7) var<uniform> ground: GroundLayout;
@group(0) @binding(8) var<storage, read> planes: array<f32>;

fn is_open(own: Body, other: Body) -> bool {
    let radius = min(own.radius, other.radius);
    return ground.size.x == 0u || narrowest(own.position, other.position, radius) >= SHUT_WAY * radius;
}

fn is_against(own: u32, other: u32) -> bool {
    return (other & TEAM) != 0u && (other & TEAM) != (own & TEAM);
}

@compute @workgroup_size(STEER_THREADS)
fn strike(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = item_index(group, grid, thread);
    let stretch = bodies[slot].stretch;
    let quarry = stretch & NO_STRETCH;
    if slot >= settings.agents || (stretch & STRIKES) == 0u || quarry >= settings.agents {
        return;
    }
    let own = bodies[slot];
    let other = bodies[quarry];
    let offset = other.position - own.position;
    let reaches = min(own.radius, other.radius) > 0.0 && length(offset) <= STRIKE_REACH * own.radius + other.radius;
    if reaches && is_against(own.traits, other.traits) && is_open(own, other) {
        marks[quarry] = STRUCK_MARK;
        let place = atomicAdd(&strikes.count, 1u);
        let direction = unit_or_zero(offset);
        if place < MOST_STRIKES {
            let position = vec3(other.position.x, other.height, other.position.y);
            strikes.records[place] = Strike(position, 0u, vec3(direction.x, 0.0, direction.y), hash(hash(slot) + settings.round));
        }
    }
}

// The nearest enemy that a chaser has seen so far.
struct Quarry {
    squared: f32,
    slot: u32,
}

fn nearer(best: Quarry, own: Neighbour, position: vec2<f32>, traits: u32, slot: u32) -> Quarry {
    let squared = dot(position - own.position, position - own.position);
    if is_against(own.traits, traits) && (squared < best.squared || (squared == best.squared && slot < best.slot)) {
        return Quarry(squared, slot);
    }
    return best;
}

// It writes no member of a body that it reads of another.
@compute @workgroup_size(STEER_THREADS)
fn chase(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = item_index(group, grid, thread);
    let own = sorted[index];
    if index >= atomicLoad(&cells.placed) {
        return;
    }
    let stretch = (bodies[own.slot].stretch & ~STRIKES) | select(0u, STRUCK, marks[own.slot] == STRUCK_MARK);
    if (own.traits & CHASES) == 0u {
        bodies[own.slot].stretch = stretch;
        return;
    }
    var best = Quarry(3e38, NO_STRETCH);
    for (var nth = 0u; nth <= CHASE_SAMPLES; nth++) {
        let sample = hash(hash(own.slot) + settings.round * CHASE_SAMPLES + nth) % settings.agents;
        let slot = select(sample, stretch & NO_STRETCH, nth == CHASE_SAMPLES);
        if slot < settings.agents && bodies[slot].radius > 0.0 {
            best = nearer(best, own, bodies[slot].position, bodies[slot].traits, slot);
        }
    }
    for (var classes = atomicLoad(&cells.classes); classes != 0u; classes &= classes - 1u) {
        let middle = cell_of(own.position, firstTrailingBit(classes));
        for (var near = 0u; near < 9u; near++) {
            let places = places_near(middle, near);
            for (var other = places.x; other < places.y; other++) {
                best = nearer(best, own, sorted[other].position, sorted[other].traits, sorted[other].slot);
            }
        }
    }
    bodies[own.slot].stretch = (stretch & ~NO_STRETCH) | best.slot;
    if best.slot != NO_STRETCH {
        let position = bodies[best.slot].position;
        bodies[own.slot].quarry = position + at_most(own.position - position, bodies[best.slot].radius + own.radius);
    }
}
