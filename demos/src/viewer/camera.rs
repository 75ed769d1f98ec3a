//! Switches between the scene's own camera, the user's orbit and the user's free flight.

use throng::glam::{Vec2, Vec3};

use crate::input::{Fly, Keys, Orbit};
use crate::scene::Scene;

/// Drags are measured in heights of the window.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Gesture {
    Turn(Vec2),
    Pan(Vec2),
    /// In notches.
    Wheel(f32),
}

pub(crate) struct CameraControl {
    /// Those that fly it.
    pub keys: Keys,
    fly: Option<Fly>,
    /// The scene's first orbit, and its path while a user has taken over.
    home: Orbit,
    path: Option<Box<dyn Fn(f32) -> Orbit + Send>>,
    /// How far the user has moved the target, which a scene may be moving too.
    shift: Vec3,
}

impl CameraControl {
    pub(super) fn new(scene: &Scene) -> Self {
        Self { keys: Keys::default(), fly: None, home: scene.orbit, path: None, shift: Vec3::ZERO }
    }

    pub fn is_flying(&self) -> bool {
        self.fly.is_some()
    }

    /// Either camera starts where the other was.
    pub fn set_flying(&mut self, flying: bool, scene: &mut Scene) {
        if flying {
            self.fly.get_or_insert(Fly::new(scene.orbit));
        } else if let Some(fly) = self.fly.take() {
            self.take_over(scene, fly.orbit);
        }
    }

    pub fn follow(&mut self, gesture: Gesture, scene: &mut Scene) {
        let mut orbit = scene.orbit;
        match (&mut self.fly, gesture) {
            (Some(fly), Gesture::Turn(drag) | Gesture::Pan(drag)) => fly.look(drag),
            (Some(fly), Gesture::Wheel(notches)) => fly.change_speed(notches),
            (None, Gesture::Turn(drag)) => orbit.turn(drag),
            (None, Gesture::Pan(drag)) => orbit.pan(drag),
            (None, Gesture::Wheel(notches)) => orbit.zoom(notches),
        }
        if orbit != scene.orbit {
            self.take_over(scene, orbit);
        }
    }

    fn take_over(&mut self, scene: &mut Scene, orbit: Orbit) {
        self.shift += orbit.target - scene.orbit.target;
        scene.orbit = orbit;
        self.path = self.path.take().or(scene.camera_path.take());
    }

    /// Gives it back to the scene.
    pub fn reset(&mut self, scene: &mut Scene) {
        scene.orbit = Orbit { target: scene.orbit.target - self.shift, ..self.home };
        scene.camera_path = scene.camera_path.take().or(self.path.take());
        self.fly = None;
        self.shift = Vec3::ZERO;
    }

    /// In real time, so that it flies through a scene that is paused.
    pub(super) fn advance(&mut self, seconds: f32) {
        if let Some(fly) = &mut self.fly {
            fly.advance(&self.keys, seconds);
        }
        self.keys.end_step();
    }

    pub(super) fn orbit(&self, scene: &Scene) -> Orbit {
        self.fly.map_or(scene.orbit, |fly| fly.orbit)
    }
}
