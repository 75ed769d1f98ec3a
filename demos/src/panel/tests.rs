//! The panel, worked by made-up events and read from the text that it lays out.

use egui::{Event, Pos2, RawInput, Rect, Shape};
use throng::Path;
use throng::embed::SkinIn;

use super::shortcuts::SHORTCUTS;
use super::*;
use crate::host::viewer::tests::{finish_loading, frame, viewer};
use crate::scenes::{SCENES, Scene, SceneOptions};

struct Desk {
    viewer: Viewer,
    panel: Panel,
    context: Context,
    size: egui::Vec2,
}

impl Desk {
    fn new(scene: &str) -> Option<Self> {
        let viewer = viewer(scene, |options| options.agents = Some(8))?;
        Some(Self { viewer, panel: Panel::default(), context: context(), size: vec2(1280.0, 720.0) })
    }

    /// Each text that shows after `events`, and where.
    fn run(&mut self, events: Vec<Event>) -> Vec<(String, Rect)> {
        let input = RawInput {
            events,
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, self.size)),
            ..Default::default()
        };
        let mut output = self.context.run_ui(input, |ui| self.panel.show(ui.ctx(), &mut self.viewer));
        output.textures_delta.clear();
        let texts = output.shapes.iter().filter_map(|clipped| match &clipped.shape {
            Shape::Text(text) => Some((text.galley.text().to_owned(), text.visual_bounding_rect()))
                .filter(|(_, rect)| clipped.clip_rect.expand(1.0).contains_rect(*rect)),
            _ => None,
        });
        texts.collect()
    }

    /// egui takes a frame or two to size what is new.
    fn texts(&mut self) -> Vec<(String, Rect)> {
        (0..3).map(|_| self.run(Vec::new())).last().unwrap()
    }

    fn shows(&mut self, part: &str) -> bool {
        self.texts().iter().any(|(text, _)| text.contains(part))
    }

    #[track_caller]
    fn find(&mut self, wanted: &str, nth: usize) -> Rect {
        let texts = self.texts();
        texts
            .iter()
            .filter(|(text, _)| text == wanted)
            .nth(nth)
            .unwrap_or_else(|| panic!("no {wanted} in {texts:?}"))
            .1
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        let (button, modifiers) = (egui::PointerButton::Primary, Default::default());
        self.run(vec![Event::PointerMoved(pos)]);
        self.run(vec![Event::PointerButton { pos, button, pressed, modifiers }]);
    }

    #[track_caller]
    fn click(&mut self, text: &str, nth: usize) {
        let pos = self.find(text, nth).center();
        [true, false].into_iter().for_each(|pressed| self.button(pos, pressed));
    }
}

#[test]
fn every_button_sets_its_control() {
    let Some(mut desk) = Desk::new("festival") else { return };
    let mut expected = desk.viewer.controls;
    type Change = fn(&mut crate::host::Controls);
    let buttons: [(&str, usize, Change); 16] = [
        ("gpu", 0, |controls| controls.crowd_path = Path::Gpu),
        ("cpu", 0, |_| {}),
        ("scalar", 1, |controls| controls.particle_path = Path::Scalar),
        ("dqs", 0, |controls| controls.skinning = throng::Skinning::DualQuaternion),
        ("compute", 0, |controls| controls.skin_in = SkinIn::Compute),
        ("LOD", 0, |controls| controls.lod = false),
        ("culling", 0, |controls| controls.cull = false),
        ("shadows", 0, |controls| controls.shadows = true),
        ("vsync", 0, |controls| controls.vsync = true),
        ("1/4", 0, |controls| controls.speed = 0.25),
        ("Pause", 0, |controls| controls.paused = true),
        ("skeletons", 0, |controls| controls.views.skeletons = true),
        ("bounds", 0, |controls| controls.views.bounds = true),
        ("paths", 0, |controls| controls.views.paths = true),
        ("LOD colours", 0, |controls| controls.views.levels = true),
        ("Hide (Tab)", 0, |controls| controls.panel = false),
    ];
    for (text, nth, change) in buttons {
        desk.click(text, nth);
        change(&mut expected);
        assert_eq!(desk.viewer.controls, expected, "{text}");
    }
    assert!(!desk.panel.has_something_to_show(&desk.viewer));
}

#[test]
fn a_count_is_typed_or_dragged_and_takes_hold_at_the_end() {
    let Some(mut desk) = Desk::new("grid") else { return };
    desk.click("8", 0);
    desk.texts();
    desk.run(vec![Event::Text("1.5k".into())]);
    assert_eq!(desk.viewer.controls.agents, 8);
    let (key, modifiers) = (egui::Key::Enter, Default::default());
    desk.run(vec![Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }]);
    let rail = desk.find("1,500", 0).left_center() - vec2(60.0, 0.0);
    assert_eq!(desk.viewer.controls.agents, 1500);

    desk.button(rail, true);
    desk.run(vec![Event::PointerMoved(rail + vec2(300.0, 0.0))]);
    assert!(desk.shows("10,000") && desk.viewer.controls.agents == 1500);
    desk.button(rail + vec2(300.0, 0.0), false);
    assert_eq!(desk.viewer.controls.agents, 10_000);
}

#[test]
fn a_picked_scene_loads_and_its_keys_join_the_help() {
    let Some(mut desk) = Desk::new("grid") else { return };
    desk.click("grid", 0);
    desk.click("walker", 0);
    assert!(desk.shows("Loading walker") && finish_loading(&mut desk.viewer));
    desk.click("Help (H)", 0);
    let own = desk.viewer.scene.key_help.iter().map(|(_, about)| *about);
    for about in Vec::from_iter(own.chain(SHORTCUTS.iter().map(|shortcut| shortcut.about))) {
        desk.find(about, 0);
    }
    for quits in [false, true] {
        assert!(desk.panel.shortcut("Escape", false, &mut desk.viewer) && !desk.shows("this help"));
        assert_eq!(desk.panel.quits, quits);
    }
}

#[test]
fn the_figures_show_and_a_software_adapter_is_named_as_one() {
    let Some(mut desk) = Desk::new("festival") else { return };
    (0..12).for_each(|_| _ = frame(&mut desk.viewer, 0.125));
    for text in [
        "p50 125 ms",
        "p99 125 ms",
        "pose",
        "panel, views",
        "agents simulated",
        "particles alive",
        "uploaded each frame",
    ] {
        desk.find(text, 0);
    }
    assert!(desk.viewer.meter.reading.memory.is_some_and(|bytes| bytes > 1 << 20));
    assert_eq!(desk.shows("Software adapter"), desk.viewer.gpu().is_software());
}

#[test]
fn an_error_shows_without_the_panel_until_it_is_dismissed_and_any_size_is_laid_out() {
    let Some(mut desk) = Desk::new("grid") else { return };
    desk.viewer.notices.add(Kind::Error, "no such luck");
    desk.panel.help = true;
    for size in [vec2(1.0, 1.0), vec2(40.0, 3000.0), vec2(400.0, 300.0)] {
        desk.size = size;
        desk.texts();
    }
    (desk.panel.help, desk.viewer.controls.panel) = (false, false);
    assert!(desk.panel.has_something_to_show(&desk.viewer) && desk.shows("error: no such luck"));
    desk.click("Dismiss", 0);
    assert!(!desk.panel.has_something_to_show(&desk.viewer));
}

#[test]
fn no_key_has_two_meanings() {
    let own = Vec::from_iter(
        SHORTCUTS.iter().flat_map(|shortcut| shortcut.keys).chain(&["W", "A", "S", "D", "Q", "E"]),
    );
    assert!(own.iter().all(|key| own.iter().filter(|other| *other == key).count() == 1));
    let options = SceneOptions { agents: Some(1), particles: Some(100), ..Default::default() };
    for info in SCENES {
        for key in
            Scene::new(info, &options).unwrap().key_help.iter().flat_map(|(keys, _)| keys.split([',', ' ']))
        {
            assert!(!SHORTCUTS.iter().any(|shortcut| shortcut.keys.contains(&key)), "{key} in {}", info.name);
        }
    }
}
