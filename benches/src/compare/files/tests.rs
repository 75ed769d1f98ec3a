use throng::Path;

use super::*;
use crate::compare::Conclusion;

/// The frames of forty repeats of `pose`, recorded on a quiet two-core virtual machine.
fn recorded() -> Vec<Vec<f64>> {
    serde_json::from_str(include_str!("../../../tests/pose-samples.json")).unwrap()
}

fn file(samples_ms: Vec<Vec<f64>>, factor: f64) -> Results {
    let samples_ms = samples_ms.iter().map(|frames| frames.iter().map(|ms| ms * factor).collect()).collect();
    let key = Key::new("pose", Path::Simd, 1, 10_000, [("seed".into(), 1.into())].into());
    let empty = Results::parse(br#"{"format": 1, "results": [], "fresh_processes": true}"#).unwrap();
    Results { results: vec![Row::new(key, samples_ms)], ..empty }
}

/// Repeats of a hundred equal frames.
fn level_file(medians: &[f64], factor: f64) -> Results {
    file(medians.iter().map(|ms| vec![*ms; 100]).collect(), factor)
}

fn compared(old: &Results, new: &Results) -> Comparison {
    files(old, new, &Criteria::default())
}

/// How often each of 200 pairs of draws of five repeats gets `verdict`, with the second times `factor`.
fn share(factor: f64, verdict: Verdict) -> f64 {
    let recorded = recorded();
    let hits = (0..200).filter(|draw| {
        let mut order: Vec<u32> = (0..recorded.len() as u32).collect();
        order.sort_by_key(|repeat| throng::random::key(*draw, *repeat));
        let take =
            |repeats: &[u32]| repeats.iter().map(|repeat| recorded[*repeat as usize].clone()).collect();
        compared(&file(take(&order[..5]), 1.0), &file(take(&order[5..10]), factor)).changes[0].verdict
            == verdict
    });
    hits.count() as f64 / 200.0
}

#[test]
fn a_planted_change_is_caught_and_noise_is_not() {
    assert!(share(1.15, Verdict::Slower) >= 0.95, "{}", share(1.15, Verdict::Slower));
    assert!(share(0.85, Verdict::Faster) >= 0.95);
    assert!(share(1.0, Verdict::Slower) + share(1.0, Verdict::Faster) <= 0.01);
}

#[test]
fn a_change_must_be_both_significant_and_large() {
    let verdict = |medians: [f64; 3], factor| {
        compared(&level_file(&medians, 1.0), &level_file(&medians, factor)).changes[0].verdict
    };
    assert_eq!(verdict([10.0; 3], 1.04), Verdict::NotSlower);
    assert_eq!(verdict([10.0; 3], 1.06), Verdict::Slower);
    assert_eq!(verdict([8.0, 10.0, 12.0], 1.1), Verdict::Undecided);
}

#[test]
fn scatter_is_undecided_and_each_advice_would_decide_it() {
    let steady = [10.0, 10.1, 9.9, 10.05, 9.95];
    let scattered = [8.8, 9.4, 10.0, 10.6, 11.4];
    let comparison = compared(&level_file(&steady, 1.0), &level_file(&scattered, 1.0));
    assert_eq!(comparison.conclusion, Conclusion::Undecided);
    let text = comparison.text();
    assert!(
        text.contains("about 34 repeats a side, should decide it, and so would a --threshold of 14%"),
        "{text}"
    );
    assert!(!text.contains("Passed"), "{text}");

    assert!(compared(&level_file(&steady.repeat(7), 1.0), &level_file(&scattered.repeat(7), 1.0)).passed);
    let looser = Criteria { threshold: 0.14, ..Criteria::default() };
    assert!(files(&level_file(&steady, 1.0), &level_file(&scattered, 1.0), &looser).passed);
    assert!(
        compared(&level_file(&[1.0], 1.0), &level_file(&[1.0], 1.0))
            .text()
            .contains("one repeat shows no scatter")
    );
}

#[test]
fn the_gpu_s_time_is_judged_by_default_and_the_tail_on_request() {
    let with_gpu = |gpu_ms: f64| {
        let mut results = level_file(&[10.0, 10.1, 9.9], 1.0);
        results.results[0].gpu_ms = Some(gpu_ms);
        results
    };
    let verdicts =
        |comparison: Comparison| Vec::from_iter(comparison.changes.iter().map(|change| change.verdict));
    assert_eq!(verdicts(compared(&with_gpu(2.0), &with_gpu(6.0))), [Verdict::NotSlower, Verdict::Slower]);

    let mut unsteady = with_gpu(2.0);
    unsteady.results[0].gpu_samples_ms = vec![vec![1.0], vec![2.0], vec![4.0]];
    assert_eq!(verdicts(compared(&with_gpu(2.0), &unsteady)), [Verdict::NotSlower, Verdict::Undecided]);

    let mut stuttering = with_gpu(2.0);
    stuttering.results[0].samples_ms.iter_mut().for_each(|frames| frames[..2].fill(30.0));
    assert!(compared(&with_gpu(2.0), &stuttering).passed);
    let tail = Criteria { metrics: vec![Metric::P99], ..Criteria::default() };
    assert_eq!(verdicts(files(&with_gpu(2.0), &stuttering, &tail)), [Verdict::Slower]);
}

#[test]
fn other_settings_machines_adapters_and_builds_are_named_and_a_lost_row_fails() {
    let mut old = level_file(&[1.0; 2], 1.0);
    old.machine.adapter = Some(Default::default());
    let mut new = old.clone();
    new.machine.cpu = "another".into();
    new.machine.adapter.as_mut().unwrap().driver = "newer".into();
    new.build.commit = Some("abc".into());
    assert!(compared(&old, &new).passed);
    assert!(compared(&old, &new).text().contains("The builds differ"));
    new.results[0].key.settings.insert("seed".into(), 2.into());
    let Comparison { conclusion, warnings, .. } = compared(&old, &new);
    assert_eq!(conclusion, Conclusion::Failed);
    assert!(warnings[0].starts_with("the machines differ"), "{warnings:?}");
    assert!(warnings[1].starts_with("the adapters differ"), "{warnings:?}");
    assert!(warnings[2].ends_with("seed was 1 and is 2"), "{warnings:?}");
}
