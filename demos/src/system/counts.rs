//! Counts as people type and read them.

/// `10000`, `10_000`, `10k`, `1.5M` or `10G`.
pub fn parse(text: &str) -> Result<u64, String> {
    let text = text.trim().replace('_', "").to_ascii_lowercase();
    let suffixes = [('k', 3), ('m', 6), ('g', 9)];
    let (number, zeros) = suffixes
        .iter()
        .find_map(|(suffix, zeros)| Some((text.strip_suffix(*suffix)?, *zeros)))
        .unwrap_or((&text, 0));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = || whole.bytes().chain(fraction.bytes());
    if digits().next().is_none() || !digits().all(|digit| digit.is_ascii_digit()) {
        return Err("expected a count such as 5000, 10k or 1.5M".into());
    }
    let fraction = fraction.trim_end_matches('0');
    if fraction.len() > zeros {
        return Err("a count must be whole".into());
    }
    format!("0{whole}{fraction:0<zeros$}").parse().map_err(|_| "the count is too large".into())
}

/// In groups of three digits: `1,500,000`.
pub fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}
