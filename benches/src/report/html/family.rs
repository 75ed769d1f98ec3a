//! The rows of one workload from all files, with their names and colours.

use std::collections::{HashMap, HashSet};

use throng::Path;

use super::Source;
use crate::grouping::grouped;
use crate::report::answers::items;
use crate::report::labels::Labels;
use crate::results::{Flag, Key, Row};
use crate::units::{self, count};

/// A row, and the index of its file.
pub(super) type Entry<'a> = (usize, &'a Row);

/// A time and its confidence interval.
pub(super) type Reading = (f64, Option<[f64; 2]>);

/// The rows of one workload, from all files.
pub(super) struct Family<'a> {
    sources: &'a [Source<'a>],
    pub name: &'a str,
    pub entries: Vec<Entry<'a>>,
    pub labels: Labels<'a>,
    threads_vary: bool,
}

pub(super) fn for_each_workload<'a>(
    sources: &'a [Source<'a>],
    draw: impl Fn(&Family<'a>) -> String,
) -> String {
    let entries = sources
        .iter()
        .enumerate()
        .flat_map(|(file, source)| source.results.results.iter().map(move |row| (file, row)));
    let families = grouped(entries, |(_, row)| row.key.workload.as_str());
    let html: String =
        families.into_iter().map(|(name, entries)| draw(&Family::new(sources, name, entries))).collect();
    if html.is_empty() { html } else { format!("<div class=\"figures\">\n{html}</div>\n") }
}

impl<'a> Family<'a> {
    fn new(sources: &'a [Source<'a>], name: &'a str, entries: Vec<Entry<'a>>) -> Self {
        let labels = Labels::among(entries.iter().map(|(_, row)| &row.key));
        let mut family = Self { sources, name, entries, labels, threads_vary: false };
        family.threads_vary = family.varies(|key| key.threads);
        family
    }

    pub fn items(&self) -> &'a str {
        items(self.entries[0].1)
    }

    pub fn varies<T: PartialEq>(&self, field: impl Fn(&Key) -> T) -> bool {
        self.entries.iter().any(|(_, row)| field(&row.key) != field(&self.entries[0].1.key))
    }

    /// The path and the settings that tell a row from the others.
    pub fn way(&self, row: &Row) -> String {
        self.labels.after(&row.key.path, &row.key)
    }

    /// The same with the threads, if they vary.
    pub fn way_and_threads(&self, row: &Row) -> String {
        let threads = self.threads_vary.then(|| format!(", {}", units::threads(row.key.threads)));
        self.way(row) + &threads.unwrap_or_default()
    }

    pub fn in_file(&self, file: usize, text: &str) -> String {
        if self.sources.len() > 1 { format!("{}: {text}", self.sources[file].name) } else { text.into() }
    }

    pub fn label(&self, entry @ (file, _): Entry<'_>, way: &str) -> String {
        self.in_file(file, way) + self.software_note(entry)
    }

    pub fn software_note(&self, (file, row): Entry<'_>) -> &'static str {
        let on_software =
            row.key.is_on(Path::Gpu) && self.sources[file].results.machine.has_software_adapter();
        if on_software || row.is(Flag::Software) { " (software)" } else { "" }
    }

    /// The rows at the count that most of them have; the largest such.
    pub fn at_common_count(&self) -> (String, Vec<Entry<'a>>) {
        let groups = grouped(self.entries.iter().copied(), |(_, row)| row.key.count);
        // Counts that only some files or paths reached would leave the others out of the picture.
        let ways = |entries: &[Entry<'_>]| grouped(entries, |(file, row)| (*file, self.way(row))).len();
        let (at, entries) =
            groups.into_iter().max_by_key(|(count, entries)| (ways(entries), *count)).unwrap_or_default();
        (self.title_at(at), entries)
    }

    pub fn title_at(&self, at: u64) -> String {
        format!("{}, {} {}", self.name, count(at), self.items())
    }
}

/// Gives each path its own colour everywhere, and each further way of running it a spare one.
#[derive(Default)]
pub(super) struct Colors {
    by_way: HashMap<String, usize>,
    /// The paths whose own colour is in use.
    paths: HashSet<usize>,
}

impl Colors {
    pub fn of(&mut self, row: &Row, way: &str) -> usize {
        let spare = Path::ALL.len() + self.by_way.len() - self.paths.len();
        *self.by_way.entry(way.into()).or_insert_with(|| {
            let own = Path::ALL.iter().position(|path| row.key.is_on(*path));
            own.filter(|color| self.paths.insert(*color)).unwrap_or(spare)
        })
    }
}
