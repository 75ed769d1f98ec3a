//! `demo --record`.

use std::fs;

use throng_demos::canvas::Picture;

use crate::{Folder, has_gpu};

const DEMO: &str = "demo grid --agents 1 --size 33x21 --shadows off --frames 5";

#[test]
fn frames_are_numbered_and_the_last_is_the_screenshot() {
    if !has_gpu() {
        return;
    }
    let folder = Folder::new();
    let rows =
        folder.rows(&format!("{DEMO} --record frames/%03d.png --record-every 2 --screenshot last.png"));
    assert_eq!(
        [&rows[0]["settings"]["record"].to_string(), &rows[0]["settings"]["host"].to_string()],
        ["true", "\"headless\""]
    );
    let open = |name: &str| Picture::open(&folder.path().join(name)).unwrap();
    assert_eq!(fs::read_dir(folder.path().join("frames")).unwrap().count(), 3);
    assert_eq!(open("frames/002.png"), open("last.png"));
    assert_ne!(open("frames/000.png"), open("last.png"));

    let shorter =
        folder.command(&format!("{DEMO} --record frames/%03d.png --record-every 3")).output().unwrap();
    assert!(
        String::from_utf8_lossy(&shorter.stderr)
            .contains("002.png and any later numbers are from an earlier run")
    );

    for (name, signature) in [("film.gif", &b"GIF89a"[..]), ("film.png", b"\x89PNG")] {
        // The second run replaces the file of the first.
        for _ in 0..2 {
            folder.run(&format!("{DEMO} --record {name}"), 0);
        }
        assert!(fs::read(folder.path().join(name)).unwrap().starts_with(signature));
    }
}

#[test]
fn a_recording_replaces_no_file_of_another_kind() {
    let folder = Folder::new();
    for (name, file) in [("%d.png", "3.png"), ("notes.gif", "notes.gif"), ("notes.mp4", "notes.mp4")] {
        folder.write(file, "mine");
        folder.refuses(&format!("{DEMO} --record {name}"), &format!("{file}: is not "));
        assert_eq!(folder.read(file), "mine");
    }
    folder.refuses(
        &format!("{DEMO} --record f%d.png --screenshot f4.png"),
        "two outputs would both go to f4.png",
    );
    folder.refuses(&format!("{DEMO} --record film.avi"), "must be like frames/%04d.png");
    folder.refuses(&format!("{DEMO} --model gone.glb --record made/%d.png"), "gone.glb");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
#[cfg(unix)]
fn a_video_that_ffmpeg_cannot_make_leaves_no_file() {
    use std::os::unix::fs::PermissionsExt;
    if !has_gpu() {
        return;
    }
    let [folder, programs] = [Folder::new(), Folder::new()];
    let error = || {
        let output = folder
            .command(&format!("{DEMO} --record film.mp4"))
            .env("PATH", programs.path())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), fs::read_dir(folder.path()).unwrap().count()), (Some(2), 0));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(error().contains("needs ffmpeg"));
    programs.write("ffmpeg", "#!/bin/sh\necho no such encoder >&2\nexit 1\n");
    fs::set_permissions(programs.path().join("ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    assert!(error().contains("no such encoder"));
}
