//! From a BVH file's bytes to a posed agent.
#![no_main]

use throng::asset::{BvhPositions, RawCharacter};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    throng_fuzz::exercise(RawCharacter::from_bvh(bytes, BvhPositions::Add));
});
