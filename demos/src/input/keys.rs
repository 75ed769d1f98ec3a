//! The keyboard as a scene sees it, whatever the host.

/// A key that a scene may use. Escape is the host's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// The key that types this character, in lower case.
    Char(char),
    /// The space bar.
    Space,
    /// Either shift key.
    Shift,
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
}

/// Which keys are down. A host, or a test, presses and releases them between steps.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    held: Vec<Key>,
    pressed: Vec<Key>,
}

impl Keys {
    /// Whether `key` is down, or was at some time since the last step.
    pub fn held(&self, key: Key) -> bool {
        self.held.contains(&key) || self.pressed(key)
    }

    /// Whether `key` went down since the last step.
    pub fn pressed(&self, key: Key) -> bool {
        self.pressed.contains(&key)
    }

    /// Minus one while only `less` is held, one while only `more` is, and otherwise zero.
    pub fn axis(&self, less: Key, more: Key) -> f32 {
        f32::from(self.held(more)) - f32::from(self.held(less))
    }

    /// Puts a key down. One that is down already, as when a keyboard repeats, is not pressed again.
    pub fn press(&mut self, key: Key) {
        if !self.held.contains(&key) {
            self.held.push(key);
            self.pressed.push(key);
        }
    }

    /// Lets a key go.
    pub fn release(&mut self, key: Key) {
        self.held.retain(|held| *held != key);
    }

    pub(crate) fn end_step(&mut self) {
        self.pressed.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_press_lasts_one_step_and_a_tap_between_steps_is_not_lost() {
        let mut keys = Keys::default();
        keys.press(Key::Left);
        keys.press(Key::Space);
        keys.release(Key::Space);
        assert!(keys.pressed(Key::Left));
        assert!(keys.pressed(Key::Space));
        assert!(keys.held(Key::Space));
        keys.end_step();
        keys.press(Key::Left);
        assert!(!keys.pressed(Key::Left));
        assert!(!keys.held(Key::Space));
        assert_eq!(keys.axis(Key::Left, Key::Right), -1.0);
    }
}
