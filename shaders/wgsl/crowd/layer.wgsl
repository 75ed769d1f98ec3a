// One layer of an agent.
struct LayerRecord {
    // From the lowest bit: the clip (16 bits), the agent's number of layers (4), the mode (2), MIXED,
    // EDITED and the mask (8).
    clip: u32,
    time: f32,
    weight: f32,
}
