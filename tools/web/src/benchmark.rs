//! The page's benchmark.

use std::path::Path;

use serde_json::json;
use throng_bench::report::{self, Source};
use throng_bench::resources::Resources;
use throng_bench::run::{self, Method, Observer, Plan, Run, Suite, Sweep};
use throng_bench::workloads;
use throng_demos::content::model::Model;
use wasm_bindgen::prelude::*;

use crate::tell;

const WORKLOADS: [&str; 4] = ["pose", "skin", "steer", "particles"];

/// Times the workloads on every path that the browser has, and sends the page the result file and its report.
///
/// `browser` and `adapter` name what wgpu and the system cannot tell here.
#[wasm_bindgen(jspi)]
pub fn benchmark(model: Option<String>, browser: String, adapter: String) -> Result<(), JsError> {
    let model = Model::open(model.as_deref().map(Path::new))?;
    let resources = Resources::new(vec![model], Vec::new(), Default::default())?;
    let progress = |share, label: &str| tell(&json!({ "kind": "progress", "share": share, "label": label }));
    let observer = Observer { progress: &progress, ..Observer::none() };
    let method = Method { repeats: 3, ..Method::default() };
    let Run { mut results, failure } = run::measure(plan(&resources)?, &resources, method, None, &observer);
    results.machine.os = browser;
    if let Some(used) = &mut results.machine.adapter {
        used.name = adapter;
    }
    tell(&json!({
        "kind": "results",
        "json": serde_json::to_string(&results)?,
        "report": report::page(&[Source { name: "browser", results: &results }], None),
        "failure": failure.map(|error| error.to_string()),
    }));
    Ok(())
}

/// The default suite without its small counts, whose frames are too short for a browser's clock.
fn plan(resources: &Resources) -> throng::Result<Plan> {
    let workloads = WORKLOADS.into_iter().map(workloads::find).collect::<Result<_, _>>()?;
    let sweep = Sweep { workloads, suite: Some(Suite::Default), seed: 1, ..Sweep::default() };
    let mut plan = sweep.plan(resources)?;
    let all = plan.cases.clone();
    plan.cases.retain(|case| {
        let mut alike =
            all.iter().filter(|other| (other.spec.name, other.path) == (case.spec.name, case.path));
        alike.all(|other| other.count <= case.count)
    });
    Ok(plan)
}
