// The layout of skinning matrices in a buffer of `vec4<f32>`, on every path.
//
// A matrix is three rows. The rows of this many neighbouring slots take turns, so that threads which
// pose neighbouring agents store to neighbouring addresses.
const THRONG_INTERLEAVE: u32 = 8u;

// The `base` of a slot, where each slot has room for `stride` matrices.
fn throng_base(slot: u32, stride: u32) -> u32 {
    return slot / THRONG_INTERLEAVE * (3u * stride * THRONG_INTERLEAVE) + slot % THRONG_INTERLEAVE;
}

// The indices of the three rows of one of an agent's matrices.
fn throng_rows(base: u32, matrix: u32) -> vec3<u32> {
    return base + (3u * matrix + vec3(0u, 1u, 2u)) * THRONG_INTERLEAVE;
}
