//! Cells in columns, for a terminal or for Markdown.

use unicode_width::UnicodeWidthStr;

/// Plain text in columns. Those that hold only numbers are set to the right, and empty ones are left out.
#[derive(Clone, Debug, Default)]
pub struct Table {
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
}

/// A column that has something in it.
pub(crate) struct Column<'a> {
    /// The heading first.
    pub cells: Vec<&'a str>,
    pub numeric: bool,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(headings: &[&str]) -> Self {
        Self { headings: headings.iter().map(|heading| (*heading).to_owned()).collect(), rows: Vec::new() }
    }

    /// Adds a row: a cell for each heading.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        let mut cells: Vec<String> = cells.into_iter().map(|cell| one_line(&cell)).collect();
        cells.resize(self.headings.len(), String::new());
        self.rows.push(cells);
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn columns(&self) -> Vec<Column<'_>> {
        let column = |(index, heading)| {
            let cells: Vec<&str> = [heading]
                .into_iter()
                .chain(self.rows.iter().map(|row| &row[index]))
                .map(String::as_str)
                .collect();
            let mut filled = cells[1..].iter().filter_map(|cell| cell.chars().next()).peekable();
            filled.peek()?;
            let numeric = filled.all(|first| first.is_ascii_digit() || "+-±".contains(first));
            Some(Column { cells, numeric })
        };
        self.headings.iter().enumerate().filter_map(column).collect()
    }

    /// The cells line by line, each padded to its column's width.
    fn padded(&self, escape: fn(&str) -> String) -> Vec<Vec<String>> {
        let mut lines = vec![Vec::new(); self.rows.len() + 1];
        for column in self.columns() {
            let cells: Vec<String> = column.cells.into_iter().map(escape).collect();
            // One vast cell must not pad all the others.
            let width = cells.iter().map(|cell| cell.width()).fold(2, usize::max).min(200);
            for (line, cell) in lines.iter_mut().zip(cells) {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                line.push(if column.numeric { padding + &cell } else { cell + &padding });
            }
        }
        lines
    }

    /// For a terminal. Empty if there are no rows.
    pub fn text(&self) -> String {
        let lines = self.padded(str::to_owned).into_iter().filter(|line| !line.is_empty());
        lines.map(|line| format!("{}\n", line.join("  ").trim_end())).collect()
    }

    /// A table in GitHub's Markdown. Empty if there are no rows.
    pub fn markdown(&self) -> String {
        let mut lines = self.padded(escape_markdown);
        let columns = self.columns();
        let rule = |(column, heading): (&Column<'_>, &String)| {
            "-".repeat(heading.width() - 1) + if column.numeric { ":" } else { "-" }
        };
        lines.insert(1, columns.iter().zip(&lines[0]).map(rule).collect());
        lines
            .iter()
            .filter(|line| !line.is_empty())
            .map(|line| format!("| {} |\n", line.join(" | ")))
            .collect()
    }
}

/// Text that stays on its line and cannot drive a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Lines of plain text as a list in Markdown.
pub(crate) fn markdown_list(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("- {}\n", escape_markdown(&line))).collect()
}

/// Text that Markdown shows as it is: no tag, link, emphasis, mention or end of a cell.
fn escape_markdown(text: &str) -> String {
    let mut out = String::new();
    for character in one_line(text).chars() {
        match character {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '#' | '$' | '!' | '@' => {
                out.extend(['\\', character])
            }
            _ => out.push(character),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_letters_take_two_columns_and_accents_none() {
        let mut table = Table::new(&["name", "ms"]);
        table.push(["歩行".into(), "1".into()]);
        table.push(["e\u{301}".into(), "2".into()]);
        assert_eq!(table.text(), "name  ms\n歩行   1\ne\u{301}      2\n");
    }

    #[test]
    fn columns_line_up_and_names_stay_text() {
        let mut table = Table::new(&["name", "unused", "ms"]);
        table.push(["<b>|\n".into(), String::new(), "1.5".into()]);
        table.push(["é".into(), String::new(), "10.5".into()]);
        assert_eq!(table.text(), "name     ms\n<b>|    1.5\né      10.5\n");
        let lines = ["| name         |   ms |", "| ------------ | ---: |", r"| &lt;b&gt;\|  |  1.5 |"];
        assert!(table.markdown().starts_with(&lines.join("\n")), "{}", table.markdown());
    }
}
