//! Pools of worker threads.

use rayon::{ThreadPool, ThreadPoolBuilder};
use throng::{Error, Result, profile};

/// Whether threads can be started. In a browser they cannot, and all work is done by its caller.
pub const HAS_THREADS: bool = !cfg!(target_family = "wasm");

/// The hardware threads that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A pool of `threads` workers, named for profilers.
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    start_workers(threads, ThreadPoolBuilder::build)
}

/// The same as rayon's global pool. This thread is one of the workers, so its stages include its share of theirs.
pub fn start_global_pool(threads: usize) -> Result<()> {
    start_workers(threads, |workers| workers.use_current_thread().build_global())
}

fn start_workers<T>(
    threads: usize,
    start: fn(ThreadPoolBuilder) -> Result<T, rayon::ThreadPoolBuildError>,
) -> Result<T> {
    let workers = ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(move |index| format!("worker {} of {threads}", index + 1))
        .start_handler(|_| profile::name_thread());
    start(workers).map_err(|cause| Error::Invalid(format!("{threads} threads cannot be started: {cause}")))
}
