//! `throng demo`, as a user runs it: with a display, without one, and without an adapter.
#![cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, unused_imports, reason = "the window tests need Xvfb")
)]

#[cfg(target_os = "linux")]
mod desktop;
mod headless;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod xvfb;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use throng_demos::canvas::Picture;

/// The command in `folder`, cut off from the user's own display.
fn throng(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

fn has_adapter() -> bool {
    throng::test_support::test_gpu(&Default::default()).is_some()
}

#[track_caller]
fn succeeded(output: Output) -> (String, String) {
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{}: {out}{err}", output.status);
    (out, err)
}

/// The one row that a run with `--json -` printed.
#[track_caller]
fn row(output: Output) -> Value {
    serde_json::from_str::<Value>(&succeeded(output).0).unwrap()["results"][0].take()
}

/// Two pixels are visibly apart if a channel differs by more than this.
const VISIBLE: u8 = 4;

fn picture(file: &Path) -> Picture {
    Picture::open(file).unwrap()
}
