//! A comparison as a table and sentences.

use super::verdict::Change;
use super::{Comparison, Conclusion};
use crate::grouping::grouped;
use crate::report::{KEY_HEADINGS, Labels};
use crate::table::{Table, markdown_list, one_line};
use crate::units::time;

impl Comparison {
    /// For a terminal. The warnings belong on standard error.
    pub fn text(&self) -> String {
        let sentences: String = self.sentences().iter().map(|line| one_line(line) + "\n").collect();
        format!("{}\n{sentences}", self.table().text())
    }

    /// The same and the warnings, in GitHub's Markdown.
    pub fn markdown(&self) -> String {
        let warnings = self.warnings.iter().map(|warning| format!("Warning: {warning}"));
        format!(
            "{}\n{}",
            self.table().markdown(),
            markdown_list(self.sentences().into_iter().chain(warnings))
        )
    }

    fn labels(&self) -> Labels<'_> {
        Labels::among(self.changes.iter().map(|change| &change.key))
    }

    fn table(&self) -> Table {
        let headings = ["metric", "old", "new", "change", "95% CI", "repeats", "verdict"];
        let mut table = Table::new(&[&KEY_HEADINGS[..], &headings].concat());
        let labels = self.labels();
        let percent = |share: f64| format!("{:+.1}%", share * 100.0);
        for change in &self.changes {
            let cells = [
                Some(change.metric.name().into()),
                change.old_ms.map(time),
                change.new_ms.map(time),
                change.change.map(percent),
                change.ci95.map(|ends| ends.map(percent).join(" to ")),
                (change.repeats > 0).then(|| change.repeats.to_string()),
                Some(change.verdict.name().into()),
            ];
            table.push(labels.cells(&change.key).into_iter().chain(cells.map(Option::unwrap_or_default)));
        }
        table
    }

    /// What differs between the sides, what would decide each undecided change, and last the conclusion.
    fn sentences(&self) -> Vec<String> {
        if !self.changes.iter().any(Change::is_in_common) {
            return vec!["Failed: the files have no rows in common.".into()];
        }
        let mut sentences = Vec::new();
        if self.old.build != self.new.build {
            sentences.push(format!(
                "The builds differ: the old is {}, and the new is {}.",
                self.old.build, self.new.build
            ));
        }
        let labels = self.labels();
        for change in &self.changes {
            if let Some(advice) = &change.advice {
                let case = labels.in_full(&change.key);
                sentences.push(format!("The {} of {case} is undecided: {advice}.", change.metric.noun()));
            }
        }
        let verdicts = grouped(&self.changes, |change| change.verdict);
        let counts: Vec<_> =
            verdicts.iter().map(|(verdict, all)| format!("{} {}", all.len(), verdict.name())).collect();
        let conclusion = match self.conclusion {
            Conclusion::Passed => "Passed",
            Conclusion::Failed => "Failed",
            Conclusion::Undecided => "Undecided",
        };
        let threshold = (self.threshold * 100.0) as f32;
        sentences.push(format!("{conclusion}: {}, at a threshold of {threshold}%.", counts.join(", ")));
        sentences
    }
}
