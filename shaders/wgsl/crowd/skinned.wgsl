// Skinned vertices lie in blocks of eight: eight position x, then y and z, then the normals' likewise.
fn skinned_word(first_block: u32, vertex: u32) -> u32 {
    return (first_block + vertex / 8u) * 48u + vertex % 8u;
}
