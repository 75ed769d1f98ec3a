//! Refusing counts that memory cannot hold, before anything is allocated.

use std::sync::OnceLock;

use throng::embed::Gpu;
use throng::{Error, Result};

/// Of the graphics card that this process uses, if it has memory of its own.
static DEVICE_BYTES: OnceLock<u64> = OnceLock::new();

/// The bytes that something takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// In the system's memory. That includes the device's share, since many adapters have no other.
    pub system: u64,
    /// In a graphics card's own memory.
    pub device: u64,
}

impl From<u64> for Cost {
    fn from(system: u64) -> Self {
        Self { system, device: 0 }
    }
}

impl Cost {
    /// The larger of each part.
    pub fn max(self, other: Self) -> Self {
        Self { system: self.system.max(other.system), device: self.device.max(other.device) }
    }

    /// That of `count` such things.
    pub fn times(self, count: u64) -> Self {
        Self { system: self.system * count, device: self.device * count }
    }
}

/// From now on, counts must also fit in the memory of this device.
pub fn count_device(gpu: &Gpu) {
    if let Some(bytes) = gpu.own_memory() {
        DEVICE_BYTES.get_or_init(|| bytes);
    }
}

/// The bytes that this process may still take, where the system says.
#[cfg(target_arch = "wasm32")]
pub fn available() -> Option<u64> {
    /// A module has 4 GiB, in pages of 64 KiB, and no allocation may be over half of that.
    const ALL: u64 = 1 << 32;
    Some((ALL - ((core::arch::wasm32::memory_size::<0>() as u64) << 16)).min(ALL / 2))
}

/// The bytes that this process may still take, where the system says.
#[cfg(not(target_arch = "wasm32"))]
pub fn available() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    // A container's page cache gives way, so only what its processes hold counts against its limit.
    let container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(container.unwrap_or(u64::MAX))).filter(|bytes| *bytes > 0)
}

/// Refuses `count` of `what` (a plural) at a cost for `each`, naming the largest count that fits.
pub fn check(what: &str, count: u64, each: impl Into<Cost>) -> Result<()> {
    check_beyond(what, count, each.into(), Cost::default())
}

/// The same for what takes the place of something that is `held`.
pub fn check_beyond(what: &str, count: u64, each: Cost, held: Cost) -> Result<()> {
    // A tenth is left for everything else.
    let system = available().map_or(u64::MAX, |bytes| bytes / 10 * 9 + held.system);
    let device = DEVICE_BYTES.get().map_or(u64::MAX, |bytes| bytes / 10 * 9);
    check_within(what, count, each, Cost { system, device })
}

fn check_within(what: &str, count: u64, each: Cost, room: Cost) -> Result<()> {
    let in_system = room.system / each.system.max(1);
    let on_device = room.device.checked_div(each.device).unwrap_or(u64::MAX);
    let fits = two_digits(in_system.min(on_device).min(u32::MAX.into()));
    if count > fits {
        let memory = if on_device < in_system { "the GPU's memory" } else { "memory" };
        return Err(Error::Invalid(format!(
            "{count} {what} do not fit in {memory}; the most that fit is {fits}"
        )));
    }
    Ok(())
}

/// Rounds down. Free memory drifts, and the count that a refusal names should still fit when it is tried.
fn two_digits(count: u64) -> u64 {
    count - count % 10_u64.pow(count.max(10).ilog10() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_that_fits_is_rounded_down() {
        assert_eq!([0, 7, 99, 109, 25_634_856].map(two_digits), [0, 7, 99, 100, 25_000_000]);
    }

    #[test]
    fn a_small_card_limits_only_what_is_on_it() {
        let room = Cost { system: 64_000, device: 2_000 };
        let refusal = check_within("particles", 100, Cost { system: 96, device: 32 }, room).unwrap_err();
        assert_eq!(
            refusal.to_string(),
            "100 particles do not fit in the GPU's memory; the most that fit is 62"
        );
        assert_eq!(check_within("particles", 100, 96.into(), room), Ok(()));
    }
}
