//! Turns a mouse's or a touchpad's events into a camera's gestures, and into clicks.

use throng::glam::Vec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};

use crate::viewer::Gesture;

/// A touchpad's pixels to one notch of a wheel.
const PIXELS_A_NOTCH: f32 = 40.0;

/// A button that is let go within so many pixels of travel has clicked.
const CLICK_PIXELS: f32 = 4.0;

#[derive(Default)]
pub(super) struct Mouse {
    /// In pixels.
    pub position: Option<Vec2>,
    held: Option<MouseButton>,
    /// In pixels, since that was pressed.
    travel: f32,
}

impl Mouse {
    /// The pixel and the button of the click that an event ends. It must see the event before [`gesture`](Self::gesture).
    pub fn click(&self, event: &WindowEvent) -> Option<(Vec2, MouseButton)> {
        let WindowEvent::MouseInput { state, button, .. } = *event else { return None };
        let is_click = !state.is_pressed() && self.held == Some(button) && self.travel <= CLICK_PIXELS;
        Some((self.position.filter(|_| is_click)?, button))
    }

    /// `height` is the window's. Where the scene is `covered` no gesture starts, though a drag goes on.
    pub fn gesture(&mut self, event: &WindowEvent, height: u32, covered: bool) -> Option<Gesture> {
        match *event {
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = (state.is_pressed() && !covered).then_some(button);
                self.travel = 0.0;
            }
            WindowEvent::Focused(false) => self.held = None,
            WindowEvent::CursorMoved { position, .. } => {
                let position = Vec2::new(position.x as f32, position.y as f32);
                let pixels = position - self.position.replace(position)?;
                self.travel += pixels.length();
                let drag = pixels / height.max(1) as f32;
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
