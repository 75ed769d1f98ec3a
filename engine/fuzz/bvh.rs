//! From a BVH file's bytes to a posed agent.
#![no_main]

use throng::asset::{LoadOptions, RawCharacter};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    throng_fuzz::exercise(RawCharacter::from_bytes(bytes, None, &LoadOptions::default()));
});
