//! Records what built this crate, since a time means little without it.

use std::env;
use std::process::Command;

fn output(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok().filter(|run| run.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}

fn main() {
    let rustc = output(&env::var("RUSTC").unwrap_or_else(|_| "rustc".into()), &["--version"]);
    println!("cargo::rustc-env=THRONG_RUSTC={}", rustc.unwrap_or_default());
    println!("cargo::rustc-env=THRONG_PROFILE={}", env::var("PROFILE").unwrap_or_default());
    println!("cargo::rerun-if-changed=build.rs");

    // An unpacked copy may lie inside somebody else's repository.
    if output("git", &["ls-files", "--error-unmatch", "build.rs"]).is_some() {
        let commit = output("git", &["rev-parse", "--short=12", "HEAD"]);
        println!("cargo::rustc-env=THRONG_COMMIT={}", commit.unwrap_or_default());
        for file in ["HEAD", "logs/HEAD"] {
            let path = output("git", &["rev-parse", "--git-path", file]);
            if let Some(path) = path.filter(|path| std::path::Path::new(path).exists()) {
                println!("cargo::rerun-if-changed={path}");
            }
        }
    }
}
