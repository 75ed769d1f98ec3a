//! A user's own benchmarks, as a program. This test is that program too, when its first argument is a command.

use std::process::{Command, ExitCode};

use serde_json::Value;
use throng::Path;
use throng_bench::{Benchmark, Check, Context, Program, Result};

#[path = "../examples/own_workload.rs"]
#[expect(dead_code, reason = "its `main` gives way to this one")]
mod example;

/// Logs the process that sets it up, prints as a careless user might, and misbehaves as its count says.
struct Careless;

const WRONG: usize = 2;
const REFUSING: usize = 3;
const DYING: usize = 4;

impl Benchmark for Careless {
    const NAME: &str = "careless";
    const COUNT: u64 = 1;

    fn set_up(context: &mut Context) -> Result<Self> {
        let earlier = std::fs::read_to_string("processes").unwrap_or_default();
        std::fs::write("processes", format!("{earlier}{}\n", std::process::id()))?;
        print!("no end of line");
        match context.count() {
            REFUSING => Err("it does not like three".into()),
            DYING if earlier.lines().count() == 2 => std::process::exit(9),
            _ => Ok(Self),
        }
    }

    fn frame(&mut self, context: &mut Context) -> Result<()> {
        assert_eq!(context.path(), Path::Scalar);
        Ok(())
    }

    fn check(&mut self, context: &mut Context) -> Result<Option<Check>> {
        Ok(Some(Check { found: vec![if context.count() == WRONG { 1.1 } else { 1.0 }], expected: vec![1.0] }))
    }
}

struct Ran {
    /// Standard output and standard error.
    text: String,
    /// The file `out.json`.
    json: Value,
    /// The ids of the processes that set `Careless` up.
    processes: Vec<String>,
}

fn run(line: &str, status: i32) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let program = std::env::current_exe().unwrap();
    let words = line.split(' ').map(|word| if word == "SELF" { program.as_os_str() } else { word.as_ref() });
    let output = Command::new(&program)
        .args(words)
        .args(["--json", "out.json"])
        .current_dir(&folder)
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{line}\n{text}");
    let read = |file| std::fs::read_to_string(folder.path().join(file)).unwrap_or_default();
    let json = serde_json::from_str(&read("out.json")).unwrap_or_default();
    Ran { text, json, processes: read("processes").lines().map(Into::into).collect() }
}

fn the_example_is_timed_and_right_on_the_cpu_and_the_gpu() {
    let gpu = throng::test_support::test_gpu(&Default::default());
    let Ran { json, .. } = run("bench springs --agents 1001 --frames 3 --repeats 2", 0);
    let rows = json["results"].as_array().unwrap();
    assert_eq!(rows.len(), 1 + usize::from(gpu.is_some()));
    for row in rows {
        assert!(row["max_error"].as_f64().unwrap() < 1e-6, "{row}");
        assert_eq!(row["bytes"], 16 * 1001);
        assert!(row["stages_ms"]["springs"].is_number(), "{row}");
    }
    if gpu.is_some_and(|gpu| gpu.device.features().contains(throng::embed::wgpu::Features::TIMESTAMP_QUERY)) {
        assert_eq!(rows[1]["gpu_samples_ms"][1].as_array().unwrap().len(), 3);
    }
    let line = "versus SELF SELF springs careless --path scalar --agents 9 --frames 2 --time 0.001s";
    assert_eq!(run(line, 3).json["changes"][1]["workload"], "careless");
}

fn each_repeat_has_a_process_of_its_own_unless_that_is_turned_off() {
    for (options, processes) in [("", 3), (" --in-process", 1), (" --trace trace.json", 1)] {
        let mut ran = run(&format!("bench careless --frames 2 --repeats 3{options}"), 0);
        assert_eq!(ran.json["results"][0]["samples_ms"].as_array().unwrap().len(), 3);
        assert_eq!(ran.json["fresh_processes"], processes == 3);
        ran.processes.dedup();
        assert_eq!(ran.processes.len(), processes, "{options}");
    }
}

fn a_wrong_result_an_error_and_a_death_are_told_apart() {
    let bench = |count, status| run(&format!("bench careless --frames 1 --agents {count}"), status);
    assert!(bench(WRONG, 1).json["results"][0]["flags"].as_array().unwrap().contains(&"wrong".into()));
    assert!(bench(REFUSING, 2).text.contains("error: careless: it does not like three"));
    let died = bench(DYING, 2);
    assert!(died.text.contains("error: the process of a repeat ended early"), "{}", died.text);
    assert_eq!(died.json["results"][0]["samples_ms"].as_array().unwrap().len(), 2);
    assert!(run("bench sprigs", 2).text.contains("springs"));
}

fn main() -> ExitCode {
    if std::env::args().nth(1).is_some_and(|word| ["bench", "versus"].contains(&word.as_str())) {
        return Program::new().with::<example::Springs>().with::<Careless>().main();
    }
    the_example_is_timed_and_right_on_the_cpu_and_the_gpu();
    // A build with Tracy keeps every repeat in the process that the profiler watches.
    if !cfg!(feature = "tracy") {
        each_repeat_has_a_process_of_its_own_unless_that_is_turned_off();
        a_wrong_result_an_error_and_a_death_are_told_apart();
    }
    println!("a user's own workloads ... ok");
    ExitCode::SUCCESS
}
