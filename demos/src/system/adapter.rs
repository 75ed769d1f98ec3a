//! How much work an adapter is given by default.

use throng::embed::{Gpu, wgpu};

/// An integrated GPU is several times slower than a card. Windows resets one whose submission takes two seconds.
const INTEGRATED_SHARE: usize = 4;

/// The kinds of adapter that get different defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AdapterClass {
    /// A graphics card.
    #[default]
    Discrete,
    /// Any other hardware, and all that a browser shows, since it does not say which kind it is.
    Integrated,
    /// A program on the CPU.
    Software,
}

impl AdapterClass {
    /// Without an adapter, the defaults are those of a software one.
    pub fn of(gpu: Option<&Gpu>) -> Self {
        match gpu.map(|gpu| gpu.adapter.get_info().device_type) {
            Some(wgpu::DeviceType::DiscreteGpu) => Self::Discrete,
            Some(wgpu::DeviceType::Cpu) | None => Self::Software,
            Some(_) => Self::Integrated,
        }
    }

    /// Its default count, from those for a card and for a software adapter.
    pub fn count(self, [card, software]: [usize; 2]) -> usize {
        match self {
            Self::Discrete => card,
            Self::Integrated => (card / INTEGRATED_SHARE).max(software),
            Self::Software => software,
        }
    }

    /// Whether the shading and the shadow map are the cheap ones.
    pub fn is_software(self) -> bool {
        self == Self::Software
    }
}

#[test]
fn an_integrated_gpu_gets_a_quarter_but_no_less_than_a_software_one() {
    let counts = [[30_000, 500], [12, 12]].map(|counts| AdapterClass::Integrated.count(counts));
    assert_eq!(counts, [7_500, 12]);
}
