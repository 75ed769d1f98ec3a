//! Chrome's trace format, which Perfetto opens.

use serde_json::{Value, json};
use throng::profile::{Event, Mark, Trace};

/// The GPU is drawn as a thread; the real ones follow it.
const GPU_THREAD: u32 = 1;

/// One event a line, with times in microseconds.
pub fn chrome_trace(trace: &Trace) -> String {
    let name = |kind: &str, thread: u32, name: &str| json!({"ph": "M", "name": kind, "pid": 1, "tid": thread, "args": {"name": name}});
    let threads = ["GPU"].into_iter().chain(trace.threads.iter().map(String::as_str));
    let names = (GPU_THREAD..).zip(threads).map(|(thread, text)| name("thread_name", thread, text));
    let mut out = format!("{{\"traceEvents\":[\n{}", name("process_name", GPU_THREAD, "throng"));
    for value in names.chain(trace.events.iter().map(event)) {
        out += ",\n";
        out += &value.to_string();
    }
    out + "\n],\"displayTimeUnit\":\"ms\"}\n"
}

fn event(event: &Event) -> Value {
    let micro = |nanoseconds: u64| nanoseconds as f64 / 1e3;
    let mut value = match event.mark {
        Mark::Zone { nanoseconds } => json!({"ph": "X", "cat": "cpu", "dur": micro(nanoseconds)}),
        Mark::Pass { nanoseconds } => json!({"ph": "X", "cat": "gpu", "dur": micro(nanoseconds)}),
        Mark::Plot(value) => json!({"ph": "C", "args": {"value": value}}),
        Mark::Frame => json!({"ph": "i", "s": "p"}),
    };
    let on_gpu = matches!(event.mark, Mark::Pass { .. });
    value["name"] = event.name.as_ref().into();
    value["ts"] = micro(event.start).into();
    value["pid"] = 1.into();
    value["tid"] = if on_gpu { GPU_THREAD } else { GPU_THREAD + 1 + event.thread }.into();
    value
}
