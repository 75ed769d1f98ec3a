//! Where and with what a result was measured.

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};
use throng::InstructionSet;
use throng::embed::{Gpu, wgpu};

/// The hardware and its system.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    /// The processor's name.
    pub cpu: String,
    /// The hardware threads that the process may use.
    pub cores: usize,
    /// The widest instruction set.
    pub simd: String,
    /// The system and its version.
    pub os: String,
    /// `None` if no GPU was used.
    pub adapter: Option<Adapter>,
}

/// A graphics adapter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adapter {
    /// Its name.
    pub name: String,
    /// Such as `vulkan`.
    pub backend: String,
    /// The driver and its version.
    pub driver: String,
    /// Whether it is a program on the CPU.
    pub software: bool,
}

/// The program that measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Build {
    /// Throng's version.
    pub version: String,
    /// `None` outside a git checkout.
    pub commit: Option<String>,
    /// The compiler's version.
    pub rustc: String,
    /// `release` or `debug`.
    pub profile: String,
}

impl Machine {
    /// This machine.
    pub fn detect(gpu: Option<&Gpu>) -> Self {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        let cpu = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|name| !name.is_empty());
        Self {
            cpu: cpu.unwrap_or(std::env::consts::ARCH).to_owned(),
            cores: throng_demos::system::workers::cores(),
            simd: InstructionSet::default().name().to_owned(),
            os: System::long_os_version().unwrap_or_else(|| std::env::consts::OS.to_owned()),
            adapter: gpu.map(|gpu| Adapter::of(&gpu.adapter)),
        }
    }

    /// Whether the GPU is a program on the CPU.
    pub fn has_software_adapter(&self) -> bool {
        self.adapter.as_ref().is_some_and(|adapter| adapter.software)
    }
}

impl std::fmt::Display for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, {} cores, {}, {}", self.cpu, self.cores, self.simd, self.os)
    }
}

impl Adapter {
    /// What wgpu says of an adapter.
    pub fn of(adapter: &wgpu::Adapter) -> Self {
        let info = adapter.get_info();
        Self {
            backend: info.backend.to_string(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            software: info.device_type == wgpu::DeviceType::Cpu,
            name: info.name,
        }
    }
}

impl std::fmt::Display for Adapter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let software = if self.software { ", software" } else { "" };
        write!(f, "{}, {}, {}{software}", self.name, self.backend, self.driver)
    }
}

impl Build {
    /// This program.
    pub fn current() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            commit: option_env!("THRONG_COMMIT").filter(|commit| !commit.is_empty()).map(Into::into),
            rustc: env!("THRONG_RUSTC").into(),
            profile: env!("THRONG_PROFILE").into(),
        }
    }
}

impl std::fmt::Display for Build {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let commit = self.commit.as_ref().map(|commit| format!(" at {commit}")).unwrap_or_default();
        write!(f, "throng {}{commit}, {}, {}", self.version, self.profile, self.rustc)
    }
}
