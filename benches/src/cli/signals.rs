//! Ctrl-C, SIGTERM and SIGHUP, after which a run writes what it has measured.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use crate::cli::Status;

#[derive(Default)]
struct Caught {
    any: Arc<AtomicBool>,
    /// The number of the latest.
    signal: Arc<AtomicUsize>,
}

static CAUGHT: LazyLock<Caught> = LazyLock::new(|| {
    let caught = Caught::default();
    register(&caught);
    caught
});

#[cfg(windows)]
fn register(caught: &Caught) {
    const SIGINT: u8 = 2;
    let any = Arc::clone(&caught.any);
    caught.signal.store(SIGINT.into(), SeqCst);
    // It fails only if the program has a handler of its own, which then stays.
    let _ = ctrlc::set_handler(move || {
        if any.swap(true, SeqCst) {
            std::process::exit((128 + SIGINT).into());
        }
    });
}

#[cfg(unix)]
fn register(caught: &Caught) {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::flag;
    // Registering fails only for a signal that cannot be caught.
    // Only Ctrl-C quits at the second time: `timeout` and a closing terminal send their signals twice.
    let _ = flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, Arc::clone(&caught.any));
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
        let _ = flag::register_usize(signal, Arc::clone(&caught.signal), signal as usize);
        let _ = flag::register(signal, Arc::clone(&caught.any));
    }
}

/// From now on, each of the signals sets this flag.
pub fn catch() -> &'static AtomicBool {
    &CAUGHT.any
}

/// The status of a run that a signal has cut short.
pub fn status() -> Status {
    Status::Interrupted { signal: CAUGHT.signal.load(SeqCst) as u8 }
}

/// SIGHUP, unless the program was started to ignore it, as by `nohup`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn hang_up() -> Option<std::ffi::c_int> {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the old one.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}
