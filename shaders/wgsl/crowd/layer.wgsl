// One layer of an agent.
struct LayerRecord {
    // From the lowest bit: the clip (16 bits), the agent's number of layers (4), the mode (2), MIXED,
    // EDITED and the mask (8).
    clip: u32,
    time: f32,
    weight: f32,
}

// Whether one of the agent's layers has a mask or a mode, and whether the agent has edits.
const MIXED: u32 = 0x400000u;
const EDITED: u32 = 0x800000u;

const MOST_LAYERS: u32 = 8u;
const BLEND: u32 = 0u;
const COVER: u32 = 1u;
const ADD: u32 = 2u;
const LEAST_WEIGHT: f32 = 1e-12;

// The most layers that `pose_by_agent` blends.
const BY_AGENT_LAYERS: u32 = 4u;

fn layer_count(first: LayerRecord) -> u32 {
    return (first.clip >> 16u) & 15u;
}

fn layer_mode(layer: LayerRecord) -> u32 {
    return (layer.clip >> 20u) & 3u;
}

// Whether `pose_by_agent` can pose the agent with this first layer.
fn suits_by_agent(first: LayerRecord) -> bool {
    return (first.clip & (MIXED | EDITED)) == 0u && layer_count(first) <= BY_AGENT_LAYERS;
}
