# shellcheck shell=bash
# What Cargo needs to compile the engine for a browser.

export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128"
export CC_wasm32_unknown_unknown=clang AR_wasm32_unknown_unknown=llvm-ar
# meshopt's own headers for this target lack these functions.
CFLAGS_wasm32_unknown_unknown=$(printf -- '-D%s=__builtin_%s ' floorf{,} ceilf{,} log2f{,} frexpf{,} ldexpf{,} cosf{,})
export CFLAGS_wasm32_unknown_unknown
