//! A row of a spreadsheet for each row of results.

use std::collections::BTreeSet;

use crate::analysis::Ratios;
use crate::results::{Flag, Results, Row, describe};
use crate::table::one_line;

type Figure = (&'static str, fn(&Ratios<'_>, &Row) -> Option<f64>);

const FIGURES: &[Figure] = &[
    ("p50_ms", |_, row| row.ms.p50),
    ("p95_ms", |_, row| row.ms.p95),
    ("p99_ms", |_, row| row.ms.p99),
    ("max_ms", |_, row| row.ms.max),
    ("ci95_low_ms", |_, row| Some(row.ci95_ms?[0])),
    ("ci95_high_ms", |_, row| Some(row.ci95_ms?[1])),
    ("ns_per_item", |_, row| Some(row.ms.p50? * 1e6 / row.key.count as f64)),
    ("speed_up", |ratios, row| ratios.speed_up(row)),
    ("max_error", |_, row| row.max_error),
    ("bytes", |_, row| Some(row.bytes? as f64)),
    ("bandwidth_share", |ratios, row| ratios.bandwidth_share(row)),
    ("gpu_ms", |_, row| row.gpu_ms),
    ("upload_ms", |_, row| row.upload_ms),
    ("readback_ms", |_, row| row.readback_ms),
];

/// RFC 4180, with a column for each setting. What was not measured is empty.
pub fn csv(results: &Results) -> String {
    let settings: BTreeSet<&String> =
        results.results.iter().flat_map(|row| row.key.settings.keys()).collect();
    let mut headings = vec!["workload", "path", "threads", "count"];
    headings.extend(FIGURES.iter().map(|(name, _)| *name));
    headings.extend(["state_hash", "flags"].into_iter().chain(settings.iter().map(|name| name.as_str())));
    let mut lines = vec![headings.into_iter().map(text).collect::<Vec<_>>()];
    let ratios = Ratios::of(results);
    for row in &results.results {
        let key = &row.key;
        let mut cells =
            vec![text(&key.workload), text(&key.path), key.threads.to_string(), key.count.to_string()];
        let figures =
            FIGURES.iter().map(|(_, figure)| figure(&ratios, row).filter(|value| value.is_finite()));
        cells.extend(figures.map(|value| value.map(|value| value.to_string()).unwrap_or_default()));
        cells.push(text(row.state_hash.as_deref().unwrap_or_default()));
        cells.push(row.flags.iter().copied().map(Flag::name).collect::<Vec<_>>().join(" "));
        let values = settings.iter().map(|name| key.settings.get(*name).filter(|value| !value.is_null()));
        cells.extend(values.map(|value| text(&value.map(describe).unwrap_or_default())));
        lines.push(cells);
    }
    lines.iter().map(|cells| cells.join(",") + "\r\n").collect()
}

/// A cell that no spreadsheet takes for a formula, not even one that splits cells at semicolons.
fn text(text: &str) -> String {
    let guard = |part: &str| {
        let formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if formula { "'" } else { "" })
    };
    let text: String = one_line(text).split_inclusive([';', ',']).map(guard).collect();
    if text.contains([',', '"', ';']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

#[cfg(test)]
mod tests {
    #[test]
    fn formulas_and_separators_are_made_text() {
        let cells = ["Walk", "=1+1", "\t@a", "a,\"b\"", "x;-1"].map(super::text);
        assert_eq!(cells, ["Walk", "'=1+1", "' @a", r#""a,""b""""#, r#""x;'-1""#]);
    }
}
