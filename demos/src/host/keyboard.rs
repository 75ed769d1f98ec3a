//! Passes a window's keys on to its scene.

use winit::event::WindowEvent;
use winit::keyboard::{self, NamedKey, PhysicalKey};

use crate::keys::{Key, Keys};

#[derive(Default)]
pub(super) struct Keyboard {
    /// What each key meant when it went down, since shift may change that before it comes up.
    down: Vec<(PhysicalKey, Key)>,
}

impl Keyboard {
    pub fn pass(&mut self, event: &WindowEvent, keys: &mut Keys) {
        match event {
            WindowEvent::KeyboardInput { event, .. } if !event.state.is_pressed() => self
                .down
                .extract_if(.., |(physical, _)| *physical == event.physical_key)
                .for_each(|(_, key)| keys.release(key)),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                if let Some(key) = meaning(&event.logical_key) {
                    self.down.push((event.physical_key, key));
                    keys.press(key);
                }
            }
            // The releases will go to another window.
            WindowEvent::Focused(false) => self.down.drain(..).for_each(|(_, key)| keys.release(key)),
            _ => {}
        }
    }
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
