//! Effect and result files with random mistakes are used or refused; they never panic.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use throng::particles::Effect;
use throng::{Emitter, Simulation, hecs::World};
use throng_bench::compare;
use throng_bench::report::{self, Source};
use throng_bench::results::Results;

use crate::Folder;

const NUMBERS: [&str; 14] = [
    "0",
    "-0.0",
    "1",
    "-1",
    "0.5",
    "255",
    "1e-30",
    "1e9",
    "1e38",
    "1e308",
    "4294967295",
    "18446744073709551615",
    "nan",
    "null",
];
const WORDS: [&str; 8] = ["\"\"", "\"é\\n\"", "[]", "{}", "[[0]]", "true", "\"gpu\"", "\"box\""];

#[derive(Clone, Debug)]
enum Mistake {
    Number(Index, &'static str),
    /// Replaces what follows a line's key.
    Value(Index, &'static str),
    DropLine(Index),
    CopyLine(Index, Index),
    Cut(Index),
}

fn mistakes() -> impl Strategy<Value = Vec<Mistake>> {
    let place = any::<Index>;
    let mistake = prop_oneof![
        12 => (place(), select(&NUMBERS)).prop_map(|(at, text)| Mistake::Number(at, text)),
        2 => (place(), select(&WORDS)).prop_map(|(at, text)| Mistake::Value(at, text)),
        4 => place().prop_map(Mistake::DropLine),
        1 => (place(), place()).prop_map(|(from, to)| Mistake::CopyLine(from, to)),
        1 => place().prop_map(Mistake::Cut),
    ];
    prop::collection::vec(mistake, 1..4)
}

impl Mistake {
    fn apply(&self, text: String) -> String {
        let mut lines: Vec<String> = text.split('\n').map(Into::into).collect();
        let count = lines.len();
        match self {
            Self::Number(at, new) => {
                let mut pieces: Vec<_> = text.split_inclusive([' ', '[', ']', ',', '\n']).collect();
                let numbers: Vec<_> = (0..pieces.len())
                    .filter(|at| pieces[*at].starts_with(|c: char| c.is_ascii_digit()))
                    .collect();
                let Some(&at) = numbers.get(at.index(numbers.len().max(1))) else { return text };
                let new = format!("{new}{}", pieces[at].trim_start_matches(|c| "0123456789.e-_".contains(c)));
                pieces[at] = &new;
                return pieces.concat();
            }
            Self::Value(at, new) => {
                let line = &mut lines[at.index(count)];
                let comma = if line.ends_with(',') { "," } else { "" };
                *line = format!("{}{new}{comma}", &line[..line.find(['=', ':']).map_or(0, |key| key + 1)]);
            }
            Self::DropLine(at) => drop(lines.remove(at.index(count))),
            Self::CopyLine(from, to) => lines.insert(to.index(count), lines[from.index(count)].clone()),
            Self::Cut(at) => return text[..text.floor_char_boundary(at.index(text.len() + 1))].to_owned(),
        }
        lines.join("\n")
    }
}

/// Gives `attempt` changed copies of `text`. Some must be used and some refused, each in one line.
fn mutate(text: &str, cases: u32, attempt: impl Fn(&str) -> throng::Result<()>) {
    attempt(text).unwrap();
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let used = Cell::new(0);
    let outcome = TestRunner::new(config).run(&mistakes(), |mistakes| {
        match attempt(&mistakes.iter().fold(text.to_owned(), |text, mistake| mistake.apply(text))) {
            Ok(()) => used.set(used.get() + 1),
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1, "{}", error),
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}\nin:\n{text}"));
    assert!((cases / 20..cases).contains(&used.get()), "{} of {cases} were used", used.get());
}

#[test]
fn an_effect_with_mistakes_plays_or_is_refused() {
    for effect in throng_demos::content::effects::EFFECTS {
        mutate(effect.text, 300, |text| {
            let effect = Effect::parse(text)?.scaled_to(200)?;
            // A capacity of a billion is no mistake, but is not for a test to fill.
            if effect.bytes() > 1 << 20 {
                return Ok(());
            }
            let mut world = World::new();
            let mut simulation = Simulation::default();
            world.spawn((Emitter::new(effect),));
            [0.02, 1.5, 0.3].into_iter().try_for_each(|seconds| simulation.step(&mut world, seconds))
        });
    }
}

#[test]
fn results_with_mistakes_are_reported_or_refused() {
    let line = "bench pose --path scalar,simd --agents 8,16 --threads 1,2 --frames 2 --repeats 2";
    let measured = Folder::new().json(line);
    let text = format!("{measured:#}");
    let original = Results::parse(text.as_bytes()).unwrap();
    mutate(&text, 1500, |text| {
        let results = Results::parse(text.as_bytes())?;
        for (old, new) in [(&original, &results), (&results, &original)] {
            assert!(!compare::files(old, new, &Default::default()).markdown().is_empty());
        }
        let page = report::page(
            &[Source { name: "old", results: &original }, Source { name: "new", results: &results }],
            None,
        );
        assert!(page.contains("</html>"));
        for format in [report::text, report::markdown, report::csv] {
            format(&results);
        }
        Ok(())
    });
}
