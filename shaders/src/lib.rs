//! The WGSL shaders of the Throng engine. They are the engine's insides: any release may change them.
//!
//! Each is one file of `wgsl/`, preceded by the shared files that it uses.

/// A complete WGSL module.
#[derive(Clone, Copy, Debug)]
pub struct Shader {
    /// The name of its constant.
    pub name: &'static str,
    /// Its text.
    pub source: &'static str,
}

macro_rules! shaders {
    ($($(#[$doc:meta])+ $name:ident = [$($file:literal),+];)*) => {
        $($(#[$doc])+ pub const $name: Shader = Shader {
            name: stringify!($name),
            source: concat!($(include_str!(concat!("../wgsl/", $file, ".wgsl"))),+),
        };)*

        /// Every shader.
        pub const ALL: &[Shader] = &[$($name),*];
    };
}

shaders! {}
