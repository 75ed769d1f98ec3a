//! The real window, on an X server of its own.

use std::process::Stdio;

use throng_demos::canvas::Picture;

use crate::xvfb::{Xvfb, eventually};
use crate::{VISIBLE, has_adapter, picture, row, throng};

#[test]
fn the_window_and_the_off_screen_host_draw_the_same() {
    let Some(x) = has_adapter().then(Xvfb::start).flatten() else { return };
    let folder = x.folder.path();
    let scene = "demo festival --agents 30 --particles 3k --size 320x200 --frames 5 --json - --screenshot";
    let shown =
        row(throng(folder, &format!("{scene} shown.png")).env("DISPLAY", &x.display).output().unwrap());
    let hidden = row(throng(folder, &format!("{scene} hidden.png --headless")).output().unwrap());
    assert_eq!(shown["settings"]["host"], "window");
    assert_eq!(hidden["settings"]["host"], "headless");
    assert_eq!(shown["state_hash"], hidden["state_hash"]);
    assert_eq!(shown["counts"]["drawn"], hidden["counts"]["drawn"]);
    assert!(
        picture(&folder.join("shown.png")).share_differing(&picture(&folder.join("hidden.png")), VISIBLE)
            < 0.002
    );
}

#[test]
fn the_window_shows_its_scene_follows_the_mouse_resizes_and_quits() {
    let Some(x) = has_adapter().then(Xvfb::start).flatten() else { return };
    let folder = x.folder.path();
    // Without agents the picture is still, so any change in it is the camera's.
    let scene = "demo grid --agents 0 --json -";
    let expected = |size: &str| {
        row(throng(folder, &format!("{scene} --size {size} --headless --frames 1 --screenshot still.png"))
            .output()
            .unwrap());
        picture(&folder.join("still.png"))
    };
    let small = expected("300x200");
    let large = expected("450x300");
    let mut command = throng(folder, &format!("{scene} --size 300x200 --panel off"));
    let viewer =
        command.env("DISPLAY", &x.display).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let window = eventually("the window", || x.xdotool("search --onlyvisible --name ^Throng"));
    let shows = |picture: &Picture| x.screen(picture.size).share_differing(picture, VISIBLE) < 0.002;
    eventually("the scene", || shows(&small).then_some(()));

    for step in ["windowsize {} 1 1", "windowunmap {}", "windowmap {}", "windowsize {} 450 300"] {
        x.xdotool(&format!("{} sleep 0.2", step.replace("{}", &window))).unwrap();
    }
    eventually("the resized scene", || shows(&large).then_some(()));

    x.xdotool("mousemove 100 100 sleep 0.2 mousedown 1 sleep 0.2 mousemove 130 180 sleep 0.2 mouseup 1")
        .unwrap();
    eventually("the camera to turn", || {
        (x.screen([450, 300]).share_differing(&large, VISIBLE) > 0.2).then_some(())
    });

    x.xdotool(&format!("windowfocus --sync {window} key Escape")).unwrap();
    assert_eq!(row(viewer.wait_with_output().unwrap())["settings"]["size"], "450x300");
}
