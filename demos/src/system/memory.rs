//! Refusing counts that memory cannot hold, before anything is allocated.

use throng::{Error, Result};

/// The bytes that this process may still take, where the system says.
pub fn available() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    // A container's page cache gives way, so only what its processes hold counts against its limit.
    let container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(container.unwrap_or(u64::MAX))).filter(|bytes| *bytes > 0)
}

/// Refuses `count` of `what` (a plural) at `bytes_each`, naming the largest count that fits.
pub fn check(what: &str, count: u64, bytes_each: u64) -> Result<()> {
    check_beyond(what, count, bytes_each, 0)
}

/// The same for what takes the place of `held` bytes.
pub fn check_beyond(what: &str, count: u64, bytes_each: u64, held: u64) -> Result<()> {
    // A tenth is left for everything else.
    let fits = available()
        .map_or(u64::MAX, |bytes| (bytes / 10 * 9 + held) / bytes_each.max(1))
        .min(u32::MAX.into());
    let fits = two_digits(fits);
    if count > fits {
        return Err(Error::Invalid(format!(
            "{count} {what} do not fit in memory; the most that fit is {fits}"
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
}
