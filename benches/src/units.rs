//! Counts, times and sizes as people read them.

pub use throng_demos::system::counts::grouped as count;

/// A count to two significant digits, which is as much as an interpolation knows.
pub fn rounded_count(exact: u64) -> String {
    let unit = 10_u64.pow(exact.max(1).ilog10().saturating_sub(1));
    count(exact.saturating_add(unit / 2) / unit * unit)
}

/// Seconds, rounded up, as `--time` takes them.
pub fn span(seconds: f64) -> String {
    if seconds < 120.0 { format!("{}s", seconds.ceil()) } else { format!("{}m", (seconds / 60.0).ceil()) }
}

/// A number of threads, with its noun.
pub fn threads(threads: usize) -> String {
    format!("{threads} thread{}", if threads == 1 { "" } else { "s" })
}

/// A number to three significant digits, or to all of its whole ones.
pub fn figure(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) };
    format!("{value:.*}", decimals as usize)
}

/// Milliseconds, in the unit that suits them.
pub fn time(ms: f64) -> String {
    match ms {
        ..1e-3 => format!("{} ns", figure(ms * 1e6)),
        ..1.0 => format!("{} µs", figure(ms * 1e3)),
        ..1e3 => format!("{} ms", figure(ms)),
        _ => format!("{} s", figure(ms / 1e3)),
    }
}

/// Bytes, in the decimal unit that suits them.
pub fn size(bytes: u64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.iter().find(|(unit, _)| bytes as f64 >= *unit) {
        Some((unit, name)) => format!("{} {name}", figure(bytes as f64 / unit)),
        None => format!("{bytes} B"),
    }
}

/// An error or its bound.
pub fn error(error: f64) -> String {
    if error == 0.0 { "0".into() } else { format!("{error:.1e}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([0, 999, 1000, 1_500_000].map(count), ["0", "999", "1,000", "1,500,000"]);
        assert_eq!([2.5e-7, 0.01234, 16.66, 2500.0].map(time), ["0.250 ns", "12.3 µs", "16.7 ms", "2.50 s"]);
        assert_eq!([12, 134_217_728].map(size), ["12 B", "134 MB"]);
    }
}
