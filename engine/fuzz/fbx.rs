//! From an FBX file's bytes to a posed agent. No folder is given, so no other file is read.
#![no_main]

use throng::asset::{LoadOptions, RawCharacter};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // An input that has lost its header would go to another importer.
    if bytes.starts_with(b"Kaydara FBX Binary") || bytes.starts_with(b"; FBX") {
        throng_fuzz::exercise(RawCharacter::from_bytes(bytes, None, &LoadOptions::default()));
    }
});
