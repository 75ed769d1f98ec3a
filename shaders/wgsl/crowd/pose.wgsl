// What both pose kernels share: the rig, its clips, sampling, and the store of a skinning matrix.

const FIXED: u32 = 0xffffffffu;

// How a clip stores a track: as one key, as keys of floats, or as each packed rotation beside the next.
const STILL: u32 = 0u;
const FLOATS: u32 = 1u;
const PACKED: u32 = 2u;

// Whether the tracks of some clip have different timelines.
override MANY_TIMELINES: bool = false;

struct PoseLevel {
    level: u32,
    first_job: u32,
    last_job: u32,
    agents_per_group: u32,
    joints: u32,
    first_binding: u32,
    matrices: u32,
    // The matrices that a slot of the pool has room for.
    stride: u32,
    // Records from one plane of `layers` to the next.
    plane: u32,
    entries_per_clip: u32,
    // Where these start in `tables`.
    timelines: u32,
    keys: u32,
    cells: u32,
    masks: u32,
    mask_count: u32,
    padding: u32,
}

struct JointRecord {
    offset: Affine,
    rotation: vec4<f32>,
    translation: vec3<f32>,
    parent: u32,
    scale: vec3<f32>,
    has_offset: u32,
    // Of translation, rotation and scale: eight times the block plus the lane, or FIXED.
    tracks: vec4<u32>,
}

@group(0) @binding(0) var<uniform> rig: PoseLevel;
// After the joints, each level's skinning matrices: an offset under a parent.
@group(0) @binding(1) var<storage, read> joints: array<JointRecord>;
// For each clip its first timeline, then for each track a timeline, and four times its first value plus
// how it is stored. Then timelines (two entries each), keys, cells, and each joint's weight in each mask.
@group(0) @binding(2) var<storage, read> tables: array<vec2<u32>>;
// The keys of each track, in order.
@group(0) @binding(3) var<storage, read> values: array<vec4<u32>>;
// Plane by plane: where every agent's edits are (256 times the first, plus their number), then every
// agent's first layer, then every agent's second...
@group(0) @binding(4) var<storage, read> layers: array<LayerRecord>;
@group(0) @binding(5) var<storage, read> edits: array<Edit>;
// A job is an agent and its slot.
@group(0) @binding(6) var<storage, read> jobs: array<vec2<u32>>;
@group(0) @binding(7) var<storage, read_write> matrices: array<vec4<f32>>;

// A layer's place in its clip.
struct Cursor {
    // The entry of the clip's first track.
    first_track: u32,
    time: f32,
    timeline: u32,
    key: u32,
    // The share of the next key.
    fraction: f32,
}

fn seek(cursor: ptr<function, Cursor>, timeline: u32) {
    let time = (*cursor).time;
    let keys = tables[rig.timelines + 2u * timeline];
    let cells = tables[rig.timelines + 2u * timeline + 1u];
    let cell = u32(clamp(time * bitcast<f32>(cells.y), 0.0, f32(keys.y)));
    var span = tables[rig.cells + cells.x + min(cell, keys.y)];
    while span.x < span.y {
        let middle = (span.x + span.y + 1u) / 2u;
        let reached = bitcast<f32>(tables[rig.keys + keys.x + middle].x) <= time;
        span = select(vec2(span.x, middle - 1u), vec2(middle, span.y), reached);
    }
    let key = bitcast<vec2<f32>>(tables[rig.keys + keys.x + span.x]);
    (*cursor).timeline = timeline;
    (*cursor).key = span.x;
    (*cursor).fraction = saturate((time - key.x) * key.y);
}

fn start_cursor(layer: LayerRecord) -> Cursor {
    let entry = (layer.clip & 0xffffu) * rig.entries_per_clip;
    var cursor = Cursor(entry + 1u, layer.time, FIXED, 0u, 0.0);
    if tables[entry].x != FIXED {
        seek(&cursor, tables[entry].x);
    }
    return cursor;
}

// As math/packed.rs: the result is far longer than one.
fn unpack_key(words: vec2<u32>) -> vec4<f32> {
    return vec4<f32>(bitcast<vec4<i32>>(words.xxyy << vec4(0u, 16u, 0u, 16u)));
}

// A rotation may have any length.
fn sample(track: u32, cursor: ptr<function, Cursor>) -> vec4<f32> {
    let entry = tables[(*cursor).first_track + track];
    let storage_kind = entry.y % 4u;
    if MANY_TIMELINES && storage_kind != STILL && entry.x != (*cursor).timeline {
        seek(cursor, entry.x);
    }
    let at = entry.y / 4u + select((*cursor).key, 0u, storage_kind == STILL);
    let value = values[at];
    var before = bitcast<vec4<f32>>(value);
    var after = before;
    if storage_kind == PACKED {
        before = unpack_key(value.xy);
        after = unpack_key(value.zw);
    } else if storage_kind == FLOATS {
        after = bitcast<vec4<f32>>(values[at + 1u]);
    }
    return before + (after - before) * (*cursor).fraction;
}

fn layer_of(agent: u32, index: u32) -> LayerRecord {
    return layers[(index + 1u) * rig.plane + agent];
}

// The quaternion need not be unit.
fn compose(t: vec3<f32>, q: vec4<f32>, s: vec3<f32>) -> Affine {
    let twice = q.xyz * (2.0 / dot(q, q));
    let squares = q.xyz * twice;
    let mixed = q.xyz * twice.yzx;
    let turned = q.w * twice;
    return Affine(
        vec4(vec3(1.0 - squares.y - squares.z, mixed.x - turned.z, mixed.z + turned.y) * s, t.x),
        vec4(vec3(mixed.x + turned.z, 1.0 - squares.x - squares.z, mixed.y - turned.x) * s, t.y),
        vec4(vec3(mixed.z - turned.y, mixed.y + turned.x, 1.0 - squares.x - squares.y) * s, t.z),
    );
}

fn store_matrix(base: u32, index: u32, matrix: Affine) {
    let rows = throng_rows(base, index);
    matrices[rows.x] = matrix.x;
    matrices[rows.y] = matrix.y;
    matrices[rows.z] = matrix.z;
}
