//! Figures with a labelled line for each row: histograms and stacked bars.

use std::collections::{BTreeMap, HashMap};

use super::plot::LogScale;
use super::{color, escape};
use crate::results::Row;
use crate::units::time;

const BINS: usize = 120;

fn figure(title: &str, lines: &str) -> String {
    format!(
        "<figure><figcaption>{}</figcaption>\n<div class=\"rows\">{lines}</div></figure>\n",
        escape(title)
    )
}

/// A histogram for each row, with its name and colour, on one logarithmic axis.
pub(super) fn histograms(title: &str, rows: &[(String, usize, &Row)]) -> String {
    let frames = rows.iter().flat_map(|(.., row)| row.samples_ms.iter().flatten().copied());
    let Some(scale) = LogScale::around(frames) else { return String::new() };
    let mut lines = String::new();
    for (name, tint, row) in rows {
        let mut bins = [0_u32; BINS];
        for ms in row.samples_ms.iter().flatten() {
            bins[((scale.place(*ms) * BINS as f64) as usize).min(BINS - 1)] += 1;
        }
        let tallest = bins.into_iter().fold(1, u32::max) as f32;
        let mut svg = String::new();
        for (bin, count) in bins.into_iter().enumerate().filter(|(_, count)| *count > 0) {
            // A single slow frame is what one looks for, so it must show.
            let height = (count as f32 / tallest).max(0.08);
            svg += &format!(r#"<rect x="{bin}" y="{:.2}" width="1" height="{height:.2}"/>"#, 1.0 - height);
        }
        let mut about = Vec::new();
        for (mark, ms) in [("median", row.p50()), ("p99", row.ms.p99)] {
            svg.extend(
                ms.map(|ms| {
                    format!(r#"<path class="tick" d="M{:.2} 0V.3"/>"#, scale.place(ms) * BINS as f64)
                }),
            );
            about.extend(ms.map(|ms| format!("{mark} {}", time(ms))));
        }
        lines += &format!(
            "<span>{}<p>{}</p></span><svg class=\"{}\" viewBox=\"0 0 {BINS} 1\" preserveAspectRatio=\"none\">{svg}</svg>\n",
            escape(name),
            about.join(", "),
            color(*tint),
        );
    }
    let ends = [scale.low, (scale.low * scale.high).sqrt(), scale.high]
        .map(|ms| format!("<span>{}</span>", time(ms)));
    figure(title, &format!("{lines}<span></span><div class=\"ends\">{}</div>", ends.concat()))
}

/// One stacked bar.
pub(super) struct Stack<'a> {
    pub name: String,
    pub parts: &'a BTreeMap<String, f64>,
    /// What the bar's full width stands for.
    pub whole_ms: f64,
}

/// Parts of the same name have the same colour in all of the bars.
pub(super) fn stacks(title: &str, stacks: &[Stack<'_>]) -> String {
    let mut colors: HashMap<&String, usize> = HashMap::new();
    let mut lines = String::new();
    for Stack { name, parts, whole_ms } in stacks {
        let mut parts: Vec<_> = parts.iter().filter(|(_, ms)| **ms > 0.0).collect();
        parts.sort_by(|a, b| b.1.total_cmp(a.1));
        let whole = parts.iter().map(|(_, ms)| **ms).sum::<f64>().max(*whole_ms);
        let mut bar = String::new();
        let mut legend = String::new();
        for (part, ms) in parts {
            let next = colors.len();
            let index = *colors.entry(part).or_insert(next);
            let class = color(index + 1);
            let about = format!("{} {}", escape(part), time(*ms));
            let share = ms / whole * 100.0;
            bar += &format!(r#"<i class="{class}" style="width:{share:.2}%" title="{about}"></i>"#);
            legend.extend((share >= 0.5).then(|| format!(r#"<span><i class="{class}"></i>{about}</span>"#)));
        }
        lines += &format!(
            "<span>{}<p>{}</p></span><div><div class=\"stack\">{bar}</div><div class=\"legend\">{legend}</div></div>\n",
            escape(name),
            time(*whole_ms),
        );
    }
    if lines.is_empty() { lines } else { figure(title, &lines) }
}
