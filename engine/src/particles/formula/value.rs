//! The types of a formula, and the operations that hold a value of each.

use std::fmt;

use super::program::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Float,
    Vector,
    Condition,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Float => "float",
            Self::Vector => "vec3",
            Self::Condition => "bool",
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    Float(Node),
    Vector([Node; 3]),
    Condition(Node),
}

impl Value {
    pub fn ty(self) -> Type {
        match self {
            Self::Float(_) => Type::Float,
            Self::Vector(_) => Type::Vector,
            Self::Condition(_) => Type::Condition,
        }
    }

    /// A value that is no vector stands for each of the three.
    pub fn axes(self) -> [Node; 3] {
        match self {
            Self::Float(node) | Self::Condition(node) => [node; 3],
            Self::Vector(nodes) => nodes,
        }
    }

    /// Applies a function of `N` floats, to each axis if any argument is a vector. `None` if there are not `N`
    /// arguments, or one is a condition.
    pub fn each<const N: usize>(
        arguments: &[Self],
        mut apply: impl FnMut([Node; N]) -> Node,
    ) -> Option<Self> {
        let arguments: [Self; N] = arguments.try_into().ok()?;
        let types = arguments.map(Self::ty);
        if types.contains(&Type::Condition) {
            return None;
        }
        let mut along = |axis: usize| apply(arguments.map(|argument| argument.axes()[axis]));
        Some(if types.contains(&Type::Vector) {
            Self::Vector([0, 1, 2].map(along))
        } else {
            Self::Float(along(0))
        })
    }
}
