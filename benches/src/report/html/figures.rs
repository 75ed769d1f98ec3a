//! Which rows go into which figure.

use std::collections::{HashMap, HashSet};

use throng::Path;

use super::Source;
use super::bars::{self, Stack};
use super::family::{Colors, Entry, Reading, for_each_workload};
use super::plot::{Curve, Plot, Point, XAxis};
use crate::analysis::{Overtakes, work};
use crate::grouping::grouped;

use crate::results::{Key, Row};
use crate::units::{count, figure, rounded_count, time};

fn sorted(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut points: Vec<_> =
        points.filter(|point| point.x > 0.0 && point.y > 0.0 && point.y.is_finite()).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    points
}

/// An axis's label, without the zeros that [`figure`] keeps.
fn bare(label: &str) -> String {
    let (number, unit) = label.split_at(label.find(' ').unwrap_or(label.len()));
    let number =
        if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number };
    format!("{number}{unit}")
}

pub(super) fn scaling(sources: &[Source<'_>]) -> String {
    let of_files = sources.iter().enumerate().flat_map(|(file, source)| {
        source.results.crossovers().into_iter().map(move |crossover| (file, crossover))
    });
    let crossovers: HashMap<_, _> =
        grouped(of_files, |(_, crossover)| crossover.key.workload.clone()).into_iter().collect();
    for_each_workload(sources, |family| {
        if !family.varies(|key| key.count) {
            return String::new();
        }
        let mut colors = Colors::default();
        let mut curves = Vec::new();
        let mut groups =
            grouped(family.entries.iter().copied(), |(file, row)| (*file, family.way_and_threads(row)));
        // The lone points of a thread sweep have a figure of their own.
        if groups.iter().any(|(_, entries)| entries.len() > 1) {
            let swept = grouped(groups.iter().filter(|(_, entries)| entries.len() > 1), |(_, entries)| {
                entries[0].1.key.threads
            });
            let threads: HashSet<usize> = swept.into_iter().map(|(threads, _)| threads).collect();
            groups.retain(|(_, entries)| threads.contains(&entries[0].1.key.threads));
        }
        for ((file, way), entries) in groups {
            let mut add = |way: &str, point: fn(&Row) -> Option<Reading>| {
                let points = entries.iter().filter_map(|(_, row)| {
                    point(row).map(|(y, interval)| Point { x: row.key.count as f64, y, interval })
                });
                let points = sorted(points);
                if !points.is_empty() {
                    curves.push(Curve {
                        name: family.label(entries[0], way),
                        color: colors.of(entries[0].1, way),
                        dash: file,
                        points,
                    });
                }
            };
            add(&way, |row| Some((row.p50()?, row.ci95_ms)));
            // The two curves that a crossover is judged by.
            add(&format!("{way}, passes alone"), |row| Some((row.readback_ms.and(row.gpu_ms)?, None)));
            add(&format!("{way}, with read-back"), |row| Some((row.p50()? + row.readback_ms?, None)));
        }
        let mut markers = Vec::new();
        for (file, crossover) in crossovers.get(family.name).into_iter().flatten() {
            let key = Key { settings: work(&crossover.key), ..crossover.key.clone() };
            let settings = family.labels.settings(&key);
            for (overtakes, how) in
                [(Some(crossover.resident), ""), (crossover.with_transfers, " with transfers")]
            {
                if let Some(Overtakes::At(at)) = overtakes {
                    let label = format!("GPU ahead{how} from {} {settings}", rounded_count(at));
                    markers.push((at as f64, family.in_file(*file, label.trim_end())));
                }
            }
        }
        let title = family.name.into();
        let x_axis = XAxis::Counts { title: family.items(), ticks: Vec::new() };
        Plot { title, x_axis, y_label: |ms| bare(&time(ms)), curves, markers }.html()
    })
}

pub(super) fn threads(sources: &[Source<'_>]) -> String {
    for_each_workload(sources, |family| {
        let mut colors = Colors::default();
        let mut curves = Vec::new();
        let on_cpu = family.entries.iter().copied().filter(|(_, row)| !row.key.is_on(Path::Gpu));
        for ((file, way), entries) in
            grouped(on_cpu, |(file, row)| (*file, format!("{}, {}", family.way(row), count(row.key.count))))
        {
            let fewest = entries.iter().min_by_key(|(_, row)| row.key.threads).and_then(|(_, row)| row.p50());
            let point = |(_, row): &Entry<'_>| {
                Some(Point { x: row.key.threads as f64, y: fewest? / row.p50()?, interval: None })
            };
            let points = sorted(entries.iter().filter_map(point));
            if points.len() > 1 {
                let name = family.label(entries[0], &format!("{way} {}", family.items()));
                let color = colors.of(entries[0].1, &way);
                curves.push(Curve { name, color, dash: file, points });
            }
        }
        let mut x_ticks = crate::statistics::sorted(
            curves.iter().flat_map(|curve| curve.points.iter().map(|point| point.x)),
        );
        x_ticks.dedup();
        let [least, .., most] = x_ticks[..] else { return String::new() };
        let points = [least, most].map(|x| Point { x, y: x / least, interval: None }).into();
        curves.insert(0, Curve { name: "perfect".into(), color: 0, dash: 2, points });
        let y_label = |ratio| bare(&figure(ratio)) + "x";
        Plot {
            title: family.name.into(),
            x_axis: XAxis::Counts { title: "threads", ticks: x_ticks },
            y_label,
            curves,
            markers: Vec::new(),
        }
        .html()
    })
}

pub(super) fn distributions(sources: &[Source<'_>]) -> String {
    for_each_workload(sources, |family| {
        let mut colors = Colors::default();
        let (title, entries) = family.at_common_count();
        let line = |entry @ (_, row): Entry<'_>| {
            let way = family.way_and_threads(row);
            (family.label(entry, &way), colors.of(row, &way))
        };
        let lines: Vec<_> = entries
            .iter()
            .copied()
            .map(line)
            .zip(&entries)
            .map(|((name, color), (_, row))| (name, color, *row))
            .collect();
        bars::histograms(&title, &lines)
    })
}

pub(super) fn stages(sources: &[Source<'_>]) -> String {
    for_each_workload(sources, |family| {
        let (title, entries) = family.at_common_count();
        let mut stacks = Vec::new();
        for entry @ (_, row) in entries {
            let way = family.way_and_threads(row);
            let frames = row.samples_ms.concat();
            let whole_ms = frames.iter().sum::<f64>() / frames.len().max(1) as f64;
            if row.stages_ms.len() > 1 {
                stacks.push(Stack { name: family.label(entry, &way), parts: &row.stages_ms, whole_ms });
            }
            if row.gpu_passes_ms.len() > 1 {
                let name = family.label(entry, &format!("{way}, GPU passes"));
                let parts = &row.gpu_passes_ms;
                stacks.push(Stack { name, parts, whole_ms: parts.values().sum() });
            }
        }
        bars::stacks(&title, &stacks)
    })
}
