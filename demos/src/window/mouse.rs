//! Turns a mouse's or a touchpad's events into a camera's gestures.

use throng::glam::Vec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};

use crate::viewer::Gesture;

/// A touchpad's pixels to one notch of a wheel.
const PIXELS_A_NOTCH: f32 = 40.0;

#[derive(Default)]
pub(super) struct Mouse {
    /// In pixels.
    pub position: Option<Vec2>,
    held: Option<MouseButton>,
}

impl Mouse {
    /// `height` is the window's. Where the scene is `covered` no gesture starts, though a drag goes on.
    pub fn gesture(&mut self, event: &WindowEvent, height: u32, covered: bool) -> Option<Gesture> {
        match *event {
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = (state.is_pressed() && !covered).then_some(button)
            }
            WindowEvent::Focused(false) => self.held = None,
            WindowEvent::CursorMoved { position, .. } => {
                let position = Vec2::new(position.x as f32, position.y as f32);
                let drag = (position - self.position.replace(position)?) / height.max(1) as f32;
                return Some(if self.held? == MouseButton::Left {
                    Gesture::Turn(drag)
                } else {
                    Gesture::Pan(drag)
                });
            }
            WindowEvent::MouseWheel { delta, .. } if !covered => {
                return Some(Gesture::Wheel(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_A_NOTCH,
                }));
            }
            _ => {}
        }
        None
    }
}
