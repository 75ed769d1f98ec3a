//! The WGSL shaders of the Throng engine.
