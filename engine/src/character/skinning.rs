//! How a vertex follows several joints.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// How a vertex follows several joints. With one joint the methods agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Skinning {
    /// The weighted mean of where each joint takes it, as glTF defines. A twisted limb thins.
    #[default]
    LinearBlend,
    /// The joints' rigid motions are blended, after each has scaled the vertex. A twisted limb keeps
    /// its girth, and a bent one bulges a little.
    DualQuaternion,
}

impl Skinning {
    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::LinearBlend => "lbs",
            Self::DualQuaternion => "dqs",
        }
    }
}

impl fmt::Display for Skinning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Skinning {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        crate::base::names::choose(
            "skinning method",
            text,
            [Self::LinearBlend, Self::DualQuaternion].map(|method| (method.name(), method)),
        )
    }
}
