//! The viewer under a window manager, worked by keyboard and mouse.

use std::process::{Child, Stdio};

use serde_json::Value;
use throng_demos::canvas::Picture;

use crate::xvfb::{Xvfb, eventually};
use crate::{VISIBLE, has_adapter, picture, row, succeeded, throng};

struct Viewer<'a> {
    x: &'a Xvfb,
    process: Child,
    window: String,
}

fn desktop() -> Option<Xvfb> {
    has_adapter().then(Xvfb::start).flatten().map(Xvfb::managed)
}

impl<'a> Viewer<'a> {
    fn open(x: &'a Xvfb, arguments: &str, scale: u32) -> Self {
        let mut command = throng(x.folder.path(), &format!("demo {arguments} --json -"));
        command.env("DISPLAY", &x.display).env("WINIT_X11_SCALE_FACTOR", scale.to_string());
        let process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let window = eventually("the window", || x.xdotool("search --onlyvisible --name ^Throng.*frame"));
        let viewer = Self { x, process, window };
        viewer.act("windowactivate --sync {}");
        viewer
    }

    #[track_caller]
    fn act(&self, command: &str) {
        self.x.xdotool(&command.replace("{}", &self.window)).unwrap();
    }

    fn title(&self) -> String {
        self.x.xdotool(&format!("getwindowname {}", self.window)).expect("the window is gone")
    }

    /// Presses `keys`, and waits until the title has all of `parts`.
    #[track_caller]
    fn press(&self, keys: &str, parts: &[&str]) {
        self.act(&format!("key {keys}"));
        eventually(&format!("{parts:?} after {keys}"), || {
            Some(self.title()).filter(|title| parts.iter().all(|part| title.contains(part)))
        });
    }

    /// Waits until the top left corner of the screen is `picture`, or is not.
    #[track_caller]
    fn wait_to_show(&self, what: &str, picture: &Picture, shows: bool) {
        eventually(what, || {
            let apart = self.x.screen(picture.size).share_differing(picture, VISIBLE);
            (if shows { apart < 0.002 } else { apart > 0.05 }).then_some(())
        });
    }

    fn quit(self) -> Value {
        self.act("key Escape");
        row(self.process.wait_with_output().unwrap())
    }
}

/// Without agents the picture is still.
const EMPTY: &str = "grid --agents 0";

fn empty_scene(x: &Xvfb, size: &str) -> Picture {
    let command = format!("demo {EMPTY} --size {size} --headless --frames 1 --screenshot still.png");
    succeeded(throng(x.folder.path(), &command).output().unwrap());
    picture(&x.folder.path().join("still.png"))
}

#[test]
fn it_is_resized_minimised_switched_recounted_and_quit() {
    let Some(x) = desktop() else { return };
    let viewer = Viewer::open(&x, "festival --agents 20 --particles 2k --shadows off --size 400x300", 1);
    viewer.press("3", &["agents on gpu", "particles on gpu"]);
    viewer.act("windowsize --sync {} 1 1");
    viewer.act("windowsize --sync {} 480 320");
    viewer.press("plus bracketleft 1", &["agents on scalar", "particles on scalar"]);

    viewer.act("windowminimize --sync {}");
    assert_eq!(x.xdotool("search --onlyvisible --name ^Throng"), None);
    viewer.act("sleep 0.5 windowactivate --sync {}");
    viewer.press("equal l 2", &["agents on simd", "particles on simd"]);

    let row = viewer.quit();
    assert_eq!(row["path"], "simd");
    assert_eq!(row["count"], 80);
    assert!(row["counts"]["simulated"].as_u64().unwrap() >= 80);
    let settings = &row["settings"];
    assert_eq!(settings["particles"], 1000);
    assert_eq!(settings["particle_path"], "simd");
    assert_eq!(settings["size"], "480x320");
    assert_eq!(settings["lod"], false);
    assert_eq!(settings["panel"], true);
    // The frames on the gpu path are not in it, and the panel's time is apart from the stages.
    assert!(row["gpu_passes_ms"].get("pose").is_none(), "{row}");
    assert!(row["stages_ms"].get("pose").is_some(), "{row}");
    assert!(row["details"]["panel_ms"].as_f64().unwrap() > 0.0, "{row}");
}

#[test]
fn the_panel_and_the_help_cover_the_scene_and_are_in_no_screenshot() {
    let Some(x) = desktop() else { return };
    let scene = empty_scene(&x, "640x400");
    let viewer = Viewer::open(&x, &format!("{EMPTY} --size 640x400 --screenshot last.png"), 1);
    for (keys, bare) in [("Tab", true), ("h", false), ("Escape", true), ("Tab", false)] {
        viewer.act(&format!("key {keys}"));
        viewer.wait_to_show(keys, &scene, bare);
    }
    // Neither a drag nor the wheel reaches the camera through the panel.
    viewer.act("mousemove 12 60 mousedown 1 mousemove 400 300 mouseup 1 mousemove 12 60 click 4 key F12");
    let saved = x.folder.path().join("throng.png");
    eventually("the screenshot", || saved.exists().then_some(()));
    viewer.quit();
    for file in [saved, x.folder.path().join("last.png")] {
        assert!(picture(&file).share_differing(&scene, VISIBLE) < 0.002, "{file:?}");
    }
}

#[test]
fn the_panel_is_laid_out_and_clicked_at_the_displays_scale() {
    let Some(x) = desktop() else { return };
    let scene = empty_scene(&x, "800x600");
    let right_edge = |scale: u32| {
        let viewer = Viewer::open(&x, &format!("{EMPTY} --size 800x600"), scale);
        viewer.wait_to_show("the panel", &scene, false);
        let screen = x.screen([800, 600]);
        let y = 40 * scale;
        let blue = |picture: &Picture, x: u32| picture.pixels[(y * 800 + x) as usize][2];
        let edge = (0..800).rfind(|x| blue(&screen, *x).abs_diff(blue(&scene, *x)) > 40).unwrap();
        viewer.act(&format!("mousemove {} {} click 1", 42 * scale, 92 * scale));
        eventually("the button Pause", || viewer.title().contains("paused").then_some(()));
        viewer.quit();
        edge
    };
    let [single, double] = [1, 2].map(right_edge);
    assert!((250..330).contains(&single), "{single}, {double}");
    assert!(double.abs_diff(2 * single) <= 3, "{single}, {double}");
}

#[test]
fn a_scenes_own_keys_work_and_the_flying_camera_borrows_some() {
    let Some(x) = desktop() else { return };
    let viewer = Viewer::open(&x, "viewer --agents 1 --shadows off --panel off --size 320x240", 1);
    viewer.press("space", &["(2 of", "s, paused"]);
    viewer.press("Down", &["(3 of", "0.00 of"]);
    let before = x.screen([320, 240]);
    // S would hide the skeleton. Now it backs away.
    viewer.act("key f keydown s");
    viewer.wait_to_show("the camera to fly", &before, false);
    viewer.act("keyup s key r");
    viewer.wait_to_show("the scene's own camera", &before, true);
    viewer.press("Next", &["Throng: festival"]);
    // The window manager asks it to close.
    viewer.act("key alt+F4");
    assert_eq!(row(viewer.process.wait_with_output().unwrap())["workload"], "festival");
}
