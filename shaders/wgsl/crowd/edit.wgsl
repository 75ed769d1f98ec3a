// One change to an agent's local transforms. pose/edit/mod.rs explains the fields.
struct Edit {
    joints: vec3<u32>,
    kind: u32,
    aim: vec3<f32>,
    weight: f32,
    rotation: vec4<f32>,
    axis: vec3<f32>,
    cosine: f32,
    usual: vec3<f32>,
    sine: f32,
}

const TURN: u32 = 0u;
const LOOK: u32 = 1u;
const LIMB_AND_TIP: u32 = 3u;
