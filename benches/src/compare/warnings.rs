//! Why two result files may not be comparable.

use std::collections::BTreeSet;

use super::{Change, Verdict};
use crate::results::{Flag, Key, Results, Row, describe};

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
    for gone in only(Verdict::Missing) {
        let alike =
            only(Verdict::New).filter(|key| (&key.workload, &key.path) == (&gone.workload, &gone.path));
        if let Some(nearest) = alike.map(|key| differences(gone, key)).min_by_key(Vec::len) {
            warnings.push(format!(
                "the settings of {} differ, so its rows are not compared: {}",
                gone.workload,
                nearest.join(", ")
            ));
        }
    }
    for (name, results) in [("old", old), ("new", new)] {
        let any = |test: fn(&Row) -> bool| results.results.iter().any(test);
        let doubts = [
            (results.build.profile == "debug", "is from a debug build"),
            (results.interrupted, "is from an interrupted run"),
            (any(|row| row.is(Flag::Software)), "has times from a software adapter"),
            (
                any(|row| row.is(Flag::Noisy) || row.is(Flag::Drift)),
                "has noisy or drifting rows, which can hide a change",
            ),
            (any(|row| row.samples_ms.len() < 2), "has rows of one repeat, which understate the noise"),
        ];
        warnings.extend(
            doubts.iter().filter(|(holds, _)| *holds).map(|(_, doubt)| format!("the {name} file {doubt}")),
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
