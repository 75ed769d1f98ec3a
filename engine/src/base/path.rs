//! Where work is computed.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// One of the three implementations of every kernel. They give the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    /// The reference: plain glam, on rayon.
    Scalar,
    /// Wide lanes on rayon, with the instruction set chosen at run time.
    Simd,
    /// Compute shaders.
    Gpu,
}

impl Path {
    /// Every path, the reference first.
    pub const ALL: [Self; 3] = [Self::Scalar, Self::Simd, Self::Gpu];

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Simd => "simd",
            Self::Gpu => "gpu",
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        crate::base::names::choose("path", text, Self::ALL.map(|path| (path.name(), path)))
    }
}

/// A vector instruction set that this CPU has, for [`Path::Simd`]. The default is the widest.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    level: fearless_simd::Level,
}

impl InstructionSet {
    /// All that this CPU runs, the widest first. Never empty.
    pub fn available() -> Vec<Self> {
        use fearless_simd::Simd;
        let best = fearless_simd::Level::new();
        let found = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", best.as_avx512().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", best.as_avx2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse4.2", best.as_sse4_2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse2", best.as_sse2().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("neon", best.as_neon().map(Simd::level)),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            ("simd128", best.as_wasm_simd128().map(Simd::level)),
        ];
        let mut sets: Vec<_> =
            found.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect();
        if sets.is_empty() {
            sets.push(Self { name: "portable", level: best });
        }
        sets
    }

    /// Such as `avx2` or `neon`; the name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(crate) fn level(self) -> fearless_simd::Level {
        self.level
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self::available()[0]
    }
}

impl PartialEq for InstructionSet {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for InstructionSet {}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for InstructionSet {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        crate::base::names::choose(
            "instruction set on this CPU",
            text,
            Self::available().into_iter().map(|set| (set.name, set)),
        )
    }
}

/// The version of a CPU kernel to run. Kernels use the rayon pool that they are called in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    /// [`Path::Scalar`].
    Scalar,
    /// [`Path::Simd`].
    Simd(InstructionSet),
}

impl Cpu {
    /// The CPU kernels of `path`, or `None` for [`Path::Gpu`].
    pub fn of(path: Path, instruction_set: InstructionSet) -> Option<Self> {
        match path {
            Path::Scalar => Some(Self::Scalar),
            Path::Simd => Some(Self::Simd(instruction_set)),
            Path::Gpu => None,
        }
    }

    /// What `fearless_simd::dispatch!` takes, or `None` for the scalar kernels.
    pub fn level(self) -> Option<fearless_simd::Level> {
        match self {
            Self::Scalar => None,
            Self::Simd(set) => Some(set.level()),
        }
    }
}
