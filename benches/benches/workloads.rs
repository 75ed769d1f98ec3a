//! A criterion group for each kernel, with a benchmark for each path.

use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use throng::Result;
use throng_bench::resources::Resources;
use throng_bench::run::Sweep;
use throng_bench::workload::Workload;
use throng_bench::workloads;

/// The time of `frames` frames, without the making of their input.
fn time(workload: &mut dyn Workload, frames: u64) -> Result<Duration> {
    let mut total = Duration::ZERO;
    for _ in 0..frames {
        workload.advance()?;
        let start = Instant::now();
        std::hint::black_box(&mut *workload).frame()?;
        total += start.elapsed();
    }
    Ok(total)
}

fn main() -> Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let resources = Resources::new(Vec::new(), Vec::new(), Default::default())?;
    for spec in workloads::ALL.iter().filter(|spec| spec.scene.is_none()) {
        let plan = Sweep { workloads: vec![spec], seed: 1, ..Sweep::default() }.plan(&resources)?;
        let mut group = criterion.benchmark_group(spec.name);
        group.sampling_mode(SamplingMode::Flat);
        for case in &plan.cases {
            let software = case.cpu().is_none() && plan.results.machine.has_software_adapter();
            let name =
                case.variant.unwrap_or(case.path.name()).to_owned() + if software { "-software" } else { "" };
            // Made on first use, so that a filter skips the setting up too.
            let mut workload = None;
            group.throughput(Throughput::Elements(case.count));
            group.bench_function(BenchmarkId::new(name, case.count), |bencher| {
                let workload =
                    workload.get_or_insert_with(|| (spec.prepare)(case, &resources).expect("setting up"));
                bencher.iter_custom(|frames| time(&mut **workload, frames).expect("a frame"));
            });
        }
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
