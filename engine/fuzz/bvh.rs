//! From a BVH file's bytes to a posed agent.
#![no_main]

use throng::asset::{BvhPositions, LoadOptions, RawCharacter};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = LoadOptions::default();
    options.bvh_positions = BvhPositions::Add;
    throng_fuzz::exercise(RawCharacter::from_bytes(bytes, None, &options));
});
