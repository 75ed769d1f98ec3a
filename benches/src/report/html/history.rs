//! How each case's time went from one result file to the next.

use super::Source;
use super::family::{Colors, Entry, Family, Reading, for_each_workload};
use super::plot::{Curve, Plot, Point, XAxis};
use crate::grouping::grouped;
use crate::results::Row;
use crate::units::time;

/// What a file is called on the axis: its commit, unless another file has the same.
fn run_names(sources: &[Source<'_>]) -> Vec<String> {
    let commits = grouped(sources, |source| &source.results.build.commit);
    let by_commit = commits.len() == sources.len() && commits.iter().all(|(commit, _)| commit.is_some());
    let name = |source: &Source<'_>| match &source.results.build.commit {
        Some(commit) if by_commit => commit.chars().take(7).collect(),
        _ => source.name.to_owned(),
    };
    sources.iter().map(name).collect()
}

/// A figure for each workload and count, with a curve for each case that two files or more have timed on one machine.
/// `sources` are in the order of time.
pub(super) fn history(sources: &[Source<'_>]) -> String {
    let names = run_names(sources);
    let machines: Vec<String> = sources.iter().map(|source| source.results.machine.to_string()).collect();
    let several_machines = machines.iter().any(|machine| *machine != machines[0]);
    let figure = |family: &Family<'_>, count: u64, entries: Vec<Entry<'_>>| {
        let title = family.title_at(count);
        let mut colors = Colors::default();
        let mut curves = Vec::new();
        // Times of different machines or adapters are no history of the program.
        let adapter = |(file, row): &Entry<'_>| {
            let adapter = sources[*file].results.machine.adapter.as_ref();
            adapter
                .filter(|_| row.counts.dispatches.is_some() || row.gpu_ms.is_some())
                .map(ToString::to_string)
        };
        for ((_, machine, _), entries) in
            grouped(entries, |entry @ (file, row)| (&row.key, &machines[*file], adapter(entry)))
        {
            let (_, row) = entries[0];
            let mut way = family.way_and_threads(row) + family.software_note(entries[0]);
            if several_machines {
                way = format!("{way} on {machine}");
            }
            let color = colors.of(row, &way);
            let frames = curve(&entries, &way, |row| Some((row.p50()?, row.ci95_ms)));
            let passes = curve(&entries, &format!("{way}, GPU time"), |row| Some((row.gpu_ms?, None)));
            curves.extend(frames.map(|curve| Curve { color, ..curve }));
            curves.extend(passes.map(|curve| Curve { color, dash: 2, ..curve }));
        }
        let y_label = |ratio: f64| format!("{:+.0}%", (ratio - 1.0) * 100.0);
        Plot { title, x_axis: XAxis::Runs(&names), y_label, curves, markers: Vec::new() }.html()
    };
    for_each_workload(sources, |family| {
        let counts = grouped(family.entries.iter().copied(), |(_, row)| row.key.count);
        counts.into_iter().map(|(count, entries)| figure(family, count, entries)).collect()
    })
}

/// The times as multiples of the first, so that cases of any speed share one axis.
fn curve(entries: &[Entry<'_>], name: &str, read: fn(&Row) -> Option<Reading>) -> Option<Curve> {
    let readings =
        entries.iter().filter_map(|(file, row)| Some((*file, read(row).filter(|(ms, _)| *ms > 0.0)?)));
    let readings: Vec<(usize, Reading)> = readings.collect();
    let [(_, (first, _)), .., (_, (last, _))] = readings[..] else { return None };
    let point = |(file, (ms, interval)): (usize, Reading)| Point {
        x: file as f64,
        y: ms / first,
        interval: interval.map(|ends| ends.map(|end| end / first)),
    };
    let name = format!("{name}: from {} to {}", time(first), time(last));
    Some(Curve { name, color: 0, dash: 0, points: readings.into_iter().map(point).collect() })
}
