//! Replays recorded runs through the rule of `versus`.

use std::time::Duration;

use throng::random;

use super::*;
use crate::compare::Conclusion;
use crate::results::Row;

/// Runs of `bench pose --path simd --repeats 1`, one after another, beside a compiler with one job,
/// on a virtual machine with two cores. Each is its seconds and its median frame in milliseconds.
fn recorded() -> Vec<[f64; 2]> {
    serde_json::from_str(include_str!("../../../tests/pose-runs-under-load.json")).unwrap()
}

fn run_of(ms: f64) -> Results {
    let empty = Results::parse(br#"{"format": 1, "results": []}"#).unwrap();
    Results { results: vec![Row::new(Key::default(), vec![vec![ms]])], ..empty }
}

/// Plays the recording in its order from a seeded start, so that bursts of load stay whole. The new side's times are
/// multiplied by `factor`.
fn replay(recorded: &[[f64; 2]], seed: u64, factor: f64) -> Conclusion {
    let mut later = recorded.iter().cycle().skip(random::key(seed, 0) as usize % recorded.len());
    let mut elapsed = Duration::ZERO;
    let mut next_pair = |old_goes_first: bool| {
        let [first, second] = [(); 2].map(|()| later.next().unwrap());
        elapsed += Duration::from_secs_f64(first[0] + second[0]);
        let [old, new] = if old_goes_first { [first, second] } else { [second, first] };
        (run_of(old[1]), run_of(new[1] * factor), elapsed)
    };
    let (old, new, _) = next_pair(true);
    let mut runs = PairedRuns::new(&old, &new, Criteria::default());
    loop {
        let (old, new, elapsed) = next_pair(runs.old_goes_first());
        runs.add(&old, &new);
        if runs.are_enough(elapsed, Duration::from_secs(60)) {
            return runs.judge(elapsed).conclusion;
        }
    }
}

/// How many of 200 replays pass, and how many fail.
fn conclusions(factor: f64) -> [usize; 2] {
    let recorded = recorded();
    let all: Vec<Conclusion> = (0..200).map(|seed| replay(&recorded, seed, factor)).collect();
    let counts = [Conclusion::Passed, Conclusion::Failed]
        .map(|wanted| all.iter().filter(|found| **found == wanted).count());
    println!("{factor} times the time: {counts:?} of 200 pass and fail");
    counts
}

#[test]
fn the_same_program_fails_at_most_once_in_40_and_passes_at_least_32_times() {
    let [passed, failed] = conclusions(1.0);
    assert!(failed <= 5, "{failed} of 200");
    assert!(passed >= 160, "{passed} of 200");
}

#[test]
fn a_tenth_more_work_fails_at_least_18_times_in_20_and_never_passes() {
    let [passed, failed] = conclusions(1.1);
    assert!(failed >= 180, "{failed} of 200");
    assert_eq!(passed, 0);
}

#[test]
fn a_change_at_the_threshold_passes_at_most_once_in_20() {
    let [passed, _] = conclusions(1.05);
    assert!(passed <= 10, "{passed} of 200");
}

#[test]
fn a_row_that_is_wrong_in_any_run_fails() {
    let mut wrong = run_of(1.0);
    wrong.results[0].flags.push(Flag::Wrong);
    let mut runs = PairedRuns::new(&run_of(1.0), &run_of(1.0), Criteria::default());
    runs.add(&run_of(1.0), &wrong);
    runs.add(&run_of(1.0), &run_of(1.0));
    assert_eq!(runs.judge(Duration::ZERO).changes[0].verdict, Verdict::Wrong);
}
