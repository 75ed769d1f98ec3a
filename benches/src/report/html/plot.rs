//! Curves on a logarithmic axis, over counts or over runs.

use super::{color, escape};

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 300.0;
/// The plotting area, in the SVG's units.
const LEFT: f64 = 62.0;
const RIGHT: f64 = WIDTH - 24.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 40.0;

const MOST_RUN_LABELS: usize = 6;
const RUN_LABEL_LETTERS: usize = 12;

/// One for each file that overlays.
pub(super) const DASHES: [&str; 4] = ["none", "7 4", "2 3", "9 3 2 3"];

pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<[f64; 2]>,
}

pub(super) struct Curve {
    pub name: String,
    pub color: usize,
    pub dash: usize,
    /// With `x` rising.
    pub points: Vec<Point>,
}

pub(super) enum XAxis<'a> {
    /// Logarithmic, with labels at `ticks`, or at round values if there are none.
    Counts { title: &'a str, ticks: Vec<f64> },
    /// Evenly spaced. A point's `x` is an index into these names.
    Runs(&'a [String]),
}

pub(super) struct Plot<'a> {
    pub title: String,
    pub x_axis: XAxis<'a>,
    pub y_label: fn(f64) -> String,
    pub curves: Vec<Curve>,
    /// Upright lines, with their labels.
    pub markers: Vec<(f64, String)>,
}

/// Maps a range of positive values to 0..1 by their logarithms.
#[derive(Clone, Copy)]
pub(super) struct LogScale {
    pub low: f64,
    pub high: f64,
}

impl LogScale {
    /// Around the values that have a logarithm, with a margin.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let usable = values.into_iter().filter(|value| (1e-12..1e18).contains(value));
        let (low, high) = usable.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let margin = (high / low).powf(0.04).max(1.05);
        Some(Self { low: low / margin, high: high * margin })
    }

    pub fn place(self, value: f64) -> f64 {
        (value.clamp(self.low, self.high) / self.low).ln() / (self.high / self.low).ln()
    }

    /// Round values within it: as few kinds as give three or more.
    fn ticks(self) -> Vec<f64> {
        let powers = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
        let mut ticks = Vec::new();
        for digits in [
            &[1.0][..],
            &[1.0, 2.0, 5.0],
            &[1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0],
            &[1.0, 1.04, 1.08, 1.12, 1.16, 1.2, 1.3, 1.4, 1.5, 8.0, 8.4, 8.8, 9.2, 9.6],
        ] {
            let all =
                powers.clone().flat_map(|power| digits.iter().map(move |digit| digit * 10_f64.powi(power)));
            let within: Vec<f64> = all.filter(|tick| (self.low..=self.high).contains(tick)).collect();
            if within.len() > ticks.len() {
                ticks = within;
            }
            if ticks.len() >= 3 {
                break;
            }
        }
        ticks
    }
}

/// A count as short as an axis needs.
fn short(count: f64) -> String {
    let (unit, suffix) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(unit, _)| count >= *unit)
        .unwrap_or((1.0, ""));
    format!("{}{suffix}", (count / unit) as f32)
}

impl XAxis<'_> {
    /// From 0 at the left to 1 at the right.
    fn place(&self, counts: LogScale, x: f64) -> f64 {
        match self {
            Self::Counts { .. } => counts.place(x),
            Self::Runs(names) => (x + 0.5) / names.len() as f64,
        }
    }

    fn ticks(&self, counts: LogScale) -> Vec<f64> {
        match self {
            Self::Counts { ticks, .. } if ticks.is_empty() => counts.ticks(),
            Self::Counts { ticks, .. } => ticks.clone(),
            Self::Runs(names) => (0..names.len())
                .rev()
                .step_by(names.len().div_ceil(MOST_RUN_LABELS))
                .map(|run| run as f64)
                .collect(),
        }
    }

    /// As plain text.
    fn label(&self, x: f64) -> String {
        match self {
            Self::Counts { .. } => short(x),
            Self::Runs(names) => names[x as usize].clone(),
        }
    }

    fn title(&self) -> &str {
        match self {
            Self::Counts { title, .. } => title,
            Self::Runs(_) => "runs, from the oldest",
        }
    }
}

/// The end of a long name, where the names of files tend to differ.
fn abridged(name: &str) -> String {
    let excess = name.chars().count().saturating_sub(RUN_LABEL_LETTERS);
    if excess == 0 { name.into() } else { "…".chars().chain(name.chars().skip(excess + 1)).collect() }
}

impl Plot<'_> {
    /// A figure with its legend; empty if no point can be placed.
    pub fn html(&self) -> String {
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        let scales = LogScale::around(points().map(|point| point.x))
            .zip(LogScale::around(points().map(|point| point.y)));
        let Some((across, up)) = scales else { return String::new() };
        let x = |value| (LEFT + self.x_axis.place(across, value) * (RIGHT - LEFT)) as f32;
        let y = |value| (BOTTOM - up.place(value) * (BOTTOM - TOP)) as f32;

        let mut svg = String::new();
        for tick in self.x_axis.ticks(across) {
            let x = x(tick);
            let below = BOTTOM + 16.0;
            let label = escape(&abridged(&self.x_axis.label(tick)));
            svg += &format!(
                r#"<path class="grid" d="M{x} {TOP}V{BOTTOM}"/><text x="{x}" y="{below}" text-anchor="middle">{label}</text>"#
            );
        }
        for tick in up.ticks() {
            let y = y(tick);
            let beside = LEFT - 6.0;
            let label = (self.y_label)(tick);
            svg += &format!(
                r#"<path class="grid" d="M{LEFT} {y}H{RIGHT}"/><text x="{beside}" y="{y}" dy="4" text-anchor="end">{label}</text>"#
            );
        }
        svg += &format!(
            r#"<text x="{}" y="{}" text-anchor="middle">{}</text>"#,
            LEFT.midpoint(RIGHT),
            HEIGHT - 6.0,
            escape(self.x_axis.title())
        );

        let mut legend = String::new();
        for curve in &self.curves {
            let name = escape(&curve.name);
            let class = color(curve.color);
            let dash = DASHES[curve.dash % DASHES.len()];
            let line: Vec<_> =
                curve.points.iter().map(|point| format!("{},{}", x(point.x), y(point.y))).collect();
            svg += &format!(
                "\n<g class=\"{class}\"><polyline class=\"curve\" stroke-dasharray=\"{dash}\" points=\"{}\"/>",
                line.join(" ")
            );
            for point in &curve.points {
                let cx = x(point.x);
                let cy = y(point.y);
                let about = format!(
                    "{name}, at {}: {}",
                    escape(&self.x_axis.label(point.x)),
                    (self.y_label)(point.y)
                );
                svg.extend(point.interval.map(|[low, high]| {
                    format!(r#"<path class="whisker" d="M{cx} {}V{}"/>"#, y(low), y(high))
                }));
                svg += &format!(r#"<circle cx="{cx}" cy="{cy}" r="3"><title>{about}</title></circle>"#);
            }
            svg += "</g>";
            let swatch = format!(
                r#"<path d="M0 5H28" stroke="currentColor" stroke-width="2" stroke-dasharray="{dash}"/>"#
            );
            legend += &format!(r#"<span><svg class="{class}">{swatch}</svg>{name}</span>"#);
        }
        for (line, (at, label)) in self.markers.iter().enumerate() {
            let x = x(*at);
            let y = BOTTOM - 6.0 - 14.0 * line as f64;
            let (anchor, dx) = if across.place(*at) > 0.5 { ("end", -5) } else { ("start", 5) };
            svg += &format!(r#"<path class="marker" d="M{x} {TOP}V{BOTTOM}"/>"#);
            svg += &format!(
                r#"<text x="{x}" y="{y}" dx="{dx}" text-anchor="{anchor}">{}</text>"#,
                escape(label)
            );
        }
        let title = escape(&self.title);
        format!(
            "<figure><figcaption>{title}</figcaption>\n<svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"{title}\">{svg}</svg>\n<div class=\"legend\">{legend}</div></figure>\n"
        )
    }
}
