//! Closed routes for streams of agents, and their outlines for the debug view.

use std::f32::consts::PI;

use throng::curves::Ends;
use throng::embed::{Lines, Pen};
use throng::glam::{Quat, Vec3, Vec4};
use throng::steering::Route;
use throng::{Result, Transform};

use super::Scene;

/// More would hide the scene.
const MOST_OUTLINES: usize = 200;

/// Two straights along z, joined by half circles. Without straights it is a circle.
#[derive(Clone, Copy)]
pub(crate) struct Oval {
    pub place: Transform,
    pub straight: f32,
    /// Positive to turn left.
    pub radius: f32,
}

impl Oval {
    pub fn length(&self) -> f32 {
        2.0 * (self.straight + PI * self.radius.abs())
    }

    /// The point `share` of the way round and `aside` from the middle line, and the heading there.
    pub fn at(&self, share: f32, aside: f32) -> (Vec3, f32) {
        let half = (share * 2.0).floor();
        let along = (share * 2.0).fract() * self.length() / 2.0;
        let bend = Quat::from_rotation_y((along - self.straight).max(0.0) / self.radius);
        let point = Vec3::Z * (along.min(self.straight) - self.straight / 2.0)
            - bend * Vec3::X * (self.radius + aside);
        let back = Quat::from_rotation_y(PI * half);
        let ahead = self.place.rotation * back * bend * Vec3::Z;
        (self.place.transform_point(back * point), ahead.x.atan2(ahead.z))
    }

    /// Its route, which the scene can then draw.
    pub fn route(&self, scene: &mut Scene, width: f32) -> Result<Route> {
        let count = ((self.length() / 1.5) as usize).clamp(16, 96);
        let places = (0..count).map(|point| self.at(point as f32 / count as f32, 0.0));
        let points: Vec<_> = places.map(|(point, _)| point).collect();
        scene.outline(points.iter().chain(&points[..1]).copied());
        Route::new(&points, width, Ends::Closed)
    }
}

impl Scene {
    pub(crate) fn outline(&mut self, points: impl IntoIterator<Item = Vec3>) {
        if self.outlines.len() < MOST_OUTLINES {
            self.outlines.push(points.into_iter().collect());
        }
    }

    /// Adds the middle lines of its first routes and paths.
    pub fn draw_routes(&self, lines: &mut Lines) {
        let pen = Pen::new(Vec4::new(1.0, 0.75, 0.1, 1.0), 2.0);
        for outline in &self.outlines {
            lines.strip(pen, outline.iter().map(|point| *point + Vec3::Y * 0.03));
        }
    }
}
