//! The panel, worked by made-up events and read from the text that it lays out.

use egui::{Event, Pos2, RawInput, Rect, Shape};
use throng::Path;
use throng::embed::SkinIn;

use super::shortcuts::SHORTCUTS;
use super::*;

use crate::scenes::SCENES;
use crate::viewer::tests::{finish_loading, frame, viewer};

struct Harness {
    viewer: Viewer,
    panel: Panel,
    context: Context,
    size: egui::Vec2,
}

impl Harness {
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
        let found = texts.iter().filter(|(text, _)| text == wanted).nth(nth);
        found.map(|(_, rect)| *rect).unwrap_or_else(|| panic!("no {wanted} in {texts:?}"))
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        let button = egui::PointerButton::Primary;
        let modifiers = Default::default();
        self.run(vec![Event::PointerMoved(pos)]);
        self.run(vec![Event::PointerButton { pos, button, pressed, modifiers }]);
    }

    #[track_caller]
    fn click(&mut self, text: &str, nth: usize) {
        let pos = self.find(text, nth).center();
        self.button(pos, true);
        self.button(pos, false);
    }
}

#[test]
fn every_button_sets_its_control() {
    let Some(mut harness) = Harness::new("festival") else { return };
    let mut expected = harness.viewer.controls;
    type Change = fn(&mut crate::viewer::Controls);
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
        harness.click(text, nth);
        change(&mut expected);
        assert_eq!(harness.viewer.controls, expected, "{text}");
    }
    assert!(!harness.panel.has_something_to_show(&harness.viewer));
}

#[test]
fn a_count_is_typed_or_dragged_and_is_applied_at_the_end() {
    let Some(mut harness) = Harness::new("grid") else { return };
    harness.click("8", 0);
    harness.texts();
    harness.run(vec![Event::Text("1.5k".into())]);
    assert_eq!(harness.viewer.controls.agents, 8);
    let key = egui::Key::Enter;
    let modifiers = Default::default();
    harness.run(vec![Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }]);
    let rail = harness.find("1,500", 0).left_center() - vec2(60.0, 0.0);
    assert_eq!(harness.viewer.controls.agents, 1500);

    harness.button(rail, true);
    harness.run(vec![Event::PointerMoved(rail + vec2(300.0, 0.0))]);
    assert!(harness.shows("10,000"));
    assert_eq!(harness.viewer.controls.agents, 1500);
    harness.button(rail + vec2(300.0, 0.0), false);
    assert_eq!(harness.viewer.controls.agents, 10_000);
}

#[test]
fn a_parameter_s_slider_acts_while_it_is_dragged() {
    let Some(mut harness) = Harness::new("battle") else { return };
    let reach = |harness: &Harness| harness.viewer.scene.parameters()[1].1;
    assert_eq!(reach(&harness), 14.0);
    harness.find("reach", 0);
    let rail = harness.find("14.0", 0).left_center() - vec2(60.0, 0.0);
    harness.button(rail, true);
    harness.run(vec![Event::PointerMoved(rail + vec2(300.0, 0.0))]);
    assert_eq!(reach(&harness), 60.0);
}

#[test]
fn a_picked_scene_loads_and_its_keys_join_the_help() {
    let Some(mut harness) = Harness::new("grid") else { return };
    harness.click("grid", 0);
    harness.click("walker", 0);
    assert!(harness.shows("Loading walker"));
    assert!(finish_loading(&mut harness.viewer));
    harness.click("Help (H)", 0);
    let own = harness.viewer.scene.info.key_help.iter().map(|(_, about)| *about);
    for about in Vec::from_iter(own.chain(SHORTCUTS.iter().map(|shortcut| shortcut.about))) {
        harness.find(about, 0);
    }
    for quits in [false, true] {
        assert!(harness.panel.shortcut("Escape", false, &mut harness.viewer));
        assert!(!harness.shows("this help"));
        assert_eq!(harness.panel.quits, quits);
    }
}

#[test]
fn the_figures_show_and_a_software_adapter_is_named_as_one() {
    let Some(mut harness) = Harness::new("festival") else { return };
    for _ in 0..12 {
        frame(&mut harness.viewer, 0.125);
    }
    for text in [
        "p50 125 ms",
        "p99 125 ms",
        "pose",
        "panel, views",
        "agents simulated",
        "particles alive",
        "uploaded each frame",
    ] {
        harness.find(text, 0);
    }
    assert!(harness.viewer.figures.reading.memory.is_some_and(|bytes| bytes > 1 << 20));
    assert_eq!(harness.shows("Software adapter"), harness.viewer.gpu().is_software());
}

#[test]
fn an_error_shows_without_the_panel_until_it_is_dismissed_and_any_size_is_laid_out() {
    let Some(mut harness) = Harness::new("grid") else { return };
    harness.viewer.notices.add(Severity::Error, "no such luck");
    harness.panel.help = true;
    for size in [vec2(1.0, 1.0), vec2(40.0, 3000.0), vec2(400.0, 300.0)] {
        harness.size = size;
        harness.texts();
    }
    harness.panel.help = false;
    harness.viewer.controls.panel = false;
    assert!(harness.panel.has_something_to_show(&harness.viewer));
    assert!(harness.shows("error: no such luck"));
    harness.click("Dismiss", 0);
    assert!(!harness.panel.has_something_to_show(&harness.viewer));
}

#[test]
fn no_key_has_two_meanings() {
    let own = Vec::from_iter(
        SHORTCUTS.iter().flat_map(|shortcut| shortcut.keys).chain(&["W", "A", "S", "D", "Q", "E"]),
    );
    assert!(own.iter().all(|key| own.iter().filter(|other| *other == key).count() == 1));

    for info in SCENES {
        for key in info.key_help.iter().flat_map(|(keys, _)| keys.split([',', ' '])) {
            assert!(!SHORTCUTS.iter().any(|shortcut| shortcut.keys.contains(&key)), "{key} in {}", info.name);
        }
    }
}
