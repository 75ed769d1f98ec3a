//! Passes a window's keys on to the panel's shortcuts, the flying camera and the scene.

use winit::event::{KeyEvent, WindowEvent};
use winit::keyboard::{self, KeyCode, ModifiersState, NamedKey, PhysicalKey};

use crate::input::Key;
use crate::panel::Panel;
use crate::viewer::Viewer;

#[derive(Default)]
pub(super) struct Keyboard {
    /// What each key meant when it went down, since shift may change that before it comes up.
    down: Vec<(PhysicalKey, Key)>,
    modifiers: ModifiersState,
}

impl Keyboard {
    /// While the user is `typing` into the panel, no key goes down.
    pub fn pass(&mut self, event: &WindowEvent, typing: bool, panel: &mut Panel, viewer: &mut Viewer) {
        match event {
            WindowEvent::KeyboardInput { event, .. } if !event.state.is_pressed() => {
                self.release(viewer, |physical| physical == event.physical_key)
            }
            WindowEvent::KeyboardInput { event, .. } if self.is_cmd_q(event) => panel.quits = true,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !typing => {
                self.press(event, panel, viewer)
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // The releases will go to another window.
            WindowEvent::Focused(false) => self.release(viewer, |_| true),
            _ => {}
        }
    }

    fn is_cmd_q(&self, event: &KeyEvent) -> bool {
        cfg!(target_os = "macos")
            && self.modifiers.super_key()
            && meaning(&event.logical_key) == Some(Key::Char('q'))
    }

    fn press(&mut self, event: &KeyEvent, panel: &mut Panel, viewer: &mut Viewer) {
        // Such as Alt and Tab, which are the desktop's. Windows reports AltGr as Control and Alt together.
        if self.modifiers.super_key() || self.modifiers.control_key() != self.modifiers.alt_key() {
            return;
        }
        let flown = flight(event.physical_key).filter(|_| viewer.camera.is_flying());
        let name = match &event.logical_key {
            keyboard::Key::Character(text) => text.to_uppercase(),
            keyboard::Key::Named(name) => format!("{name:?}"),
            _ => String::new(),
        };
        if (flown.is_none() && panel.shortcut(&name, event.repeat, viewer)) || event.repeat {
            return;
        }
        let Some(key) = flown.or_else(|| meaning(&event.logical_key)) else { return };
        self.down.push((event.physical_key, key));
        if flown.is_some() || key == Key::Shift {
            viewer.camera.keys.press(key);
        }
        if flown.is_none() {
            viewer.scene.keys.press(key);
        }
    }

    fn release(&mut self, viewer: &mut Viewer, which: impl Fn(PhysicalKey) -> bool) {
        for (_, key) in self.down.extract_if(.., |(physical, _)| which(*physical)) {
            viewer.camera.keys.release(key);
            viewer.scene.keys.release(key);
        }
    }
}

/// By their places, so that they lie together on any keyboard.
fn flight(key: PhysicalKey) -> Option<Key> {
    use KeyCode::*;
    let keys = [(KeyW, 'w'), (KeyA, 'a'), (KeyS, 's'), (KeyD, 'd'), (KeyQ, 'q'), (KeyE, 'e')];
    keys.into_iter().find(|(code, _)| key == *code).map(|(_, letter)| Key::Char(letter))
}

fn meaning(key: &keyboard::Key) -> Option<Key> {
    Some(match key {
        keyboard::Key::Character(text) => Key::Char(text.to_lowercase().chars().next()?),
        keyboard::Key::Named(NamedKey::Space) => Key::Space,
        keyboard::Key::Named(NamedKey::Shift) => Key::Shift,
        keyboard::Key::Named(NamedKey::ArrowLeft) => Key::Left,
        keyboard::Key::Named(NamedKey::ArrowRight) => Key::Right,
        keyboard::Key::Named(NamedKey::ArrowUp) => Key::Up,
        keyboard::Key::Named(NamedKey::ArrowDown) => Key::Down,
        _ => return None,
    })
}
