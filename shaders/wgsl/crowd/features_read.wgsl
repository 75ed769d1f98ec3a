// A host's shader reads the features from the batch, so one pipeline suits every character.
fn throng_has(feature: u32) -> bool {
    return (throng_extras[0].y & feature) != 0u;
}
