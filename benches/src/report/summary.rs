//! What a result file says, as tables and sentences that every format shows alike.

use std::collections::{BTreeMap, HashMap, HashSet};

use throng::Path;

use super::answers::items;
use super::labels::{KEY_HEADINGS, Labels};
use crate::analysis::{Crossover, Overtakes, Ratios, work};
use crate::results::{Flag, Key, Results, Row, describe};
use crate::table::{Table, markdown_list, one_line};
use crate::units::{self, count, figure, rounded_count, threads, time};

/// Plain text; each format escapes it.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The machine, the build and the character, each with a label.
    pub about: Vec<(&'static str, String)>,
    /// A line for each row.
    pub times: Table,
    /// A line for each row that used the GPU.
    pub transfers: Table,
    /// Crossovers, budgets and scaling with threads.
    pub findings: Vec<String>,
    /// What was skipped, and reasons for doubt.
    pub warnings: Vec<String>,
}

impl Summary {
    /// Of one file.
    pub fn of(results: &Results) -> Self {
        let headings =
            ["frame", "95% CI", "p99", "per item", "speed-up", "error", "GB/s", "of peak", "flags"];
        let mut times = Table::new(&[&KEY_HEADINGS[..], &headings].concat());
        let mut transfers =
            Table::new(&[&KEY_HEADINGS[..], &["GPU time", "upload", "read-back", "flags"]].concat());
        let labels = labels(results);
        let ratios = Ratios::of(results);
        for row in &results.results {
            let flags = row.flags.iter().copied().map(Flag::name).collect::<Vec<_>>().join(" ");
            let cells = [
                row.p50().map(time),
                row.ci95_ms.map(|[low, high]| format!("±{:.1}%", ((high / low).sqrt() - 1.0) * 100.0)),
                row.ms.p99.map(time),
                row.p50().filter(|_| row.key.count > 0).map(|ms| time(ms / row.key.count as f64)),
                ratios.speed_up(row).map(|ratio| format!("{}x", figure(ratio))),
                row.max_error.map(units::error),
                row.rate().map(|rate| figure(rate / 1e9)),
                ratios.bandwidth_share(row).map(|share| format!("{:.0}%", share * 100.0)),
                Some(flags),
            ];
            let key = labels.cells(&row.key);
            times.push(key.clone().into_iter().chain(cells.map(Option::unwrap_or_default)));
            if row.counts.dispatches.is_some() || row.gpu_ms.is_some() {
                let cells = [
                    Some(row.gpu_ms.map_or("unavailable".into(), time)),
                    row.upload_ms.map(time),
                    row.readback_ms.map(time),
                    row.is(Flag::Software).then(|| Flag::Software.name().into()),
                ];
                transfers.push(key.into_iter().chain(cells.map(Option::unwrap_or_default)));
            }
        }
        Self {
            about: about(results),
            times,
            transfers,
            findings: findings(results, &labels, &ratios),
            warnings: warnings(results),
        }
    }
}

fn labels(results: &Results) -> Labels<'_> {
    Labels::among(results.results.iter().map(|row| &row.key))
}

fn about(results: &Results) -> Vec<(&'static str, String)> {
    let mut about = vec![("Machine", results.machine.to_string())];
    about.extend(results.machine.adapter.as_ref().map(|adapter| ("Adapter", adapter.to_string())));
    about.push(("Build", results.build.to_string()));
    let mut models = HashSet::new();
    for settings in results.results.iter().map(|row| &row.key.settings) {
        let Some(model) = settings.get("model").filter(|model| !model.is_null() && models.insert(*model))
        else {
            continue;
        };

        let clips = settings.get("clips").map(|clips| format!(", playing {}", describe(clips)));
        about.push(("Model", describe(model) + &clips.unwrap_or_default()));
    }
    about
}

fn findings(results: &Results, labels: &Labels<'_>, ratios: &Ratios<'_>) -> Vec<String> {
    let name = |key: &Key| labels.after(&key.workload, key);
    let mut findings = Vec::new();
    let mut crossovers = results.crossovers();
    // `pose` leaves the making of its layers untimed, so `animate` speaks for it where both ran.
    if crossovers.iter().any(|crossover| crossover.key.workload == "animate") {
        crossovers.retain(|crossover| crossover.key.workload != "pose");
    }
    for Crossover { key, counts: [least, most], resident, with_transfers } in crossovers {
        let verdict = |overtakes| match overtakes {
            Overtakes::Always => format!("is faster than the CPU at every count from {}", count(least)),
            Overtakes::At(at) => format!("overtakes the CPU at about {}", rounded_count(at)),
            Overtakes::Never => format!("never overtakes the CPU, up to {}", count(most)),
        };
        let name = name(&Key { settings: work(&key), ..key });
        let resident = verdict(resident);
        findings.push(match with_transfers.map(verdict) {
            Some(with) => {
                format!("{name}: without transfers the GPU {resident}; with upload and read-back it {with}.")
            }
            None => format!("{name}: the GPU {resident}."),
        });
    }
    if findings.is_empty() && !results.crossovers_on_any_adapter().is_empty() {
        findings.push("No verdict on CPU against GPU: the adapter is software.".into());
    }
    let nouns: HashMap<_, _> = results.results.iter().map(|row| (&row.key.workload, items(row))).collect();
    for budget in &results.budgets {
        let key = &budget.key;
        let items = nouns.get(&key.workload).copied().unwrap_or("items");
        let software = key.is_on(Path::Gpu) && results.machine.has_software_adapter();
        findings.push(format!(
            "{} on {}{} with {} sustains {} {items} within {} at p99{}.",
            name(key),
            key.path,
            if software { " (software)" } else { "" },
            threads(key.threads),
            count(key.count),
            time(budget.budget_ms),
            if budget.limited_by == "memory" { "; more do not fit in memory" } else { "" },
        ));
    }
    for row in &results.results {
        if let (Some(scaling), Some(share)) = (ratios.scaling(row), ratios.scaling_share(row)) {
            let Key { path, threads, count: items, .. } = &row.key;
            findings.push(format!(
                "{} on {path}, at {}: {threads} threads are {}x as fast as one, {:.0}% of the scaling of arithmetic.",
                name(&row.key),
                count(*items),
                figure(scaling),
                share * 100.0
            ));
        }
    }
    findings
}

fn warnings(results: &Results) -> Vec<String> {
    let mut warnings: Vec<String> = results
        .skipped
        .iter()
        .map(|case| format!("skipped {} on {}: {}", case.workload, case.path, case.reason))
        .collect();
    if results.build.profile == "debug" {
        warnings.push("this is a debug build, whose times mean little; build with --release".into());
    }
    if results.interrupted {
        warnings.push("the run was interrupted; rows hold the frames that were timed by then".into());
    }
    let rows: HashMap<&Key, &Row> = results.results.iter().map(|row| (&row.key, row)).collect();
    for budget in results.budgets.iter().filter(|budget| budget.limited_by == "time") {
        let median = rows.get(&budget.key).and_then(|row| row.p50());
        if median.is_some_and(|ms| ms < budget.budget_ms / 2.0) {
            let key = &budget.key;
            warnings.push(format!(
                "{key} is limited by a few slow frames, not by the median: the machine may be noisy"
            ));
        }
    }
    let doubts = results.results.iter().flat_map(|row| [short_of_clips(row), with_scenery(row)]).flatten();
    let mut seen = HashSet::new();
    warnings.extend(doubts.filter(|warning| seen.insert(warning.clone())));
    let meanings = [
        (Flag::Software, "ran on a software adapter, and say nothing about a real GPU"),
        (
            Flag::Noisy,
            "have repeats that scatter by over 5%: the machine is noisy; close other programs or raise --repeats",
        ),
        (
            Flag::Drift,
            "drift by over 5% across the repeats: the machine may be heating up, or its load changing",
        ),
        (Flag::Wrong, "differ from their reference by more than the workload's bound"),
    ];
    for (flag, meaning) in meanings {
        if results.results.iter().any(|row| row.is(flag)) {
            warnings.push(format!("rows flagged \"{}\" {meaning}", flag.name()));
        }
    }
    warnings
}

/// A warning if layers share clips, which is less work than the row's name says.
fn short_of_clips(row: &Row) -> Option<String> {
    let settings = &row.key.settings;
    let clips = settings.get("clips")?.as_array()?.len() as u64;
    let layers = settings.get("layers").map_or(Some(1), |layers| layers.as_u64())?;
    let model = describe(settings.get("model")?);
    let workload = &row.key.workload;
    match clips {
        _ if clips >= layers || row.counts.posed? == 0 => None,
        0 => Some(format!("{model} has no clips, so {workload} times its rest pose")),
        _ => Some(format!(
            "{workload} plays {layers} layers from only {clips} of {model}'s clips, so layers repeat a clip"
        )),
    }
}

/// A warning if a scene's scenery is agents too, which is more work than the row's count says.
fn with_scenery(row: &Row) -> Option<String> {
    let more = row.counts.simulated?.checked_sub(row.key.count).filter(|more| *more > 0)?;
    Some(format!(
        "{} simulates {} props beside its count of {}",
        row.key.workload,
        count(more),
        count(row.key.count)
    ))
}

/// The stages of a frame that has several, the longest first.
fn breakdown(row: &Row) -> Vec<String> {
    let line = |(what, stages): (&str, &BTreeMap<String, f64>)| {
        let mut stages: Vec<_> = stages.iter().collect();
        stages.sort_by(|a, b| b.1.total_cmp(a.1));
        let parts: Vec<_> = stages.iter().map(|(stage, ms)| format!("{stage} {}", time(**ms))).collect();
        let software = if what == "GPU passes" && row.is(Flag::Software) { " (software)" } else { "" };
        (parts.len() > 1).then(|| format!("{what}{software}: {}", parts.join(", ")))
    };
    let counts = &row.counts;
    let counts = [
        ("simulated", counts.simulated),
        ("posed", counts.posed),
        ("drawn", counts.drawn),
        ("triangles", counts.triangles),
        ("particles", counts.particles),
    ];
    let counts: Vec<_> = counts
        .iter()
        .filter_map(|(what, number)| Some(format!("{} {what}", count(number.filter(|number| *number > 0)?))))
        .collect();
    let counts = (!counts.is_empty()).then(|| format!("Last frame: {}", counts.join(", ")));
    counts
        .into_iter()
        .chain([("Stages", &row.stages_ms), ("GPU passes", &row.gpu_passes_ms)].into_iter().filter_map(line))
        .collect()
}

/// The tables and findings, for a terminal. [`Summary::warnings`] belong on standard error.
pub fn text(results: &Results) -> String {
    let summary = Summary::of(results);
    let lines = |lines: Vec<String>| lines.iter().map(|line| one_line(line) + "\n").collect::<String>();
    let about = summary.about.iter().map(|(label, text)| format!("{label:8} {text}")).collect();
    // With many rows the page shows these better, so they are listed only where they were asked for.
    let labels = labels(results);
    let stages = match &results.results[..] {
        [row] => breakdown(row),
        rows => {
            let staged = rows.iter().filter(|row| row.key.settings.contains_key("staged"));
            let named = |row: &Row| {
                [labels.in_full(&row.key)]
                    .into_iter()
                    .chain(breakdown(row).into_iter().map(|line| format!("  {line}")))
            };
            staged.flat_map(named).collect()
        }
    };
    let blocks = [
        lines(about),
        summary.times.text(),
        summary.transfers.text(),
        lines(stages),
        lines(summary.findings),
    ];
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The same and the warnings, in GitHub's Markdown.
pub fn markdown(results: &Results) -> String {
    let summary = Summary::of(results);
    let list = |lines: Vec<String>| markdown_list(lines);
    let about = summary.about.iter().map(|(label, text)| format!("{label}: {text}")).collect();
    let warnings = summary.warnings.iter().map(|warning| format!("Warning: {warning}"));
    let notes = summary.findings.into_iter().chain(warnings).collect();
    let blocks = [list(about), summary.times.markdown(), summary.transfers.markdown(), list(notes)];
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_gets_a_verdict_unless_the_adapter_is_software() {
        let mut results = crate::results::example_sweep();
        let verdict = "pose: without transfers the GPU overtakes the CPU at about 1,000; \
            with upload and read-back it never overtakes the CPU, up to 10,000.";
        assert_eq!(Summary::of(&results).findings, [verdict]);
        results.machine.adapter.as_mut().unwrap().software = true;
        assert!(!text(&results).contains("overtakes"));
        assert!(text(&results).contains("No verdict"));
    }
}
