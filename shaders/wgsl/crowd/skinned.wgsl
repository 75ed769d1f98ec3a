// The layout of skinned vertices: the twin of skin/format.rs. It follows skinning.wgsl, and the shader
// that includes it declares `throng_vertices`, an array of u32.
//
// A block has eight vertices, and a row of eight for each word of a vertex.

const THRONG_NORMAL_BITS: u32 = 0x3ffu;
const THRONG_NORMAL_ZERO: u32 = 0x200u;
const THRONG_NORMAL_SCALE: f32 = 511.0;

// The indices of a vertex's first three words. In the full format its normal is 24 further on.
fn throng_vertex_words(base: u32, vertex: u32) -> vec3<u32> {
    let block_words = select(48u, 24u, throng_has(THRONG_PACKED_VERTICES));
    return (base + vertex / 8u) * block_words + vertex % 8u + vec3(0u, 8u, 16u);
}

fn throng_three_words(at: vec3<u32>) -> vec3<u32> {
    return vec3(throng_vertices[at.x], throng_vertices[at.y], throng_vertices[at.z]);
}

// The position and the unit normal of one of an agent's vertices, in the model's space.
fn throng_skinned(base: u32, vertex: u32) -> ThrongVertex {
    let at = throng_vertex_words(base, vertex);
    let words = throng_three_words(at);
    if !throng_has(THRONG_PACKED_VERTICES) {
        return ThrongVertex(bitcast<vec3<f32>>(words), bitcast<vec3<f32>>(throng_three_words(at + 24u)));
    }
    let position = bitcast<vec3<f32>>((words & vec3(~THRONG_NORMAL_BITS)) | vec3(THRONG_NORMAL_ZERO));
    let normal = vec3<f32>(words & vec3(THRONG_NORMAL_BITS)) - f32(THRONG_NORMAL_ZERO);
    return ThrongVertex(position, throng_unit(normal));
}
