//! Results as one page of HTML and SVG, with no script and nothing to fetch.

mod bars;
mod family;
mod figures;
mod history;
mod plot;

use super::answers::answers;
use super::summary::Summary;
use crate::results::Results;
use crate::table::{Table, one_line};

const STYLE: &str = include_str!("style.css");

/// A frame at 60 Hz.
const USUAL_BUDGET_MS: f64 = 16.7;

const ANSWERS: &str = "Which path has the shortest median frame at each count, and how many fit in one frame. \
    Paths tie where their confidence intervals overlap. “About” is interpolated between timed counts, and “perhaps” is \
    scaled in proportion from the nearest one. <code>bench --budget</code> measures it, at p99.";

/// A result file and what to call it.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Shown where several files overlay.
    pub name: &'a str,
    /// Its contents.
    pub results: &'a Results,
}

/// The page of one file, or of several. It says how many items fit in `budget_ms`.
///
/// A few files are drawn over each other. Of more, the history shows all and the rest of the page the newest.
pub fn page(sources: &[Source<'_>], budget_ms: Option<f64>) -> String {
    let mut in_order = sources.to_vec();
    if in_order.iter().all(|source| source.results.unix_time.is_some()) {
        in_order.sort_by_key(|source| source.results.unix_time);
    }
    let shown = if sources.len() <= plot::DASHES.len() { sources } else { &in_order[sources.len() - 1..] };
    let searched = in_order.iter().rev().find_map(|source| source.results.budgets.first());
    let budget_ms = budget_ms.or(searched.map(|search| search.budget_ms)).unwrap_or(USUAL_BUDGET_MS);

    let summaries: Vec<_> = shown.iter().map(|source| Summary::of(source.results)).collect();
    let each = |show: &dyn Fn(&Results, &Summary) -> String| -> String {
        let parts = shown
            .iter()
            .zip(&summaries)
            .map(|(source, summary)| (source.name, show(source.results, summary)));
        let titled = |(name, html): (&str, String)| {
            if sources.len() > 1 { format!("<h3>{}</h3>\n{html}", escape(name)) } else { html }
        };
        parts.filter(|(_, html)| !html.is_empty()).map(titled).collect()
    };
    let answers = each(&|results, summary| {
        let table = table("wide answers", &answers(results, budget_ms));
        table + &list("findings", &summary.findings) + &list("warnings", &summary.warnings)
    });
    let about = each(&|_, summary| {
        let lines =
            summary.about.iter().map(|(label, text)| format!("<dt>{label}</dt><dd>{}</dd>", escape(text)));
        format!("<dl>{}</dl>\n", lines.collect::<String>())
    });
    let sections = [
        ("Answers", ANSWERS, answers),
        (
            "History",
            "The median frame in each file, against the oldest. Whiskers are 95% confidence intervals.",
            history::history(&in_order),
        ),
        (
            "Scaling",
            "The median frame against the count, on logarithmic axes. Whiskers are 95% confidence intervals.",
            figures::scaling(shown),
        ),
        (
            "Stages",
            "Where the mean frame went, as a share of it. GPU passes are by timestamps, and overlap the CPU's stages.",
            figures::stages(shown),
        ),
        (
            "Threads",
            "Speed-up over the fewest threads measured. The grey line is perfect scaling.",
            figures::threads(shown),
        ),
        (
            "Frame times",
            "How the frames are distributed, at each workload's largest common count. Ticks mark the median and p99.",
            figures::distributions(shown),
        ),
        ("Machine", "", about),
        (
            "All rows",
            "",
            each(&|_, summary| table("wide", &summary.times) + &table("wide", &summary.transfers)),
        ),
    ];
    let mut body = String::new();
    for (title, caption, html) in sections.iter().filter(|(.., html)| !html.is_empty()) {
        let caption = if caption.is_empty() { String::new() } else { format!("<p>{caption}</p>") };
        body += &format!("<section>\n<h2>{title}</h2>{caption}\n{html}</section>\n");
    }
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Throng results</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>Throng results</h1>
{body}</body>
</html>
"#
    )
}

/// Text that is safe between tags and in a quoted attribute.
fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(one_line(text), |text, (character, entity)| text.replace(*character, entity))
}

fn list(class: &str, items: &[String]) -> String {
    let items: String = items.iter().map(|item| format!("<li>{}</li>", escape(item))).collect();
    if items.is_empty() { items } else { format!("<ul class=\"{class}\">{items}</ul>\n") }
}

fn table(class: &str, table: &Table) -> String {
    let columns = table.columns();
    let Some(first) = columns.first() else { return String::new() };
    let line = |line: usize| {
        let tag = if line == 0 { "th" } else { "td" };
        let cells = columns.iter().map(|column| {
            let class = if column.numeric { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", escape(column.cells[line]))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    format!(
        "<div class=\"{class}\"><table>\n{}</table></div>\n",
        (0..first.cells.len()).map(line).collect::<String>()
    )
}

/// One of the style sheet's colours, as a class.
fn color(index: usize) -> String {
    format!("c{}", index % 12)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_files_make_a_history_in_the_order_of_time_after_the_answers() {
        let run = |day: u64| {
            let mut results = crate::results::example_sweep();
            results.unix_time = Some(day);
            results.results.iter_mut().for_each(|row| row.ms.p50 = row.ms.p50.map(|ms| ms * day as f64));
            (format!("<day {day}>"), results)
        };
        let runs = [3, 6, 1, 2, 5, 4].map(run);
        let html = page(&runs.each_ref().map(|(name, results)| Source { name, results }), None);
        let titles: Vec<&str> =
            html.split("<h2>").skip(1).filter_map(|rest| rest.split('<').next()).collect();
        assert_eq!(titles[..3], ["Answers", "History", "Scaling"]);
        assert!(html.contains("simd: from 10.0 ms to 60.0 ms, at &lt;day 4&gt;: +300%"));
        assert!(html.contains("<h3>&lt;day 6&gt;</h3>"));
        assert!(!html.contains("<h3>&lt;day 5&gt;</h3>"));
    }

    #[test]
    fn files_overlay_and_the_crossover_is_marked() {
        let results = crate::results::example_sweep();
        let html = page(&["before", "after"].map(|name| Source { name, results: &results }), None);
        let scaling = html.split("<h2>Scaling").nth(1).unwrap();
        assert_eq!(
            scaling.matches("class=\"curve").count(),
            2 * 5,
            "three paths, and the GPU without and with transfers"
        );
        assert_eq!(html.matches("class=\"marker\"").count(), 2);
        assert!(html.contains("before: simd"));
        assert!(html.contains("after: simd"));
        assert!(!html.contains("NaN"));
    }
}
