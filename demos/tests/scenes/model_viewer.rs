//! The scene `viewer`, driven by its keys.

use throng::asset::RawCharacter;
use throng::{Agent, Opacity, Transform};
use throng_demos::canvas::{Offscreen, Until};
use throng_demos::content::model::Model;
use throng_demos::input::Key;
use throng_demos::scene::{Scene, SceneOptions};
use throng_demos::scenes;

fn viewer(models: Vec<Model>) -> throng::Result<Scene> {
    let mut options = SceneOptions { models, size: [320, 180], ..Default::default() };
    options.render.shadows = false;
    Scene::new(scenes::find("viewer").unwrap(), &options)
}

fn hold(scene: &mut Scene, key: Key, seconds: f32) {
    scene.keys.press(key);
    scene.step(seconds).unwrap();
    scene.keys.release(key);
}

/// The clip and the hundredths of a second of the model and each onion skin that shows, the most solid first.
fn poses(scene: &mut Scene) -> Vec<(u16, f32)> {
    let mut all = Vec::from_iter(scene.world.query_mut::<(&Opacity, &Transform, &Agent)>());
    all.retain(|(_, transform, _)| transform.scale > 0.0);
    all.sort_by(|(Opacity(a), ..), (Opacity(b), ..)| b.total_cmp(a));
    let layers = all.iter().map(|(.., agent)| agent.layers.as_slice()[0]);
    layers.map(|layer| (layer.clip, (layer.time * 100.0).round())).collect()
}

#[test]
fn keys_choose_a_clip_pause_scrub_and_hide_the_skins() {
    let mut scene = viewer(Vec::new()).unwrap();
    scene.step(0.6).unwrap();
    assert_eq!(poses(&mut scene), [(1, 60.0), (1, 45.0), (1, 30.0), (1, 15.0)]);
    hold(&mut scene, Key::Char('o'), 0.1);
    hold(&mut scene, Key::Space, 0.1);
    assert_eq!(poses(&mut scene), [(1, 70.0)]);
    hold(&mut scene, Key::Left, 0.4);
    hold(&mut scene, Key::Char('.'), 0.0);
    assert!(scene.status.as_ref().unwrap().starts_with("Walk (2 of 4), 0.53 of"), "{:?}", scene.status);
    hold(&mut scene, Key::Left, 9.0);
    assert_eq!(poses(&mut scene), [(1, 0.0)]);
    hold(&mut scene, Key::Up, 0.0);
    hold(&mut scene, Key::Up, 0.0);
    hold(&mut scene, Key::Space, 0.25);
    assert_eq!(poses(&mut scene), [(3, 25.0)]);
    let two = vec![Model::open(None).unwrap(); 2];
    assert_eq!(viewer(two).err().unwrap().to_string(), "the scene viewer shows one model, not 2");
}

#[test]
fn a_capture_is_drawn_as_lines_and_kept_in_view_as_it_travels() {
    let Some(gpu) = throng::test_support::test_gpu(&Default::default()) else { return };
    let text = "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xposition End Site { OFFSET 0 170 0 } }
        MOTION\nFrames: 2\nFrame Time: 2\n0\n2000\n";
    let raw = RawCharacter::from_bytes(text.as_bytes(), None, &Default::default()).unwrap();
    let mut host = Offscreen::new(
        viewer(vec![Model::generated("stick", raw)]).unwrap(),
        Some(&gpu),
        [320, 180],
        Some(1),
    )
    .unwrap();
    let yellow = |host: &mut Offscreen, frames| {
        host.run(Until::Frames(frames), &mut ()).unwrap();
        let picture = host.picture().unwrap().unwrap();
        picture.pixels.iter().filter(|[r, g, b]| *r > 230 && *g > 220 && *b < 160).count()
    };
    assert!(yellow(&mut host, 1) > 120);
    assert!(yellow(&mut host, 60) > 120);
    host.scene.keys.press(Key::Char('s'));
    assert_eq!(yellow(&mut host, 1), 0);
}
