// Reads `variants`, the table of draw/variants.rs. An agent's scale names its row.

fn variant_texel(scale: f32, column: u32) -> vec4<f32> {
    return textureLoad(variants, vec2(column, bitcast<u32>(scale) % MOST_VARIANTS), 0);
}

// What multiplies an agent's mean colour, and its width.
fn variant_summary(scale: f32) -> vec4<f32> {
    let texel = variant_texel(scale, 0u);
    return vec4(texel.rgb * texel.rgb * 4.0, texel.a * (255.0 / 128.0));
}

// What multiplies the colours of one of its sections, and one if it has that.
fn variant_section(scale: f32, section: u32) -> vec4<f32> {
    let texel = variant_texel(scale, 1u + section);
    return texel * texel;
}
