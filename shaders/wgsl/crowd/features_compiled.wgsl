// The engine compiles its shaders for one character, so the code for features that it lacks is dropped.
override FEATURES: u32 = 0u;

fn throng_has(feature: u32) -> bool {
    return (FEATURES & feature) != 0u;
}
