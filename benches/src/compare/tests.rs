use throng::Path;

use super::*;

/// The frames of forty repeats of `pose`, recorded on a two-core virtual machine.
fn recorded() -> Vec<Vec<f64>> {
    serde_json::from_str(include_str!("../../tests/pose-samples.json")).unwrap()
}

fn file(samples_ms: Vec<Vec<f64>>, factor: f64) -> Results {
    let samples_ms = samples_ms.iter().map(|frames| frames.iter().map(|ms| ms * factor).collect()).collect();
    let key = Key::new("pose", Path::Simd, 1, 10_000, [("seed".into(), 1.into())].into());
    Results {
        results: vec![Row::new(key, samples_ms)],
        ..Results::parse(br#"{"format": 1, "results": []}"#).unwrap()
    }
}

/// How often each of 200 pairs of draws of five repeats gets `verdict`, with the second times `factor`.
fn share(factor: f64, verdict: Verdict) -> f64 {
    let recorded = recorded();
    let hits = (0..200).filter(|trial| {
        let mut order: Vec<u32> = (0..recorded.len() as u32).collect();
        order.sort_by_key(|repeat| throng::random::key(*trial, *repeat));
        let draw =
            |repeats: &[u32]| repeats.iter().map(|repeat| recorded[*repeat as usize].clone()).collect();
        Comparison::new(&file(draw(&order[..5]), 1.0), &file(draw(&order[5..10]), factor), 0.05).changes[0]
            .verdict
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
        let samples = || medians.map(|ms| vec![ms; 100]).into();
        Comparison::new(&file(samples(), 1.0), &file(samples(), factor), 0.05).changes[0].verdict
    };
    assert_eq!(verdict([10.0; 3], 1.04), Verdict::Same);
    assert_eq!(verdict([10.0; 3], 1.06), Verdict::Slower);
    assert_eq!(verdict([8.0, 10.0, 12.0], 1.1), Verdict::Unclear);
}

#[test]
fn other_settings_and_machines_are_named_and_a_lost_row_fails() {
    let old = file(vec![vec![1.0]; 2], 1.0);
    let mut new = old.clone();
    new.machine.cpu = "another".into();
    assert!(Comparison::new(&old, &new, 0.05).passed);
    new.results[0].key.settings.insert("seed".into(), 2.into());
    let Comparison { passed, warnings, .. } = Comparison::new(&old, &new, 0.05);
    assert!(!passed, "{warnings:?}");
    assert!(warnings[0].starts_with("the machines differ"), "{warnings:?}");
    assert!(warnings[1].ends_with("seed was 1 and is 2"), "{warnings:?}");
}
