//! Steers an orbit by mouse or touchpad.

use throng::glam::Vec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};

use crate::orbit::Orbit;

/// A touchpad's pixels to one notch of a wheel.
const PIXELS_A_NOTCH: f32 = 40.0;

#[derive(Default)]
pub(super) struct Pointer {
    position: Option<Vec2>,
    held: Option<MouseButton>,
}

impl Pointer {
    /// Returns whether the event moved the orbit. `height` is the window's.
    pub fn steer(&mut self, event: &WindowEvent, height: u32, orbit: &mut Orbit) -> bool {
        let before = *orbit;
        match *event {
            WindowEvent::MouseInput { state, button, .. } => self.held = state.is_pressed().then_some(button),
            WindowEvent::Focused(false) => self.held = None,
            WindowEvent::CursorMoved { position, .. } => {
                let position = Vec2::new(position.x as f32, position.y as f32);
                let drag =
                    (position - self.position.replace(position).unwrap_or(position)) / height.max(1) as f32;
                match self.held {
                    Some(MouseButton::Left) => orbit.turn(drag),
                    Some(_) => orbit.pan(drag),
                    None => {}
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                orbit.zoom(notches)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                orbit.zoom(pixels.y as f32 / PIXELS_A_NOTCH)
            }
            _ => {}
        }
        *orbit != before
    }
}
