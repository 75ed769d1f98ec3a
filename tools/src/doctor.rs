//! `throng doctor`: what this machine has, what it lacks, and whether every kernel is right on it.

use serde_json::{Value, json};
use throng::embed::{Gpu, wgpu};
use throng::{InstructionSet, Path, Result};
use throng_bench::path_checks::{self, PathCheck};
use throng_bench::resources::Resources;
use throng_bench::results::{Adapter, Build, Flag, Machine, Results, describe};
use throng_bench::run::{self, Method, Observer, Suite, Sweep};
use throng_bench::table::Table;
use throng_bench::units::{self, count, size};

use crate::Status;
use crate::options::Device;
use crate::outputs::{self, Json, Kind};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Compare every kernel with the scalar path on this hardware
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    json: Json,
}

pub fn run(args: &Args) -> Result<Status> {
    outputs::check(&[args.json.of(Kind::Diagnosis)], &[])?;
    let resources = Resources::new(Vec::new(), Vec::new(), args.device.options())?;
    let gpu = match resources.gpu() {
        Err(error) if args.device.adapter.is_some() => return Err(error),
        gpu => gpu,
    };
    let machine = Machine::detect(gpu.as_ref().ok().copied());
    let build = Build::current();
    let adapters = throng::internal::adapters();
    let sets: Vec<&str> = InstructionSet::available().into_iter().map(InstructionSet::name).collect();
    let memory = throng_demos::system::memory::available();
    let advice = advice(gpu.clone(), &build);

    let mut text = format!("Build    {build}{}\n", if cfg!(feature = "tracy") { ", with Tracy" } else { "" });
    text += &format!("Machine  {machine}\nSIMD     {}\n", sets.join(", "));
    text += &memory.map(|bytes| format!("Memory   {} available\n", size(bytes))).unwrap_or_default();
    for adapter in &adapters {
        let about = Adapter::of(adapter);
        let limits = adapter.limits();
        text += &format!(
            "Adapter  {about}{}\n         binding {}, buffer {}, workgroup memory {}, {} storage buffers, {} workgroups, {}\n",
            if machine.adapter.as_ref() == Some(&about) { " (in use)" } else { "" },
            size(limits.max_storage_buffer_binding_size),
            size(limits.max_buffer_size),
            size(limits.max_compute_workgroup_storage_size.into()),
            limits.max_storage_buffers_per_shader_stage,
            count(limits.max_compute_workgroups_per_dimension.into()),
            if has_timestamps(adapter) { "timestamps" } else { "no timestamps" },
        );
    }
    text.extend(advice.iter().map(|line| format!("Advice   {line}\n")));
    let mut report = json!({
        "format": 1, "machine": machine, "build": build, "instruction_sets": sets, "available_bytes": memory,
        "tracy": cfg!(feature = "tracy"), "adapters": Value::from_iter(adapters.iter().map(adapter_json)),
        "advice": advice, "checks": null,
    });

    let mut passed = true;
    if args.check {
        let sweep = Sweep { suite: Some(Suite::Check), seed: 1, ..Sweep::default() };
        let method = Method { frames: Some(3), repeats: 1, warm_up: 0 };
        let run = run::measure(sweep.plan(&resources)?, &resources, method, None, &Observer::none());
        let path_checks = path_checks::run(gpu.ok());
        passed = run.failure.is_none()
            && !run.results.results.iter().any(|row| row.is(Flag::Wrong))
            && path_checks.iter().all(holds);
        let (table, checks) = checks(&run.results, &path_checks);
        text += &format!(
            "\n{}\n{}\n",
            table.text(),
            if passed { "All checks passed." } else { "Some checks FAILED." }
        );
        report["checks"] = checks;
        report["skipped"] = json!(run.results.skipped);
    }
    args.json.emit(&report, || text)?;
    Ok(if passed { Status::Success } else { Status::Failed })
}

fn has_timestamps(adapter: &wgpu::Adapter) -> bool {
    adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY)
}

fn adapter_json(adapter: &wgpu::Adapter) -> Value {
    let mut value = json!(Adapter::of(adapter));
    let limits = adapter.limits();
    value["timestamps"] = has_timestamps(adapter).into();
    value["limits"] = json!({
        "binding_bytes": limits.max_storage_buffer_binding_size,
        "buffer_bytes": limits.max_buffer_size,
        "workgroup_bytes": limits.max_compute_workgroup_storage_size,
        "storage_buffers": limits.max_storage_buffers_per_shader_stage,
        "workgroups": limits.max_compute_workgroups_per_dimension,
    });
    value
}

/// What is missing, and how to get it.
fn advice(gpu: Result<&Gpu>, build: &Build) -> Vec<String> {
    let mut advice = Vec::new();
    match gpu {
        Err(error) => advice.push(format!("only the CPU paths run, and nothing is drawn: {error}")),
        Ok(gpu) if gpu.is_software() => advice.push(
            "the adapter is software, so its times say nothing about a real GPU; if there is one, install its driver".into(),
        ),
        Ok(gpu) if !has_timestamps(&gpu.adapter) => {
            advice.push("the adapter has no timestamps, so GPU times are unavailable; a newer driver may add them".into());
        }
        Ok(_) => {}
    }
    let set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !set("DISPLAY") && !set("WAYLAND_DISPLAY") {
        advice.push(
            "there is no display, so demos render off screen; for a window, run them on a desktop".into(),
        );
    }
    if build.profile == "debug" {
        advice.push("this is a debug build, whose times mean little; build with --release".into());
    }
    if !cfg!(feature = "tracy") {
        advice
            .push("to profile with Tracy, build with --features tracy; --trace works in every build".into());
    }
    advice
}

fn holds(check: &PathCheck) -> bool {
    check.error.as_ref().is_ok_and(|error| *error <= check.bound)
}

fn checks(results: &Results, path_checks: &[PathCheck]) -> (Table, Value) {
    let mut table = Table::new(&["workload", "path", "with", "error", "bound", "verdict"]);
    let mut checks = Vec::new();
    for row in &results.results {
        let key = &row.key;
        let wrong = row.is(Flag::Wrong);
        let (Some(error), Some(bound)) = (row.max_error, row.error_bound) else { continue };
        if key.is_on(Path::Scalar) && !wrong {
            continue;
        }
        let set = key.settings.get("simd");
        table.push([
            key.workload.clone(),
            key.path.clone(),
            set.map(describe).unwrap_or_default(),
            units::error(error),
            units::error(bound),
            if wrong { "WRONG" } else { "ok" }.into(),
        ]);
        checks.push(json!({
            "workload": key.workload, "path": key.path, "simd": set, "max_error": error, "error_bound": bound, "passed": !wrong,
        }));
    }
    for check in path_checks {
        let error = check.error.as_ref().ok().copied();
        let path = check.path.to_string();
        let verdict = match &check.error {
            Err(cause) => format!("FAILED: {cause}"),
            Ok(_) => if holds(check) { "ok" } else { "WRONG" }.into(),
        };
        checks.push(json!({
            "workload": check.name, "path": path, "simd": null, "max_error": error, "error_bound": check.bound, "passed": holds(check),
        }));
        let [error, bound] =
            [error, Some(check.bound)].map(|share| share.map(units::error).unwrap_or_default());
        table.push([check.name.clone(), path, String::new(), error, bound, verdict]);
    }
    for case in &results.skipped {
        let mut cells = [case.workload.clone(), case.path.clone()].to_vec();
        cells.resize(5, String::new());
        table.push(cells.into_iter().chain([format!("not checked: {}", case.reason)]));
    }
    (table, checks.into())
}
