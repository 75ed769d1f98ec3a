//! The kinds of shape, field and obstacle. The rules hold their codes, as the shaders read them. The CPU's kernels
//! match on these, so that a new kind does not compile until each of them has it.

use super::codes::*;
use super::{EmitterRules, Field, Obstacle};

/// Declares the enum for a field of codes, and a method of the field's name that reads it as that enum.
macro_rules! kinds {
    ($owner:ident.$field:ident: $name:ident { $($kind:ident = $code:ident),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        pub(crate) enum $name {
            $($kind = $code),+
        }

        impl $owner {
            #[inline(always)]
            pub fn $field(&self) -> $name {
                match self.$field {
                    $($code => $name::$kind,)+
                    _ => unreachable!("baking writes only the codes that are listed"),
                }
            }
        }
    };
}

kinds!(EmitterRules.shape: ShapeKind {
    Sphere = SHAPE_SPHERE,
    Cone = SHAPE_CONE,
    Box = SHAPE_BOX,
    Disc = SHAPE_DISC,
    Surface = SHAPE_SURFACE,
});
kinds!(Field.kind: FieldKind { Attractor = FIELD_ATTRACTOR, Vortex = FIELD_VORTEX, Curl = FIELD_CURL });
kinds!(Obstacle.kind: SolidKind { Plane = SOLID_PLANE, Capsule = SOLID_CAPSULE, Box = SOLID_BOX });
