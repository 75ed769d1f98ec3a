// The records and codes that particle shaders share with Rust, where they are explained.

const SLOT_GROUP: u32 = 64u;
const NOISE_PERIOD: u32 = 256u;
const TICKS_PER_SECOND: u32 = 720000u;

const SHAPE_SPHERE: u32 = 0u;
const SHAPE_CONE: u32 = 1u;
const SHAPE_BOX: u32 = 2u;
const SHAPE_DISC: u32 = 3u;
const SHAPE_SURFACE: u32 = 4u;

const FIELD_ATTRACTOR: u32 = 1u;
const FIELD_VORTEX: u32 = 2u;
const FIELD_CURL: u32 = 4u;

const SOLID_PLANE: u32 = 1u;
const SOLID_CAPSULE: u32 = 2u;
const SOLID_BOX: u32 = 4u;

const HAS_BODY: u32 = 1u;
const HAS_MASS_RANGE: u32 = 2u;
const HAS_SPRING: u32 = 4u;
const HAS_DEATH_EVENTS: u32 = 8u;
const HAS_HIT_EVENTS: u32 = 16u;
const HAS_PARENT: u32 = 32u;
const HAS_SLOT_SEARCH: u32 = 64u;
const HAS_LINKS: u32 = 128u;
const HAS_ATTACHED: u32 = 256u;
const HAS_TERRAIN: u32 = 512u;
const HAS_STRIKES: u32 = 1024u;
const HAS_FORMULAS: u32 = 2048u;
const HAS_KILL_FORMULA: u32 = 4096u;
const HAS_VARYING_FORCES: u32 = 8192u;
const HAS_WALLS: u32 = 16384u;
const HAS_CROWD: u32 = 32768u;
const HAS_REPORTS: u32 = 65536u;
const NOTES_HITS: u32 = 65552u;

const NO_AGENT: u32 = 0xffffffffu;
const MOST_HITS: u32 = 16384u;
const FARTHEST_CELLS: u32 = 8u;

const FORCE_WORDS: u32 = 11u;
const ID_MASK: u32 = 0xffffffu;

const STREAM_LIFE: u32 = 0u;
const STREAM_MASS: u32 = 1u;
const STREAM_SIZE: u32 = 2u;
const STREAM_SPEED: u32 = 3u;
const STREAM_SPIN: u32 = 4u;
const STREAM_PLACE: u32 = 5u;
const STREAM_HEADING: u32 = 8u;
const STREAM_ATTITUDE: u32 = 11u;
const STREAM_SPIN_AXIS: u32 = 14u;

const GOLDEN: u32 = 0x9e3779b9u;
const SWEEP_STEPS: u32 = 3u;
const MOST_TURNS: u32 = 12u;
const ELASTIC_TURNS: u32 = 8u;
const BODY_TICKS: u32 = 3000u;
const MOST_EVENTS: u32 = 4194304u;

const MODE_SKIP: u32 = 0u;
const MODE_CLEAR: u32 = 2u;

// Columns.
const POSITION: u32 = 0u;
const VELOCITY: u32 = 3u;
const DEATH: u32 = 6u;
const ID: u32 = 7u;
const ORIENTATION: u32 = 8u;
const MOMENTUM: u32 = 12u;
const AFTER_BODY: u32 = 15u;
const EVENT_COLUMNS: u32 = 8u;

const TINY = 1e-12;
const TAU = 6.283185307;
const UP = vec3(0.0, 1.0, 0.0);

struct Field {
    position: vec3<f32>,
    kind: u32,
    axis: vec3<f32>,
    strength: f32,
    core: f32,
    pull: f32,
    frequency: f32,
    salt: u32,
}

struct Obstacle {
    position: vec3<f32>,
    kind: u32,
    extent: vec3<f32>,
    radius: f32,
    rotation: vec4<f32>,
    bounce: f32,
    friction: f32,
    kill: u32,
    attached: u32,
}

struct EmitterRules {
    position: vec3<f32>,
    shape: u32,
    velocity: vec3<f32>,
    inherit: f32,
    extent: vec3<f32>,
    swirl: f32,
    axis: vec4<f32>,
    gravity: vec3<f32>,
    drag: f32,
    push: vec3<f32>,
    stiffness: f32,
    anchor: vec3<f32>,
    features: u32,
    half_box: vec3<f32>,
    births_per_event: u32,
    speed: vec2<f32>,
    mass: vec2<f32>,
    size: vec2<f32>,
    spin: vec2<f32>,
    least_life: u32,
    life_choices: u32,
    capacity: u32,
    stride: u32,
    field_count: u32,
    obstacle_count: u32,
    ticks: u32,
    members: u32,
    fields: array<Field, 8>,
    obstacles: array<Obstacle, 8>,
    // The most slots of one entity that births can come to in this step.
    birth_width: u32,
    value_words: u32,
    first_force: u32,
    first_value: u32,
    color_column: u32,
    opacity_column: u32,
    scale_column: u32,
    size_column: u32,
    look_columns: u32,
    wall_height: f32,
    agent_height: f32,
    teams: u32,
    serial: u32,
}

struct Frame {
    position: vec3<f32>,
    scale: f32,
    rotation: vec4<f32>,
}

struct InstanceStep {
    before: Frame,
    after: Frame,
    key: u32,
    now: u32,
    mode: u32,
    births: u32,
    head: u32,
    first_id: u32,
    first_run: u32,
    run_count: u32,
    first_event: u32,
    event_count: u32,
    young: u32,
    takes_strikes: u32,
}

struct Run {
    first: u32,
    tick: u32,
    tick_fraction: u32,
    period: u32,
    period_fraction: u32,
}

struct Event {
    position: vec3<f32>,
    tick: u32,
    velocity: vec3<f32>,
    family: u32,
}

// The part of an emitter's slots that one buffer holds, column after column.
struct ChunkInfo {
    first: u32,
    slots: u32,
    // Where the columns of a slot's death and of its collision start. With obstacles, each is followed by
    // as many for a particle that is born into the slot in the same step.
    death_column: u32,
    hit_column: u32,
}

struct Counters {
    alive: atomic<u32>,
    dropped: atomic<u32>,
    invalid: atomic<u32>,
    // It also counts those that did not fit.
    hits: atomic<u32>,
    // The records of the hits, if they are reported. For a ribbon with links, the slot of each entity's latest birth
    // follows.
    rest: array<u32>,
}
