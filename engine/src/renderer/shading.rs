//! The ways of lighting a surface.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// How the surfaces of agents and scenery are lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// Every surface scatters light evenly. Emission, unlit surfaces and blending still show.
    Matt,
    /// By glTF's metallic-roughness model, with all of a material's maps.
    Pbr,
}

impl Shading {
    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Matt => "matt",
            Self::Pbr => "pbr",
        }
    }

    /// The default on a software adapter, or on any other.
    pub fn usual(software: bool) -> Self {
        if software { Self::Matt } else { Self::Pbr }
    }
}

impl fmt::Display for Shading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Shading {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        crate::base::names::choose(
            "shading",
            text,
            [Self::Matt, Self::Pbr].map(|shading| (shading.name(), shading)),
        )
    }
}
