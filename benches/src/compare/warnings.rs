//! Why two sets of results may not be comparable.

use std::collections::{BTreeSet, HashMap};

use super::verdict::{Change, Metric, Verdict};
use crate::grouping::grouped;
use crate::results::{Flag, Key, Results, Row, describe};

/// A missing case is held against at most so many new ones, so that the work stays linear.
const MOST_CANDIDATES: usize = 16;

pub(super) fn warnings(old: &Results, new: &Results, changes: &[Change]) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut differ = |what: &str, old: &dyn ToString, new: &dyn ToString| {
        let old = old.to_string();
        let new = new.to_string();
        warnings.extend((old != new).then(|| format!("the {what} differ: {old}; now {new}")));
    };
    differ("machines", &old.machine, &new.machine);
    if let (Some(old), Some(new)) = (&old.machine.adapter, &new.machine.adapter) {
        differ("adapters", old, new);
    }
    differ("build profiles", &old.build.profile, &new.build.profile);
    differ("compilers", &old.build.rustc, &new.build.rustc);

    let only =
        |verdict| changes.iter().filter(move |change| change.verdict == verdict).map(|change| &change.key);
    let arrivals: HashMap<_, _> =
        grouped(only(Verdict::New), |key| (&key.workload, &key.path)).into_iter().collect();
    for gone in only(Verdict::Missing) {
        let alike = arrivals.get(&(&gone.workload, &gone.path)).into_iter().flatten().take(MOST_CANDIDATES);
        if let Some(nearest) = alike.map(|key| differences(gone, key)).min_by_key(Vec::len) {
            warnings.push(format!(
                "the settings of {} differ, so its rows are not compared: {}",
                gone.workload,
                nearest.join(", ")
            ));
        }
    }
    let judges_gpu = changes.iter().any(|change| change.metric == Metric::Gpu);
    for (name, results) in [("old", old), ("new", new)] {
        let any = |test: fn(&Row) -> bool| results.results.iter().any(test);
        let doubts = [
            (results.build.profile == "debug", "is from a debug build"),
            (results.interrupted, "is from an interrupted run"),
            (any(|row| row.is(Flag::Software)), "has times from a software adapter"),
            (
                !results.fresh_processes && any(|row| row.samples_ms.len() > 1),
                "took its repeats in one process, which understates the scatter between runs",
            ),
            (
                judges_gpu
                    && any(|row| {
                        row.gpu_ms.is_some() && row.gpu_samples_ms.is_empty() && row.samples_ms.len() > 1
                    }),
                "has one GPU time for all repeats, which is taken to scatter as the frames do",
            ),
        ];
        warnings.extend(
            doubts.iter().filter(|(holds, _)| *holds).map(|(_, doubt)| format!("the {name} side {doubt}")),
        );
    }
    let mut seen = BTreeSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    warnings
}

fn differences(old: &Key, new: &Key) -> Vec<String> {
    let [old, new] = [old, new].map(|key| {
        let mut settings = key.settings.clone();
        settings.extend([("threads".into(), key.threads.into()), ("count".into(), key.count.into())]);
        settings
    });
    let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let changed = names.into_iter().filter(|name| old.get(*name) != new.get(*name));
    let value = |value: Option<&serde_json::Value>| value.map_or("unset".into(), describe);
    changed
        .map(|name| format!("{name} was {} and is {}", value(old.get(name)), value(new.get(name))))
        .collect()
}
