//! Results as one page of HTML and SVG, with no script and nothing to fetch.

mod bars;
mod figures;
mod plot;

use super::Summary;
use crate::results::Results;
use crate::table::{Table, one_line};

const STYLE: &str = include_str!("style.css");

/// A result file and what to call it.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Shown where several files overlay.
    pub name: &'a str,
    /// Its contents.
    pub results: &'a Results,
}

/// The page of one file, or of several drawn over each other.
pub fn page(sources: &[Source<'_>]) -> String {
    let summaries: Vec<_> = sources.iter().map(|source| Summary::of(source.results)).collect();
    let each = |show: &dyn Fn(&Summary) -> String| -> String {
        let parts = sources.iter().zip(&summaries).map(|(source, summary)| (source.name, show(summary)));
        let titled = |(name, html): (&str, String)| {
            if sources.len() > 1 { format!("<h3>{}</h3>\n{html}", escape(name)) } else { html }
        };
        parts.filter(|(_, html)| !html.is_empty()).map(titled).collect()
    };
    let about = each(&|summary| {
        let lines =
            summary.about.iter().map(|(label, text)| format!("<dt>{label}</dt><dd>{}</dd>", escape(text)));
        format!("<dl>{}</dl>\n{}", lines.collect::<String>(), list("warnings", &summary.warnings))
    });
    let sections = [
        ("Machine", "", about),
        ("Findings", "", each(&|summary| list("findings", &summary.findings))),
        (
            "Scaling",
            "The median frame against the count, on logarithmic axes. Whiskers are 95% confidence intervals.",
            figures::scaling(sources),
        ),
        (
            "Threads",
            "Speed-up over the fewest threads measured. The grey line is perfect scaling.",
            figures::threads(sources),
        ),
        (
            "Frame times",
            "How the frames are distributed, at each workload's largest common count. Ticks mark the median and p99.",
            figures::distributions(sources),
        ),
        (
            "Stages",
            "Where the mean frame went, as a share of it. GPU passes are by timestamps, and overlap the CPU's stages.",
            figures::stages(sources),
        ),
        ("All rows", "", each(&|summary| table(&summary.times) + &table(&summary.transfers))),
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

fn table(table: &Table) -> String {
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
        "<div class=\"wide\"><table>\n{}</table></div>\n",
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
    fn files_overlay_and_the_crossover_is_marked() {
        let results = crate::analysis::tests::sweep();
        let html = page(&["before", "after"].map(|name| Source { name, results: &results }));
        assert_eq!(
            html.matches("class=\"curve").count(),
            2 * 5,
            "three paths, and the GPU without and with transfers"
        );
        assert_eq!(html.matches("class=\"marker\"").count(), 2);
        assert!(html.contains("before: simd"));
        assert!(html.contains("after: simd"));
        assert!(!html.contains("NaN"));
    }
}
