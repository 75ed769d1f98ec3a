//! An X server of a test's own, and xdotool to work its windows.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use throng_demos::canvas::Picture;

pub struct Xvfb {
    server: Child,
    manager: Option<Child>,
    pub display: String,
    pub folder: tempfile::TempDir,
}

impl Xvfb {
    /// `None`, after a visible note, if the programs are missing and `THRONG_REQUIRE_WINDOW` is unset.
    pub fn start() -> Option<Self> {
        let programs = [("Xvfb", "-help"), ("xdotool", "version"), ("openbox", "--version")];
        if let Some((name, _)) =
            programs.iter().find(|(name, ask)| Command::new(name).arg(ask).output().is_err())
        {
            assert!(std::env::var_os("THRONG_REQUIRE_WINDOW").is_none(), "{name} is missing");
            let _ = writeln!(std::io::stderr(), "SKIPPED a window test: {name} is missing");
            return None;
        }
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("Xvfb");
        command
            .args("-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 1024x768x24 -fbdir".split(' '))
            .arg(folder.path());
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut number = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.trim().is_empty(), "Xvfb did not start");
        Some(Self { server, manager: None, display: format!(":{}", number.trim()), folder })
    }

    /// With a window manager, which puts each window in the top left corner, without a border.
    pub fn managed(mut self) -> Self {
        let rules = r#"<openbox_config xmlns="http://openbox.org/3.4/rc"><applications><application class="*">
            <decor>no</decor><position force="yes"><x>0</x><y>0</y></position>
            </application></applications>
            <theme><keepBorder>no</keepBorder></theme>
            <keyboard><keybind key="A-F4"><action name="Close"/></keybind></keyboard></openbox_config>"#;
        let folder = self.folder.path();
        std::fs::write(folder.join("rc.xml"), rules).unwrap();
        // It starts its programs in the home folder.
        let mut command = Command::new("openbox");
        command
            .args(["--sm-disable", "--startup", "touch managed", "--config-file"])
            .arg(folder.join("rc.xml"));
        command.env("DISPLAY", &self.display).env("HOME", folder).env_remove("XDG_CACHE_HOME");
        self.manager = Some(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        eventually("openbox", || folder.join("managed").exists().then_some(()));
        self
    }

    /// What `xdotool` printed, if it succeeded.
    pub fn xdotool(&self, arguments: &str) -> Option<String> {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
    }

    /// The top left corner of the screen, from the server's own memory.
    pub fn screen(&self, [width, height]: [u32; 2]) -> Picture {
        // An XWD file: a big-endian header, twelve bytes for each colour of its map, then the rows.
        let bytes = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let (words, _) = bytes.as_chunks();
        let field = |index: usize| u32::from_be_bytes(words[index]);
        let start = field(0) + 12 * field(19);
        let stride = field(12);
        let pixel =
            |x: u32, y: u32| [2, 1, 0].map(|channel| bytes[(start + y * stride + 4 * x + channel) as usize]);
        let pixels = (0..height).flat_map(|y| (0..width).map(move |x| pixel(x, y)));
        Picture { size: [width, height], pixels: pixels.collect() }
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        if let Some(manager) = &mut self.manager {
            let _ = manager.kill().and_then(|()| manager.wait());
        }
        // Not `Child::kill`, which would leave the server's socket behind.
        if !Command::new("sh")
            .args(["-c", &format!("kill {}", self.server.id())])
            .status()
            .is_ok_and(|status| status.success())
        {
            let _ = self.server.kill();
        }
        let _ = self.server.wait();
    }
}

/// Polls until `attempt` gives a value. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
