//! The number of lanes that a kernel works on, as a type.

use fearless_simd::{f32x4, f32x8, f32x16, prelude::*};

/// A number of lanes.
pub(crate) trait Width<S: Simd>: Copy {
    type Floats: SimdFloat<S, Element = f32>;
}

/// The lanes of a [`Width`] in memory.
pub(crate) type Stored<S, W> = <<W as Width<S>>::Floats as SimdBase<S>>::Array;

/// A [`Width`] whose number, `N`, can size an array.
pub(crate) trait Lanes<S: Simd, const N: usize>:
    Width<S, Floats: SimdBase<S, Array = [f32; N]>>
{
}

/// As many lanes as the CPU's registers have.
#[derive(Clone, Copy)]
pub(crate) struct Native;

impl<S: Simd> Width<S> for Native {
    type Floats = S::f32s;
}

macro_rules! fixed_width {
    ($name:ident, $floats:ident, $lanes:literal) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $name;

        impl<S: Simd> Width<S> for $name {
            type Floats = $floats<S>;
        }

        impl<S: Simd> Lanes<S, $lanes> for $name {}
    };
}
fixed_width!(Four, f32x4, 4);
fixed_width!(Eight, f32x8, 8);
fixed_width!(Sixteen, f32x16, 16);

/// Calls `$kernel::<S, W, N>` with the [`Lanes`] of the registers of `S`. No other width is compiled.
macro_rules! at_native_width {
    ($simd:ident, $kernel:ident($($argument:expr),*)) => {
        if const { $simd::f32s::LEN == 16 } {
            $kernel::<$simd, $crate::math::width::Sixteen, 16>($($argument),*)
        } else if const { $simd::f32s::LEN == 8 } {
            $kernel::<$simd, $crate::math::width::Eight, 8>($($argument),*)
        } else {
            $kernel::<$simd, $crate::math::width::Four, 4>($($argument),*)
        }
    };
}
pub(crate) use at_native_width;
