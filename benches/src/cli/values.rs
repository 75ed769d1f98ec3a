//! Parsers for the values of options. clap puts the option and the value before each message.

use std::ops::RangeInclusive;
use std::time::Duration;

pub use throng_demos::system::counts::parse as count;

type Parsed<T> = Result<T, String>;

/// A [`count`] within `range`.
pub fn count_in(range: RangeInclusive<usize>) -> impl Fn(&str) -> Parsed<usize> + Clone {
    move |text| {
        let count = usize::try_from(count(text)?).ok().filter(|count| range.contains(count));
        count.ok_or_else(|| format!("it must be from {} to {}", range.start(), range.end()))
    }
}

/// A number of worker threads.
pub fn threads(text: &str) -> Parsed<usize> {
    count_in(1..=1024)(text)
}

/// A number of frames.
pub fn frames(text: &str) -> Parsed<usize> {
    count_in(1..=1_000_000_000)(text)
}

/// `on` or `off`.
pub fn switch(text: &str) -> Parsed<bool> {
    throng::names::choose("setting", text, [("on", true), ("off", false)])
        .map_err(|_| "expected on or off".into())
}

/// `1280x720`.
pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| *side > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height above zero, such as 1280x720".into())
}

/// Any number but an infinity or a NaN.
pub fn finite(text: &str) -> Parsed<f32> {
    text.trim()
        .parse()
        .ok()
        .filter(|value: &f32| value.is_finite())
        .ok_or_else(|| "expected a finite number".into())
}

/// `wind=2,5`: a parameter of an effect, and one value or more.
pub fn parameter_sweep(text: &str) -> Parsed<(String, Vec<f32>)> {
    let (name, values) = text.split_once('=').ok_or("expected NAME=VALUE, such as wind=2.5")?;
    Ok((name.trim().to_owned(), values.split(',').map(finite).collect::<Parsed<_>>()?))
}

/// The same with one value.
pub fn parameter(text: &str) -> Parsed<(String, f32)> {
    match parameter_sweep(text)? {
        (name, values) if values.len() == 1 => Ok((name, values[0])),
        _ => Err("expected one value, with a point for a fraction; only bench sweeps a list".into()),
    }
}

/// A character's height in metres: `1.8` or `1.8m`.
pub fn height(text: &str) -> Parsed<f32> {
    let metres =
        finite(text.trim().trim_end_matches('m')).ok().filter(|metres| (0.01..=100.0).contains(metres));
    metres.ok_or_else(|| "expected metres, from 0.01 to 100".into())
}

/// `5%` or `5`, as a share.
pub fn percent(text: &str) -> Parsed<f64> {
    let number = text.trim().trim_end_matches('%').parse().ok().filter(|number| (0.0..=1e4).contains(number));
    number.map(|number: f64| number / 100.0).ok_or_else(|| "expected a percentage such as 5%".into())
}

/// `16.7ms`, `500us` or `0.1s`, in milliseconds, which a bare number is too.
pub fn milliseconds(text: &str) -> Parsed<f64> {
    let units = [("ms", 1.0), ("us", 1e-3), ("µs", 1e-3), ("s", 1e3)];
    let (number, unit) = units
        .iter()
        .find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, *unit)))
        .unwrap_or((text, 1.0));
    let ms =
        number.trim().parse().ok().map(|number: f64| number * unit).filter(|ms| *ms > 0.0 && *ms <= 10_000.0);
    ms.ok_or_else(|| "expected a time such as 16.7ms, above 0 and at most 10s".into())
}

/// `90s`, `5m` or `1h`. A bare number is seconds.
pub fn span(text: &str) -> Parsed<Duration> {
    let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0)];
    let (number, unit) = units
        .iter()
        .find_map(|(suffix, unit)| Some((text.strip_suffix(*suffix)?, *unit)))
        .unwrap_or((text, 1.0));
    let seconds = number
        .trim()
        .parse()
        .ok()
        .map(|number: f64| number * unit)
        .filter(|seconds| (1e-3..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "expected a time such as 90s or 5m, above 0 and at most 24h".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact() {
        let good = ["0", "10000", "10_000", "10k", "1.5M", "10G", "2.50K", ".5k", "4.1m"]
            .map(|text| count(text).unwrap());
        assert_eq!(good, [0, 10_000, 10_000, 10_000, 1_500_000, 10_000_000_000, 2500, 500, 4_100_000]);
        for bad in ["", "k", ".", "-1", "1.5", "1.0001k", "1e3", "1kk", "nan", "99999999999999G", "१"] {
            assert!(count(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn times_take_units() {
        assert_eq!(
            ["16.7ms", "500us", "0.25s", "4"].map(|text| milliseconds(text).unwrap()),
            [16.7, 0.5, 250.0, 4.0]
        );
        for bad in ["0ms", "-1", "nan", "infs", "fast", "1h"] {
            assert!(milliseconds(bad).is_err(), "{bad}");
        }
    }
}
